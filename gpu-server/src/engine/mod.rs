//! One OS thread owns the device and the model. Everything else asks it over a bounded channel.

pub mod device;
mod probe;
mod resident;
mod worker;

use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use burn::tensor::Device;
use sketchless_shared::embedding::Embedding;
use sketchless_shared::model::{Architecture, PhotoPixels};
use tokio::sync::{mpsc, oneshot};

use crate::model::{Replay, StoredModel};
use crate::photo::Framing;
use resident::SLAB_ROWS;
use worker::{Job, Reply, Worker};

pub use resident::{BLOCK_ROWS, BLOCK_TOLERANCE, Resident};

const QUEUE_LENGTH: usize = 1024;
/// A stroke may have to wait for this many faces.
const FACES_A_JOB: usize = 4;
const STOPPED: &str = "the model's thread has stopped";

/// The cause of any failure to embed photos, by which it is told from the store's.
#[derive(Debug, thiserror::Error)]
#[error("the model cannot embed a photo")]
pub struct EmbeddingFailed;

pub struct EmbeddedFrame {
    pub embedding: Embedding,
    pub queued: Duration,
    pub computed: Duration,
}

#[derive(Clone)]
pub struct Engine {
    jobs: mpsc::Sender<Job>,
    architecture: Arc<Architecture>,
    framing: Framing,
    model_id: Arc<str>,
    is_on_gpu: bool,
}

impl Engine {
    /// Blocks until the model is on `device`, and has run each size of batch that it will be given.
    pub fn start(model: StoredModel, device: Device) -> Result<Self> {
        let (jobs, queue) = mpsc::channel(QUEUE_LENGTH);
        let (started, start) = oneshot::channel();
        let engine = Self {
            jobs,
            architecture: Arc::new(model.architecture.clone()),
            framing: model.framing,
            model_id: model.id()?.into(),
            is_on_gpu: device != Device::flex(),
        };
        let work = move || match Worker::warm(model, &device, !device::is_software(&device)) {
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

    pub fn architecture(&self) -> &Architecture {
        &self.architecture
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

    /// `replay` has one moment.
    pub async fn embed_frame(&self, replay: Replay) -> Result<EmbeddedFrame> {
        self.ask(|reply| Job::Frame(replay, Instant::now(), reply))
            .await
    }

    pub async fn block_maxima(
        &self,
        resident: Arc<Resident>,
        query: Embedding,
    ) -> Result<Vec<f32>> {
        self.ask(|reply| Job::Scan(resident, query, reply)).await
    }

    /// This and `hold` block, so they are not for async tasks.
    pub fn embed_photos(&self, photos: Vec<PhotoPixels>) -> Result<Vec<Embedding>> {
        let embed =
            |photos: &[PhotoPixels]| self.wait_for(|reply| Job::Photos(photos.to_vec(), reply));
        Ok(photos
            .chunks(FACES_A_JOB)
            .map(embed)
            .collect::<Result<Vec<_>>>()
            .context(EmbeddingFailed)?
            .concat())
    }

    /// Puts vectors on the GPU, if there is one and they fill a slab. The CPU scans fewer than that
    /// in about the time of a round trip to the device.
    pub fn hold<Row: Iterator<Item = f32>>(
        &self,
        count: usize,
        row: impl Fn(usize) -> Row,
    ) -> Result<Option<Resident>> {
        if !self.is_on_gpu || count < SLAB_ROWS {
            return Ok(None);
        }
        let add = |resident, first: usize| {
            let rows = (first..(first + SLAB_ROWS).min(count))
                .flat_map(&row)
                .collect();
            self.wait_for(|reply| Job::Hold(resident, rows, row(0).count(), reply))
        };
        (0..count)
            .step_by(SLAB_ROWS)
            .try_fold(Resident::default(), add)
            .map(Some)
    }

    async fn ask<T>(&self, job: impl FnOnce(Reply<T>) -> Job) -> Result<T> {
        let (reply, answer) = oneshot::channel();
        self.jobs.send(job(reply)).await.ok().context(STOPPED)?;
        answer.await.context(STOPPED)?
    }

    fn wait_for<T>(&self, job: impl FnOnce(Reply<T>) -> Job) -> Result<T> {
        let (reply, answer) = oneshot::channel();
        self.jobs.blocking_send(job(reply)).ok().context(STOPPED)?;
        answer.blocking_recv().context(STOPPED)?
    }
}
