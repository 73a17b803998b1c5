//! Drawings whose lines follow the photo.

use rand::RngExt;
use sketchless_core::drawing::Drawing;
use sketchless_core::random::Random;
use sketchless_lines::curves::smoothed;
use sketchless_lines::likeness::{Likeness, mesh};

use super::appearance::{Appearance, Feature};
use super::hair::hair;
use super::hair_shape::HairShape;
use super::head::Head;
use crate::shapes::{joined, with_even_points};

/// Draws lines like those traced from a sketch: over the photo, with the strongest first.
pub fn in_lines(likeness: &Likeness, seen: &Appearance, random: &mut Random) -> Drawing {
    let (face, measured) = (&likeness.landmarks, &likeness.hair);
    let mut contours = vec![smoothed(measured.outline(), 1), face.line(mesh::JAW)];
    if random.random_bool(0.6) {
        contours.push(smoothed(measured.hairline.clone(), 1));
    }
    let tracing = &likeness.tracings[random.random_range(0..2)];
    let mut edges = tracing.rest.clone();
    if seen.has(Feature::Glasses) || random.random_bool(0.3) {
        contours.extend(tracing.face.iter().cloned());
    } else {
        for (upper, lower) in mesh::UPPER_LIDS.into_iter().zip(mesh::LOWER_LIDS) {
            contours.push(joined(&face.line(upper), &face.line(lower)));
        }
        let lines = mesh::BROWS.iter().chain(&mesh::NOSE_AND_MOUTH);
        contours.extend(lines.map(|line| face.line(line)));
        edges.extend(tracing.face.iter().skip(10).take(4).cloned());
    }
    if random.random_bool(0.3) {
        let (head, plain) = (Head::of(face), Appearance::default());
        let shape = HairShape::measured(likeness, &head, &plain, 0.0, random);
        let [_, filling] = hair(&shape, &head, &plain, random);
        contours.extend(filling.into_iter().filter(|strand| strand.len() < 15));
    }
    // A tracer loses a line here and there.
    let mut strokes = Vec::new();
    for contour in contours {
        let pieces = contour.split(|_| random.random_bool(0.05));
        strokes.extend(pieces.filter(|piece| piece.len() > 1).map(<[_]>::to_vec));
    }
    strokes.retain(|_| random.random_bool(0.9));
    strokes.extend(edges.into_iter().take(random.random_range(5..40)));
    let mut drawing = with_even_points(Drawing { strokes });
    drawing.map_points(|point| likeness.place(point));
    drawing
}
