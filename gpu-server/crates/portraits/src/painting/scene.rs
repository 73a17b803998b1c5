//! The marks that a portrait is made of. One list of them gives both the picture and the drawing.

use sketchless_core::drawing::Drawing;
use sketchless_core::geometry::Point;

/// Red, green, blue and opacity, from 0 to 1.
#[derive(Clone, Copy)]
pub struct Colour(pub [f32; 4]);

impl Colour {
    pub const WHITE: Self = Self::hex(0xffffff);
    pub const DARK: Self = Self::hex(0x1c1210);

    pub const fn hex(rgb: u32) -> Self {
        let [_, red, green, blue] = rgb.to_be_bytes();
        Self([
            red as f32 / 255.0,
            green as f32 / 255.0,
            blue as f32 / 255.0,
            1.0,
        ])
    }

    pub fn mixed(self, other: Self, share: f32) -> Self {
        Self(std::array::from_fn(|part| {
            self.0[part] + (other.0[part] - self.0[part]) * share
        }))
    }

    pub fn faded(self, opacity: f32) -> Self {
        Self([self.0[0], self.0[1], self.0[2], opacity])
    }

    /// Shadow is warm, since grey shadow makes skin look ill.
    pub fn shaded(self, share: f32) -> Self {
        self.mixed(Self::hex(0x30100c), share)
    }
}

/// When a line is drawn.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Stage {
    Face,
    Hair,
    Features,
    Clothes,
    Texture,
}

pub enum Mark {
    /// `details` are clipped to the outline. An opaque area hides the ink before it.
    Area {
        outline: Vec<Point>,
        colour: Colour,
        details: Vec<Mark>,
    },
    Line {
        points: Vec<Point>,
        width: f32,
        colour: Colour,
    },
    /// An ellipse that fades out towards its edge.
    Glow {
        centre: Point,
        radii: Point,
        colour: Colour,
    },
    /// A stroke of the drawing, which the picture does not show.
    Ink { points: Vec<Point>, stage: Stage },
}

pub fn area(outline: &[Point], colour: Colour, details: Vec<Mark>) -> Mark {
    Mark::Area {
        outline: outline.to_vec(),
        colour,
        details,
    }
}

pub fn line(points: &[Point], width: f32, colour: Colour) -> Mark {
    Mark::Line {
        points: points.to_vec(),
        width,
        colour,
    }
}

pub fn glow(centre: Point, radii: Point, colour: Colour) -> Mark {
    Mark::Glow {
        centre,
        radii,
        colour,
    }
}

pub fn ink(points: &[Point], stage: Stage) -> Mark {
    Mark::Ink {
        points: points.to_vec(),
        stage,
    }
}

impl Mark {
    pub fn map_points(&mut self, change: &impl Fn(Point) -> Point) {
        let points = match self {
            Self::Area {
                outline, details, ..
            } => {
                details
                    .iter_mut()
                    .for_each(|detail| detail.map_points(change));
                outline
            }
            Self::Line { points, .. } | Self::Ink { points, .. } => points.as_mut_slice(),
            Self::Glow { centre, .. } => std::slice::from_mut(centre),
        };
        points.iter_mut().for_each(|point| *point = change(*point));
    }

    fn hides(&self, [x, y]: Point) -> bool {
        let Self::Area {
            outline,
            colour: Colour([.., 1.0]),
            ..
        } = self
        else {
            return false;
        };
        let edges = outline.iter().zip(outline.iter().cycle().skip(1));
        let crossings = edges.filter(|(a, b)| {
            (a[1] > y) != (b[1] > y) && x < a[0] + (b[0] - a[0]) * (y - a[1]) / (b[1] - a[1])
        });
        crossings.count() % 2 == 1
    }
}

pub fn visible_ink(marks: &[Mark]) -> Drawing {
    let mut strokes = Vec::new();
    for (index, mark) in marks.iter().enumerate() {
        if let Mark::Ink { points, stage } = mark {
            let hidden = |point: &Point| {
                point.iter().any(|value| !(0.0..=1.0).contains(value))
                    || marks[index..].iter().any(|above| above.hides(*point))
            };
            strokes.extend(
                points
                    .split(hidden)
                    .filter(|piece| piece.len() > 1)
                    .map(|piece| (*stage, piece.to_vec())),
            );
        }
    }
    strokes.sort_by_key(|(stage, _)| *stage);
    Drawing {
        strokes: strokes.into_iter().map(|(_, stroke)| stroke).collect(),
    }
}
