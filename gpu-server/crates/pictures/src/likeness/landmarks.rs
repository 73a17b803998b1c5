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

    pub fn half_width(&self) -> f32 {
        self.0[mesh::TEMPLES[1]][0] - self.middle()
    }

    /// A point's distance from the middle of the face, where the face's oval is at 1.
    pub(super) fn distance_out(&self, [x, y]: Point) -> f32 {
        let [top, bottom] = [mesh::FOREHEAD, mesh::CHIN].map(|end| self.0[end][1]);
        ((x - self.middle()) / self.half_width()).hypot((2.0 * y - top - bottom) / (bottom - top))
    }
}
