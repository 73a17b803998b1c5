//! Combines all the evidence in a query, and ranks a snapshot's faces by it.

use std::io;

use super::photos::Naming;
use super::scan::{Scan, Scored};
use super::snapshot::Snapshot;
use crate::embedding::{Embedding, add_scaled, similarity, with_unit_length};
use crate::error::InputError;
use crate::protocol::{Answer, FaceName, Match, Query};

/// How far the wanted faces pull a query, and the unwanted ones push it, where its length is 1.
const PULL: f32 = 0.5;
const PUSH: f32 = 0.35;

#[derive(Debug, thiserror::Error)]
pub enum SearchError {
    #[error(transparent)]
    Input(#[from] InputError),
    #[error("cannot read the gallery's vectors: {0}")]
    Vectors(#[from] io::Error),
}

/// What the model made of a query. The longer an embedding is, the more it counts against the other.
#[derive(Default)]
pub struct EmbeddedQuery {
    pub ink: Option<Embedding>,
    pub words: Option<Embedding>,
    pub ignored_words: Vec<String>,
}

/// A query whose faces have been found in a snapshot.
pub struct Search<'a> {
    /// What the faces are compared with: the sum of the ink and the words, moved by `more` and `less`.
    pub embedding: Embedding,
    snapshot: &'a Snapshot,
    query: &'a Query,
    naming: Naming,
    less: Vec<usize>,
    target: Option<usize>,
    ignored_words: Vec<String>,
}

impl<'a> Search<'a> {
    pub fn new(
        snapshot: &'a Snapshot,
        query: &'a Query,
        embedded: EmbeddedQuery,
        naming: Naming,
    ) -> Result<Self, SearchError> {
        let find = |name: &FaceName| snapshot.find(name, naming);
        let find_all = |names: &[FaceName]| {
            let found: Result<Vec<_>, _> = names.iter().map(find).collect();
            found.map_err(InputError::BadSteering)
        };
        let (more, less) = (find_all(&query.more)?, find_all(&query.less)?);
        let target = query.target.as_ref().map(find).transpose();
        let vectors = &snapshot.photos().vectors;
        let exact = |faces: &[usize]| -> io::Result<Vec<_>> {
            faces.iter().map(|&face| vectors.exact(face)).collect()
        };
        let sum = |mut ink: Embedding, words: Embedding| {
            add_scaled(&mut ink, &words, 1.0);
            ink
        };
        let described = embedded.ink.into_iter().chain(embedded.words).reduce(sum);
        let described = described.map_or_else(|| vec![0.0; vectors.dimension], with_unit_length);
        Ok(Self {
            target: target.map_err(InputError::BadTarget)?,
            embedding: steered(described, &exact(&more)?, &exact(&less)?),
            ignored_words: embedded.ignored_words,
            snapshot,
            query,
            naming,
            less,
        })
    }

    /// `block_maxima` is the best score in each block of faces, if a GPU has worked that out.
    pub fn answer(self, block_maxima: Option<Vec<f32>>) -> Result<Answer, SearchError> {
        let (snapshot, photos) = (self.snapshot, self.snapshot.photos());
        let is_left_out = |face| snapshot.hides(face) || self.less.contains(&face);
        let scan = Scan::new(photos, &self.embedding, &is_left_out);
        let describe = |(face, score): Scored| {
            let shown = snapshot.describe(face, self.naming);
            let rough = || Vec::from_iter(photos.vectors.rough(face));
            Match {
                photo: shown.photo,
                face: photos.face(face).number.into(),
                score,
                thumbnail: shown.thumbnail,
                caption: shown.caption,
                at: self.query.map.then(|| snapshot.map().place(&rough())),
            }
        };
        // Every face would tie, and the first would seem to be the answer to the ignored words.
        let says_nothing = self.embedding.iter().all(|&value| value == 0.0);
        let closest = match says_nothing && self.query.has_words() {
            true => Vec::new(),
            false => scan.closest(self.query.match_count()?, block_maxima)?,
        };
        Ok(Answer {
            sequence: self.query.sequence,
            matches: closest.into_iter().map(describe).collect(),
            rank: self.target.map(|target| scan.rank(target)).transpose()?,
            ignored_words: self.ignored_words,
            embedding: self.embedding,
            timings: None,
        })
    }
}

fn steered(query: Embedding, more: &[Embedding], less: &[Embedding]) -> Embedding {
    if more.is_empty() && less.is_empty() {
        return query;
    }
    let mut steered = query.clone();
    for face in more {
        add_scaled(&mut steered, face, PULL / more.len() as f32);
    }
    // An unwanted match is still like the drawing. Only what else it has is pushed away.
    for face in less {
        let weight = PUSH / less.len() as f32;
        add_scaled(&mut steered, face, -weight);
        add_scaled(&mut steered, &query, weight * similarity(&query, face));
    }
    with_unit_length(steered)
}

#[cfg(test)]
mod tests {
    use super::*;

    const QUERY: [f32; 2] = [1.0, 0.0];

    #[test]
    fn steering_turns_a_query_towards_a_wanted_face_and_away_from_an_unwanted_one() {
        let face = [vec![0.6, 0.8]];
        assert!(steered(QUERY.into(), &face, &[])[1] > 0.1);
        assert!(steered(QUERY.into(), &[], &face)[1] < -0.1);
        assert_eq!(steered(QUERY.into(), &[], &[QUERY.into()]), QUERY);
    }
}
