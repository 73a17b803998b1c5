//! Makes a photo's fingerprint.
//!
//! Stores keep fingerprints, so the rules must never change. That is why no library makes them.

use std::array::from_fn;
use std::f32::consts::PI;
use std::sync::LazyLock;

use image::imageops::{self, FilterType};
use image::{GrayImage, RgbImage};
use sketchless_core::embedding::similarity;
use sketchless_core::fingerprint::{Fingerprint, HeadHash, PerceptualHash};
use sketchless_faces::{Cutout, Framed, Framing};

use super::original::Decoded;

/// The side of the shrunken picture that is hashed.
const SIDE: usize = 32;
/// A head is framed in a square of this side. The part that is hashed stays within a tight crop.
const HEAD_SIDE: u32 = 64;
const FACE_CENTRE: [f32; 2] = [31.5, 29.5];
const FACE_SIDE: f32 = 40.0;

fn picture_hash(picture: &RgbImage) -> PerceptualHash {
    // Averaging blocks is much quicker than filtering, and as good for the first step.
    let [width, height] = [picture.width(), picture.height()].map(|extent| extent.min(128));
    let grey = imageops::grayscale(&imageops::thumbnail(picture, width, height));
    let small = imageops::resize(&grey, SIDE as u32, SIDE as u32, FilterType::Triangle);
    hash_of_shades(&from_fn(|at| small.as_raw()[at].into()))
}

/// The middle of a framed head, moved by `x` and `y` pixels, grown by `margin` and turned by `degrees`.
fn face_hash(head: &GrayImage, [x, y, margin, degrees]: [f32; 4]) -> PerceptualHash {
    let (sin, cos) = degrees.to_radians().sin_cos();
    hash_of_shades(&from_fn(|at| {
        let [across, down] = [at % SIDE, at / SIDE]
            .map(|step| ((step as f32 + 0.5) / SIDE as f32 - 0.5) * (FACE_SIDE + 2.0 * margin));
        let x = FACE_CENTRE[0] + x + cos * across - sin * down;
        let y = FACE_CENTRE[1] + y + sin * across + cos * down;
        imageops::interpolate_bilinear(head, x, y).map_or(0.0, |shade| shade[0].into())
    }))
}

/// One bit for each of the lowest 16 by 16 frequencies: whether it is above their median.
fn hash_of_shades(shades: &[f32; SIDE * SIDE]) -> PerceptualHash {
    static WAVES: LazyLock<[[f32; SIDE]; 16]> = LazyLock::new(|| {
        from_fn(|frequency| {
            from_fn(|at| (PI * frequency as f32 * (at as f32 + 0.5) / SIDE as f32).cos())
        })
    });
    let along_rows: [[f32; SIDE]; 16] =
        WAVES.map(|wave| from_fn(|row| similarity(&shades[row * SIDE..][..SIDE], &wave)));
    let strengths: [f32; 256] = from_fn(|at| similarity(&along_rows[at % 16], &WAVES[at / 16]));
    let mut sorted = strengths;
    let (_, &mut median, _) = sorted.select_nth_unstable_by(128, f32::total_cmp);
    let bit = |at: usize| u8::from(strengths[at] >= median) << (at % 8);
    PerceptualHash(from_fn(|byte| (8 * byte..8 * byte + 8).map(bit).sum()))
}

fn head_hash(head: &Cutout) -> HeadHash {
    let picture = imageops::grayscale(&head.square(HEAD_SIDE));
    let hash = face_hash(&picture, [0.0; 4]);
    // Every combination of three steps in each of the four ways in which a crop can differ.
    let variant = move |number: usize| {
        let [x, y, margin, turn] = [1, 3, 9, 27].map(|place| (number / place % 3) as f32 - 1.0);
        face_hash(&picture, [x, y, margin, 3.0 * turn])
    };
    HeadHash {
        hash,
        variants: LazyLock::new(Box::new(|| (0..81).map(variant).collect())),
    }
}

impl Decoded {
    /// Gives the photo's fingerprint, and the heads or the whole picture that `framing` cuts from it.
    pub fn fingerprint_and_frame(self, framing: Framing) -> (Fingerprint, Vec<Framed>) {
        let whole = picture_hash(&self.picture);
        let framed = framing.apply(self.picture);
        let heads = framed.iter().filter_map(|framed| match framed {
            Framed::Head { shown, .. } => Some(head_hash(shown)),
            Framed::Whole(_) => None,
        });
        let fingerprint = Fingerprint {
            pixels: self.pixels_hash,
            whole,
            heads: heads.collect(),
        };
        (fingerprint, framed)
    }
}
