//! How alike two faces look to a person, which is not quite how close their embeddings are.

use serde::{Deserialize, Serialize};

use super::vectors::Vectors;
use crate::embedding::{add_scaled, similarity, sum_over_pairs};

const MOST_DIRECTIONS: usize = 64;

/// What `scripts/choosing/fit.py` fits to a model. Distances are squared, and are shares of the mean
/// distance between a gallery's faces, since people look more closely where all are alike.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Likeness {
    /// A face that is further from the wanted one by this much is chosen e times less often.
    pub temperature: f32,
    /// "None of these" is chosen as often as a face at this distance.
    pub none_distance: f32,
    /// What people notice most, such as glasses. Each row applies to the last numbers of an
    /// embedding, and differences along it count beside the embeddings' own.
    pub directions: Vec<Vec<f32>>,
}

impl Default for Likeness {
    fn default() -> Self {
        Self {
            temperature: 0.25,
            none_distance: 1.2,
            directions: Vec::new(),
        }
    }
}

impl Likeness {
    pub fn is_default(&self) -> bool {
        *self == Self::default()
    }

    /// A model's file may come from anyone.
    pub fn suits(&self, dimension: usize) -> bool {
        let is_sound =
            |row: &Vec<f32>| row.len() <= dimension && row.iter().all(|it| it.abs() < 1e3);
        (0.01..=100.0).contains(&self.temperature)
            && (0.0..=100.0).contains(&self.none_distance)
            && self.directions.len() <= MOST_DIRECTIONS
            && self.directions.iter().all(is_sound)
    }
}

/// Where a face lies in a [`FaceSpace`].
pub type Position = Vec<f32>;

/// Places a gallery's faces so that the [`distance`] between two is their unlikeness, and 1 on average.
pub struct FaceSpace<'a> {
    pub likeness: &'a Likeness,
    pub centre: Position,
    vectors: &'a Vectors,
    scale: f32,
}

impl<'a> FaceSpace<'a> {
    /// `sample` is some faces from all over the gallery.
    pub fn new(likeness: &'a Likeness, vectors: &'a Vectors, sample: &[usize]) -> Self {
        let mut space = Self {
            centre: Vec::new(),
            scale: 1.0,
            likeness,
            vectors,
        };
        let positions = Vec::from_iter(sample.iter().map(|&face| space.position(face)));
        let centre = space.mean(&positions);
        let spread: f32 = positions.iter().map(|it| distance(it, &centre)).sum();
        space.scale = (2.0 * spread / sample.len() as f32)
            .max(1e-6)
            .sqrt()
            .recip();
        space.centre = centre.iter().map(|value| value * space.scale).collect();
        space
    }

    pub fn size(&self) -> usize {
        self.vectors.dimension + self.likeness.directions.len()
    }

    pub fn position(&self, face: usize) -> Position {
        let mut position = Vec::with_capacity(self.size());
        position.extend(self.vectors.rough(face).map(|value| value * self.scale));
        let end = position.len();
        for row in &self.likeness.directions {
            position.push(similarity(row, &position[end - row.len()..end]));
        }
        position
    }

    pub fn mean(&self, positions: &[Position]) -> Position {
        let mut mean = vec![0.0; self.size()];
        for position in positions {
            add_scaled(&mut mean, position, 1.0 / positions.len() as f32);
        }
        mean
    }

    /// The vector that scores each embedding as `direction` scores its position.
    pub fn among_embeddings(&self, direction: &[f32]) -> Vec<f32> {
        let (plain, noticed) = direction.split_at(self.vectors.dimension);
        let mut vector = Vec::from_iter(plain.iter().map(|value| value * self.scale));
        for (row, weight) in self.likeness.directions.iter().zip(noticed) {
            add_scaled(
                &mut vector[plain.len() - row.len()..],
                row,
                weight * self.scale,
            );
        }
        vector
    }
}

pub fn distance(a: &[f32], b: &[f32]) -> f32 {
    sum_over_pairs(a, b, |a, b| (a - b) * (a - b))
}
