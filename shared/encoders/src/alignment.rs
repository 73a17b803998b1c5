//! Moves a drawing onto the guide, wherever and however large it was drawn.
//!
//! A small network says where the guide would lie under the drawing. The encoder is then shown the
//! drawing from there, and need not learn every face at every size and place.

use rayon::prelude::*;
use sketchless_core::geometry::{Bounds, Point, rotated};
use sketchless_core::prepass;
use sketchless_core::prepass::Placement;

use crate::pictures::Pictures;

type Pixel = [f32; prepass::CHANNELS];

pub const NUMBERS: usize = 4;
/// How much each number usually varies, which makes them alike for the network.
const SPREADS: [f32; NUMBERS] = [0.08, 0.08, 0.25, 0.15];

/// A drawing under this share of the canvas has too few pixels, and is enlarged first.
const SMALL: f32 = 0.72;

/// Where the guide lies on the canvas.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Alignment {
    pub centre: Point,
    pub size: f32,
    pub tilt: f32,
}

impl Alignment {
    pub const IN_PLACE: Self = Self {
        centre: [0.5; 2],
        size: 1.0,
        tilt: 0.0,
    };

    /// The alignment that best fits `moved`, which takes a point of the guide to the canvas.
    pub fn fitted_to(moved: impl Fn(Point) -> Point) -> Self {
        const ARM: f32 = 0.22;
        let arms = [[ARM, 0.0], [0.0, ARM], [-ARM, 0.0], [0.0, -ARM]];
        let (mut centre, mut along, mut across) = ([0.0; 2], 0.0, 0.0);
        for [dx, dy] in arms {
            let [x, y] = moved([0.5 + dx, 0.5 + dy]).map(|value| value / 4.0);
            centre = [centre[0] + x, centre[1] + y];
            along += x * dx + y * dy;
            across += y * dx - x * dy;
        }
        Self {
            centre,
            size: along.hypot(across) / (ARM * ARM),
            tilt: across.atan2(along),
        }
    }

    pub fn numbers(self) -> [f32; NUMBERS] {
        let [x, y] = self.centre;
        let plain = [x - 0.5, y - 0.5, self.size.ln(), self.tilt];
        std::array::from_fn(|at| plain[at] / SPREADS[at])
    }

    pub fn from_numbers(numbers: [f32; NUMBERS]) -> Self {
        let [x, y, size, tilt] = std::array::from_fn(|at| numbers[at] * SPREADS[at]);
        Self {
            centre: [x + 0.5, y + 0.5],
            size: size.exp(),
            tilt,
        }
    }
}

/// Reads the aligner's rows.
pub fn alignments(rows: &[Vec<f32>]) -> Vec<Alignment> {
    let numbers = rows.concat();
    let rows = numbers.as_chunks().0.iter().copied();
    rows.map(Alignment::from_numbers).collect()
}

/// The frames with a third channel, which shows each drawing on the guide.
pub fn with_aligned(frames: &Pictures, alignments: &[Alignment]) -> Pictures {
    let side = frames.side;
    let (pixels, _) = frames.values.as_chunks::<{ prepass::CHANNELS }>();
    let mut values = vec![[0.0; prepass::CHANNELS + 1]; pixels.len()];
    let results = values.par_chunks_mut(side * side);
    let pictures = pixels.par_chunks(side * side).zip(results).zip(alignments);
    pictures
        // For a few frames, waking another thread takes longer than the work.
        .with_min_len(8)
        .for_each(|((frame, result), &alignment)| {
            let pixels = frame.iter().zip(on_guide(frame, side, alignment));
            for (result, (&[placed, fitted], aligned)) in result.iter_mut().zip(pixels) {
                *result = [placed, fitted, aligned];
            }
        });
    Pictures {
        values: values.into_flattened(),
        side,
        channels: prepass::CHANNELS + 1,
    }
}

/// Redraws the small drawings as if they had been drawn on the guide, and says if there were any.
pub fn enlarge_small(frames: &mut Pictures, alignments: &[Alignment]) -> bool {
    let side = frames.side;
    let (pixels, _) = frames.values.as_chunks_mut::<{ prepass::CHANNELS }>();
    let mut has_changed = false;
    for (frame, &found) in pixels.chunks_mut(side * side).zip(alignments) {
        if found.size >= SMALL {
            continue;
        }
        // A whole head is about as large on the guide as it is fitted, and that channel is crisp.
        let [_, fitted] = placements(frame, side);
        let enlarged = match enlargement(fitted, side, found.size) < 0.35 {
            true => frame.iter().map(|pixel| pixel[1]).collect(),
            false => on_guide(frame, side, Alignment { tilt: 0.0, ..found }),
        };
        (frame.iter_mut().zip(enlarged)).for_each(|(pixel, ink)| pixel[0] = ink);
        has_changed = true;
    }
    has_changed
}

fn on_guide(frame: &[Pixel], side: usize, Alignment { centre, size, tilt }: Alignment) -> Vec<f32> {
    let [placed, fitted] = placements(frame, side);
    // The fitted channel's place is known only to half a pixel, so it has to be clearly better.
    let (channel, placement) =
        match enlargement(fitted, side, size) + 0.15 < enlargement(placed, side, size) {
            true => (1, fitted),
            false => (0, placed),
        };
    let step = rotated([size * placement.scale / side as f32, 0.0], tilt);
    let middle = placement.apply(centre);
    let ink = |at: usize| {
        let [x, y] = [at % side, at / side].map(|at| at as f32 + 0.5 - side as f32 / 2.0);
        let source = [
            middle[0] + x * step[0] - y * step[1],
            middle[1] + x * step[1] + y * step[0],
        ];
        ink_at(frame, side, channel, source)
    };
    (0..frame.len()).map(ink).collect()
}

/// How each channel shows the canvas, as far as the frame tells.
fn placements(frame: &[Pixel], side: usize) -> [Placement; prepass::CHANNELS] {
    let pixels = frame.iter().enumerate();
    let inked = pixels.filter(|(_, pixel)| pixel[0] > 0.45);
    let point =
        |(at, _): (usize, _)| [at % side, at / side].map(|at| (at as f32 + 0.5) / side as f32);
    prepass::placements_of(Bounds::around(inked.map(point)), side)
}

/// The logarithm of how much a channel must grow or shrink to show a guide of `size`.
fn enlargement(placement: Placement, side: usize, size: f32) -> f32 {
    (size * placement.scale / side as f32).ln().abs()
}

fn ink_at(frame: &[Pixel], side: usize, channel: usize, point: Point) -> f32 {
    // Counted from one pixel outside, so that casting rounds down.
    let [x, y] = point.map(|at| at + 0.5);
    if !(x > 0.0 && y > 0.0) {
        return 0.0;
    }
    let (column, row) = ((x as usize).min(side + 1), (y as usize).min(side + 1));
    let is_inside = |at: usize| (1..=side).contains(&at);
    let ink = |column: usize, row: usize| match is_inside(column) && is_inside(row) {
        true => frame[(row - 1) * side + column - 1][channel],
        false => 0.0,
    };
    let (across, down) = ((x - column as f32).min(1.0), (y - row as f32).min(1.0));
    let line = |row: usize| ink(column, row) * (1.0 - across) + ink(column + 1, row) * across;
    line(row) * (1.0 - down) + line(row + 1) * down
}

#[cfg(test)]
mod tests {
    use super::*;
    use sketchless_core::drawing::Drawing;
    use sketchless_core::prepass::{FrameFormat, rasterise};

    #[test]
    fn a_moved_drawing_is_shown_where_it_belongs() {
        let (format, wide) = (FrameFormat::new(96, 1.2), FrameFormat::new(96, 5.0));
        let on_guide = Drawing::new(vec![vec![[0.2, 0.1], [0.8, 0.3], [0.5, 0.9]]]);
        let near_its_place = &rasterise(&on_guide, wide).0[..96 * 96];
        for (centre, size, tilt) in [
            ([0.5, 0.5], 1.0, 0.0),
            ([0.55, 0.48], 0.95, 0.1),
            ([0.25, 0.7], 0.4, -0.1),
        ] {
            let moved = |point: Point| {
                let [x, y] = rotated(point.map(|at| (at - 0.5) * size), tilt);
                [centre[0] + x, centre[1] + y]
            };
            let mut drawing = on_guide.clone();
            drawing.map_points(moved);
            let alignment = Alignment::from_numbers(Alignment::fitted_to(moved).numbers());
            let frames = Pictures::of_frames(&[rasterise(&drawing, format)], 96);
            let aligned = with_aligned(&frames, &[alignment]).values;
            let inks = aligned.chunks(3).map(|pixel| pixel[2] * 255.0);
            let (mut near, mut all) = (0.0, 0.0);
            for (ink, &is_near) in inks.zip(near_its_place) {
                near += ink.min(is_near.into());
                all += ink;
            }
            let is_in_place = near > 0.9 * all && all > 100.0 * 255.0;
            assert!(is_in_place, "{near} of {all} at size {size}");
        }
    }
}
