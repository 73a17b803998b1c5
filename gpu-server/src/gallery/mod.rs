//! The photos that are searched: their embeddings, their thumbnails and the scan over them.

mod indexing;
mod scan;
mod thumbnails;

use std::collections::HashMap;
use std::ops::Range;
use std::time::Instant;

use anyhow::Result;
use sketchless_shared::InputError;
use sketchless_shared::protocol::{GalleryPhoto, GallerySummary, Match, SearchResponse, Timings};
use sketchless_shared::steering::{FaceName, Steering};

use crate::engine::Engine;
use crate::model::Replay;
use crate::photo::Framing;

pub use indexing::Source;
pub use thumbnails::Thumbnails;

const PREVIEW_PHOTOS: usize = 12;

pub struct Gallery {
    /// The one that embedded the photos, since embeddings of two models cannot be compared.
    engine: Engine,
    photos: Vec<Photo>,
    places: HashMap<String, usize>,
    /// These two hold each face in turn. A photo that is framed whole counts as one face.
    embeddings: Vec<f32>,
    thumbnail_urls: Vec<String>,
    pub thumbnails: Thumbnails,
    sample: bool,
}

struct Photo {
    name: String,
    faces: Range<usize>,
}

/// The places of the faces that steer a search.
#[derive(Default)]
pub struct Judged {
    more: Vec<usize>,
    less: Vec<usize>,
}

impl Gallery {
    pub fn summary(&self) -> GallerySummary {
        let stride = (self.photos.len() / PREVIEW_PHOTOS).max(1);
        let previewed = self.photos.iter().step_by(stride).take(PREVIEW_PHOTOS);
        let preview = previewed.map(|photo| GalleryPhoto {
            photo: photo.name.clone(),
            thumbnail: self.thumbnail_urls[photo.faces.start].clone(),
        });
        GallerySummary {
            photos: self.photos.len(),
            sample: self.sample,
            heads: self.engine.framing() == Framing::Face,
            preview: preview.collect(),
        }
    }

    pub fn judged(&self, steering: &Steering) -> Result<Judged, InputError> {
        let place = |FaceName { photo, face }: &FaceName| {
            let faces = self
                .places
                .get(photo)
                .map(|&at| self.photos[at].faces.clone());
            faces.and_then(|mut faces| faces.nth(*face)).ok_or_else(|| {
                InputError::BadSteering(format!("the gallery has no face {face} of {photo:?}"))
            })
        };
        Ok(Judged {
            more: steering.more.iter().map(place).collect::<Result<_, _>>()?,
            less: steering.less.iter().map(place).collect::<Result<_, _>>()?,
        })
    }

    /// Needs tokio's multi-threaded runtime.
    pub async fn search(
        &self,
        replay: Replay,
        judged: &Judged,
        k: usize,
    ) -> Result<(SearchResponse, Timings)> {
        let embedded = self.engine.embed_frame(replay).await?;
        let began = Instant::now();
        let size = embedded.embedding.len();
        let [more, less] = [&judged.more, &judged.less].map(|faces| {
            let embedding = |face: &usize| &self.embeddings[face * size..][..size];
            faces.iter().map(embedding).collect::<Vec<_>>()
        });
        let embedding = scan::steered(embedded.embedding, &more, &less);
        let photos = self.photos.iter().map(|photo| photo.faces.clone());
        let best = tokio::task::block_in_place(|| {
            scan::closest(&self.embeddings, photos, &embedding, &judged.less, k)
        });
        let matches = best.into_iter().map(|(photo, face, score)| Match {
            photo: self.photos[photo].name.clone(),
            face: face - self.photos[photo].faces.start,
            score,
            thumbnail: self.thumbnail_urls[face].clone(),
        });
        let matches = matches.collect();
        let [queue_ms, model_ms, scan_ms] = [embedded.queued, embedded.computed, began.elapsed()]
            .map(|span| span.as_secs_f32() * 1e3);
        let timings = Timings {
            queue_ms,
            model_ms,
            scan_ms,
        };
        Ok((SearchResponse { embedding, matches }, timings))
    }
}
