//! A thumbnail's main lines, for the shadow under the pen.

use image::RgbImage;
use sketchless_core::drawing::Drawing;
use sketchless_faces::Framing;

use crate::curves::smoothed;
use crate::likeness::{Likeness, mesh};
use crate::tracing::trace_photo;

/// On the canvas, where the thumbnail has this `place`. Without a face, they are its edges.
pub fn outline(thumbnail: &RgbImage, framing: Framing, place: [f32; 4]) -> Drawing {
    let face = framing.faces(thumbnail).into_iter().next();
    let mut lines = match face.and_then(|face| Likeness::of(thumbnail, &face)) {
        Some(likeness) => of_head(&likeness),
        None => trace_photo(thumbnail).unwrap_or_default(),
    };
    let [left, top, right, bottom] = place;
    let (centre, side) = (
        [(left + right) / 2.0, (top + bottom) / 2.0],
        (right - left).max(bottom - top),
    );
    lines.map_points(|point| [0, 1].map(|axis| centre[axis] + (point[axis] - 0.5) * side));
    lines
}

fn of_head(likeness: &Likeness) -> Drawing {
    let (face, hair) = (&likeness.landmarks, &likeness.hair);
    let [mut left, right] = hair.sides.clone();
    left.reverse();
    let silhouette = [&left[..], &hair.silhouette, &right].concat();
    let mut strokes = vec![smoothed(silhouette, 2), smoothed(hair.hairline.clone(), 2)];
    let pairs = [mesh::UPPER_LIDS, mesh::LOWER_LIDS, mesh::BROWS];
    let single = [
        mesh::JAW,
        mesh::NOSE_BASE,
        mesh::UPPER_LIP,
        mesh::ABOVE_TEETH,
        mesh::LOWER_LIP,
    ];
    strokes.extend(
        pairs
            .iter()
            .flatten()
            .chain(&single)
            .map(|line| face.line(line)),
    );
    let mut lines = Drawing { strokes };
    lines.map_points(|point| likeness.place(point));
    lines
}
