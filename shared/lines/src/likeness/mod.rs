//! What someone would notice of a head in order to draw it, measured from a photo alone.
//!
//! Lengths are in face heights, from the forehead to the chin. The origin is between the eyes, and
//! the line through them is level.

mod hair;
mod head_picture;
mod landmarks;
pub mod mesh;

use image::RgbImage;
use sketchless_core::drawing::Stroke;
use sketchless_core::geometry::{Point, between, distance, rotated};
use sketchless_faces::{DetectedFace, MESH_SIDE};

use crate::tracing;
use head_picture::HeadPicture;

pub use hair::Hair;
pub use landmarks::Landmarks;

/// How many lines within the face are kept. Nobody draws the fainter ones, and they cost memory.
const FACE_LINES: usize = 16;

pub struct Likeness {
    pub landmarks: Landmarks,
    pub hair: Hair,
    /// The photo's edges, and its dark lines, which are more like strands and creases.
    pub tracings: [Tracing; 2],
    pose: Pose,
}

/// Lines within the face, and on the rest of the person, strongest first.
pub struct Tracing {
    pub face: Vec<Stroke>,
    pub rest: Vec<Stroke>,
}

/// Where a head lies on the square that its photo is centred in.
#[derive(Clone, Copy)]
struct Pose {
    origin: Point,
    tilt: f32,
    unit: f32,
}

impl Pose {
    fn level_with([left, right]: [Point; 2], origin: Point, unit: f32) -> Self {
        let tilt = (right[1] - left[1]).atan2(right[0] - left[0]);
        Self { origin, tilt, unit }
    }

    fn onto_photo(&self, point: Point) -> Point {
        let turned = rotated(point, self.tilt);
        [0, 1].map(|axis| self.origin[axis] + turned[axis] * self.unit)
    }

    fn off_photo(&self, point: Point) -> Point {
        let arm = [0, 1].map(|axis| (point[axis] - self.origin[axis]) / self.unit);
        rotated(arm, -self.tilt)
    }
}

impl Likeness {
    /// `None` where the face is too unclear, or turned too far, to be measured.
    pub fn of(photo: &RgbImage, face: &DetectedFace) -> Option<Self> {
        let head = face.head();
        let cutout = head.cut(photo, 0.3, head_picture::SIDE);
        let colour = |point: Point| cutout.colour(head.to_region(point));

        let around_face = Pose::level_with(face.eyes, face.centre, face.size * 1.5);
        let place = |point: Point| around_face.onto_photo(point.map(|share| share - 0.5));
        let points =
            sketchless_faces::landmarks(&head_picture::picture(MESH_SIDE, |at| colour(place(at))))?;
        let found = Landmarks(points.into_iter().map(place).collect());
        let eyes = [0, 1].map(|side| found.eye(side));
        let unit = distance(found.at(mesh::FOREHEAD), found.at(mesh::CHIN));
        let pose = Pose::level_with(eyes, between(eyes[0], eyes[1], 0.5), unit);
        let landmarks = Landmarks(found.0.iter().map(|&at| pose.off_photo(at)).collect());
        if landmarks.half_width() < 0.25 {
            return None;
        }

        let upright = HeadPicture::new(&landmarks, |point| colour(pose.onto_photo(point)));
        if !upright.shows_a_head(&landmarks) {
            return None;
        }
        let tracings = [tracing::trace_edges, tracing::trace_lines].map(|trace| {
            let mut lines = upright.lines(trace);
            lines.keep_where(|point| {
                cutout
                    .place
                    .contains(head.to_region(pose.onto_photo(point)))
            });
            let lines = lines.strokes.into_iter().filter(|line| line.len() > 2);
            let (mut face, rest): (Vec<_>, _) =
                lines.partition(|line| landmarks.distance_out(line[line.len() / 2]) < 0.92);
            face.truncate(FACE_LINES);
            Tracing { face, rest }
        });
        Some(Self {
            hair: Hair::of(&upright, &landmarks),
            landmarks,
            tracings,
            pose,
        })
    }

    /// Where a point lies on the square that the photo is centred in.
    pub fn place(&self, point: Point) -> Point {
        self.pose.onto_photo(point)
    }
}
