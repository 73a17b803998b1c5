//! One OS thread owns the device and the model. Everything else asks it over a bounded channel.

pub mod device;
mod probe;

use std::collections::VecDeque;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow};
use burn::tensor::Device;
use sketchless_shared::embedding::{Embedding, with_unit_length};
use sketchless_shared::model::{Architecture, PhotoPixels};
use sketchless_shared::prepass::Frame;
use tokio::sync::{mpsc, oneshot};

use crate::model::{ByHead, FeatureCache, Network, Replay, StoredModel};
use crate::photo::Framing;

const QUEUE_LENGTH: usize = 256;
const JOBS_A_ROUND: usize = 32;
/// A stroke may have to wait for this many faces.
const FACES_A_JOB: usize = 4;
/// The histories of some dozens of people drawing at once, in 32 MB.
const CACHED_FRAMES: usize = 4096;
const STOPPED: &str = "the model's thread has stopped";

pub struct EmbeddedFrame {
    pub embedding: Embedding,
    pub queued: Duration,
    pub computed: Duration,
}

struct FrameJob {
    replay: Replay,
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
    architecture: Arc<Architecture>,
    framing: Framing,
    model_id: Arc<str>,
}

impl Engine {
    /// Blocks until the model is on `device` and has answered once.
    pub fn start(model: StoredModel, device: Device) -> Result<Self> {
        let (jobs, queue) = mpsc::channel(QUEUE_LENGTH);
        let (started, start) = oneshot::channel();
        let (architecture, framing) = (Arc::new(model.architecture.clone()), model.framing);
        let model_id = model.id()?.into();
        std::thread::Builder::new()
            .name("engine".into())
            .spawn(move || match Worker::warm(model, &device) {
                Ok(worker) => {
                    let _ = started.send(Ok(()));
                    worker.work(queue);
                }
                Err(error) => drop(started.send(Err(error))),
            })?;
        start.blocking_recv().context(STOPPED)??;
        Ok(Self {
            jobs,
            architecture,
            framing,
            model_id,
        })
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

    /// `replay` has one moment.
    pub async fn embed_frame(&self, replay: Replay) -> Result<EmbeddedFrame> {
        let (reply, answer) = oneshot::channel();
        let job = FrameJob {
            replay,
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
        let mut embeddings = Vec::new();
        for photos in photos.chunks(FACES_A_JOB) {
            let (reply, answer) = oneshot::channel();
            let job = Job::Photos(photos.to_vec(), reply);
            self.jobs.blocking_send(job).ok().context(STOPPED)?;
            embeddings.extend(answer.blocking_recv().context(STOPPED)??);
        }
        Ok(embeddings)
    }
}

struct Worker {
    network: Network,
}

impl Worker {
    fn warm(model: StoredModel, device: &Device) -> Result<Self> {
        let blank = Frame(vec![0; model.architecture.frame().byte_count()]);
        let network = model.on(device, &FeatureCache::holding(CACHED_FRAMES))?;
        let worker = Self { network };
        worker.guarded(|network| network.embed_moments(&[blank.into()]))?;
        Ok(worker)
    }

    /// Each round embeds the waiting frames as one batch, and then one job's photos.
    fn work(&self, mut queue: mpsc::Receiver<Job>) {
        let (mut round, mut photo_jobs) = (Vec::new(), VecDeque::new());
        loop {
            let has_only_photos = queue.is_empty() && !photo_jobs.is_empty();
            if !has_only_photos && queue.blocking_recv_many(&mut round, JOBS_A_ROUND) == 0 {
                return;
            }
            let mut frames = Vec::new();
            for job in round.drain(..) {
                match job {
                    Job::Frame(job) => frames.push(job),
                    Job::Photos(photos, reply) => photo_jobs.push_back((photos, reply)),
                }
            }
            if !frames.is_empty() {
                self.answer_frames(frames);
            }
            if let Some((photos, reply)) = photo_jobs.pop_front() {
                let _ = reply.send(self.guarded(|network| network.embed_photos(&photos)));
            }
        }
    }

    fn answer_frames(&self, jobs: Vec<FrameJob>) {
        let began = Instant::now();
        let (replays, askers): (Vec<_>, Vec<_>) = jobs
            .into_iter()
            .map(|job| (job.replay, (job.asked, job.reply)))
            .unzip();
        let embeddings = self.guarded(|network| network.embed_moments(&replays));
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

    /// Burn reports a failing device by panicking, which should cost one answer and not the thread.
    fn guarded(&self, embed: impl FnOnce(&Network) -> Result<ByHead>) -> Result<Vec<Embedding>> {
        let mut by_head = catch_unwind(AssertUnwindSafe(|| embed(&self.network)))
            .ok()
            .context("the device failed while running the model; try --device cpu")??;
        let served = by_head.swap_remove(self.network.architecture.served_head());
        Ok(served.into_iter().map(with_unit_length).collect())
    }
}
