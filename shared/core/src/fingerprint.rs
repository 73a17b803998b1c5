//! Compares the hashes by which a photo is known again after its tags are rewritten, or after an edit.

use std::sync::LazyLock;

/// How many of the 256 bits may differ, with and without other evidence that the photo is the same.
/// Both limits must stay below the distance between two people who are photographed alike.
const MOST_HEAD_BITS: [u32; 2] = [50, 40];
const MOST_WHOLE_BITS: [u32; 2] = [28, 8];

/// A hash that changes little when a picture is resized, brightened or saved again. It recognises
/// one picture, and not the same person in another.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct PerceptualHash(pub [u8; 32]);

impl PerceptualHash {
    fn distance(&self, other: &Self) -> u32 {
        let pairs = self.0.iter().zip(other.0);
        pairs.map(|(a, b)| (a ^ b).count_ones()).sum()
    }
}

type Variants = LazyLock<Vec<PerceptualHash>, Box<dyn FnOnce() -> Vec<PerceptualHash> + Send>>;

pub struct HeadHash {
    pub hash: PerceptualHash,
    /// The hashes of slightly different crops, since an edit moves the detector's frame a little.
    /// They are slow to make and are never stored, so a stored head has only its own hash.
    pub variants: Variants,
}

impl From<PerceptualHash> for HeadHash {
    fn from(hash: PerceptualHash) -> Self {
        let variants = Variants::new(Box::new(move || vec![hash]));
        Self { hash, variants }
    }
}

impl HeadHash {
    fn distance(&self, old: &Self) -> u32 {
        let distances = self.variants.iter().map(|hash| hash.distance(&old.hash));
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
        let distances = self.heads.iter().map(|own| own.distance(old));
        distances.zip(0..).min()
    }
}
