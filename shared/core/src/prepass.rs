//! Strokes to a frame, on the CPU. `wasm-client/src/prepass/frame.wgsl` does the same on a GPU, so
//! a change to the rule for a pixel belongs in both.

use serde::{Deserialize, Serialize};

use crate::drawing::Drawing;
use crate::geometry::{Bounds, Point, dot};

/// The drawing as placed on the canvas, and the drawing fitted to its ink.
pub const CHANNELS: usize = 2;

/// The share of the frame that fitted ink spans.
const FITTED_SPAN: f32 = 0.9;

/// Ink smaller than this share of the canvas is not enlarged further, so a dot stays a dot.
const SMALLEST_FITTED_INK: f32 = 0.15;

/// The frames that a model takes.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct FrameFormat {
    /// Width and height in pixels.
    pub side: usize,
    /// In pixels.
    pub line_width: f32,
}

impl FrameFormat {
    pub const fn new(side: usize, line_width: f32) -> Self {
        Self { side, line_width }
    }

    pub fn byte_count(&self) -> usize {
        CHANNELS * self.side * self.side
    }

    /// How far from the middle of a line its ink fades to nothing.
    pub fn reach(&self) -> f32 {
        self.line_width / 2.0 + 0.5
    }
}

/// One byte a pixel, 0 for paper and 255 for ink, by channel, then row, then column.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Frame(pub Vec<u8>);

impl Frame {
    pub fn is_blank(&self) -> bool {
        self.0.iter().all(|&ink| ink == 0)
    }

    /// Adds another frame's ink, as if both frames' segments had been rasterised together.
    pub fn overlay(&mut self, other: &Self) {
        (self.0.iter_mut().zip(&other.0)).for_each(|(ink, &other)| *ink = other.max(*ink));
    }
}

/// A straight piece of a stroke. A dot has equal ends.
pub type Segment = [Point; 2];

pub fn segments(drawing: &Drawing) -> impl Iterator<Item = Segment> + '_ {
    drawing.strokes.iter().flat_map(|stroke| {
        let dot = (stroke.len() == 1).then(|| [stroke[0]; 2]);
        stroke.windows(2).map(|ends| [ends[0], ends[1]]).chain(dot)
    })
}

/// Takes canvas points to the pixels of one channel.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Placement {
    pub scale: f32,
    pub offset: Point,
}

impl Placement {
    pub fn apply(&self, point: Point) -> Point {
        [0, 1].map(|axis| point[axis] * self.scale + self.offset[axis])
    }
}

pub fn placements(drawing: &Drawing, format: FrameFormat) -> [Placement; CHANNELS] {
    // Ink that ran off the canvas cannot be seen, so it must not shrink the rest.
    let on_canvas = |point: Point| point.map(|value| value.clamp(0.0, 1.0));
    placements_of(Bounds::around(drawing.points().map(on_canvas)), format.side)
}

pub fn placements_of(ink: Bounds, side: usize) -> [Placement; CHANNELS] {
    let side = side as f32;
    let scale = side * FITTED_SPAN / ink.longer_side().max(SMALLEST_FITTED_INK);
    let fitted_offset = ink.centre().map(|centre| side / 2.0 - centre * scale);
    [(side, [0.0; 2]), (scale, fitted_offset)].map(|(scale, offset)| Placement { scale, offset })
}

pub fn rasterise(drawing: &Drawing, format: FrameFormat) -> Frame {
    let segments: Vec<_> = segments(drawing).collect();
    rasterise_placed(&segments, placements(drawing, format), format)
}

pub fn rasterise_placed(
    segments: &[Segment],
    placements: [Placement; CHANNELS],
    format: FrameFormat,
) -> Frame {
    let mut pixels = vec![0; format.byte_count()];
    let channels = pixels.chunks_mut(format.side * format.side);
    for (channel, placement) in channels.zip(placements) {
        for segment in segments {
            ink_segment(channel, segment.map(|end| placement.apply(end)), format);
        }
    }
    Frame(pixels)
}

/// Visits only the pixels beside the segment, so that its cost follows its length.
fn ink_segment(channel: &mut [u8], [a, b]: Segment, format: FrameFormat) {
    let reach = format.reach();
    let pixels_near = |from: f32, to: f32| {
        let first = (from.min(to) - reach) as usize;
        first..((from.max(to) + reach + 1.0) as usize).min(format.side)
    };
    let x_at = |y: f32| a[0] + (b[0] - a[0]) * ((y - a[1]) / (b[1] - a[1])).clamp(0.0, 1.0);
    let is_level = (b[1] - a[1]).abs() < 1.0;
    for row in pixels_near(a[1], b[1]) {
        let y = row as f32 + 0.5;
        let columns = if is_level {
            pixels_near(a[0], b[0])
        } else {
            pixels_near(x_at(y - reach), x_at(y + reach))
        };
        for column in columns {
            let pixel = &mut channel[row * format.side + column];
            *pixel = (*pixel).max(coverage([column as f32 + 0.5, y], [a, b], reach));
        }
    }
}

fn coverage(centre: Point, [a, b]: Segment, reach: f32) -> u8 {
    let along = [b[0] - a[0], b[1] - a[1]];
    let from_a = [centre[0] - a[0], centre[1] - a[1]];
    let share = (dot(from_a, along) / dot(along, along).max(1e-12)).clamp(0.0, 1.0);
    let gap = [from_a[0] - along[0] * share, from_a[1] - along[1] * share];
    ((reach - dot(gap, gap).sqrt()).clamp(0.0, 1.0) * 255.0 + 0.5) as u8
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    const FORMAT: FrameFormat = FrameFormat::new(16, 1.0);
    const AREA: usize = 16 * 16;

    #[test]
    fn a_line_between_two_rows_gives_each_half_its_ink() {
        let line = Drawing::new(vec![vec![[0.0, 0.25], [1.0, 0.25]]]);
        let frame = rasterise(&line, FORMAT);
        let column: Vec<u8> = (2..6).map(|row| frame.0[row * 16 + 8]).collect();
        assert_eq!(column, [0, 128, 128, 0]);
    }

    #[test]
    fn a_dot_inks_both_channels() {
        let frame = rasterise(&Drawing::new(vec![vec![[2.5 / 16.0; 2]]]), FORMAT);
        assert_eq!(frame.0[2 * 16 + 2], 255);
        assert!(frame.0[AREA + 8 * 16 + 8] > 0);
    }

    #[test]
    fn the_fitted_channel_ignores_size_and_place() {
        let large = Drawing::new(vec![vec![[0.125, 0.25], [0.75, 0.5], [0.25, 1.0]]]);
        let mut small = large.clone();
        small.map_points(|[x, y]| [x / 2.0 + 0.5, y / 2.0]);
        let (large, small) = (rasterise(&large, FORMAT).0, rasterise(&small, FORMAT).0);
        assert_ne!(large[..AREA], small[..AREA]);
        let mut fitted = large[AREA..].iter().zip(&small[AREA..]);
        assert!(fitted.all(|(a, b)| a.abs_diff(*b) <= 1));
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn skipping_distant_pixels_loses_no_ink(strokes in vec(vec([-0.5f32..1.5, -0.5f32..1.5], 1..4), 1..4)) {
            let drawing = Drawing { strokes };
            let placements = placements(&drawing, FORMAT);
            for (index, &pixel) in rasterise(&drawing, FORMAT).0.iter().enumerate() {
                let centre = [index % 16, index % AREA / 16].map(|value| value as f32 + 0.5);
                let expected = segments(&drawing)
                    .map(|segment| segment.map(|end| placements[index / AREA].apply(end)))
                    .map(|segment| coverage(centre, segment, FORMAT.reach()))
                    .max();
                prop_assert_eq!(Some(pixel), expected);
            }
        }
    }
}
