//! Hashes by which a photo is known again after its tags are rewritten, or after an edit.
//!
//! Stores keep these, so the rules must never change, as a library's might.

use std::array::from_fn;
use std::f32::consts::PI;
use std::sync::{LazyLock, OnceLock};

use image::imageops::{self, FilterType};
use image::{GrayImage, RgbImage};
use sketchless_shared::embedding::similarity;

use super::{Cutout, Decoded, Framed, Framing};

/// How many of the 256 bits may differ, with and without another sign that the file is the same.
/// They must stay below what two people differ by when they are photographed in one way.
const MOST_HEAD_BITS: [u32; 2] = [50, 40];
const MOST_WHOLE_BITS: [u32; 2] = [28, 8];
/// Of the picture that is hashed.
const SIDE: usize = 32;
/// A head is framed in a square of this side. The part that is hashed stays within a tight crop.
const HEAD_SIDE: u32 = 64;
const FACE_CENTRE: [f32; 2] = [31.5, 29.5];
const FACE_SIDE: f32 = 40.0;

/// It changes little when a picture is resized, brightened or saved again. It is of one picture,
/// and does not know the same person in another.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct PerceptualHash(pub [u8; 32]);

impl PerceptualHash {
    fn of(picture: &RgbImage) -> Self {
        // Averaging blocks is much quicker than filtering, and as good for the first step.
        let [width, height] = [picture.width(), picture.height()].map(|extent| extent.min(128));
        let grey = imageops::grayscale(&imageops::thumbnail(picture, width, height));
        let small = imageops::resize(&grey, SIDE as u32, SIDE as u32, FilterType::Triangle);
        Self::of_shades(&from_fn(|at| small.as_raw()[at].into()))
    }

    /// The middle of a framed head, moved by `x` and `y` pixels, grown by `margin` and turned by `degrees`.
    fn of_face(head: &GrayImage, [x, y, margin, degrees]: [f32; 4]) -> Self {
        let (sin, cos) = degrees.to_radians().sin_cos();
        Self::of_shades(&from_fn(|at| {
            let [across, down] = [at % SIDE, at / SIDE]
                .map(|step| ((step as f32 + 0.5) / SIDE as f32 - 0.5) * (FACE_SIDE + 2.0 * margin));
            let x = FACE_CENTRE[0] + x + cos * across - sin * down;
            let y = FACE_CENTRE[1] + y + sin * across + cos * down;
            imageops::interpolate_bilinear(head, x, y).map_or(0.0, |shade| shade[0].into())
        }))
    }

    /// One bit for each of the lowest 16 by 16 frequencies: whether it is above their median.
    fn of_shades(shades: &[f32; SIDE * SIDE]) -> Self {
        static WAVES: LazyLock<[[f32; SIDE]; 16]> = LazyLock::new(|| {
            from_fn(|frequency| {
                from_fn(|at| (PI * frequency as f32 * (at as f32 + 0.5) / SIDE as f32).cos())
            })
        });
        let along_rows: [[f32; SIDE]; 16] =
            WAVES.map(|wave| from_fn(|row| similarity(&shades[row * SIDE..][..SIDE], &wave)));
        let strengths: [f32; 256] = from_fn(|at| similarity(&along_rows[at % 16], &WAVES[at / 16]));
        let median = *strengths
            .clone()
            .select_nth_unstable_by(128, f32::total_cmp)
            .1;
        let bit = |at: usize| u8::from(strengths[at] >= median) << (at % 8);
        Self(from_fn(|byte| (8 * byte..8 * byte + 8).map(bit).sum()))
    }

    fn distance(&self, other: &Self) -> u32 {
        (self.0.iter().zip(other.0))
            .map(|(a, b)| (a ^ b).count_ones())
            .sum()
    }
}

pub struct HeadHash {
    pub hash: PerceptualHash,
    /// Only a head that has just been read has it. It is never stored.
    picture: Option<GrayImage>,
    shifted: OnceLock<Vec<PerceptualHash>>,
}

impl From<PerceptualHash> for HeadHash {
    fn from(hash: PerceptualHash) -> Self {
        Self {
            hash,
            picture: None,
            shifted: OnceLock::new(),
        }
    }
}

impl HeadHash {
    fn of(head: &Cutout) -> Self {
        let picture = imageops::grayscale(&head.square(HEAD_SIDE));
        let hash = PerceptualHash::of_face(&picture, [0.0; 4]);
        Self {
            picture: Some(picture),
            ..hash.into()
        }
    }

    /// An edit moves the detector's frame a little, so the closest of 81 framings counts.
    fn distance(&self, old: &Self) -> u32 {
        let shift = |picture, number: usize| {
            let [x, y, margin, turn] = [1, 3, 9, 27].map(|place| (number / place % 3) as f32 - 1.0);
            PerceptualHash::of_face(picture, [x, y, margin, 3.0 * turn])
        };
        let shifted = self.shifted.get_or_init(|| match &self.picture {
            Some(picture) => (0..81).map(|number| shift(picture, number)).collect(),
            None => vec![self.hash],
        });
        let distances = shifted.iter().map(|hash| hash.distance(&old.hash));
        distances.fold(u32::MAX, u32::min)
    }
}

pub struct Fingerprint {
    /// An exact hash of the pixels, before any tag has turned them.
    pub pixels: String,
    pub whole: PerceptualHash,
    /// In the order of the faces' numbers. There are none where the photo is framed whole.
    pub heads: Vec<HeadHash>,
}

impl Fingerprint {
    pub fn of(photo: Decoded) -> Self {
        Self::with_framed(photo, Framing::Face).0
    }

    /// Also gives what the framing makes of the photo.
    pub fn with_framed(photo: Decoded, framing: Framing) -> (Self, Vec<Framed>) {
        let whole = PerceptualHash::of(&photo.picture);
        let framed = framing.apply(photo.picture);
        let heads = framed.iter().filter_map(|framed| match framed {
            Framed::Head(head) => Some(HeadHash::of(head)),
            Framed::Whole(_) => None,
        });
        let fingerprint = Self {
            pixels: photo.pixels_hash,
            whole,
            heads: heads.collect(),
        };
        (fingerprint, framed)
    }

    /// How far apart they are, if they are versions of one photo. Heads decide where both have them,
    /// since the pictures of a class can be alike in everything else.
    pub fn distance_if_same(&self, old: &Self, has_same_name: bool) -> Option<u32> {
        if self.pixels == old.pixels {
            return Some(0);
        }
        let whole = self.whole.distance(&old.whole);
        if self.heads.is_empty() || old.heads.is_empty() {
            return Some(whole)
                .filter(|&bits| bits <= MOST_WHOLE_BITS[usize::from(!has_same_name)]);
        }
        let nearest = old.heads.iter().filter_map(|head| self.nearest_head(head));
        let mut distances: Vec<_> = nearest.map(|(bits, _)| bits).collect();
        distances.sort_unstable();
        // More than half of the heads in each must be in the other.
        let deciding = distances.get(self.heads.len().max(old.heads.len()) / 2)?;
        let is_confirmed = has_same_name || whole <= MOST_WHOLE_BITS[1];
        Some(*deciding).filter(|&bits| bits <= MOST_HEAD_BITS[usize::from(!is_confirmed)])
    }

    /// The number that head `number` of `old` has here, if it is here.
    pub fn number_of_head(&self, old: &Self, number: usize, is_same_photo: bool) -> Option<usize> {
        let (bits, found) = self.nearest_head(old.heads.get(number)?)?;
        let has_every_head = is_same_photo && self.heads.len() >= old.heads.len();
        (has_every_head || bits <= MOST_HEAD_BITS[usize::from(!is_same_photo)]).then_some(found)
    }

    fn nearest_head(&self, old: &HeadHash) -> Option<(u32, usize)> {
        (self.heads.iter().map(|own| own.distance(old)))
            .zip(0..)
            .min()
    }
}
