//! A face's landmarks, and a person's silhouette.

use image::imageops::{FilterType, resize};
use image::{GrayImage, RgbImage};
use sketchless_core::geometry::Point;

use crate::networks::{face_mesh, selfie_segmenter};

pub const MESH_SIDE: u32 = 192;

/// The 468 points of Face Mesh, from 0 to 1, or `None` if it sees no face. The picture has
/// [`MESH_SIDE`], and shows an upright face with a quarter of its size around it.
pub fn landmarks(face: &RgbImage) -> Option<Vec<Point>> {
    let [points, logit] = face_mesh(face);
    let (points, _) = points.as_chunks::<3>();
    let flat = |&[x, y, _]: &[f32; 3]| [x, y].map(|pixel| pixel / MESH_SIDE as f32);
    (logit[0] > 0.0).then(|| points.iter().map(flat).collect())
}

/// The channel that [`mark_silhouette`] replaces. Red and blue still give shade and warmth.
pub const SILHOUETTE_CHANNEL: usize = 1;

/// A mask that is white where the picture shows a person. The picture's sides are multiples of 16.
pub fn silhouette(portrait: &RgbImage) -> GrayImage {
    let shares = selfie_segmenter(portrait);
    let shades = shares.iter().map(|share| (share * 255.0) as u8).collect();
    GrayImage::from_raw(portrait.width(), portrait.height(), shades).expect("it keeps the size")
}

pub fn mark_silhouette(picture: &mut RgbImage) {
    /// Enough for an encoder that takes half as many pixels.
    const SIDE: u32 = 160;
    let person = silhouette(&resize(picture, SIDE, SIDE, FilterType::Triangle));
    let (width, height) = picture.dimensions();
    let person = resize(&person, width, height, FilterType::Triangle);
    for (pixel, &share) in picture.pixels_mut().zip(person.iter()) {
        pixel[SILHOUETTE_CHANNEL] = share;
    }
}
