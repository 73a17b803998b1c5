//! What is done to a photo's pixels before and after its faces are cut out.

use anyhow::Result;
use image::codecs::jpeg::JpegEncoder;
use image::{DynamicImage, Rgb, RgbImage};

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
    jpeg_of(photo, 85)
}

pub fn jpeg_of(photo: &RgbImage, quality: u8) -> Result<Vec<u8>> {
    let mut jpeg = Vec::new();
    JpegEncoder::new_with_quality(&mut jpeg, quality).encode_image(photo)?;
    Ok(jpeg)
}
