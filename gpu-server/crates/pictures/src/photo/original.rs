//! A photo's file, in any of the formats that photo folders hold.

use std::fs::File;
use std::io::Read;
use std::ops::Deref;
use std::path::Path;

use anyhow::{Result, ensure};
use image::metadata::Orientation;
use image::{DynamicImage, RgbImage};
use sketchless_core::ids::content_hash;
use sketchless_faces::{Framed, Framing, WORKING_SIDE, on_white};

use super::decode::{PIXEL_BYTES, as_stored};
use super::heif;
use super::memory_budget::{MemoryBudget, Reservation};

const MOST_BYTES: u64 = 1 << 30;
/// Enough to tell every format by.
const HEAD_BYTES: u64 = 64;

static FILE_BYTES: MemoryBudget = MemoryBudget::of(128 << 20);

pub struct Original(
    Vec<u8>,
    #[expect(dead_code, reason = "held until dropped")] Reservation,
);

impl Deref for Original {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        &self.0
    }
}

/// Refuses a video, or any other file that is no picture, after reading only its first bytes.
pub fn read(path: &Path) -> Result<Original> {
    let mut file = File::open(path)?;
    let mut bytes = Vec::new();
    file.by_ref().take(HEAD_BYTES).read_to_end(&mut bytes)?;
    ensure_picture(&bytes)?;
    let length = file.metadata()?.len();
    let most_gib = MOST_BYTES >> 30;
    ensure!(length <= MOST_BYTES, "the file is over {most_gib} GiB");
    let reservation = FILE_BYTES.wait_for(length);
    bytes.reserve_exact(length as usize);
    file.take(MOST_BYTES).read_to_end(&mut bytes)?;
    Ok(Original(bytes, reservation))
}

/// Looks only at the file's first bytes.
pub fn is_picture(path: &Path) -> bool {
    let mut head = Vec::new();
    let read = File::open(path).and_then(|file| file.take(HEAD_BYTES).read_to_end(&mut head));
    read.is_ok() && ensure_picture(&head).is_ok()
}

/// A photo's pixels, upright, with a hash of them that no tag changes.
pub struct Decoded {
    pub picture: RgbImage,
    pub pixels_hash: String,
}

impl Decoded {
    pub fn for_framing(file: &[u8], framing: Framing) -> Result<Self> {
        Self::of(file, framing.decoding_side())
    }

    /// Puts a transparent picture on white, and shrinks it to at most `side`.
    pub fn of(file: &[u8], side: u32) -> Result<Self> {
        ensure_picture(file)?;
        let (picture, orientation) = match heif::is_heif(file) {
            true => (heif::decode(file, side)?, Orientation::NoTransforms),
            false => as_stored(file, side, Some(&PIXEL_BYTES))?,
        };
        let stored = Self::from(on_white(picture));
        let mut picture = DynamicImage::from(stored.picture);
        picture.apply_orientation(orientation);
        Ok(Self {
            picture: picture.into_rgb8(),
            pixels_hash: stored.pixels_hash,
        })
    }
}

impl From<RgbImage> for Decoded {
    fn from(picture: RgbImage) -> Self {
        Self {
            pixels_hash: content_hash(&picture),
            picture,
        }
    }
}

pub fn decode_photo(file: &[u8], side: u32) -> Result<RgbImage> {
    Decoded::of(file, side).map(|decoded| decoded.picture)
}

/// Shrinks the photo to the size of a thumbnail.
pub fn load(path: &Path) -> Result<RgbImage> {
    decode_photo(&read(path)?, WORKING_SIDE)
}

pub fn load_for(path: &Path, framing: Framing) -> Result<RgbImage> {
    decode_photo(&read(path)?, framing.decoding_side())
}

pub fn open_framed(path: &Path, framing: Framing) -> Result<Vec<Framed>> {
    Ok(framing.apply(load_for(path, framing)?))
}

fn ensure_picture(head: &[u8]) -> Result<()> {
    ensure!(!head.is_empty(), "the file is empty");
    ensure!(
        heif::is_heif(head) || image::guess_format(head).is_ok(),
        "not a supported JPEG, PNG, WebP, GIF, BMP, TIFF, HEIC or AVIF picture"
    );
    Ok(())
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
