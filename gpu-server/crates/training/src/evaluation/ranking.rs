//! The rank of each case's photo at each frame. A tie always counts against that photo.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use sketchless_core::metrics::{Metrics, Ranks};
use sketchless_core::model_input::FRAMES;

use super::distance::Distance;
use super::test_set::TestCase;

const MATCHES_KEPT: usize = 5;
/// The strips of a report show the first ranked frame from each of these on.
const STRIP_FRAMES: [usize; 6] = [7, 14, 21, 35, 49, FRAMES];

/// What one head of one method found by one distance.
pub struct Ranking {
    pub method: usize,
    pub head: usize,
    pub dimension: usize,
    pub distance: Distance,
    /// The outcome of each case, in the test set's order.
    pub outcomes: Vec<Outcome>,
    pub time: Duration,
}

impl Ranking {
    pub fn metrics(&self, frames: &[usize], photos: usize) -> Metrics {
        Metrics::of(self.outcomes.iter().map(|it| &it.ranks), frames, photos)
    }
}

#[derive(Default)]
pub struct Outcome {
    pub ranks: Ranks,
    /// The closest photos at a few of the frames.
    pub matches: BTreeMap<usize, Vec<usize>>,
    /// The ranks of the relevant photos at the last frame, best first.
    pub relevant_ranks: Vec<usize>,
}

impl Outcome {
    /// `frames` gives each frame's number, rising, with its distance to every photo.
    pub(super) fn of(case: &TestCase, frames: impl Iterator<Item = (usize, Vec<f32>)>) -> Self {
        let (mut outcome, mut before) = (Self::default(), 0);
        for (number, distances) in frames {
            outcome.ranks.insert(number, rank(&distances, case.target));
            if STRIP_FRAMES.iter().any(|&it| before < it && it <= number) {
                let order = in_order(&distances, &case.relevant);
                let ranked = (1..).zip(&order);
                let relevant = ranked.filter(|(_, at)| case.relevant.contains(at));
                outcome.relevant_ranks = relevant.map(|(rank, _)| rank).collect();
                let closest = order.iter().copied().take(MATCHES_KEPT);
                outcome.matches.insert(number, closest.collect());
            }
            before = number;
        }
        outcome
    }
}

fn rank(distances: &[f32], target: usize) -> usize {
    distances
        .iter()
        .filter(|&&distance| distance <= distances[target])
        .count()
}

fn in_order(distances: &[f32], relevant: &BTreeSet<usize>) -> Vec<usize> {
    let mut order: Vec<_> = (0..distances.len()).collect();
    order.sort_by(|a, b| {
        let irrelevant_first = || relevant.contains(a).cmp(&relevant.contains(b));
        distances[*a]
            .total_cmp(&distances[*b])
            .then_with(irrelevant_first)
    });
    order
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ties_count_against_the_target() {
        let distances = [0.1, 0.5, 0.5, 0.9];
        assert_eq!(
            [0, 1, 2, 3].map(|target| rank(&distances, target)),
            [1, 3, 3, 4]
        );
        assert_eq!(in_order(&distances, &[1, 3].into()), [0, 2, 1, 3]);
    }
}
