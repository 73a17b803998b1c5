//! Finds the faces that are closest to an embedding.
//!
//! Every face is scored roughly, and those that could be among the best are scored exactly.

use std::io;

use super::photos::Photos;
use super::vectors::RoughQuery;
use crate::embedding::{Embedding, similarity};

/// A GPU gives the best score in each block of this many faces.
pub const BLOCK_ROWS: usize = 256;
/// How far such a score may be off. Tensor cores multiply with ten bits of mantissa.
pub const BLOCK_TOLERANCE: f32 = 4e-3;

/// A face with its score.
pub type Scored = (usize, f32);

pub struct Ranking {
    /// What the gallery was scanned with.
    pub embedding: Embedding,
    /// Best first.
    pub matches: Vec<Scored>,
    /// That of the query's target.
    pub rank: Option<usize>,
}

/// Equal scores keep the gallery's order.
pub fn better(a: &Scored, b: &Scored) -> std::cmp::Ordering {
    b.1.total_cmp(&a.1).then(a.0.cmp(&b.0))
}

pub struct Scan<'a> {
    photos: &'a Photos,
    query: &'a [f32],
    rough: RoughQuery,
    left_out: &'a dyn Fn(usize) -> bool,
}

impl<'a> Scan<'a> {
    pub fn new(photos: &'a Photos, query: &'a [f32], left_out: &'a dyn Fn(usize) -> bool) -> Self {
        Self {
            photos,
            query,
            rough: RoughQuery::of(query),
            left_out,
        }
    }

    /// The closest face of each of the best `k` photos, best first. A GPU can tell the best score
    /// in each block of faces, and then only the blocks that matter are looked into.
    pub fn closest(&self, k: usize, block_maxima: Option<Vec<f32>>) -> io::Result<Vec<Scored>> {
        let maxima = block_maxima.unwrap_or_else(|| vec![f32::MAX; self.block_count()]);
        let mut blocks: Vec<_> = (0..self.block_count()).zip(maxima).collect();
        blocks.sort_unstable_by(better);
        let rounding_error = 2.0 * self.photos.vectors.rounding_error();
        let (mut near, mut floor, mut room) = (Vec::new(), f32::MIN, 2 * k);
        let narrow = |near: &mut Vec<Scored>| {
            let best = self.best_of_each_photo(near.clone());
            let last = best.get(k - 1);
            let floor = last.map_or(f32::MIN, |last| last.1 - rounding_error);
            near.retain(|&(_, score)| score >= floor);
            floor
        };
        for (block, maximum) in blocks {
            if maximum < floor - BLOCK_TOLERANCE {
                break;
            }
            self.for_each_above(floor, block, |scored| near.push(scored));
            if near.len() > room {
                floor = narrow(&mut near);
                room = 2 * near.len();
            }
        }
        narrow(&mut near);
        let exact = near.into_iter().map(|(face, _)| self.exactly(face));
        let mut best = self.best_of_each_photo(exact.collect::<io::Result<_>>()?);
        best.truncate(k);
        Ok(best)
    }

    /// The best `count` faces by their rough scores, in the gallery's order.
    pub fn roughly_closest_faces(&self, count: usize) -> Vec<usize> {
        let (mut near, mut floor) = (Vec::new(), f32::MIN);
        for block in 0..self.block_count() {
            self.for_each_above(floor, block, |scored| near.push(scored));
            if near.len() > 2 * count || near.len() > count && block + 1 == self.block_count() {
                floor = near.select_nth_unstable_by(count, better).1.1;
                near.truncate(count);
            }
        }
        let mut faces = Vec::from_iter(near.into_iter().map(|(face, _)| face));
        faces.sort_unstable();
        faces
    }

    /// The place that this face would have among the other photos, from 1.
    pub fn rank(&self, face: usize) -> io::Result<usize> {
        let (target, rounding_error) = (self.exactly(face)?, self.photos.vectors.rounding_error());
        let (own, mut near) = (self.photos.faces_of(self.photos.photo_of(face)), Vec::new());
        for block in 0..self.block_count() {
            self.for_each_above(target.1 - rounding_error, block, |scored| near.push(scored));
        }
        let (mut rank, mut counted_up_to) = (1, 0);
        for (other, score) in near.into_iter().filter(|(other, _)| !own.contains(other)) {
            if other >= counted_up_to
                && (score > target.1 + rounding_error
                    || better(&self.exactly(other)?, &target).is_lt())
            {
                rank += 1;
                counted_up_to = self.photos.faces_of(self.photos.photo_of(other)).end;
            }
        }
        Ok(rank)
    }

    fn block_count(&self) -> usize {
        self.photos.face_count().div_ceil(BLOCK_ROWS)
    }

    fn for_each_above(&self, floor: f32, block: usize, mut take: impl FnMut(Scored)) {
        let faces = block * BLOCK_ROWS..((block + 1) * BLOCK_ROWS).min(self.photos.face_count());
        let (vectors, mut scores) = (&self.photos.vectors, [0.0; BLOCK_ROWS]);
        vectors.score_roughly(&self.rough, faces.clone(), &mut scores);
        for (face, score) in faces.zip(scores) {
            if score >= floor && !(self.left_out)(face) {
                take((face, score));
            }
        }
    }

    fn exactly(&self, face: usize) -> io::Result<Scored> {
        let embedding = self.photos.vectors.exact(face)?;
        Ok((face, similarity(self.query, &embedding)))
    }

    /// Keeps only the best face of each photo, and puts the best first.
    pub fn best_of_each_photo(&self, mut faces: Vec<Scored>) -> Vec<Scored> {
        let mut seen = std::collections::HashSet::new();
        faces.sort_unstable_by(better);
        faces.retain(|&(face, _)| seen.insert(self.photos.photo_of(face)));
        faces
    }
}

#[cfg(test)]
mod tests {
    use rand::RngExt;

    use super::*;
    use crate::embedding::with_unit_length;
    use crate::search::photos::for_tests;

    const QUERY: [f32; 2] = [1.0, 0.0];

    fn photos_with(face_counts: &[u16]) -> Photos {
        let embeddings = [[0.0, 1.0], [0.6, 0.8], [1.0, 0.0], [0.6, -0.8], [-1.0, 0.0]];
        for_tests(embeddings.map(Vec::from), face_counts)
    }

    #[test]
    fn the_best_come_first_and_ties_keep_their_order() {
        let photos = photos_with(&[1; 5]);
        let scan = Scan::new(&photos, &QUERY, &|_| false);
        let best = |k| scan.closest(k, None).unwrap();
        assert_eq!(best(3), [(2, 1.0), (1, 0.6), (3, 0.6)]);
        assert_eq!(best(9).len(), 5);
    }

    #[test]
    fn a_photo_is_listed_once_by_its_best_face_that_is_not_left_out() {
        let best = |left_out: &[usize]| {
            let (photos, left_out) = (photos_with(&[3, 2]), |face| left_out.contains(&face));
            let scan = Scan::new(&photos, &QUERY, &left_out);
            scan.closest(9, None).unwrap()
        };
        assert_eq!(best(&[]), [(2, 1.0), (3, 0.6)]);
        assert_eq!(best(&[2, 3, 4]), [(1, 0.6)]);
    }

    #[test]
    fn a_target_is_ranked_by_its_own_face() {
        let rank = |faces, target| {
            let photos = photos_with(faces);
            Scan::new(&photos, &QUERY, &|_| false).rank(target).unwrap()
        };
        let ranks = [0, 1, 2, 3, 4].map(|target| rank(&[1; 5], target));
        assert_eq!(ranks, [4, 2, 1, 3, 5]);
        assert_eq!(rank(&[3, 2], 0), 2);
    }

    #[test]
    fn the_result_is_that_of_scoring_every_face_exactly_however_alike_they_are() {
        let mut random = crate::random::random(0, 0);
        for spread in [1.0, 0.01] {
            let mut number = |at| f32::from(at < 4) + spread * random.random_range(-1.0..1.0);
            let mut any = || with_unit_length((0..40).map(&mut number).collect());
            let (query, embeddings) = (any(), Vec::from_iter((0..3000).map(|_| any())));
            let photos = for_tests(embeddings.clone(), &[2; 1500]);
            let scan = Scan::new(&photos, &query, &|_| false);
            let scores: Vec<_> = embeddings.iter().map(|it| similarity(&query, it)).collect();
            let all = scan.best_of_each_photo(scores.iter().copied().enumerate().collect());
            let maximum = |block: &[f32]| block.iter().copied().fold(-1.0, f32::max);
            let maxima: Vec<_> = scores.chunks(BLOCK_ROWS).map(maximum).collect();
            let roughly = scan.roughly_closest_faces(500);
            assert!(roughly.len() == 500 && (spread < 1.0 || roughly.contains(&all[99].0)));
            for k in [1, 10, 1000] {
                assert_eq!(scan.closest(k, None).unwrap(), all[..k]);
                assert_eq!(scan.closest(k, Some(maxima.clone())).unwrap(), all[..k]);
                assert_eq!(scan.rank(all[k - 1].0).unwrap(), k);
            }
        }
    }
}
