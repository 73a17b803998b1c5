//! The photos that are searched: their embeddings, their thumbnails and the scan over them.

mod indexing;
mod thumbnails;

use std::time::Instant;

use anyhow::Result;
use sketchless_shared::embedding::similarity;

use sketchless_shared::protocol::{GalleryPhoto, GallerySummary, Match, SearchResponse, Timings};

use crate::engine::Engine;
use crate::model::Replay;

pub use indexing::Source;
pub use thumbnails::Thumbnails;

const PREVIEW_PHOTOS: usize = 12;

pub struct Gallery {
    /// The one that embedded the photos, since embeddings of two models cannot be compared.
    engine: Engine,
    photos: Vec<GalleryPhoto>,
    /// One after another, in the order of `photos`.
    embeddings: Vec<f32>,
    pub thumbnails: Thumbnails,
    sample: bool,
}

impl Gallery {
    pub fn summary(&self) -> GallerySummary {
        let stride = (self.photos.len() / PREVIEW_PHOTOS).max(1);
        GallerySummary {
            photos: self.photos.len(),
            sample: self.sample,
            preview: self
                .photos
                .iter()
                .step_by(stride)
                .take(PREVIEW_PHOTOS)
                .cloned()
                .collect(),
        }
    }

    /// Needs tokio's multi-threaded runtime.
    pub async fn search(&self, replay: Replay, k: usize) -> Result<(SearchResponse, Timings)> {
        let embedded = self.engine.embed_frame(replay).await?;
        let began = Instant::now();
        let best =
            tokio::task::block_in_place(|| closest(&self.embeddings, &embedded.embedding, k));
        let matches = best
            .into_iter()
            .map(|(index, score)| {
                let GalleryPhoto { photo, thumbnail } = self.photos[index].clone();
                Match {
                    photo,
                    score,
                    thumbnail,
                }
            })
            .collect();
        let [queue_ms, model_ms, scan_ms] = [embedded.queued, embedded.computed, began.elapsed()]
            .map(|span| span.as_secs_f32() * 1e3);
        Ok((
            SearchResponse {
                embedding: embedded.embedding,
                matches,
            },
            Timings {
                queue_ms,
                model_ms,
                scan_ms,
            },
        ))
    }
}

/// The places and scores of the best `k`, best first. Equal scores keep the gallery's order.
fn closest(embeddings: &[f32], query: &[f32], k: usize) -> Vec<(usize, f32)> {
    let mut scored: Vec<_> = embeddings
        .chunks_exact(query.len())
        .map(|photo| similarity(query, photo))
        .enumerate()
        .collect();
    let better = |a: &(usize, f32), b: &(usize, f32)| b.1.total_cmp(&a.1).then(a.0.cmp(&b.0));
    if k < scored.len() {
        scored.select_nth_unstable_by(k, better);
        scored.truncate(k);
    }
    scored.sort_unstable_by(better);
    scored
}

#[cfg(test)]
mod tests {
    use super::closest;

    #[test]
    fn the_best_come_first_and_ties_keep_their_order() {
        let embeddings = [0.0, 1.0, 0.6, 0.8, 1.0, 0.0, 0.6, -0.8, -1.0, 0.0];
        assert_eq!(
            closest(&embeddings, &[1.0, 0.0], 3),
            [(2, 1.0), (1, 0.6), (3, 0.6)]
        );
        assert_eq!(closest(&embeddings, &[1.0, 0.0], 9).len(), 5);
    }
}
