//! The metrics of the two papers, as percentages. `docs/evaluation.md` defines them.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use serde::{Deserialize, Serialize};

use crate::model_input::FRAMES;

const QUARTER_FRAME: usize = 18;

/// What is scored of each episode.
pub enum ScoredFrames {
    /// The frames that the means are taken over.
    Frames(Vec<usize>),
    /// The sketch as its artist left it, or the whole drawing.
    Finished,
}

impl ScoredFrames {
    /// `count` of the frames, evenly spread.
    pub fn sampling(count: usize) -> Self {
        Self::Frames(spread(count))
    }

    /// The frames that the means are taken over.
    pub fn frames(&self) -> &[usize] {
        match self {
            Self::Frames(frames) => frames,
            Self::Finished => &[FRAMES],
        }
    }

    pub fn frames_to_rank(&self) -> Vec<usize> {
        let Self::Frames(frames) = self else {
            return vec![FRAMES];
        };
        let frames = frames.iter().copied().chain([QUARTER_FRAME, FRAMES]);
        frames.collect::<BTreeSet<_>>().into_iter().collect()
    }
}

fn spread(count: usize) -> Vec<usize> {
    (0..count)
        .map(|index| (2 * index + 1) * FRAMES / (2 * count) + 1)
        .collect()
}

/// The target's rank, by frame.
pub type Ranks = BTreeMap<usize, usize>;

/// From 0 for the last place to 1 for the first.
pub fn percentile(rank: usize, gallery_size: usize) -> f64 {
    (gallery_size - rank) as f64 / (gallery_size - 1) as f64
}

/// `ranks` holds the ranks of the relevant photos, best first.
pub fn precision_at(k: usize, ranks: &[usize]) -> f64 {
    100.0 * ranks.partition_point(|&rank| rank <= k) as f64 / k as f64
}

pub fn average_precision(ranks: &[usize]) -> f64 {
    let precisions = ranks.iter().map(|&rank| precision_at(rank, ranks));
    precisions.sum::<f64>() / ranks.len() as f64
}

/// The metrics of early retrieval.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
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
    pub fn of<'a>(
        episodes: impl IntoIterator<Item = &'a Ranks>,
        frames: &[usize],
        gallery_size: usize,
    ) -> Self {
        let episodes: Vec<_> = episodes.into_iter().collect();
        let percentile = |rank: usize| percentile(rank, gallery_size);
        let reciprocal = |rank: usize| 1.0 / rank as f64;
        let early = |frame: usize| (-(frame as f64) / FRAMES as f64).exp();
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
            top1: within(1, FRAMES),
            top10: within(10, FRAMES),
            top50: within(50, FRAMES),
        }
    }

    pub fn named(&self) -> [(&'static str, f64); 8] {
        [
            ("m@A", self.percentile),
            ("m@B", self.reciprocal_rank),
            ("w@mA", self.weighted_percentile),
            ("w@mB", self.weighted_reciprocal_rank),
            ("quarter-top10", self.quarter_top10),
            ("top1", self.top1),
            ("top10", self.top10),
            ("top50", self.top50),
        ]
    }
}

impl fmt::Display for Metrics {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let parts = (self.named()).map(|(name, value)| format!("{name} {value:.1}"));
        f.write_str(&parts.join("  "))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn score(rank_at: impl Fn(usize) -> usize) -> Metrics {
        let ranks = (1..=70).map(|frame| (frame, rank_at(frame))).collect();
        Metrics::of([&ranks], &spread(70), 101)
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
        assert_eq!(spread(5), [8, 22, 36, 50, 64]);
    }

    #[test]
    fn precision_counts_the_relevant_among_the_first() {
        let ranks = [1, 4, 10];
        let precisions = [1, 2, 5].map(|k| precision_at(k, &ranks));
        assert_eq!(precisions, [100.0, 50.0, 40.0]);
        assert_eq!(average_precision(&ranks), (100.0 + 50.0 + 30.0) / 3.0);
    }
}
