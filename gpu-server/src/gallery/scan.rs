//! The search itself: from an embedding, and the faces that steer it, to the best faces.

use std::ops::Range;

use sketchless_shared::embedding::{Embedding, similarity, with_unit_length};

/// How far the wanted faces pull a query, and the unwanted ones push it, where its length is 1.
const PULL: f32 = 0.5;
const PUSH: f32 = 0.35;

pub fn steered(query: Embedding, more: &[&[f32]], less: &[&[f32]]) -> Embedding {
    if more.is_empty() && less.is_empty() {
        return query;
    }
    let mut steered = query.clone();
    let mut add = |vector: &[f32], weight: f32| {
        (steered.iter_mut().zip(vector)).for_each(|(sum, value)| *sum += weight * value);
    };
    for face in more {
        add(face, PULL / more.len() as f32);
    }
    // An unwanted match is still like the drawing. Only what else it has is pushed away.
    for face in less {
        let weight = PUSH / less.len() as f32;
        add(face, -weight);
        add(&query, weight * similarity(&query, face));
    }
    with_unit_length(steered)
}

/// For the best `k` photos, best first: the photo, its closest face and that face's score. Each
/// photo is given by the places of its faces. Equal scores keep the gallery's order.
pub fn closest(
    embeddings: &[f32],
    photos: impl Iterator<Item = Range<usize>>,
    query: &[f32],
    left_out: &[usize],
    k: usize,
) -> Vec<(usize, usize, f32)> {
    let better =
        |a: &(usize, usize, f32), b: &(usize, usize, f32)| b.2.total_cmp(&a.2).then(a.1.cmp(&b.1));
    let best_face = |(photo, faces): (usize, Range<usize>)| {
        let score =
            |face: usize| similarity(query, &embeddings[face * query.len()..][..query.len()]);
        let faces = faces.filter(|face| !left_out.contains(face));
        faces.map(|face| (photo, face, score(face))).min_by(better)
    };
    let mut scored: Vec<_> = photos.enumerate().filter_map(best_face).collect();
    if k < scored.len() {
        scored.select_nth_unstable_by(k, better);
        scored.truncate(k);
    }
    scored.sort_unstable_by(better);
    scored
}

#[cfg(test)]
mod tests {
    use super::*;

    const EMBEDDINGS: [f32; 10] = [0.0, 1.0, 0.6, 0.8, 1.0, 0.0, 0.6, -0.8, -1.0, 0.0];

    #[test]
    fn the_best_come_first_and_ties_keep_their_order() {
        let best = |k| {
            closest(
                &EMBEDDINGS,
                (0..5).map(|at| at..at + 1),
                &[1.0, 0.0],
                &[],
                k,
            )
        };
        assert_eq!(best(3), [(2, 2, 1.0), (1, 1, 0.6), (3, 3, 0.6)]);
        assert_eq!(best(9).len(), 5);
    }

    #[test]
    fn a_photo_is_listed_once_by_its_best_face_that_is_not_left_out() {
        let best = |left_out| {
            closest(
                &EMBEDDINGS,
                [0..3, 3..5].into_iter(),
                &[1.0, 0.0],
                left_out,
                9,
            )
        };
        assert_eq!(best(&[]), [(0, 2, 1.0), (1, 3, 0.6)]);
        assert_eq!(best(&[2, 3, 4]), [(0, 1, 0.6)]);
    }

    #[test]
    fn steering_turns_a_query_towards_a_wanted_face_and_away_from_an_unwanted_one() {
        let face = [0.6, 0.8];
        assert!(steered(vec![1.0, 0.0], &[&face], &[])[1] > 0.1);
        assert!(steered(vec![1.0, 0.0], &[], &[&face])[1] < -0.1);
        assert_eq!(steered(vec![1.0, 0.0], &[], &[&[1.0, 0.0]]), [1.0, 0.0]);
    }
}
