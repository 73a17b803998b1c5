//! One OS thread owns the device and the model. Everything else asks it over a bounded channel.

pub mod device;
mod probe;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow};
use burn::tensor::Device;
use sketchless_shared::embedding::Embedding;
use sketchless_shared::model::{Architecture, EmbeddingError, PhotoPixels, TwinEncoders};
use sketchless_shared::prepass::Frame;
use tokio::sync::{mpsc, oneshot};

use crate::model_folder::StoredModel;

const QUEUE_LENGTH: usize = 256;
const JOBS_A_ROUND: usize = 32;
const STOPPED: &str = "the model's thread has stopped";

pub struct EmbeddedFrame {
    pub embedding: Embedding,
    pub queued: Duration,
    pub computed: Duration,
}

struct FrameJob {
    frame: Frame,
    asked: Instant,
    reply: oneshot::Sender<Result<EmbeddedFrame>>,
}

enum Job {
    Frame(FrameJob),
    Photos(Vec<PhotoPixels>, oneshot::Sender<Result<Vec<Embedding>>>),
}

#[derive(Clone)]
pub struct Engine {
    jobs: mpsc::Sender<Job>,
    architecture: Architecture,
}

impl Engine {
    /// Blocks until the model is on `device` and has answered once.
    pub fn start(model: StoredModel, device: Device) -> Result<Self> {
        let (jobs, queue) = mpsc::channel(QUEUE_LENGTH);
        let (started, start) = oneshot::channel();
        let architecture = model.architecture.clone();
        std::thread::Builder::new()
            .name("engine".into())
            .spawn(move || match Worker::warm(&model, device) {
                Ok(worker) => {
                    let _ = started.send(Ok(()));
                    worker.work(queue);
                }
                Err(error) => drop(started.send(Err(error))),
            })?;
        start.blocking_recv().context(STOPPED)??;
        Ok(Self { jobs, architecture })
    }

    pub fn architecture(&self) -> &Architecture {
        &self.architecture
    }

    pub async fn embed_frame(&self, frame: Frame) -> Result<EmbeddedFrame> {
        let (reply, answer) = oneshot::channel();
        let job = FrameJob {
            frame,
            asked: Instant::now(),
            reply,
        };
        self.jobs
            .send(Job::Frame(job))
            .await
            .ok()
            .context(STOPPED)?;
        answer.await.context(STOPPED)?
    }

    /// Blocks, so it is not for async tasks.
    pub fn embed_photos(&self, photos: Vec<PhotoPixels>) -> Result<Vec<Embedding>> {
        let (reply, answer) = oneshot::channel();
        self.jobs
            .blocking_send(Job::Photos(photos, reply))
            .ok()
            .context(STOPPED)?;
        answer.blocking_recv().context(STOPPED)?
    }
}

struct Worker {
    network: TwinEncoders,
    device: Device,
}

impl Worker {
    fn warm(model: &StoredModel, device: Device) -> Result<Self> {
        let network = model.on(&device)?;
        let blank = Frame(vec![0; model.architecture.frame.byte_count()]);
        guarded(|| network.embed_frames(&[blank], &device))?;
        Ok(Self { network, device })
    }

    /// Each round embeds the waiting frames as one batch, ahead of any photos.
    fn work(&self, mut queue: mpsc::Receiver<Job>) {
        let mut round = Vec::new();
        while queue.blocking_recv_many(&mut round, JOBS_A_ROUND) > 0 {
            let (mut frames, mut photo_batches) = (Vec::new(), Vec::new());
            for job in round.drain(..) {
                match job {
                    Job::Frame(job) => frames.push(job),
                    Job::Photos(photos, reply) => photo_batches.push((photos, reply)),
                }
            }
            if !frames.is_empty() {
                self.answer_frames(frames);
            }
            for (photos, reply) in photo_batches {
                let _ = reply.send(guarded(|| self.network.embed_photos(&photos, &self.device)));
            }
        }
    }

    fn answer_frames(&self, jobs: Vec<FrameJob>) {
        let began = Instant::now();
        let (frames, askers): (Vec<_>, Vec<_>) = jobs
            .into_iter()
            .map(|job| (job.frame, (job.asked, job.reply)))
            .unzip();
        let embeddings = guarded(|| self.network.embed_frames(&frames, &self.device));
        let computed = began.elapsed();
        for (index, (asked, reply)) in askers.into_iter().enumerate() {
            let _ = reply.send(match &embeddings {
                Ok(all) => Ok(EmbeddedFrame {
                    embedding: all[index].clone(),
                    queued: began - asked,
                    computed,
                }),
                Err(error) => Err(anyhow!("{error:#}")),
            });
        }
    }
}

/// Burn reports a failing device by panicking, which should cost one answer and not the thread.
fn guarded(
    embed: impl FnOnce() -> Result<Vec<Embedding>, EmbeddingError>,
) -> Result<Vec<Embedding>> {
    let outcome = catch_unwind(AssertUnwindSafe(embed));
    Ok(outcome
        .ok()
        .context("the device failed while running the model; try --device cpu")??)
}
