//! The engine's own thread.

use std::collections::VecDeque;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow};
use burn::tensor::Device;
use sketchless_core::drawing::Drawing;
use sketchless_core::embedding::{Embedding, with_unit_length};
use sketchless_core::model_input::{InputFormat, ModelInput, PhotoPixels};
use sketchless_core::prepass::{Frame, rasterise};
use sketchless_core::words::{Description, WordReader};
use sketchless_model::{ByHead, FeatureCache, Network};
use tokio::sync::{mpsc, oneshot};

use crate::gpu_vectors::GpuVectors;
use crate::model_folder::StoredModel;
use crate::probe::ensure_agrees;

/// Enough for the earlier frames of some dozens of people who draw at once. They take 32 MB.
const CACHED_FRAMES: usize = 4096;
/// A CPU gains little from a batch, and each frame of one waits for all the others.
const CPU_BATCH: usize = 4;
/// A GPU compiles kernels for each batch size, so it gets only these sizes, each run at start-up.
const GPU_BATCHES: [usize; 4] = [1, 8, 64, 256];
const GPU_PHOTO_BATCHES: [usize; 2] = [4, 64];

pub type Reply<T> = oneshot::Sender<Result<T>>;

pub struct EmbeddedFrame {
    pub embedding: Embedding,
    pub queued: Duration,
    pub computed: Duration,
}

pub enum Request {
    Frame(ModelInput, Instant, Reply<EmbeddedFrame>),
    Words(Description, Reply<Embedding>),
    Photos(Vec<PhotoPixels>, Reply<Vec<Embedding>>),
    Scan(Arc<GpuVectors>, Embedding, Reply<Vec<f32>>),
    /// Adds a slab of vectors of this dimension.
    Upload(GpuVectors, Vec<f32>, usize, Reply<GpuVectors>),
}

pub struct Worker {
    network: Network,
    device: Device,
    /// The sizes that batches are padded to. Without any, a batch is run as it is.
    frame_batches: &'static [usize],
    photo_batches: &'static [usize],
}

impl Worker {
    /// Runs both encoders once. On a GPU, checks each batch size against the CPU's answer, since
    /// each size may get other kernels. Unless `is_large`, the device gets only the smaller sizes.
    pub fn warm(model: StoredModel, device: &Device, is_large: bool) -> Result<Self> {
        let (frame, photo) = known_inputs(model.architecture.input());
        let first_frame = |worker: &Self, size| {
            let frames = (0..size).map(|_| frame.clone().into());
            anyhow::Ok(with_unit_length(
                worker.embed_frames(frames.collect())?.swap_remove(0),
            ))
        };
        let first_photo = |worker: &Self, size| {
            let photos = vec![photo.clone(); size];
            anyhow::Ok(worker.embed_photos(photos)?.swap_remove(0))
        };
        let unpadded = |device: &Device| {
            let cache = FeatureCache::with_capacity(CACHED_FRAMES);
            anyhow::Ok(Self {
                network: catch_panic(|| model.clone().load_on(device, &cache))?,
                device: device.clone(),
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
        // B1 and SLFIR leave out the pictures that they have cached, so padding would not fix their shapes.
        if model.architecture.as_dual_encoder().is_some() {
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
        // The teacher's text tower has kernels of its own to compile.
        if let Some(vocabulary) = model.architecture.vocabulary() {
            let present = vec![WordReader::new(vocabulary).phrase(0, Vec::new())];
            let words = Description {
                present,
                absent: Vec::new(),
            };
            let [found, expected] = [&worker, &on_cpu].map(|it| {
                catch_panic(|| it.network.encoders.embed_words(&words)).map(with_unit_length)
            });
            ensure_agrees(&found?, &expected?).context(advice)?;
        }
        Ok(worker)
    }

    /// Each round answers the waiting frames and scans, and then one batch of photos.
    pub fn work(&self, mut queue: mpsc::Receiver<Request>) {
        let (mut round, mut photo_requests) = (Vec::new(), VecDeque::new());
        let most = self.frame_batches.last().map_or(CPU_BATCH, |&most| most);
        loop {
            let has_only_photos = queue.is_empty() && !photo_requests.is_empty();
            if !has_only_photos && queue.blocking_recv_many(&mut round, most) == 0 {
                return;
            }
            let (mut frames, mut scans) = (Vec::new(), Vec::new());
            for request in round.drain(..) {
                match request {
                    Request::Frame(input, asked, reply) => frames.push((input, (asked, reply))),
                    Request::Words(words, reply) => {
                        drop(reply.send(catch_panic(|| self.network.encoders.embed_words(&words))))
                    }
                    Request::Photos(photos, reply) => photo_requests.push_back((photos, reply)),
                    Request::Scan(vectors, query, reply) => scans.push((vectors, query, reply)),
                    Request::Upload(vectors, rows, dimension, reply) => {
                        drop(reply.send(self.add_slab(vectors, rows, dimension)))
                    }
                }
            }
            self.answer_frames(frames);
            self.answer_scans(scans);
            // On the CPU a batch is one request, so a photo's embedding never depends on other
            // requests.
            let mut room = self.photo_batches.last().copied().unwrap_or_default();
            let mut batch = Vec::new();
            while let Some(request) =
                photo_requests.pop_front_if(|(photos, _)| batch.is_empty() || photos.len() <= room)
            {
                room = room.saturating_sub(request.0.len());
                batch.push(request);
            }
            self.answer_photos(batch);
        }
    }

    fn answer_frames(&self, requests: Vec<(ModelInput, (Instant, Reply<EmbeddedFrame>))>) {
        let began = Instant::now();
        let (inputs, callers): (Vec<_>, Vec<_>) = requests.into_iter().unzip();
        if inputs.is_empty() {
            return;
        }
        let (embeddings, computed) = (self.embed_frames(inputs), began.elapsed());
        for (index, (asked, reply)) in callers.into_iter().enumerate() {
            let _ = reply.send(part_of(&embeddings, |all| EmbeddedFrame {
                embedding: all[index].clone(),
                queued: began - asked,
                computed,
            }));
        }
    }

    fn answer_photos(&self, requests: Vec<(Vec<PhotoPixels>, Reply<Vec<Embedding>>)>) {
        if requests.is_empty() {
            return;
        }
        let photos = requests.iter().flat_map(|(photos, _)| photos.clone());
        let embeddings = self.embed_photos(photos.collect());
        let mut first = 0;
        for (photos, reply) in requests {
            let own = first..first + photos.len();
            let _ = reply.send(part_of(&embeddings, |all| all[own].to_vec()));
            first += photos.len();
        }
    }

    fn answer_scans(&self, mut requests: Vec<(Arc<GpuVectors>, Embedding, Reply<Vec<f32>>)>) {
        while let Some(vectors) = requests.first().map(|request| request.0.clone()) {
            let alike = requests.extract_if(.., |request| Arc::ptr_eq(&request.0, &vectors));
            let (mut queries, replies): (Vec<_>, Vec<_>) =
                alike.map(|(_, query, reply)| (query, reply)).unzip();
            let size = padded(queries.len(), self.frame_batches);
            queries.resize(size, queries[0].clone());
            let maxima = catch_panic(|| vectors.block_maxima(&queries, &self.device));
            for (index, reply) in replies.into_iter().enumerate() {
                let _ = reply.send(part_of(&maxima, |all| all[index].clone()));
            }
        }
    }

    fn add_slab(
        &self,
        vectors: GpuVectors,
        rows: Vec<f32>,
        dimension: usize,
    ) -> Result<GpuVectors> {
        let device = &self.device;
        catch_panic(|| {
            let is_first = vectors.is_empty();
            let vectors = vectors.with_slab(rows, dimension, device);
            // Every slab has one shape, so the first compiles the kernels of all.
            for &size in self.frame_batches.iter().filter(|_| is_first) {
                vectors.block_maxima(&vec![vec![0.0; dimension]; size], device)?;
            }
            Ok(vectors)
        })
    }

    fn embed_frames(&self, mut inputs: Vec<ModelInput>) -> Result<Vec<Embedding>> {
        let bytes = self.network.architecture.input().frame.byte_count();
        let blank = || Frame(vec![0; bytes]).into();
        inputs.resize_with(padded(inputs.len(), self.frame_batches), blank);
        Ok(self.served(catch_panic(|| {
            self.network.encoders.embed_queries(&inputs)
        })?))
    }

    fn embed_photos(&self, mut photos: Vec<PhotoPixels>) -> Result<Vec<Embedding>> {
        photos.resize(padded(photos.len(), self.photo_batches), photos[0].clone());
        let served = self.served(catch_panic(|| self.network.encoders.embed_photos(&photos))?);
        Ok(served.into_iter().map(with_unit_length).collect())
    }

    fn served(&self, mut by_head: ByHead) -> Vec<Embedding> {
        by_head.swap_remove(self.network.architecture.served_head())
    }
}

/// A few lines and a pattern of shades, on which a GPU is compared with the CPU.
fn known_inputs(format: InputFormat) -> (Frame, PhotoPixels) {
    let outline = vec![
        [0.3, 0.2],
        [0.7, 0.2],
        [0.75, 0.6],
        [0.5, 0.8],
        [0.25, 0.6],
        [0.3, 0.2],
    ];
    let strokes = vec![outline, vec![[0.35, 0.43], [0.45, 0.43]], vec![[0.6, 0.43]]];
    let pixels = format.photo_side.pow(2) + format.meaning_side.unwrap_or_default().pow(2);
    let shades = (0..3 * pixels).map(|at| (at * 7 % 251) as u8);
    let frame = rasterise(&Drawing { strokes }, format.frame);
    (frame, PhotoPixels(shades.collect()))
}

fn padded(count: usize, sizes: &[usize]) -> usize {
    *sizes.iter().find(|&&size| size >= count).unwrap_or(&count)
}

/// Takes one caller's part of a batch's result, or copies the batch's error.
fn part_of<All, Part>(outcome: &Result<All>, part: impl FnOnce(&All) -> Part) -> Result<Part> {
    outcome
        .as_ref()
        .map(part)
        .map_err(|error| anyhow!("{error:#}"))
}

/// Burn reports a failing device by panicking, which should cost one answer and not the thread.
fn catch_panic<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    let outcome = catch_unwind(AssertUnwindSafe(work)).ok();
    outcome.context("the device failed while running the model; try --device cpu")?
}
