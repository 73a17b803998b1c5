use sketchless_core::drawing::Stroke;
use sketchless_core::geometry::{Point, between};

use super::mesh;

pub struct Landmarks(pub(super) Vec<Point>);

impl Landmarks {
    pub fn at(&self, number: usize) -> Point {
        self.0[number]
    }

    pub fn line(&self, numbers: &[usize]) -> Stroke {
        numbers.iter().map(|&number| self.0[number]).collect()
    }

    pub fn eye(&self, side: usize) -> Point {
        let lid = mesh::UPPER_LIDS[side];
        between(self.0[lid[0]], self.0[lid[lid.len() - 1]], 0.5)
    }

    /// The x of the middle of the head. A turned face lies to one side of it.
    pub fn middle(&self) -> f32 {
        let [left, right] = mesh::TEMPLES.map(|temple| self.0[temple]);
        between(left, right, 0.5)[0]
    }

    /// How far the middle of the head is from that of the eyes, which grows as the face turns.
    pub fn turn(&self) -> f32 {
        self.middle() - between(self.eye(0), self.eye(1), 0.5)[0]
    }

    /// The face's lines, `share` of the way to how they would look from the front.
    pub fn facing_front(&self, share: f32) -> Self {
        /// From the eyes back to the temples.
        const DEPTH: f32 = 0.55;
        let widening = (1.0 - (self.turn() / DEPTH).powi(2).min(0.4))
            .sqrt()
            .recip();
        let pairs = [mesh::UPPER_LIDS, mesh::LOWER_LIDS, mesh::BROWS].map(|sides| sides.concat());
        let middles = [mesh::FOREHEAD, mesh::CHIN, mesh::NOSE_ROOT, mesh::NOSE_TIP];
        let lines = (pairs.iter().map(Vec::as_slice))
            .chain(mesh::NOSE_AND_MOUTH)
            .chain([mesh::JAW, mesh::BELOW_TEETH])
            .chain(middles.chunks(1));
        let mut points = self.0.clone();
        for (&own, &opposite) in lines.flat_map(|line| line.iter().zip(line.iter().rev())) {
            let ([x, y], [other_x, other_y]) = (self.0[own], self.0[opposite]);
            let front = [
                self.middle() + (x - other_x) / 2.0 * widening,
                (y + other_y) / 2.0,
            ];
            points[own] = between([x, y], front, share);
        }
        Self(points)
    }

    pub fn half_width(&self) -> f32 {
        self.0[mesh::TEMPLES[1]][0] - self.middle()
    }

    /// A point's distance from the middle of the face, where the face's oval is at 1.
    pub(super) fn distance_out(&self, [x, y]: Point) -> f32 {
        let [top, bottom] = [mesh::FOREHEAD, mesh::CHIN].map(|end| self.0[end][1]);
        ((x - self.middle()) / self.half_width()).hypot((2.0 * y - top - bottom) / (bottom - top))
    }
}
