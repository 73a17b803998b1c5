//! Makes an episode from a sketch, as in section 2.1 of "Sketch Less Face Image Retrieval".

use image::{GrayImage, Luma, imageops};
use sketchless_core::drawing::Drawing;
use sketchless_core::geometry::{Point, between, distance, length};
use sketchless_core::model_input::FRAMES;
use sketchless_core::random::random;
use sketchless_lines::tracing;

use crate::sketch::{Page, SIDE, Sketch};
use crate::stroke_order::StrokeOrder;

/// This constant and the next two are in pixels of a page.
const SHORTEST_EDGE: f32 = 10.0;
/// Reaches from one edge of a pencil line across to the other.
const DILATION: f32 = 3.0;
/// The blurs whose difference stands in for the paper's line extractor.
const LINE_BLURS: [f32; 2] = [0.8, 4.0];
/// Smudges and the grain of paper stay under this difference in shade.
const FAINTEST_LINE: u8 = 6;
const LINE_CONTRAST: u8 = 4;
const NEVER: u8 = u8::MAX;

/// For each pixel of a page, the number of the frame in which it is first painted.
pub struct RevealMask(GrayImage);

impl RevealMask {
    /// The same sketch and order always give the same episode.
    pub fn of(sketch: &Sketch, order: StrokeOrder) -> Self {
        let mut edges = Drawing::new(tracing::canny_edges(&structural_lines(&sketch.page)));
        edges.strokes.retain(|edge| length(edge) >= SHORTEST_EDGE);
        edges.map_points(|point| point.map(|value| value / SIDE as f32));
        // A sketch can be too faint for the line filter, and still not be blank.
        if edges.is_empty() {
            edges = sketch.traced.clone();
        }
        order.reorder(&mut edges, &mut random(0, 0));
        edges.map_points(|point| point.map(|value| value * SIDE as f32));

        let mut mask = Self(GrayImage::from_pixel(SIDE, SIDE, Luma([NEVER])));
        let (whole, mut drawn) = (edges.ink_length(), 0.0);
        for ends in edges.strokes.iter().flat_map(|edge| edge.windows(2)) {
            let span = distance(ends[0], ends[1]);
            let stamps = span.ceil();
            for stamp in 0..=stamps as usize {
                let share = stamp as f32 / stamps.max(1.0);
                let number = ((drawn + share * span) / whole * FRAMES as f32).ceil() as u8;
                let number = number.clamp(1, FRAMES as u8);
                mask.dilate(between(ends[0], ends[1], share), number);
            }
            drawn += span;
        }
        mask
    }

    /// The page multiplied by the mask of what has been painted by frame `number`.
    pub fn frame(&self, page: &Page, number: usize) -> Page {
        let mut frame = page.clone();
        for (shade, &painted) in frame.0.iter_mut().zip(self.0.iter()) {
            if usize::from(painted) > number {
                *shade = 255;
            }
        }
        frame
    }

    fn dilate(&mut self, centre: Point, number: u8) {
        let [columns, rows] = centre
            .map(|middle| (middle - DILATION) as u32..((middle + DILATION) as u32 + 1).min(SIDE));
        for y in rows {
            for x in columns.clone() {
                if distance([x as f32, y as f32], centre) <= DILATION {
                    let Luma([painted]) = &mut self.0[(x, y)];
                    *painted = number.min(*painted);
                }
            }
        }
    }
}

/// A difference of Gaussians, which keeps what is darker than its surroundings and drops shading.
fn structural_lines(Page(page): &Page) -> GrayImage {
    let [fine, coarse] = LINE_BLURS.map(|blur| imageops::blur(page, blur));
    GrayImage::from_fn(SIDE, SIDE, |x, y| {
        let darkness = coarse[(x, y)][0].saturating_sub(fine[(x, y)][0]);
        let line = darkness.saturating_sub(FAINTEST_LINE);
        Luma([255 - line.saturating_mul(LINE_CONTRAST)])
    })
}

#[cfg(test)]
mod tests {
    use image::{Rgb, RgbImage};

    use super::*;

    /// A short grey line at the top, a long darker one at the bottom, and a speck between them.
    fn sketch() -> Sketch {
        let picture = RgbImage::from_fn(SIDE, SIDE, |x, y| match (x, y) {
            (100..150, 40..42) => Rgb([120; 3]),
            (20..236, 200..202) => Rgb([30; 3]),
            (128, 128) => Rgb([200; 3]),
            _ => Rgb([255; 3]),
        });
        Sketch::of(&picture).unwrap()
    }

    #[test]
    fn frames_only_gain_the_sketchs_own_shades_and_end_with_its_lines() {
        let mut page = sketch().page;
        let mask = RevealMask::of(&sketch(), StrokeOrder::OutlineFirst);
        let frames: Vec<_> = (0..=70).map(|t| mask.frame(&page, t)).collect();
        for pair in frames.windows(2) {
            let changes = pair[0].0.iter().zip(pair[1].0.iter()).zip(page.0.iter());
            assert!(changes.into_iter().all(|((a, b), own)| a == b || b == own));
        }
        assert!(frames[0].0.iter().all(|&shade| shade == 255));
        assert!(frames[1] != frames[0] && frames[10] != frames[70]);
        page.0[(128, 128)] = Luma([255]);
        assert!(frames[70] == page);
    }

    #[test]
    fn the_order_decides_which_line_comes_first() {
        let inked_rows = |order| {
            let frame = RevealMask::of(&sketch(), order).frame(&sketch().page, 5);
            [40, 200].map(|y| (0..SIDE).any(|x| frame.0[(x, y)][0] < 255))
        };
        assert_eq!(inked_rows(StrokeOrder::TopDown), [true, false]);
        assert_eq!(inked_rows(StrokeOrder::LongFirst), [false, true]);
    }
}
