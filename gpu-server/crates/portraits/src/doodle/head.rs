//! The places on a drawn head that hair, hats and the rest are fitted to.

use sketchless_core::drawing::Stroke;
use sketchless_core::geometry::{Point, between};
use sketchless_lines::likeness::{Landmarks, mesh};

/// In the units of a likeness. Pairs are the picture's left, then right.
#[derive(Clone)]
pub struct Head {
    pub middle: f32,
    pub half_width: f32,
    pub top: f32,
    pub eyes: [Point; 2],
    pub under_nose: Point,
    pub mouth_corners: [Point; 2],
    pub under_mouth: Point,
    /// From the left temple, round the chin, to the right one.
    pub jaw: Stroke,
}

/// The top of a skull.
pub const USUAL_TOP: f32 = -0.58;

impl Head {
    pub fn of(face: &Landmarks) -> Self {
        Self {
            middle: face.middle(),
            half_width: face.half_width(),
            top: USUAL_TOP,
            eyes: [0, 1].map(|side| face.eye(side)),
            under_nose: face.at(mesh::UNDER_NOSE),
            mouth_corners: mesh::MOUTH_CORNERS.map(|corner| face.at(corner)),
            under_mouth: face.at(mesh::LOWER_LIP[3]),
            jaw: face.line(mesh::JAW),
        }
    }

    /// Moves the features, and leaves the outline.
    pub fn with_features_moved(mut self, moved: impl Fn(Point) -> Point) -> Self {
        let singles = [&mut self.under_nose, &mut self.under_mouth];
        for point in self
            .eyes
            .iter_mut()
            .chain(&mut self.mouth_corners)
            .chain(singles)
        {
            *point = moved(*point);
        }
        self
    }

    pub fn between_eyes(&self) -> Point {
        between(self.eyes[0], self.eyes[1], 0.5)
    }

    pub fn chin(&self) -> Point {
        self.jaw[self.jaw.len() / 2]
    }

    /// `out` is in half widths from the middle, and negative to the left.
    pub fn at(&self, out: f32, y: f32) -> Point {
        [self.middle + out * self.half_width, y]
    }
}
