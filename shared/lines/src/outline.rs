//! A thumbnail's main lines, for the shadow under the pen.

use image::RgbImage;
use sketchless_core::drawing::Drawing;
use sketchless_faces::Framing;

use crate::curves::smoothed;
use crate::likeness::{Likeness, mesh};
use crate::tracing::trace_photo;

/// Traces the head, or the picture's edges if it has no face. `place` is where the thumbnail lies
/// on the canvas.
pub fn outline(thumbnail: &RgbImage, framing: Framing, place: [f32; 4]) -> Drawing {
    let face = framing.faces(thumbnail).into_iter().next();
    let mut lines = match face.and_then(|face| Likeness::of(thumbnail, &face)) {
        Some(likeness) => of_head(&likeness),
        None => trace_photo(thumbnail).unwrap_or_default(),
    };
    let [left, top, right, bottom] = place;
    let centre = [(left + right) / 2.0, (top + bottom) / 2.0];
    let side = (right - left).max(bottom - top);
    lines.map_points(|point| [0, 1].map(|axis| centre[axis] + (point[axis] - 0.5) * side));
    lines
}

fn of_head(likeness: &Likeness) -> Drawing {
    let (face, hair) = (&likeness.landmarks, &likeness.hair);
    let mut strokes = vec![
        smoothed(hair.outline(), 2),
        smoothed(hair.hairline.clone(), 2),
    ];
    let pairs = [mesh::UPPER_LIDS, mesh::LOWER_LIDS, mesh::BROWS];
    let lines = pairs.iter().flatten().chain(&[mesh::JAW]);
    let lines = lines.chain(&mesh::NOSE_AND_MOUTH);
    strokes.extend(lines.map(|line| face.line(line)));
    let mut lines = Drawing { strokes };
    lines.map_points(|point| likeness.place(point));
    lines
}
