//! A snapshot of a gallery, with the engine that embeds its queries. Every search goes through here.

use std::sync::{Arc, LazyLock};
use std::time::{Duration, Instant};

use anyhow::Result;
use sketchless_core::ids::ThumbnailId;
use sketchless_core::protocol::{Answer, GallerySummary, Query, Timings};
use sketchless_core::search::{EmbeddedQuery, Naming, Photos, Search, Snapshot};
use sketchless_engine::{Engine, GpuVectors};
use sketchless_faces::Framing;
use tokio::sync::Semaphore;
use tokio::task::block_in_place;

/// A scan of fewer bytes is over sooner than a thread can be woken to take over the other tasks.
const QUICK_SCAN_BYTES: usize = 4 << 20;
/// More long scans at once than there are cores would only make each one later.
static SCANS: LazyLock<Semaphore> = LazyLock::new(|| Semaphore::new(rayon::current_num_threads()));

#[derive(Clone)]
pub struct Gallery {
    /// The engine that embedded the photos, since embeddings of two models cannot be compared.
    pub engine: Engine,
    pub snapshot: Snapshot,
    gpu_vectors: Option<Arc<GpuVectors>>,
    pub(crate) is_sample: bool,
    pub(crate) is_recording: bool,
    /// The number of the last edit that the snapshot shows.
    pub(crate) last_edit: i64,
    /// Whether an edit has brought in a face that only a reload can show.
    pub(crate) lacks_photos: bool,
}

/// The address is relative to the server's root.
pub fn thumbnail_url(id: ThumbnailId) -> String {
    format!("api/v1/thumbnails/{id}")
}

impl Gallery {
    /// Blocks while the vectors are copied to a GPU.
    pub fn new(engine: Engine, photos: Photos) -> Result<Self> {
        let uploaded =
            engine.upload_vectors(photos.face_count(), |face| photos.vectors.rough(face))?;
        Ok(Self {
            snapshot: Snapshot::new(photos, engine.likeness(), thumbnail_url),
            engine,
            gpu_vectors: uploaded.map(Arc::new),
            is_sample: false,
            is_recording: false,
            last_edit: 0,
            lacks_photos: false,
        })
    }

    pub fn summary(&self, naming: Naming) -> GallerySummary {
        GallerySummary {
            model: self.engine.model_id().into(),
            photos: self.snapshot.count(),
            sample: self.is_sample,
            recording: self.is_recording,
            heads: self.engine.framing() == Framing::Face,
            names: naming == Naming::FileNames,
            words: self.engine.has_words(),
            preview: self.snapshot.preview(naming),
        }
    }

    /// Needs tokio's multi-threaded runtime, since a long scan blocks its thread.
    pub async fn search(&self, mut query: Query, naming: Naming) -> Result<(Answer, Timings)> {
        let ms = |span: Duration| span.as_secs_f32() * 1e3;
        let (mut timings, mut found) = (Timings::default(), EmbeddedQuery::default());
        if query.has_words() {
            (found.words, found.ignored_words) = self.engine.embed_words(&query.words).await?;
        }
        if let Some(frames) = (query.ink.take()).map(|ink| ink.into_frames(self.engine.input())) {
            let embedded = self.engine.embed_frame(frames).await?;
            (timings.queue_ms, timings.model_ms) = (ms(embedded.queued), ms(embedded.computed));
            found.ink = Some(embedded.embedding);
        }
        let began = Instant::now();
        let answer = self.scan(&query, found, naming).await?;
        timings.scan_ms = ms(began.elapsed());
        Ok((answer, timings))
    }

    async fn scan(&self, query: &Query, embedded: EmbeddedQuery, naming: Naming) -> Result<Answer> {
        let search = Search::new(&self.snapshot, query, embedded, naming)?;
        let maxima = match self.gpu_vectors.clone().filter(|_| !query.is_steered()) {
            Some(vectors) => {
                let embedding = search.embedding.clone();
                Some(self.engine.block_maxima(vectors, embedding).await?)
            }
            None => None,
        };
        let is_small =
            self.snapshot.photos().face_count() * search.embedding.len() < QUICK_SCAN_BYTES;
        let reads_little = is_small || maxima.is_some() && query.target.is_none();
        if reads_little
            && query.match_count().is_ok_and(|k| k <= 100)
            && !query.map
            && !query.is_steered()
        {
            return Ok(search.answer(maxima)?);
        }
        let _turn = SCANS.acquire().await;
        Ok(block_in_place(|| search.answer(maxima))?)
    }
}
