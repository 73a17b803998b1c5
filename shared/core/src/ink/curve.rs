//! The smooth line through a stroke's samples, in pieces that can be painted as they arrive.

use super::strokes::{Ink, Sample};
use crate::geometry::{Bounds, Point, between, distance};

/// In canvas widths, at no pressure and at full pressure.
const THINNEST_LINE: f32 = 0.0015;
pub const WIDEST_LINE: f32 = 0.0085;
/// How far from a sample its bend may begin, so that long straight lines stay straight.
const LONGEST_BEND: f32 = 0.035;
/// The cosine of the sharpest turn that is rounded. A sharper one was meant as a corner.
const CORNER: f32 = 0.35;

/// The line from half way before a sample to half way after it: straight to `bend[0]`, a quadratic
/// curve about `bend[1]` to `bend[2]`, and straight on.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Piece {
    pub from: Point,
    pub bend: [Point; 3],
    pub to: Point,
    pub width: f32,
}

impl Piece {
    /// The piece around sample `index`. It no longer changes once the stroke has a later sample.
    pub fn of(stroke: &[Sample], index: usize) -> Self {
        let Sample { at, pressure, .. } = stroke[index];
        let neighbours = [index.saturating_sub(1), (index + 1).min(stroke.len() - 1)];
        let [from, to] = neighbours.map(|other| between(at, stroke[other].at, 0.5));
        let ahead = |axis: usize| (at[axis] - from[axis]) * (to[axis] - at[axis]);
        let is_corner = ahead(0) + ahead(1) <= CORNER * distance(from, at) * distance(at, to);
        let bend_towards = |end: Point| match is_corner {
            true => at,
            false => between(at, end, (LONGEST_BEND / distance(at, end)).min(1.0)),
        };
        Self {
            from,
            bend: [bend_towards(from), at, bend_towards(to)],
            to,
            // A pen's usual pressure is about a quarter, which must still give a clear line.
            width: THINNEST_LINE + (WIDEST_LINE - THINNEST_LINE) * pressure.sqrt(),
        }
    }

    pub fn is_dot(&self) -> bool {
        self.from == self.bend[1] && self.to == self.bend[1]
    }

    pub fn bounds(&self) -> Bounds {
        Bounds::around([self.from, self.bend[1], self.to]).grown(self.width / 2.0)
    }
}

impl Ink {
    /// One piece for each sample, in order.
    pub fn pieces(&self) -> impl Iterator<Item = Piece> + '_ {
        let strokes = self.strokes.iter();
        strokes.flat_map(|stroke| (0..stroke.len()).map(|index| Piece::of(stroke, index)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn pieces(points: &[Point]) -> Vec<Piece> {
        let sample = |&at: &Point| Sample {
            at,
            time_ms: 0.0,
            pressure: 0.5,
        };
        let stroke: Vec<_> = points.iter().map(sample).collect();
        (0..stroke.len()).map(|at| Piece::of(&stroke, at)).collect()
    }

    #[test]
    fn pieces_join_and_reach_both_ends() {
        let line = pieces(&[[0.0, 0.0], [0.25, 0.0], [0.5, 0.125], [0.5, 1.0]]);
        assert_eq!((line[0].from, line[3].to), ([0.0, 0.0], [0.5, 1.0]));
        assert!(line.windows(2).all(|pair| pair[0].to == pair[1].from));
    }

    #[test]
    fn a_gentle_turn_is_rounded_and_a_corner_is_kept() {
        let gentle = pieces(&[[0.0, 0.0], [0.5, 0.0], [1.0, 0.25]])[1];
        assert_eq!(gentle.bend[0], [0.5 - LONGEST_BEND, 0.0]);
        let square = pieces(&[[0.0, 0.0], [0.5, 0.0], [0.5, 0.5]])[1];
        assert_eq!(square.bend, [[0.5, 0.0]; 3]);
    }

    #[test]
    fn one_point_and_equal_points_are_dots() {
        for count in 1..4 {
            let dots = pieces(&vec![[0.5, 0.25]; count]);
            let is_dot = |dot: &Piece| dot.is_dot() && dot.bend == [dot.to; 3];
            assert!(dots.iter().all(is_dot));
        }
    }
}
