//! Models of format 3 keep a few numbers of an embedding for glasses, a beard and the like, which
//! count for a fixed amount beside the shape.

use serde::{Deserialize, Serialize};
use sketchless_core::embedding::{Embedding, similarity, with_unit_length};

/// Glasses, moustache, beard, baldness, long hair and dark hair.
pub const TRAITS: usize = 6;
/// The traits, and one number that tops every photo's up to the same length. Without it, a
/// bearded photo would be further from every drawing that has no beard yet.
const RESERVED: usize = TRAITS + 1;
/// The squared length that a photo's trait numbers are topped up to. The shape's is 1.
const PHOTO_SQUARED_LENGTH: f32 = 0.6;

/// What one deviation of each trait counts for.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct TraitWeights(pub [f32; TRAITS]);

impl TraitWeights {
    pub(crate) fn apply(self, mut row: Embedding, is_photo: bool) -> Embedding {
        let shape = with_unit_length(row.split_off(RESERVED));
        (row.iter_mut().zip(self.0)).for_each(|(value, weight)| *value *= weight);
        let spare = PHOTO_SQUARED_LENGTH - similarity(&row[..TRAITS], &row[..TRAITS]);
        row[TRAITS] = if is_photo { spare.max(0.0).sqrt() } else { 0.0 };
        [row, shape].concat()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_trait_counts_only_once_it_is_drawn() {
        let embed = |beard: f32, is_photo: bool| {
            let row = vec![0.0, 0.0, beard, 0.0, 0.0, 0.0, 9.0, 3.0, 4.0];
            with_unit_length(TraitWeights([0.15; TRAITS]).apply(row, is_photo))
        };
        let scores =
            |drawn: f32| [0.0, 3.0].map(|has| similarity(&embed(drawn, false), &embed(has, true)));
        let ([shaven, bearded], [shaven_after, bearded_after]) = (scores(0.0), scores(3.0));
        assert!((shaven - bearded).abs() < 1e-6);
        assert!(bearded_after > shaven_after + 0.05);
    }
}
