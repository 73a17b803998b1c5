//! One OS thread owns the device and the model. Everything else asks it over a bounded channel.

use std::sync::Arc;
use std::time::Instant;

use anyhow::{Context, Result};
use burn::tensor::Device;
use sketchless_core::InputError;
use sketchless_core::embedding::Embedding;
use sketchless_core::model_input::{InputFormat, ModelInput, PhotoPixels};
use sketchless_core::search::Likeness;
use sketchless_core::words::WordReader;
use sketchless_faces::Framing;
use tokio::sync::{mpsc, oneshot};

use crate::gpu::is_software;
use crate::gpu_vectors::{GpuVectors, SLAB_ROWS};
use crate::model_folder::StoredModel;
use crate::worker::{EmbeddedFrame, Reply, Request, Worker};

const QUEUE_LENGTH: usize = 1024;
/// Kept small, because a search may have to wait while this many faces are embedded.
const FACES_A_REQUEST: usize = 4;
const STOPPED: &str = "the model's thread has stopped";

/// Marks an error as the model's, so that callers can tell it from an error of the store.
#[derive(Debug, thiserror::Error)]
#[error("the model cannot embed a photo")]
pub struct EmbeddingFailed;

#[derive(Clone)]
pub struct Engine {
    requests: mpsc::Sender<Request>,
    input: InputFormat,
    framing: Framing,
    model_id: Arc<str>,
    word_reader: Option<Arc<WordReader>>,
    likeness: Arc<Likeness>,
    is_on_gpu: bool,
}

impl Engine {
    /// Blocks until the model is on `device`, and has run each size of batch that it will be given.
    pub fn start(model: StoredModel, device: Device) -> Result<Self> {
        let (requests, queue) = mpsc::channel(QUEUE_LENGTH);
        let (started, start) = oneshot::channel();
        let engine = Self {
            requests,
            input: model.architecture.input(),
            framing: model.framing,
            model_id: model.id()?.into(),
            word_reader: model
                .architecture
                .vocabulary()
                .map(WordReader::new)
                .map(Arc::new),
            likeness: Arc::new(model.likeness.clone()),
            is_on_gpu: device != Device::flex(),
        };
        let work = move || match Worker::warm(model, &device, !is_software(&device)) {
            Ok(worker) => {
                let _ = started.send(Ok(()));
                worker.work(queue);
            }
            Err(error) => drop(started.send(Err(error))),
        };
        std::thread::Builder::new()
            .name("engine".into())
            .spawn(work)?;
        start.blocking_recv().context(STOPPED)?.map(|()| engine)
    }

    pub fn input(&self) -> InputFormat {
        self.input
    }

    pub fn framing(&self) -> Framing {
        self.framing
    }

    pub fn model_id(&self) -> &str {
        &self.model_id
    }

    /// For a model whose embeddings an earlier release has stored under another id.
    pub fn with_model_id(mut self, id: &str) -> Self {
        self.model_id = id.into();
        self
    }

    pub fn has_words(&self) -> bool {
        self.word_reader.is_some()
    }

    pub fn likeness(&self) -> Arc<Likeness> {
        self.likeness.clone()
    }

    pub fn is_on_gpu(&self) -> bool {
        self.is_on_gpu
    }

    /// `input` has one moment.
    pub async fn embed_frame(&self, input: ModelInput) -> Result<EmbeddedFrame> {
        self.ask(|reply| Request::Frame(input, Instant::now(), reply))
            .await
    }

    /// Returns the embedding, unless no word could be used, and the words that were not used.
    pub async fn embed_words(&self, text: &str) -> Result<(Option<Embedding>, Vec<String>)> {
        let (description, ignored) = self
            .word_reader
            .as_ref()
            .ok_or(InputError::NoWords)?
            .read(text);
        if description.is_empty() {
            return Ok((None, ignored));
        }
        Ok((
            Some(self.ask(|reply| Request::Words(description, reply)).await?),
            ignored,
        ))
    }

    pub async fn block_maxima(
        &self,
        vectors: Arc<GpuVectors>,
        query: Embedding,
    ) -> Result<Vec<f32>> {
        self.ask(|reply| Request::Scan(vectors, query, reply)).await
    }

    /// Blocks, as `upload_vectors` does, so async tasks must not call it.
    pub fn embed_photos(&self, photos: Vec<PhotoPixels>) -> Result<Vec<Embedding>> {
        let embed =
            |photos: &[PhotoPixels]| self.wait_for(|reply| Request::Photos(photos.to_vec(), reply));
        let batches: Result<Vec<_>> = photos.chunks(FACES_A_REQUEST).map(embed).collect();
        Ok(batches.context(EmbeddingFailed)?.concat())
    }

    /// Puts vectors on the GPU, if there is one and they fill a slab. The CPU scans fewer than that
    /// in about the time of a round trip to the device.
    pub fn upload_vectors<Row: Iterator<Item = f32>>(
        &self,
        count: usize,
        row: impl Fn(usize) -> Row,
    ) -> Result<Option<GpuVectors>> {
        if !self.is_on_gpu || count < SLAB_ROWS {
            return Ok(None);
        }
        let mut vectors = GpuVectors::default();
        for first in (0..count).step_by(SLAB_ROWS) {
            let end = count.min(first + SLAB_ROWS);
            let rows = (first..end).flat_map(&row).collect();
            vectors =
                self.wait_for(|reply| Request::Upload(vectors, rows, row(0).count(), reply))?;
        }
        Ok(Some(vectors))
    }

    async fn ask<T>(&self, request: impl FnOnce(Reply<T>) -> Request) -> Result<T> {
        let (reply, answer) = oneshot::channel();
        let sent = self.requests.send(request(reply)).await;
        sent.ok().context(STOPPED)?;
        answer.await.context(STOPPED)?
    }

    fn wait_for<T>(&self, request: impl FnOnce(Reply<T>) -> Request) -> Result<T> {
        let (reply, answer) = oneshot::channel();
        let sent = self.requests.blocking_send(request(reply));
        sent.ok().context(STOPPED)?;
        answer.blocking_recv().context(STOPPED)?
    }
}
