//! Finding, decoding and framing photos.

mod budget;
mod decode;
pub mod face;
mod fingerprint;
mod folder;
mod framing;
mod heif;
mod original;
mod region;

use std::path::Path;

use anyhow::Result;
use image::codecs::jpeg::JpegEncoder;
use image::{DynamicImage, Rgb, RgbImage};

pub use decode::decode;
pub use fingerprint::{Fingerprint, PerceptualHash};
pub use folder::{Listing, PhotoFile, list_folder};
pub use framing::{Framed, Framing, Lens, PADDING, centred};
pub use heif::converter as heif_converter;
pub use original::{Decoded, content_hash, decode_photo, is_picture, read};
pub use region::{Cutout, Region};

/// The longer side that a picture is shrunk to. Thumbnails have this size too.
pub const WORKING_SIDE: u32 = 384;

/// Decodes a picture, upright, on white where it is transparent, and at most [`WORKING_SIDE`].
pub fn load(path: &Path) -> Result<RgbImage> {
    decode_photo(&read(path)?, WORKING_SIDE)
}

pub fn on_white(picture: DynamicImage) -> RgbImage {
    if !picture.has_alpha() {
        return picture.into_rgb8();
    }
    let picture = picture.into_rgba8();
    RgbImage::from_fn(picture.width(), picture.height(), |x, y| {
        let [red, green, blue, alpha] = picture[(x, y)].0.map(u16::from);
        Rgb([red, green, blue].map(|value| (255 - (255 - value) * alpha / 255) as u8))
    })
}

/// A JPEG that carries none of the original's metadata.
pub fn thumbnail(photo: &RgbImage) -> Result<Vec<u8>> {
    let mut jpeg = Vec::new();
    JpegEncoder::new_with_quality(&mut jpeg, 85).encode_image(photo)?;
    Ok(jpeg)
}

#[cfg(test)]
mod tests {
    use image::codecs::png::PngEncoder;
    use image::{ImageEncoder, Rgba, RgbaImage};

    use super::*;

    #[test]
    fn a_picture_is_turned_upright_and_put_on_white() {
        let turn_clockwise = b"II*\0\x08\0\0\0\x01\0\x12\x01\x03\0\x01\0\0\0\x06\0\0\0\0\0\0\0";
        let stored = RgbaImage::from_fn(2, 1, |x, _| Rgba([200, 0, 0, [255, 0][x as usize]]));
        let file = tempfile::NamedTempFile::new().unwrap();
        let mut encoder = PngEncoder::new(file.as_file());
        encoder.set_exif_metadata(turn_clockwise.to_vec()).unwrap();
        stored.write_with_encoder(encoder).unwrap();

        let photo = load(file.path()).unwrap();
        assert_eq!(photo.dimensions(), (1, 2));
        assert_eq!(photo.into_raw(), [200, 0, 0, 255, 255, 255]);
    }
}
