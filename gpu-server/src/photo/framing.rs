use image::imageops::{self, FilterType};
use image::{ImageBuffer, Pixel, Rgb, RgbImage};
use sketchless_shared::model::PhotoPixels;

pub const PADDING: Rgb<u8> = Rgb([128; 3]);

/// The part of a photo that the canvas stands for.
#[derive(Debug, Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Framing {
    /// The whole photo, centred and padded to a square
    Photo,
}

impl Framing {
    pub fn square(self, photo: &RgbImage, side: u32) -> RgbImage {
        centred(photo, side, PADDING)
    }

    pub fn pixels(self, photo: &RgbImage, side: usize) -> PhotoPixels {
        PhotoPixels(self.square(photo, side as u32).into_raw())
    }
}

/// The whole picture in the middle of a square.
pub fn centred<P: Pixel<Subpixel = u8> + 'static>(
    picture: &ImageBuffer<P, Vec<u8>>,
    side: u32,
    margin: P,
) -> ImageBuffer<P, Vec<u8>> {
    let scale = side as f32 / picture.width().max(picture.height()) as f32;
    // Padding comes in whole pixels on each side, so the picture stays exactly centred.
    let [left, top] = [picture.width(), picture.height()].map(|extent| {
        (((side as f32 - extent as f32 * scale) / 2.0).round() as u32).min((side - 1) / 2)
    });
    let shrunk = imageops::resize(
        picture,
        side - 2 * left,
        side - 2 * top,
        FilterType::Triangle,
    );
    let mut square = ImageBuffer::from_pixel(side, side, margin);
    imageops::replace(&mut square, &shrunk, left.into(), top.into());
    square
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_tall_photo_is_centred_between_bars() {
        let square = Framing::Photo.square(&RgbImage::new(50, 100), 4);
        assert_eq!([0, 1, 2, 3].map(|x| square[(x, 0)][0]), [128, 0, 0, 128]);
    }

    #[test]
    fn a_sliver_keeps_some_pixels() {
        assert_eq!(
            Framing::Photo.square(&RgbImage::new(384, 1), 64)[(0, 32)][0],
            0
        );
    }
}
