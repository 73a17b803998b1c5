//! A picture file to pixels, in bounded memory.

use std::io::{BufRead, Seek};
use std::sync::{Condvar, Mutex};

use anyhow::{Context, Result, anyhow, ensure};
use image::{DynamicImage, ImageDecoder, ImageError, ImageFormat, ImageReader};

/// Full-size pixels held by all threads together. A picture that is larger is decoded alone.
const SHARED_BYTES: u64 = 128 << 20;

/// Upright, and at most `side`. The format that the file is `named` for only shapes an error.
pub fn shrunk(
    mut file: impl BufRead + Seek,
    named: Option<ImageFormat>,
    side: u32,
) -> Result<DynamicImage> {
    let format = image::guess_format(file.fill_buf()?).ok().or(named);
    let mut is_whole = true;
    if format == Some(ImageFormat::Jpeg) {
        let mut jpeg = Vec::new();
        file.read_to_end(&mut jpeg)?;
        is_whole = jpeg_has_its_end(&jpeg);
        file.rewind()?;
    }
    let mut reader = ImageReader::new(file);
    if let Some(format) = format {
        reader.set_format(format);
    }
    let mut decoder = reader.into_decoder().map_err(explain)?;
    // `into_decoder` leaves this check to its caller, and a header can claim any size.
    image::Limits::default().reserve(decoder.total_bytes())?;
    ensure!(decoder.total_bytes() > 0, "the picture has no pixels");
    // The JPEG decoder paints what is missing grey, and says nothing.
    ensure!(is_whole, "the file is cut short");

    let _room = Room::wait_for(decoder.total_bytes());
    let orientation = decoder.orientation().map_err(explain)?;
    let decoded = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| {
        DynamicImage::from_decoder(decoder)
    }));
    let mut picture = decoded
        .ok()
        .context("its decoder failed")?
        .map_err(explain)?;
    if picture.width().max(picture.height()) > side {
        picture = picture.thumbnail(side, side);
    }
    picture.apply_orientation(orientation);
    Ok(picture)
}

fn explain(error: ImageError) -> anyhow::Error {
    match error {
        ImageError::Unsupported(_) => {
            anyhow!("not a supported JPEG, PNG, WebP, GIF, BMP or TIFF picture")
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
        rest = rest
            .get(2 + usize::from(u16::from_be_bytes([high, low]))..)
            .unwrap_or_default();
    }
    rest.windows(2).rev().any(|pair| pair == END_OF_IMAGE)
}

static TAKEN: Mutex<u64> = Mutex::new(0);
static FREED: Condvar = Condvar::new();

/// A part of [`SHARED_BYTES`], given back when dropped.
struct Room(u64);

impl Room {
    fn wait_for(bytes: u64) -> Self {
        let is_full = |taken: &mut u64| *taken > 0 && *taken + bytes > SHARED_BYTES;
        let taken = TAKEN
            .lock()
            .and_then(|taken| FREED.wait_while(taken, is_full));
        *taken.expect("no holder panics") += bytes;
        Self(bytes)
    }
}

impl Drop for Room {
    fn drop(&mut self) {
        *TAKEN.lock().expect("no holder panics") -= self.0;
        FREED.notify_all();
    }
}

#[cfg(test)]
mod tests {
    use image::{Rgb, RgbImage};

    use super::*;

    #[test]
    fn a_cut_jpeg_is_refused_and_one_with_a_trailer_is_not() {
        let plain =
            crate::photo::thumbnail(&RgbImage::from_fn(64, 64, |x, y| Rgb([(x * y) as u8; 3])))
                .unwrap();
        let comment_with_end_marker = [0xff, 0xfe, 0, 4, 0xff, 0xd9];
        let whole = [&plain[..2], &comment_with_end_marker, &plain[2..]].concat();

        let decode = |bytes: &[u8]| {
            shrunk(std::io::Cursor::new(bytes), None, 100)
                .map(|picture| picture.width())
                .map_err(|error| error.to_string())
        };
        assert_eq!(decode(&[&whole[..], b"a phone's video"].concat()), Ok(64));
        assert_eq!(
            decode(&whole[..whole.len() - 200]),
            Err("the file is cut short".into())
        );
    }
}
