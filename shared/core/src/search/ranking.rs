//! Combines all the evidence in a query, and ranks a snapshot's faces by it.

use std::io;

use super::photos::Naming;
use super::rounds::Rounds;
use super::scan::{Ranking, Scan, Scored};
use super::snapshot::Snapshot;
use super::steering::Steering;
use crate::embedding::{Embedding, add_scaled, with_unit_length};
use crate::error::InputError;
use crate::protocol::{Answer, FaceName, Match, Query};

/// See [`Steering::trust`]. People's drawings say less than their words, and often are unfinished.
const TRUST_IN_INK: f32 = 1.5;
const TRUST_WITH_WORDS: f32 = 3.0;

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
    /// The sum of the ink and the words.
    pub embedding: Embedding,
    trust: f32,
    snapshot: &'a Snapshot,
    query: &'a Query,
    naming: Naming,
    rounds: Rounds,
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
        let target = query.target.as_ref().map(find).transpose();
        let trust = embedded
            .words
            .as_ref()
            .map_or(TRUST_IN_INK, |_| TRUST_WITH_WORDS);
        let sum = |mut ink: Embedding, words: Embedding| {
            add_scaled(&mut ink, &words, 1.0);
            ink
        };
        let described = embedded.ink.into_iter().chain(embedded.words).reduce(sum);
        let nothing = || vec![0.0; snapshot.photos().vectors.dimension];
        Ok(Self {
            rounds: Rounds::of(query, find)?,
            target: target.map_err(InputError::BadTarget)?,
            embedding: described.map_or_else(nothing, with_unit_length),
            ignored_words: embedded.ignored_words,
            trust,
            snapshot,
            query,
            naming,
        })
    }

    /// `block_maxima` is the best score in each block of faces, if a GPU has worked that out.
    /// A steered search does not use it.
    pub fn answer(self, block_maxima: Option<Vec<f32>>) -> Result<Answer, SearchError> {
        let (snapshot, photos) = (self.snapshot, self.snapshot.photos());
        let k = self.query.match_count()?;
        let Ranking {
            embedding,
            matches,
            rank,
        } = match self.query.is_steered() && snapshot.count() > 0 {
            true => self.steering().search(k, self.target)?,
            false => self.plain_search(k, block_maxima)?,
        };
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
        Ok(Answer {
            sequence: self.query.sequence,
            matches: matches.into_iter().map(describe).collect(),
            ignored_words: self.ignored_words,
            timings: None,
            embedding,
            rank,
        })
    }

    fn steering(&self) -> Steering<'_> {
        Steering {
            snapshot: self.snapshot,
            described: &self.embedding,
            trust: self.trust,
            rounds: &self.rounds,
            is_choosing: self.query.choices.is_some(),
        }
    }

    fn plain_search(&self, k: usize, block_maxima: Option<Vec<f32>>) -> io::Result<Ranking> {
        let is_left_out = |face| self.snapshot.hides(face);
        let scan = Scan::new(self.snapshot.photos(), &self.embedding, &is_left_out);
        // Every face would tie, and the first would seem to be the answer to the ignored words.
        let says_nothing = self.embedding.iter().all(|&value| value == 0.0);
        Ok(Ranking {
            matches: match says_nothing && self.query.has_words() {
                true => Vec::new(),
                false => scan.closest(k, block_maxima)?,
            },
            rank: self.target.map(|target| scan.rank(target)).transpose()?,
            embedding: self.embedding.clone(),
        })
    }
}
