//! The engine's own thread.

use std::collections::VecDeque;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::time::Instant;

use anyhow::{Context, Result, anyhow};
use burn::tensor::Device;
use sketchless_shared::embedding::{Embedding, with_unit_length};
use sketchless_shared::model::{Architecture, PhotoPixels};
use sketchless_shared::prepass::{Frame, rasterise};
use tokio::sync::{mpsc, oneshot};

use super::probe::ensure_agrees;
use super::{EmbeddedFrame, Resident};
use crate::data::sample::Portrait;
use crate::model::{ByHead, FeatureCache, Network, Replay, StoredModel};
use crate::photo::{Framed, Lens};

/// The histories of some dozens of people drawing at once, in 32 MB.
const CACHED_FRAMES: usize = 4096;
/// A CPU gains little from a batch, and each frame of one waits for all the others.
const CPU_BATCH: usize = 4;
/// A GPU compiles its kernels for each shape, so it is given only these, and each before it serves.
const GPU_BATCHES: [usize; 4] = [1, 8, 64, 256];
const GPU_PHOTO_BATCHES: [usize; 2] = [4, 64];

pub type Reply<T> = oneshot::Sender<Result<T>>;

pub enum Job {
    Frame(Replay, Instant, Reply<EmbeddedFrame>),
    Photos(Vec<PhotoPixels>, Reply<Vec<Embedding>>),
    Scan(Arc<Resident>, Embedding, Reply<Vec<f32>>),
    /// Adds a slab of vectors of this dimension.
    Hold(Resident, Vec<f32>, usize, Reply<Resident>),
}

pub struct Worker {
    network: Network,
    /// The sizes that batches are padded to. Without any, a batch is run as it is.
    frame_batches: &'static [usize],
    photo_batches: &'static [usize],
}

impl Worker {
    /// Runs both encoders, and on a GPU holds each size of batch to the CPU's answer, since each
    /// size may get other kernels. A device that is not `is_large` is given only the smaller sizes.
    pub fn warm(model: StoredModel, device: &Device, is_large: bool) -> Result<Self> {
        let portrait = Portrait::new(0, 0);
        let frame = rasterise(&portrait.drawing(), model.architecture.frame());
        let photo =
            Framed::Whole(portrait.photo()).pixels(Lens::of(&model.architecture, model.framing));
        let first_frame = |worker: &Self, size| {
            let frames = (0..size).map(|_| frame.clone().into());
            anyhow::Ok(worker.embed_frames(frames.collect())?.swap_remove(0))
        };
        let first_photo = |worker: &Self, size| {
            anyhow::Ok(
                worker
                    .embed_photos(vec![photo.clone(); size])?
                    .swap_remove(0),
            )
        };
        let unpadded = |device: &Device| {
            anyhow::Ok(Self {
                network: guarded(|| {
                    model
                        .clone()
                        .on(device, &FeatureCache::holding(CACHED_FRAMES))
                })?,
                frame_batches: &[],
                photo_batches: &[],
            })
        };
        let on_cpu = unpadded(&Device::flex())?;
        let (of_frame, of_photo) = (first_frame(&on_cpu, 1)?, first_photo(&on_cpu, 1)?);
        if *device == Device::flex() {
            return Ok(on_cpu);
        }
        let mut worker = unpadded(device)?;
        // The papers' large networks keep what they have seen, and so never run a batch as given.
        if matches!(model.architecture, Architecture::Twin(_)) {
            let sizes = |all: &'static [usize]| &all[..all.len() / if is_large { 1 } else { 2 }];
            worker.frame_batches = sizes(&GPU_BATCHES);
            worker.photo_batches = sizes(&GPU_PHOTO_BATCHES);
        }
        let advice = "the GPU cannot run this model; use --device cpu";
        for &size in worker.frame_batches.iter().chain(&[1]) {
            ensure_agrees(&first_frame(&worker, size)?, &of_frame).context(advice)?;
        }
        for &size in worker.photo_batches.iter().chain(&[1]) {
            ensure_agrees(&first_photo(&worker, size)?, &of_photo).context(advice)?;
        }
        Ok(worker)
    }

    /// Each round answers the waiting frames and scans, and then one batch of photos.
    pub fn work(&self, mut queue: mpsc::Receiver<Job>) {
        let (mut round, mut photo_jobs) = (Vec::new(), VecDeque::new());
        let most = self.frame_batches.last().map_or(CPU_BATCH, |&most| most);
        loop {
            let has_only_photos = queue.is_empty() && !photo_jobs.is_empty();
            if !has_only_photos && queue.blocking_recv_many(&mut round, most) == 0 {
                return;
            }
            let (mut frames, mut scans) = (Vec::new(), Vec::new());
            for job in round.drain(..) {
                match job {
                    Job::Frame(replay, asked, reply) => frames.push((replay, (asked, reply))),
                    Job::Photos(photos, reply) => photo_jobs.push_back((photos, reply)),
                    Job::Scan(resident, query, reply) => scans.push((resident, query, reply)),
                    Job::Hold(resident, rows, dimension, reply) => {
                        drop(reply.send(self.hold(resident, rows, dimension)))
                    }
                }
            }
            self.answer_frames(frames);
            self.answer_scans(scans);
            // The CPU gives a photo the same numbers whatever else is being indexed.
            let (mut room, mut batch) = (
                self.photo_batches.last().copied().unwrap_or_default(),
                Vec::new(),
            );
            while let Some(job) =
                photo_jobs.pop_front_if(|(photos, _)| batch.is_empty() || photos.len() <= room)
            {
                room = room.saturating_sub(job.0.len());
                batch.push(job);
            }
            self.answer_photos(batch);
        }
    }

    fn answer_frames(&self, jobs: Vec<(Replay, (Instant, Reply<EmbeddedFrame>))>) {
        let (began, (replays, askers)): (_, (Vec<_>, Vec<_>)) =
            (Instant::now(), jobs.into_iter().unzip());
        if replays.is_empty() {
            return;
        }
        let (embeddings, computed) = (self.embed_frames(replays), began.elapsed());
        for (index, (asked, reply)) in askers.into_iter().enumerate() {
            let _ = reply.send(share(&embeddings, |all| EmbeddedFrame {
                embedding: all[index].clone(),
                queued: began - asked,
                computed,
            }));
        }
    }

    fn answer_photos(&self, jobs: Vec<(Vec<PhotoPixels>, Reply<Vec<Embedding>>)>) {
        if jobs.is_empty() {
            return;
        }
        let (embeddings, mut first) = (
            self.embed_photos(jobs.iter().flat_map(|(photos, _)| photos.clone()).collect()),
            0,
        );
        for (photos, reply) in jobs {
            let _ = reply.send(share(&embeddings, |all| {
                all[first..][..photos.len()].to_vec()
            }));
            first += photos.len();
        }
    }

    fn answer_scans(&self, mut jobs: Vec<(Arc<Resident>, Embedding, Reply<Vec<f32>>)>) {
        while let Some(resident) = jobs.first().map(|job| job.0.clone()) {
            let alike = jobs.extract_if(.., |job| Arc::ptr_eq(&job.0, &resident));
            let (mut queries, replies): (Vec<_>, Vec<_>) =
                alike.map(|(_, query, reply)| (query, reply)).unzip();
            queries.resize(
                padded(queries.len(), self.frame_batches),
                queries[0].clone(),
            );
            let maxima = guarded(|| resident.block_maxima(&queries, &self.network.device));
            for (index, reply) in replies.into_iter().enumerate() {
                let _ = reply.send(share(&maxima, |all| all[index].clone()));
            }
        }
    }

    fn hold(&self, resident: Resident, rows: Vec<f32>, dimension: usize) -> Result<Resident> {
        let device = &self.network.device;
        guarded(|| {
            let is_first = resident.is_empty();
            let resident = resident.with_slab(rows, dimension, device);
            // Every slab has one shape, so the first compiles the kernels of all.
            for &size in self.frame_batches.iter().filter(|_| is_first) {
                resident.block_maxima(&vec![vec![0.0; dimension]; size], device)?;
            }
            Ok(resident)
        })
    }

    fn embed_frames(&self, mut replays: Vec<Replay>) -> Result<Vec<Embedding>> {
        let blank = || Frame(vec![0; self.network.architecture.frame().byte_count()]).into();
        replays.resize_with(padded(replays.len(), self.frame_batches), blank);
        Ok(self.served(guarded(|| self.network.embed_moments(&replays))?))
    }

    fn embed_photos(&self, mut photos: Vec<PhotoPixels>) -> Result<Vec<Embedding>> {
        photos.resize(padded(photos.len(), self.photo_batches), photos[0].clone());
        Ok(self.served(guarded(|| self.network.embed_photos(&photos))?))
    }

    fn served(&self, mut by_head: ByHead) -> Vec<Embedding> {
        let served = by_head.swap_remove(self.network.architecture.served_head());
        served.into_iter().map(with_unit_length).collect()
    }
}

fn padded(count: usize, sizes: &[usize]) -> usize {
    sizes
        .iter()
        .copied()
        .find(|&size| size >= count)
        .unwrap_or(count)
}

/// One asker's part of a batch's outcome.
fn share<All, Part>(outcome: &Result<All>, part: impl FnOnce(&All) -> Part) -> Result<Part> {
    outcome
        .as_ref()
        .map(part)
        .map_err(|error| anyhow!("{error:#}"))
}

/// Burn reports a failing device by panicking, which should cost one answer and not the thread.
fn guarded<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    let outcome = catch_unwind(AssertUnwindSafe(work)).ok();
    outcome.context("the device failed while running the model; try --device cpu")?
}
