//! Marks to pixels.

use image::{DynamicImage, RgbImage, RgbaImage};
use resvg::tiny_skia::{
    Color, FillRule, GradientStop, LineCap, LineJoin, Mask, Paint, Path, PathBuilder, Pixmap,
    RadialGradient, SpreadMode, Stroke, Transform,
};
use sketchless_core::geometry::Point;
use sketchless_faces::WORKING_SIDE;

use super::scene::{Colour, Mark, Style};

/// Marks on a white canvas that runs from 0 to 1.
pub fn picture(marks: &[Mark]) -> RgbImage {
    let mut pixmap = Pixmap::new(WORKING_SIDE, WORKING_SIDE).expect("the side is not 0");
    pixmap.fill(Color::WHITE);
    for mark in marks {
        paint(&mut pixmap, mark, None);
    }
    let picture = RgbaImage::from_raw(WORKING_SIDE, WORKING_SIDE, pixmap.take());
    DynamicImage::from(picture.expect("a pixmap has four bytes a pixel")).into_rgb8()
}

/// `None` for a mark too degenerate to show.
fn paint(pixmap: &mut Pixmap, mark: &Mark, clip: Option<&Mask>) -> Option<()> {
    let side = WORKING_SIDE as f32;
    let in_pixels = Transform::identity();
    let points = &mark.points;
    match &mark.style {
        Style::Area(colour, details) => {
            let path = path(points)?;
            pixmap.fill_path(&path, &solid(*colour)?, FillRule::Winding, in_pixels, clip);
            if !details.is_empty() {
                let mut inside = Mask::new(WORKING_SIDE, WORKING_SIDE)?;
                inside.fill_path(&path, FillRule::Winding, true, in_pixels);
                for detail in details {
                    paint(pixmap, detail, Some(&inside));
                }
            }
        }
        Style::Line(colour, width) => {
            let stroke = Stroke {
                width: width * side,
                line_cap: LineCap::Round,
                line_join: LineJoin::Round,
                ..Stroke::default()
            };
            pixmap.stroke_path(&path(points)?, &solid(*colour)?, &stroke, in_pixels, clip);
        }
        Style::Glow(colour, radii) => {
            let (centre, mut stops) = (points[0], Vec::new());
            for (at, share) in [(0.0, 1.0), (0.35, 0.8), (0.7, 0.25), (1.0, 0.0)] {
                let faded = colour.faded(colour.0[3] * share);
                stops.push(GradientStop::new(at, color(faded)?));
            }
            let origin = (0.0, 0.0).into();
            let shader =
                RadialGradient::new(origin, 0.0, origin, 1.0, stops, SpreadMode::Pad, in_pixels)?;
            let placed = Transform::from_row(radii[0], 0.0, 0.0, radii[1], centre[0], centre[1])
                .post_scale(side, side);
            let disc = PathBuilder::from_circle(0.0, 0.0, 1.0)?;
            let paint = Paint {
                shader,
                anti_alias: false,
                ..Paint::default()
            };
            pixmap.fill_path(&disc, &paint, FillRule::Winding, placed, clip);
        }
        Style::Ink(_) => {}
    }
    Some(())
}

fn path(points: &[Point]) -> Option<Path> {
    let in_pixels = |point: &Point| point.map(|value| value * WORKING_SIDE as f32);
    let mut points = points.iter().map(in_pixels);
    let mut builder = PathBuilder::new();
    let [x, y] = points.next()?;
    builder.move_to(x, y);
    points.for_each(|[x, y]| builder.line_to(x, y));
    builder.finish()
}

fn color(colour: Colour) -> Option<Color> {
    let [red, green, blue, opacity] = colour.0.map(|part| part.clamp(0.0, 1.0));
    Color::from_rgba(red, green, blue, opacity)
}

fn solid(colour: Colour) -> Option<Paint<'static>> {
    let mut paint = Paint::default();
    paint.set_color(color(colour)?);
    Some(paint)
}
