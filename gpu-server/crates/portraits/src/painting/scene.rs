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
        let [red, green, blue] = [red as f32, green as f32, blue as f32];
        Self([red / 255.0, green / 255.0, blue / 255.0, 1.0])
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

/// The order in which the parts of a drawing are drawn.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Stage {
    Face,
    Hair,
    Features,
    Clothes,
    Texture,
}

pub struct Mark {
    pub points: Vec<Point>,
    pub style: Style,
}

pub enum Style {
    /// A filled outline, with details that are clipped to it. If opaque, it hides earlier ink.
    Area(Colour, Vec<Mark>),
    /// A line of this width.
    Line(Colour, f32),
    /// An ellipse of these radii around the mark's one point, which fades out towards its edge.
    Glow(Colour, Point),
    /// A stroke of the drawing, which the picture does not show.
    Ink(Stage),
}

pub fn area(outline: &[Point], colour: Colour, details: Vec<Mark>) -> Mark {
    Mark::new(outline, Style::Area(colour, details))
}

pub fn fill(outline: &[Point], colour: Colour) -> Mark {
    area(outline, colour, Vec::new())
}

pub fn line(points: &[Point], width: f32, colour: Colour) -> Mark {
    Mark::new(points, Style::Line(colour, width))
}

pub fn glow(centre: Point, radii: Point, colour: Colour) -> Mark {
    Mark::new(&[centre], Style::Glow(colour, radii))
}

pub fn ink(points: &[Point], stage: Stage) -> Mark {
    Mark::new(points, Style::Ink(stage))
}

pub fn moved(mut marks: Vec<Mark>, change: &impl Fn(Point) -> Point) -> Vec<Mark> {
    for Mark { points, style } in &mut marks {
        points.iter_mut().for_each(|point| *point = change(*point));
        if let Style::Area(_, details) = style {
            *details = moved(std::mem::take(details), change);
        }
    }
    marks
}

impl Mark {
    fn new(points: &[Point], style: Style) -> Self {
        let points = points.to_vec();
        Self { points, style }
    }

    fn hides(&self, [x, y]: Point) -> bool {
        let (outline, Style::Area(Colour([.., 1.0]), _)) = (&self.points, &self.style) else {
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
        if let Style::Ink(stage) = mark.style {
            let hidden = |point: &Point| {
                point.iter().any(|value| !(0.0..=1.0).contains(value))
                    || marks[index..].iter().any(|above| above.hides(*point))
            };
            let pieces = mark.points.split(hidden).filter(|piece| piece.len() > 1);
            strokes.extend(pieces.map(|piece| (stage, piece.to_vec())));
        }
    }
    strokes.sort_by_key(|(stage, _)| *stage);
    Drawing::new(strokes.into_iter().map(|(_, stroke)| stroke).collect())
}
