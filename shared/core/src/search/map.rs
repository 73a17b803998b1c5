//! The two directions in which a gallery's embeddings differ most: its principal components.

use std::collections::BTreeSet;

use super::photos::{Photos, skipping};
use crate::embedding::{add_scaled, similarity, with_unit_length};
use crate::geometry::distance;
use crate::ids::ThumbnailId;
use crate::protocol::{GalleryMap, Landmark};

const MOST_DOTS: usize = 1000;
const LANDMARKS: usize = 24;
const POWER_ITERATIONS: usize = 30;

pub fn of(
    photos: &Photos,
    hidden: &BTreeSet<usize>,
    thumbnail_url: fn(ThumbnailId) -> String,
) -> GalleryMap {
    let count = photos.face_count() - hidden.len();
    let places = (0..count).step_by(count.div_ceil(MOST_DOTS).max(1));
    let faces: Vec<_> = places.map(|place| skipping(hidden, place)).collect();
    let embedding_of = |&face: &usize| Vec::from_iter(photos.vectors.rough(face));
    let embeddings: Vec<_> = faces.iter().map(embedding_of).collect();
    let mut mean = vec![0.0; embeddings.first().map_or(0, |first| first.len())];
    for embedding in &embeddings {
        add_scaled(&mut mean, embedding, 1.0 / embeddings.len() as f32);
    }
    let mut residues = embeddings.clone();
    for residue in &mut residues {
        add_scaled(residue, &mean, -1.0);
    }
    let axes = [(); 2].map(|()| take_main_direction(&mut residues, mean.len()));
    let mut map = GalleryMap {
        origin: [0, 1].map(|axis| similarity(&axes[axis], &mean)),
        axes,
        dots: Vec::new(),
        landmarks: Vec::new(),
    };
    map.dots = embeddings.iter().map(|it| map.place(it)).collect();

    // Each landmark is the dot that lies farthest from those before it.
    let mut gaps = vec![f32::MAX; faces.len()];
    while map.landmarks.len() < LANDMARKS
        && let Some(dot) = (0..gaps.len()).max_by(|&a, &b| gaps[a].total_cmp(&gaps[b]))
        && gaps[dot] > 0.0
    {
        let thumbnail = thumbnail_url(photos.face(faces[dot]).thumbnail);
        let at = map.dots[dot];
        (gaps.iter_mut().zip(&map.dots))
            .for_each(|(gap, &other)| *gap = gap.min(distance(at, other)));
        map.landmarks.push(Landmark { thumbnail, at });
    }
    map
}

/// Finds the direction in which the vectors vary most, and takes their part along it away.
fn take_main_direction(vectors: &mut [Vec<f32>], dimension: usize) -> Vec<f32> {
    let mut direction: Vec<_> = (1..=dimension).map(|at| (at as f32).sin()).collect();
    for _ in 0..POWER_ITERATIONS {
        let mut next = vec![0.0; dimension];
        for vector in &*vectors {
            add_scaled(&mut next, vector, similarity(vector, &direction));
        }
        direction = with_unit_length(next);
    }
    for vector in vectors {
        let along = similarity(vector, &direction);
        add_scaled(vector, &direction, -along);
    }
    direction
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::search::photos::for_tests;

    #[test]
    fn the_axes_are_the_two_widest_directions_about_the_mean() {
        let embeddings = [
            [0.5, 0.3, 0.0],
            [0.5, -0.3, 0.0],
            [0.5, 0.0, 0.1],
            [0.5, 0.0, -0.1],
        ];
        let of = |photos: &Photos| of(photos, &BTreeSet::new(), |_| String::new());
        let map = of(&for_tests(embeddings.map(Vec::from), &[1; 4]));
        let expected = [[0.3, 0.0], [0.3, 0.0], [0.0, 0.1], [0.0, 0.1]];
        for (dot, expected) in map.dots.iter().zip(expected) {
            let error = distance(dot.map(f32::abs), expected);
            assert!(error < 0.01, "{:?}", map.dots);
        }
        assert_eq!(map.landmarks.len(), 4);
        assert!(of(&Photos::default()).dots.is_empty());
    }
}
