//! What Google's MediaPipe networks tell of a face: where it is, its landmarks and its silhouette.

mod detector;
mod tflite;

use std::sync::LazyLock;

use image::imageops::{FilterType, resize};
use image::{GrayImage, RgbImage};
use sketchless_shared::geometry::Point;

pub use detector::{Face, find_faces};
use tflite::Graph;

pub const MESH_SIDE: u32 = 192;

static MESH: LazyLock<Graph> =
    LazyLock::new(|| Graph::read(include_bytes!("../../../mediapipe/face_landmark.tflite")));
static SILHOUETTE: LazyLock<Graph> = LazyLock::new(|| {
    Graph::read(include_bytes!(
        "../../../mediapipe/selfie_segmentation.tflite"
    ))
});

/// The 468 points of Face Mesh, from 0 to 1, or `None` if it sees no face. The picture has
/// [`MESH_SIDE`], and shows an upright face with a quarter of its size around it.
pub fn landmarks(face: &RgbImage) -> Option<Vec<Point>> {
    let outputs = MESH.run(face, 0.0);
    let (points, _) = outputs[0].as_chunks::<3>();
    let flat = |&[x, y, _]: &[f32; 3]| [x, y].map(|pixel| pixel / MESH_SIDE as f32);
    (outputs[1][0] > 0.0).then(|| points.iter().map(flat).collect())
}

/// The channel that [`mark_silhouette`] replaces. Red and blue still give shade and warmth.
pub const SILHOUETTE_CHANNEL: usize = 1;

/// White where the picture shows a person. Its sides are multiples of 16.
pub fn silhouette(portrait: &RgbImage) -> GrayImage {
    let shares = SILHOUETTE.run(portrait, 0.0).remove(0);
    let shades = shares.iter().map(|share| (share * 255.0) as u8).collect();
    GrayImage::from_raw(portrait.width(), portrait.height(), shades).expect("it keeps the size")
}

pub fn mark_silhouette(picture: &mut RgbImage) {
    /// Enough for an encoder that takes half as many pixels.
    const SIDE: u32 = 160;
    let person = silhouette(&resize(picture, SIDE, SIDE, FilterType::Triangle));
    let person = resize(
        &person,
        picture.width(),
        picture.height(),
        FilterType::Triangle,
    );
    for (pixel, &share) in picture.pixels_mut().zip(person.iter()) {
        pixel[SILHOUETTE_CHANNEL] = share;
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::data::sample::Portrait;

    /// The expected figures are the mean and the maximum of each output in LiteRT.
    #[test]
    fn the_networks_give_what_tensorflow_lite_gives() {
        let portrait = Portrait::new(1, 0).photo();
        for (network, side, black, expected) in [
            (
                &detector::NETWORK,
                192,
                -1.0,
                &[[2.391, 90.5338], [-6.4254, 1.589]][..],
            ),
            (&MESH, 192, 0.0, &[[67.5439, 153.3858], [12.8607, 12.8607]]),
            (&SILHOUETTE, 256, 0.0, &[[0.3687, 1.0]]),
        ] {
            let picture = RgbImage::from_fn(side, side, |x, y| {
                portrait[(x * 384 / side, y * 384 / side)]
            });
            let outputs = network.run(&picture, black);
            assert_eq!(outputs.len(), expected.len());
            for (output, [mean, most]) in outputs.iter().zip(expected) {
                let found = output.iter().sum::<f32>() / output.len() as f32;
                assert!((found - mean).abs() < 0.002, "{found} for {mean}");
                let found = output.iter().copied().fold(f32::MIN, f32::max);
                assert!((found - most).abs() < 0.002, "{found} for {most}");
            }
        }
    }

    #[test]
    fn a_head_is_framed_with_its_eyes_on_the_pages_guide() {
        assert!(include_str!("../../../../www/public/canvas/desk.js").contains("M36 43h8m12 0h8"));
        for index in 0..8 {
            let faces = find_faces(&Portrait::new(1, index).photo());
            assert_eq!(faces.len(), 1);
            for (eye, guide) in faces[0].eyes.into_iter().zip([[0.4, 0.43], [0.6, 0.43]]) {
                let eye = faces[0].head().inward(eye);
                assert!(
                    sketchless_shared::geometry::distance(eye, guide) < 0.06,
                    "{eye:?}"
                );
            }
        }
    }
}
