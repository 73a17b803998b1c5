//! The early-retrieval metrics of "Sketch Less Face Image Retrieval". `docs/training.md` defines them.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use serde::{Deserialize, Serialize};

pub const EPISODE_FRAMES: usize = 70;
const QUARTER_FRAME: usize = 18;

/// The frames of an episode, counted from 1, that the means are taken over.
pub struct Schedule(Vec<usize>);

impl Schedule {
    /// `count` of the frames, evenly spread.
    pub fn sampling(count: usize) -> Self {
        Self(
            (0..count)
                .map(|index| (2 * index + 1) * EPISODE_FRAMES / (2 * count) + 1)
                .collect(),
        )
    }

    pub(super) fn frames_to_rank(&self) -> Vec<usize> {
        let frames: BTreeSet<_> = self
            .0
            .iter()
            .copied()
            .chain([QUARTER_FRAME, EPISODE_FRAMES])
            .collect();
        frames.into_iter().collect()
    }
}

/// The target's rank, by frame.
type Ranks = BTreeMap<usize, usize>;

/// Percentages.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Metrics {
    #[serde(rename = "m@A")]
    pub percentile: f64,
    #[serde(rename = "m@B")]
    pub reciprocal_rank: f64,
    #[serde(rename = "w@mA")]
    pub weighted_percentile: f64,
    #[serde(rename = "w@mB")]
    pub weighted_reciprocal_rank: f64,
    #[serde(rename = "quarter-top10")]
    pub quarter_top10: f64,
    pub top1: f64,
    pub top10: f64,
    pub top50: f64,
}

impl Metrics {
    pub(super) fn of(episodes: &[Ranks], Schedule(frames): &Schedule, gallery_size: usize) -> Self {
        let percentile = |rank: usize| (gallery_size - rank) as f64 / (gallery_size - 1) as f64;
        let reciprocal = |rank: usize| 1.0 / rank as f64;
        let early = |frame: usize| (-(frame as f64) / EPISODE_FRAMES as f64).exp();
        let mean = |frames: &[usize], term: &dyn Fn(usize, usize) -> f64| {
            let terms = episodes
                .iter()
                .flat_map(|ranks| frames.iter().map(|&frame| term(ranks[&frame], frame)));
            100.0 * terms.sum::<f64>() / (episodes.len() * frames.len()) as f64
        };
        let within = |top: usize, frame: usize| mean(&[frame], &|rank, _| f64::from(rank <= top));
        Self {
            percentile: mean(frames, &|rank, _| percentile(rank)),
            reciprocal_rank: mean(frames, &|rank, _| reciprocal(rank)),
            weighted_percentile: mean(frames, &|rank, frame| early(frame) * percentile(rank)),
            weighted_reciprocal_rank: mean(frames, &|rank, frame| early(frame) * reciprocal(rank)),
            quarter_top10: within(10, QUARTER_FRAME),
            top1: within(1, EPISODE_FRAMES),
            top10: within(10, EPISODE_FRAMES),
            top50: within(50, EPISODE_FRAMES),
        }
    }
}

impl fmt::Display for Metrics {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let named = [
            ("m@A", self.percentile),
            ("m@B", self.reciprocal_rank),
            ("w@mA", self.weighted_percentile),
            ("w@mB", self.weighted_reciprocal_rank),
            ("quarter-top10", self.quarter_top10),
            ("top1", self.top1),
            ("top10", self.top10),
            ("top50", self.top50),
        ];
        f.write_str(
            &named
                .map(|(name, value)| format!("{name} {value:.1}"))
                .join("  "),
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn score(rank_at: impl Fn(usize) -> usize) -> Metrics {
        let ranks = (1..=70).map(|frame| (frame, rank_at(frame))).collect();
        Metrics::of(&[ranks], &Schedule::sampling(70), 101)
    }

    #[test]
    fn a_perfect_system_scores_the_ceiling() {
        let metrics = score(|_| 1);
        assert!((metrics.weighted_percentile - 62.76).abs() < 0.005);
        assert!((metrics.weighted_reciprocal_rank - 62.76).abs() < 0.005);
    }

    #[test]
    fn a_late_find_earns_less_than_half() {
        assert_eq!(
            score(|frame| if frame <= 35 { 101 } else { 2 }).to_string(),
            "m@A 49.5  m@B 25.5  w@mA 23.5  w@mB 12.2  quarter-top10 0.0  top1 0.0  top10 100.0  top50 100.0"
        );
    }

    #[test]
    fn sampled_frames_are_evenly_spread() {
        assert_eq!(Schedule::sampling(5).0, [8, 22, 36, 50, 64]);
    }
}
