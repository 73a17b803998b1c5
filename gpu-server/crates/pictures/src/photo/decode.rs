//! A picture file to pixels, in bounded memory.

use std::io::Cursor;
use std::panic::{AssertUnwindSafe, catch_unwind};

use anyhow::{Context, Result, anyhow, ensure};
use image::error::UnsupportedErrorKind;
use image::metadata::Orientation;
use image::{DynamicImage, ImageDecoder, ImageError, ImageFormat, ImageReader};

use super::memory_budget::MemoryBudget;

const MOST_MEGAPIXELS: u64 = 120;
/// What that many pixels take with four channels of 16 bits.
const MOST_BYTES: u64 = 1 << 30;

/// Full-size pixels held by all threads together.
pub(super) static PIXEL_BYTES: MemoryBudget = MemoryBudget::of(128 << 20);

/// Turns the picture upright, shrinks it to at most `side`, and keeps its transparency.
pub fn decode(file: &[u8], side: u32) -> Result<DynamicImage> {
    let (mut picture, orientation) = as_stored(file, side, Some(&PIXEL_BYTES))?;
    picture.apply_orientation(orientation);
    Ok(picture)
}

/// A header can claim any size, so this comes before any decoding.
pub(super) fn ensure_within_limit(width: u64, height: u64) -> Result<()> {
    let pixels = width.saturating_mul(height);
    ensure!(pixels > 0, "the picture has no pixels");
    ensure!(
        pixels <= MOST_MEGAPIXELS * 1_000_000,
        "it has {width} × {height} pixels, and the limit is {MOST_MEGAPIXELS} megapixels; save a smaller copy"
    );
    Ok(())
}

/// Leaves the picture unturned. A caller that has already reserved memory gives no `budget`.
pub(super) fn as_stored(
    file: &[u8],
    side: u32,
    budget: Option<&'static MemoryBudget>,
) -> Result<(DynamicImage, Orientation)> {
    let format = image::guess_format(file).map_err(explain)?;
    let mut reader = ImageReader::with_format(Cursor::new(file), format);
    let mut limits = image::Limits::default();
    limits.max_alloc = Some(MOST_BYTES);
    reader.limits(limits.clone());
    let mut decoder = reader.into_decoder().map_err(explain)?;
    let (width, height) = decoder.dimensions();
    ensure_within_limit(width.into(), height.into())?;
    limits.reserve(decoder.total_bytes())?;
    // The JPEG decoder paints what is missing grey, and says nothing.
    ensure!(
        format != ImageFormat::Jpeg || jpeg_has_its_end(file),
        "the file is cut short"
    );

    let _reservation = budget.map(|budget| budget.wait_for(decoder.total_bytes()));
    let orientation = decoder.orientation().map_err(explain)?;
    let decode = AssertUnwindSafe(|| DynamicImage::from_decoder(decoder));
    let decoded = catch_unwind(decode).ok().context("its decoder failed")?;
    let mut picture = decoded.map_err(explain)?;
    if picture.width().max(picture.height()) > side {
        picture = picture.thumbnail(side, side);
    }
    Ok((picture, orientation))
}

fn explain(error: ImageError) -> anyhow::Error {
    match error {
        ImageError::Unsupported(error) => match error.kind() {
            UnsupportedErrorKind::Format(_) => {
                anyhow!("not a supported JPEG, PNG, WebP, GIF, BMP or TIFF picture")
            }
            _ => anyhow!("{error}"),
        },
        ImageError::Decoding(_) | ImageError::IoError(_) => {
            anyhow!("the picture is damaged: {}", error.to_string().trim())
        }
        error => anyhow!("{}", error.to_string().trim()),
    }
}

/// Steps over the headers first, since an EXIF thumbnail in them has an end marker of its own.
fn jpeg_has_its_end(jpeg: &[u8]) -> bool {
    const START_OF_SCAN: u8 = 0xda;
    const END_OF_IMAGE: [u8; 2] = [0xff, 0xd9];
    let mut rest = jpeg.get(2..).unwrap_or_default();
    while let &[0xff, marker @ 0xc0..=0xfe, high, low, ..] = rest
        && marker != START_OF_SCAN
    {
        let length = usize::from(u16::from_be_bytes([high, low]));
        rest = rest.get(2 + length..).unwrap_or_default();
    }
    rest.windows(2).rev().any(|pair| pair == END_OF_IMAGE)
}

#[cfg(test)]
mod tests {
    use image::{Rgb, RgbImage};

    use super::*;

    #[test]
    fn a_cut_jpeg_is_refused_and_one_with_a_trailer_is_not() {
        let picture = RgbImage::from_fn(64, 64, |x, y| Rgb([(x * y) as u8; 3]));
        let plain = crate::photo::thumbnail(&picture).unwrap();
        let comment_with_end_marker = [0xff, 0xfe, 0, 4, 0xff, 0xd9];
        let whole = [&plain[..2], &comment_with_end_marker, &plain[2..]].concat();

        let width = |bytes: &[u8]| decode(bytes, 100).map(|picture| picture.width());
        let with_trailer = [&whole[..], b"a phone's video"].concat();
        assert_eq!(width(&with_trailer).unwrap(), 64);
        let error = width(&whole[..whole.len() - 200]).unwrap_err();
        assert_eq!(error.to_string(), "the file is cut short");
    }
}
