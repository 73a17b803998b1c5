//! The augmentation of the SLFIR authors: a crop of 299 pixels from 320, and a flip.

use image::imageops::{self, FilterType};
use image::{ImageBuffer, Pixel, RgbImage};
use rand::RngExt;
use sketchless_core::drawing::Drawing;
use sketchless_core::geometry::Point;
use sketchless_core::model_input::PhotoPixels;
use sketchless_core::random::Random;
use sketchless_pictures::sketch::{Page, SIDE};

const KEPT: u32 = SIDE * 299 / 320;

type Picture<P> = ImageBuffer<P, Vec<u8>>;

/// A crop of a square picture whose side is [`SIDE`] pixels.
#[derive(Clone, Copy)]
pub struct Crop {
    corner: [u32; 2],
    flipped: bool,
}

impl Crop {
    pub fn new(flipped: bool, random: &mut Random) -> Self {
        Self {
            corner: [0, 1].map(|_| random.random_range(0..=SIDE - KEPT)),
            flipped,
        }
    }

    pub fn of_photo(self, photo: &RgbImage, side: usize) -> PhotoPixels {
        let side = side as u32;
        PhotoPixels(imageops::resize(&self.of(photo), side, side, FilterType::Triangle).into_raw())
    }

    pub fn of_page(self, Page(page): &Page) -> Page {
        Page(self.of(page))
    }

    pub fn of_drawing(self, drawing: &mut Drawing) {
        drawing.map_points(|point| {
            let [x, y]: Point = [0, 1]
                .map(|axis| (point[axis] * SIDE as f32 - self.corner[axis] as f32) / KEPT as f32);
            [if self.flipped { 1.0 - x } else { x }, y]
        });
    }

    fn of<P: Pixel<Subpixel = u8> + 'static>(self, picture: &Picture<P>) -> Picture<P> {
        let [x, y] = self.corner;
        let mut cropped = imageops::crop_imm(picture, x, y, KEPT, KEPT).to_image();
        if self.flipped {
            imageops::flip_horizontal_in_place(&mut cropped);
        }
        cropped
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use sketchless_core::random::random;

    #[test]
    fn a_drawing_and_its_page_are_cropped_alike() {
        for stream in 0..10 {
            let crop = Crop::new(stream % 2 == 0, &mut random(0, stream));
            let mut dot = Drawing {
                strokes: vec![vec![[80.5 / 256.0, 150.5 / 256.0]]],
            };
            let Page(page) = crop.of_page(&Page::inked(&dot));
            crop.of_drawing(&mut dot);
            let [x, y] = dot.strokes[0][0].map(|value| (value * KEPT as f32) as u32);
            assert_eq!(page[(x, y)][0], 0);
        }
    }
}
