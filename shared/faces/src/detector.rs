//! Finds faces with the full-range BlazeFace.

use image::RgbImage;
use image::buffer::ConvertBuffer;
use image::imageops::{self, FilterType};
use sketchless_core::geometry::{Point, between, distance, rotated};

use crate::measuring::{MESH_SIDE, landmarks};
use crate::networks::blaze_face;
use crate::region::Region;

/// The side that the network was trained at, where it finds faces down to a twentieth of a photo.
const TRAINED_SIDE: u32 = 192;
/// A smaller side finds a face that fills the photo, or that grain or a tint hides.
const SMALL_SIDE: u32 = 100;
const LARGE_SIDE: u32 = 768;
/// A lone face this large, as a share of the longer side, is a portrait and needs no second pass.
const PORTRAIT_FACE: f32 = 0.15;
/// The network halves a picture five times.
const SIZE_STEP: u32 = 32;
const PIXELS_AN_ANCHOR: usize = 4;
const LEAST_LOGIT: f32 = 0.0;
/// The pass at the large side needs more confidence, since it has sixteen times the chances to err.
const LEAST_CLOSER_LOGIT: f32 = 0.8;
const SMALLEST_FACE_PIXELS: f32 = 16.0;
const MOST_FACES: usize = 200;
/// The side of a head's region, as a multiple of the face's size.
const HEAD_SCALE: f32 = 2.05;

/// In radians. A smaller tilt is within the error of the eyes' places, and the models are trained on it.
const LEAST_TILT: f32 = 0.1;

/// Positions and sizes are measured as a [`Region`] is.
#[derive(Debug, Clone, Copy)]
pub struct DetectedFace {
    pub centre: Point,
    /// From the brows to the chin, roughly.
    pub size: f32,
    /// From the picture's left to its right.
    pub eyes: [Point; 2],
    ears: [Point; 2],
}

impl DetectedFace {
    /// The head with its hair and neck.
    pub fn head(&self) -> Region {
        // A turned face lies to one side of its head.
        let [skull, _] = between(self.ears[0], self.ears[1], 0.5);
        Region {
            centre: [
                (self.centre[0] + skull) / 2.0,
                self.centre[1] - self.size * 0.04,
            ],
            side: self.size * HEAD_SCALE,
        }
    }

    /// The head's region for a model, and how far its contents must be turned back to be level.
    pub fn levelled_head(&self, photo: &RgbImage) -> (Region, f32) {
        /// Leaves room for the first guess to be wrong.
        const WIDER: f32 = 1.2;
        let (head, tilt) = (self.head(), self.tilt());
        if tilt.abs() < LEAST_TILT {
            return (head, 0.0);
        }
        // The detector is surer of an upright face, so it looks again at the roughly levelled one.
        let around = Region {
            side: head.side * WIDER,
            ..head
        };
        let picture = around
            .cut_level(photo, tilt, TRAINED_SIDE)
            .square(TRAINED_SIDE);
        let faces = detect(&picture, TRAINED_SIDE, LEAST_LOGIT);
        let Some(again) = faces.iter().find(|it| distance(it.centre, [0.5; 2]) < 0.15) else {
            return (head, tilt);
        };
        let Region { centre, side } = again.head();
        let centre = around.to_photo(rotated(centre.map(|at| at - 0.5), tilt).map(|at| at + 0.5));
        (
            Region {
                centre,
                side: side * around.side,
            },
            tilt + again.tilt(),
        )
    }

    /// Clockwise, in radians.
    fn tilt(&self) -> f32 {
        let [left, right] = self.eyes;
        (right[1] - left[1]).atan2(right[0] - left[0])
    }

    fn is_same(&self, other: &Self) -> bool {
        distance(self.centre, other.centre) < self.size.max(other.size) * 0.5
    }
}

/// Returns the largest face first.
pub fn find_faces(photo: &RgbImage) -> Vec<DetectedFace> {
    let longer = photo.width().max(photo.height());
    let mut faces = detect(photo, TRAINED_SIDE, LEAST_LOGIT);
    if faces.is_empty() {
        let grey = imageops::grayscale(photo).convert();
        faces = detect(&grey, SMALL_SIDE, LEAST_LOGIT);
    }
    let is_portrait = matches!(faces[..], [face] if face.size > PORTRAIT_FACE);
    if !is_portrait && longer > TRAINED_SIDE * 3 / 2 {
        let mut closer = detect(photo, longer.min(LARGE_SIDE), LEAST_CLOSER_LOGIT);
        // A small face is placed better from close by, and a large one from afar.
        faces.retain(|face| face.size > PORTRAIT_FACE || !closer.iter().any(|it| it.is_same(face)));
        closer.retain(|face| !faces.iter().any(|known| known.is_same(face)));
        faces.extend(closer);
    }
    // Alone in a picture, a digit or a knot of wood can pass for a small face.
    if matches!(faces[..], [face] if face.size <= PORTRAIT_FACE && !has_landmarks(photo, &face)) {
        faces.clear();
    }
    faces.retain(|face| face.size * longer as f32 >= SMALLEST_FACE_PIXELS);
    faces.sort_by(|a, b| b.size.total_cmp(&a.size));
    faces.truncate(MOST_FACES);
    faces
}

fn has_landmarks(photo: &RgbImage, face: &DetectedFace) -> bool {
    let around = Region {
        centre: face.centre,
        side: face.size * 1.5,
    };
    landmarks(
        &around
            .cut_level(photo, face.tilt(), MESH_SIDE)
            .square(MESH_SIDE),
    )
    .is_some()
}

fn detect(photo: &RgbImage, side: u32, least_logit: f32) -> Vec<DetectedFace> {
    let scale = side as f32 / photo.width().max(photo.height()) as f32;
    let size = [photo.width(), photo.height()]
        .map(|extent| ((extent as f32 * scale).round() as u32).max(1));
    let [width, height] = size.map(|extent| extent.next_multiple_of(SIZE_STEP));
    let margin = [(width - size[0]) / 2, (height - size[1]) / 2];
    let mut input = RgbImage::new(width, height);
    let shrunk = imageops::resize(photo, size[0], size[1], FilterType::Triangle);
    imageops::replace(&mut input, &shrunk, margin[0].into(), margin[1].into());

    let [shapes, logits] = blaze_face(&input);
    let columns = width as usize / PIXELS_AN_ANCHOR;
    let mut anchors: Vec<_> = (0..logits.len())
        .filter(|&anchor| logits[anchor] > LEAST_LOGIT - 1.0)
        .collect();
    anchors.sort_by(|&a, &b| logits[b].total_cmp(&logits[a]));
    // Neighbouring anchors see the same face, and their mean is steadier than any one.
    let face_of = |anchors: &[usize]| {
        let mean = |value: &dyn Fn(usize) -> f32| {
            let weight = |&anchor: &usize| 1.0 / (1.0 + (-logits[anchor]).exp());
            let weighted = anchors.iter().map(|at| value(*at) * weight(at));
            weighted.sum::<f32>() / anchors.iter().map(weight).sum::<f32>()
        };
        let part = |anchor: usize, channel: usize| {
            shapes[anchor * (shapes.len() / logits.len()) + channel]
        };
        let point = |channel: usize| {
            [0, 1].map(|axis| {
                let pixel = mean(&|anchor| {
                    let cell = [anchor % columns, anchor / columns][axis];
                    (cell as f32 + 0.5) * PIXELS_AN_ANCHOR as f32 + part(anchor, channel + axis)
                });
                0.5 + (pixel - margin[axis] as f32 - size[axis] as f32 / 2.0) / side as f32
            })
        };
        DetectedFace {
            centre: point(0),
            size: mean(&|anchor| part(anchor, 2).max(part(anchor, 3))) / side as f32,
            eyes: [point(4), point(6)],
            ears: [point(12), point(14)],
        }
    };
    let mut faces = Vec::new();
    while let Some(&best) = anchors.first().filter(|&&best| logits[best] > least_logit) {
        let face = face_of(&[best]);
        let is_same = |&mut anchor: &mut usize| anchor == best || face.is_same(&face_of(&[anchor]));
        let group: Vec<_> = anchors.extract_if(.., is_same).collect();
        faces.push(face_of(&group));
    }
    faces
}
