//! Where each query's photos came. Ties always count against them.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use sketchless_core::metrics::Ranks;
use sketchless_core::model_input::FRAMES;

use super::distance::Distance;
use super::trial::TrialCase;

const MATCHES_KEPT: usize = 5;
/// The strips of a report show the first ranked frame from each of these on.
const STRIP_FRAMES: [usize; 6] = [7, 14, 21, 35, 49, FRAMES];

/// What one head of one method found by one distance.
pub struct Ranking {
    pub method: usize,
    pub head: usize,
    pub dimension: usize,
    pub distance: Distance,
    /// One for each query.
    pub outcomes: Vec<Outcome>,
    pub time: Duration,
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
    pub(super) fn of(query: &TrialCase, frames: impl Iterator<Item = (usize, Vec<f32>)>) -> Self {
        let (mut outcome, mut before) = (Self::default(), 0);
        for (number, gaps) in frames {
            outcome.ranks.insert(number, rank(&gaps, query.target));
            if STRIP_FRAMES
                .iter()
                .any(|&shown| before < shown && shown <= number)
            {
                let order = in_order(&gaps, &query.relevant);
                let relevant = (1..)
                    .zip(&order)
                    .filter(|(_, at)| query.relevant.contains(at));
                outcome.relevant_ranks = relevant.map(|(rank, _)| rank).collect();
                let closest = order.iter().copied().take(MATCHES_KEPT);
                outcome.matches.insert(number, closest.collect());
            }
            before = number;
        }
        outcome
    }
}

fn rank(gaps: &[f32], target: usize) -> usize {
    gaps.iter().filter(|&&gap| gap <= gaps[target]).count()
}

fn in_order(gaps: &[f32], relevant: &BTreeSet<usize>) -> Vec<usize> {
    let mut order: Vec<_> = (0..gaps.len()).collect();
    order.sort_by(|a, b| {
        let irrelevant_first = || relevant.contains(a).cmp(&relevant.contains(b));
        gaps[*a].total_cmp(&gaps[*b]).then_with(irrelevant_first)
    });
    order
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ties_count_against_the_target() {
        let gaps = [0.1, 0.5, 0.5, 0.9];
        assert_eq!([0, 1, 2, 3].map(|target| rank(&gaps, target)), [1, 3, 3, 4]);
        assert_eq!(in_order(&gaps, &[1, 3].into()), [0, 2, 1, 3]);
    }
}
