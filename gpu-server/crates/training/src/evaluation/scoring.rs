//! Runs methods over a test set.

use std::time::{Duration, Instant};

use anyhow::Result;
use indicatif::ProgressBar;
use sketchless_core::metrics::ScoredFrames;

use super::distance::Distance;
use super::method::Method;
use super::ranking::{Outcome, Ranking};
use super::test_set::TestSet;

impl TestSet {
    /// Ranks by cosine, as a server does, and shows no progress.
    pub fn run_for_validation(
        &self,
        methods: &[Method],
        frames: &ScoredFrames,
    ) -> Result<Vec<Ranking>> {
        self.run(methods, &[Distance::Cosine], frames, &ProgressBar::hidden())
    }

    /// A ranking for each method, head and distance, in that order. All the methods take each
    /// episode in turn, so those that share a backbone find its features in their cache.
    pub fn run(
        &self,
        methods: &[Method],
        distances: &[Distance],
        schedule: &ScoredFrames,
        progress: &ProgressBar,
    ) -> Result<Vec<Ranking>> {
        let galleries = methods.iter().map(|method| method.embed_gallery(self));
        let galleries: Vec<_> = galleries.collect::<Result<_>>()?;
        let mut rankings = Vec::new();
        for (method, gallery) in galleries.iter().enumerate() {
            for (head, faces) in gallery.by_head.iter().enumerate() {
                rankings.extend(distances.iter().map(|&distance| Ranking {
                    method,
                    head,
                    dimension: faces[0].len(),
                    distance,
                    outcomes: Vec::new(),
                    time: Duration::ZERO,
                }));
            }
        }
        let numbers = schedule.frames_to_rank();
        for case in &self.cases {
            for rankings in rankings.chunk_by_mut(|a, b| a.method == b.method) {
                let (method, began) = (rankings[0].method, Instant::now());
                let by_head = methods[method].embed_episode(&case.episode, schedule)?;
                let embedding_time = began.elapsed();
                for ranking in rankings {
                    let (gallery, began) = (&galleries[method], Instant::now());
                    let by_frame = by_head[ranking.head].iter().map(|frame| {
                        gallery
                            .distances(ranking.head, |face| ranking.distance.between(frame, face))
                    });
                    let outcome = Outcome::of(case, numbers.iter().copied().zip(by_frame));
                    ranking.outcomes.push(outcome);
                    ranking.time += embedding_time + began.elapsed();
                }
            }
            progress.inc(1);
        }
        Ok(rankings)
    }
}
