//! One OS thread owns the device and the model. Everything else asks it over a bounded channel.

use std::sync::Arc;
use std::time::Instant;

use anyhow::{Context, Result};
use burn::tensor::Device;
use sketchless_core::embedding::Embedding;
use sketchless_core::model_input::{InputFormat, ModelInput, PhotoPixels};
use sketchless_faces::Framing;
use tokio::sync::{mpsc, oneshot};

use crate::gpu::is_software;
use crate::gpu_vectors::{GpuVectors, SLAB_ROWS};
use crate::model_folder::StoredModel;
use crate::worker::{EmbeddedFrame, Reply, Request, Worker};

const QUEUE_LENGTH: usize = 1024;
/// A stroke may have to wait for this many faces.
const FACES_A_REQUEST: usize = 4;
const STOPPED: &str = "the model's thread has stopped";

/// The cause of any failure to embed photos, by which it is told from the store's.
#[derive(Debug, thiserror::Error)]
#[error("the model cannot embed a photo")]
pub struct EmbeddingFailed;

#[derive(Clone)]
pub struct Engine {
    requests: mpsc::Sender<Request>,
    input: InputFormat,
    framing: Framing,
    model_id: Arc<str>,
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

    pub fn is_on_gpu(&self) -> bool {
        self.is_on_gpu
    }

    /// `input` has one moment.
    pub async fn embed_frame(&self, input: ModelInput) -> Result<EmbeddedFrame> {
        self.ask(|reply| Request::Frame(input, Instant::now(), reply))
            .await
    }

    pub async fn block_maxima(
        &self,
        vectors: Arc<GpuVectors>,
        query: Embedding,
    ) -> Result<Vec<f32>> {
        self.ask(|reply| Request::Scan(vectors, query, reply)).await
    }

    /// This and `upload_vectors` block, so they are not for async tasks.
    pub fn embed_photos(&self, photos: Vec<PhotoPixels>) -> Result<Vec<Embedding>> {
        let embed =
            |photos: &[PhotoPixels]| self.wait_for(|reply| Request::Photos(photos.to_vec(), reply));
        Ok(photos
            .chunks(FACES_A_REQUEST)
            .map(embed)
            .collect::<Result<Vec<_>>>()
            .context(EmbeddingFailed)?
            .concat())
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
        let add = |vectors, first: usize| {
            let rows = (first..(first + SLAB_ROWS).min(count))
                .flat_map(&row)
                .collect();
            self.wait_for(|reply| Request::Upload(vectors, rows, row(0).count(), reply))
        };
        (0..count)
            .step_by(SLAB_ROWS)
            .try_fold(GpuVectors::default(), add)
            .map(Some)
    }

    async fn ask<T>(&self, request: impl FnOnce(Reply<T>) -> Request) -> Result<T> {
        let (reply, answer) = oneshot::channel();
        self.requests
            .send(request(reply))
            .await
            .ok()
            .context(STOPPED)?;
        answer.await.context(STOPPED)?
    }

    fn wait_for<T>(&self, request: impl FnOnce(Reply<T>) -> Request) -> Result<T> {
        let (reply, answer) = oneshot::channel();
        self.requests
            .blocking_send(request(reply))
            .ok()
            .context(STOPPED)?;
        answer.blocking_recv().context(STOPPED)?
    }
}
