//! Ranks faces by a person's choices, beside the ink and the words.
//!
//! Choices are not one dot product, so a scan finds candidates and each of those is then weighed.

use std::io;

use super::likeness::{FaceSpace, Position, distance};
use super::rounds::{Evidence, Rounds};
use super::scan::{Ranking, Scan, Scored, better};
use super::snapshot::Snapshot;
use crate::embedding::{add_scaled, similarity, with_unit_length};

const MOST_CANDIDATES: usize = 2048;
/// Very many rounds get fewer candidates, so that a search stays within this many multiplications.
const MOST_PRODUCTS: usize = 500_000_000;
/// How many faces tell how the gallery is spread.
const SAMPLE_SIZE: usize = 256;
/// This many of a round's faces are chosen to be unlike each other.
const VARIED_FACES: usize = 12;
/// Within about this distance, a face that is already in a round stands in for another.
const COVERED_DISTANCE: f32 = 0.1;
/// With nothing else to go by, ordinary faces come first. The most varied would all be oddities.
const PREFERENCE_FOR_ORDINARY: f32 = 0.3;

pub struct Steering<'a> {
    pub snapshot: &'a Snapshot,
    /// The embedding of the ink and the words.
    pub described: &'a [f32],
    /// What a score by `described` that is one deviation above the gallery's mean adds to a face's log-odds.
    pub trust: f32,
    pub rounds: &'a Rounds,
    /// Whether the matches are a round to choose from, and not a list of photos.
    pub is_choosing: bool,
}

impl Steering<'_> {
    /// The scores are log-odds.
    pub fn search(&self, k: usize, target: Option<usize>) -> io::Result<Ranking> {
        let (snapshot, photos) = (self.snapshot, self.snapshot.photos());
        let sample = self.spread_faces(SAMPLE_SIZE, |face| snapshot.hides(face));
        let space = FaceSpace::new(snapshot.likeness(), &photos.vectors, &sample);
        let (prior, evidence) = (self.prior(&sample), Evidence::new(self.rounds, &space));
        let mut embedding = evidence.slope();
        add_scaled(&mut embedding, &prior, 1.0);
        let embedding = with_unit_length(embedding);
        let knows_nothing = self.rounds.is_empty() && prior.iter().all(|&it| it == 0.0);

        let is_left_out = |face| snapshot.hides(face) || self.rounds.seen.contains(&face);
        let scan = Scan::new(photos, &embedding, &is_left_out);
        let count = (MOST_PRODUCTS / evidence.cost_of_a_face()).clamp(k, MOST_CANDIDATES);
        let mut faces = match knows_nothing {
            true => self.spread_faces(count, is_left_out),
            false => scan.roughly_closest_faces(count),
        };
        if !self.is_choosing {
            // The candidates may be the faces of only a few group photos.
            faces.extend(scan.closest(k, None)?.into_iter().map(|(face, _)| face));
            faces.sort_unstable();
            faces.dedup();
        }

        let weigh = |faces: &[usize]| {
            let positions = Vec::from_iter(faces.iter().map(|&face| space.position(face)));
            let mut scores = evidence.log_likelihoods(&positions);
            for ((score, &face), position) in scores.iter_mut().zip(faces).zip(&positions) {
                *score += match knows_nothing {
                    true => -PREFERENCE_FOR_ORDINARY * distance(position, &space.centre),
                    false => self.score(&prior, face),
                };
            }
            (Vec::from_iter(faces.iter().copied().zip(scores)), positions)
        };
        let (scored, positions) = weigh(&faces);
        let rank = |target: usize| {
            let own = weigh(&[target]).0[0];
            let is_ahead = |it: &Scored| {
                photos.photo_of(it.0) != photos.photo_of(target) && better(it, &own).is_lt()
            };
            let ahead = scan.best_of_each_photo(scored.iter().copied().filter(is_ahead).collect());
            match faces.contains(&target) {
                true => Ok(ahead.len() + 1),
                false => scan.rank(target).map(|rank| rank.max(ahead.len() + 1)),
            }
        };
        let rank = target.map(rank).transpose()?;
        let mut matches = match self.is_choosing {
            true => varied_first(scored, &positions, k.min(VARIED_FACES)),
            false => scan.best_of_each_photo(scored),
        };
        matches.truncate(k);
        matches.sort_unstable_by(better);
        Ok(Ranking {
            embedding,
            matches,
            rank,
        })
    }

    /// Up to `count` faces from all over the gallery. A lesson gets the same ones as its server.
    fn spread_faces(&self, count: usize, is_left_out: impl Fn(usize) -> bool) -> Vec<usize> {
        let faces = self.snapshot.photos().in_order_of_thumbnail();
        let all = faces.len();
        let count = count.min(all);
        let starts = (0..count).map(|part| (part as u64 * all as u64 / count as u64) as usize);
        let ends = starts.clone().skip(1).chain([all]);
        let first_of = |(start, end)| {
            faces[start..end]
                .iter()
                .map(|&face| face as usize)
                .find(|&face| !is_left_out(face))
        };
        starts.zip(ends).filter_map(first_of).collect()
    }

    /// The vector whose product with a face's embedding is its log-odds by the ink and the words.
    fn prior(&self, sample: &[usize]) -> Vec<f32> {
        let scores = Vec::from_iter(sample.iter().map(|&face| self.score(self.described, face)));
        let count = scores.len().max(1) as f32;
        let mean = scores.iter().sum::<f32>() / count;
        let variance = scores
            .iter()
            .map(|score| (score - mean).powi(2))
            .sum::<f32>()
            / count;
        let weight = self.trust / variance.sqrt().max(1e-3);
        self.described.iter().map(|value| value * weight).collect()
    }

    fn score(&self, vector: &[f32], face: usize) -> f32 {
        similarity(
            vector,
            &Vec::from_iter(self.snapshot.photos().vectors.rough(face)),
        )
    }
}

/// Begins with `count` faces that are both likely and unlike each other, and goes on with the likeliest.
fn varied_first(scored: Vec<Scored>, positions: &[Position], count: usize) -> Vec<Scored> {
    let mut waiting = Vec::from_iter(scored.iter().map(|it| it.1).enumerate());
    let mut faces = Vec::new();
    for _ in 0..count.min(scored.len()) {
        let best = (0..waiting.len()).min_by(|&a, &b| better(&waiting[a], &waiting[b]));
        let (chosen, _) = waiting.swap_remove(best.expect("some are still waiting"));
        faces.push(scored[chosen]);
        for (place, merit) in &mut waiting {
            let apart = distance(&positions[*place], &positions[chosen]);
            *merit += (1.001 - (-apart / COVERED_DISTANCE).exp()).ln();
        }
    }
    let mut rest = Vec::from_iter(waiting.into_iter().map(|(place, _)| scored[place]));
    rest.sort_unstable_by(better);
    [faces, rest].concat()
}
