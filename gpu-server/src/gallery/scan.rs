//! The search itself: from an embedding, and the faces that steer it, to the best faces.

use sketchless_shared::embedding::{Embedding, similarity, with_unit_length};

use super::Photos;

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

/// The closest face of each of the best `k` photos with its score, best first, and the rank that
/// the `target` face would have. Equal scores keep the gallery's order.
pub fn closest(
    photos: &Photos,
    query: &[f32],
    left_out: &[usize],
    target: Option<usize>,
    k: usize,
) -> (Vec<(usize, f32)>, Option<usize>) {
    let better = |a: &(usize, f32), b: &(usize, f32)| b.1.total_cmp(&a.1).then(a.0.cmp(&b.0));
    let scored = |face: usize| (face, similarity(query, photos.embedding(face)));
    let best_face = |photo: usize| {
        let faces = photos
            .faces_of(photo)
            .filter(|face| !left_out.contains(face));
        faces.map(scored).min_by(better)
    };
    let mut best: Vec<_> = (0..photos.count()).filter_map(best_face).collect();
    let rank = target.map(scored).map(|target| {
        let own = photos.faces_of(photos.photo_of(target.0));
        let is_ahead =
            |other: &&(usize, f32)| better(other, &target).is_lt() && !own.contains(&other.0);
        1 + best.iter().filter(is_ahead).count()
    });
    if k < best.len() {
        best.select_nth_unstable_by(k, better);
        best.truncate(k);
    }
    best.sort_unstable_by(better);
    (best, rank)
}

#[cfg(test)]
mod tests {
    use super::*;

    const QUERY: [f32; 2] = [1.0, 0.0];

    fn photos_with(face_counts: &[usize]) -> Photos {
        let mut embeddings =
            [[0.0, 1.0], [0.6, 0.8], [1.0, 0.0], [0.6, -0.8], [-1.0, 0.0]].into_iter();
        let mut photos = Photos::default();
        for (name, &count) in ('a'..).zip(face_counts) {
            let faces = embeddings
                .by_ref()
                .take(count)
                .map(|it| (Default::default(), it.into()));
            photos.add(name.into(), None, faces.collect());
        }
        photos
    }

    #[test]
    fn the_best_come_first_and_ties_keep_their_order() {
        let best = |k| closest(&photos_with(&[1; 5]), &QUERY, &[], None, k).0;
        assert_eq!(best(3), [(2, 1.0), (1, 0.6), (3, 0.6)]);
        assert_eq!(best(9).len(), 5);
    }

    #[test]
    fn a_photo_is_listed_once_by_its_best_face_that_is_not_left_out() {
        let best = |left_out| closest(&photos_with(&[3, 2]), &QUERY, left_out, None, 9).0;
        assert_eq!(best(&[]), [(2, 1.0), (3, 0.6)]);
        assert_eq!(best(&[2, 3, 4]), [(1, 0.6)]);
    }

    #[test]
    fn a_target_is_ranked_past_k_and_by_its_own_face() {
        let rank = |faces, target| closest(&photos_with(faces), &QUERY, &[], Some(target), 1).1;
        assert_eq!(
            [0, 1, 2, 3, 4].map(|target| rank(&[1; 5], target).unwrap()),
            [4, 2, 1, 3, 5]
        );
        assert_eq!(rank(&[3, 2], 0), Some(2));
    }

    #[test]
    fn steering_turns_a_query_towards_a_wanted_face_and_away_from_an_unwanted_one() {
        let face = [0.6, 0.8];
        assert!(steered(vec![1.0, 0.0], &[&face], &[])[1] > 0.1);
        assert!(steered(vec![1.0, 0.0], &[], &[&face])[1] < -0.1);
        assert_eq!(steered(vec![1.0, 0.0], &[], &[&[1.0, 0.0]]), [1.0, 0.0]);
    }
}
