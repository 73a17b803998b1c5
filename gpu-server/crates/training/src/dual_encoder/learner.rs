//! The default model: two small encoders, trained on partial drawings.

use std::path::Path;
use std::sync::Mutex;

use anyhow::{Result, bail};
use burn::optim::ModuleOptimizer;
use burn::prelude::*;
use sketchless_core::metrics::ScoredFrames;
use sketchless_core::prepass::FrameFormat;
use sketchless_engine::{ModelSource, StoredModel};
use sketchless_faces::{Framing, PhotoFormat};
use sketchless_model::dual_encoder::{
    DualEncoder, DualEncoderConfig, EncoderConfig, Example, Layer, TraitWeights,
};
use sketchless_model::{Architecture, FeatureCache, ModelConfig, Network};

use super::comparison::compare;
use super::dataset::Dataset;
use super::muon;
use super::preparation::prepare;
use crate::augmentation::augment::SYMBOLS_SHARE;
use crate::inputs::Inputs;
use crate::job::Job;
use crate::learner::{Learner, Loss, Step};
use crate::loss;
use crate::progress::report_comparison;
use crate::recipe::Recipe;
use crate::report::TrainingReport;
use crate::run::Run;

/// A drawing shows baldness and the shade of hair only faintly, so those two get larger weights.
const TRAIT_WEIGHTS: TraitWeights = TraitWeights([0.13, 0.15, 0.15, 0.19, 0.11, 0.23]);

const FROM_SCRATCH: Recipe = Recipe {
    steps: 3000,
    batch: 128,
    learning_rate: 0.014,
    seed: 0,
};
const TUNING: Recipe = Recipe {
    steps: 700,
    batch: 64,
    learning_rate: 0.001,
    seed: 0,
};

/// Tuning draws fewer symbols, because the faces of one gallery differ mostly in their lines.
const TUNING_SYMBOLS_SHARE: f64 = 0.2;

struct DualEncoderLearner {
    config: DualEncoderConfig,
    dataset: Dataset,
    start: Option<StoredModel>,
    /// The next step's batch, which is made while the device works on this one's.
    next_batch: Mutex<Option<Vec<Example>>>,
}

pub fn train(job: &Job, inputs: Inputs, device: &Device) -> Result<TrainingReport> {
    let open = |name: Option<&Path>| StoredModel::open(ModelSource::of(name));
    let start = job.start.as_deref().map(|name| open(Some(name)));
    let start = start.transpose()?;
    let current = open(job.compare.as_deref().or(job.start.as_deref()))?;
    let (config, usual) = match &start {
        Some(start) => (tuned_config(start, job.framing)?, TUNING),
        None => (config(job.framing), FROM_SCRATCH),
    };
    let photo_formats =
        [config.input(), current.architecture.input()].map(|it| PhotoFormat::of(it, job.framing));
    let (dataset, mut data) = prepare(job, inputs, photo_formats)?;
    if let Some(start) = &start {
        data.fingerprint += &start.checksum()?;
    }
    let seed = job.seed;
    let run = Run {
        job,
        data: &data,
        recipe: job.overrides.apply(Recipe { seed, ..usual }),
        schedule: None,
        flags: String::new(),
        out: &job.out,
        device,
    };
    let learner = DualEncoderLearner {
        config,
        dataset,
        start,
        next_batch: Mutex::default(),
    };
    let frames = learner.validation();
    let mut report = run.complete(learner)?;

    // The new model is read back from its folder, because saving rounds it to half precision.
    let new = StoredModel::open(ModelSource::Folder(&job.out))?;
    let load = |model: StoredModel| model.load_on(device, &FeatureCache::with_capacity(0));
    let networks = [&load(current)?, &load(new.clone())?];
    report.comparison = Some(compare(&data.sets, networks, job.framing, &frames)?);
    new.with_training_report(&report)?.save(&job.out)?;
    if let Some(folder) = &job.status_folder {
        report_comparison(folder, report.comparison.clone())?;
    }
    Ok(report)
}

fn tuned_config(start: &StoredModel, framing: Framing) -> Result<DualEncoderConfig> {
    let Some(config) = start.architecture.as_dual_encoder().cloned() else {
        bail!("--from takes a model of the default recipe");
    };
    Ok(match framing {
        Framing::Face => config,
        Framing::Photo => DualEncoderConfig {
            silhouette: false,
            trait_weights: None,
            ..config
        },
    })
}

fn config(framing: Framing) -> DualEncoderConfig {
    let layers = [(32, 2), (64, 2), (64, 1), (128, 2), (128, 1), (192, 2)];
    let aligner = [(16, 2), (32, 2), (64, 2), (96, 2), (128, 2)];
    let layer = |(channels, stride)| Layer { channels, stride };
    DualEncoderConfig {
        frame: FrameFormat {
            side: 64,
            line_width: 1.2,
        },
        photo_side: 72,
        encoder: EncoderConfig {
            layers: layers.map(layer).into(),
            embedding_size: 128,
        },
        aligner: Some(aligner.map(layer).into()),
        // Photos that are used whole may be of shoes.
        silhouette: framing == Framing::Face,
        trait_weights: (framing == Framing::Face).then_some(TRAIT_WEIGHTS),
    }
}

impl Learner for DualEncoderLearner {
    type Trained = DualEncoder;

    fn init(&self, device: &Device) -> Result<DualEncoder> {
        let fresh = self.config.init(device);
        match &self.start {
            Some(start) => start.loaded_into(fresh),
            None => Ok(fresh),
        }
    }

    fn optimizer(&self) -> ModuleOptimizer {
        muon::optimizer()
    }

    fn loss(&self, encoders: &DualEncoder, step: &Step) -> Result<Loss> {
        let (recipe, step) = (step.recipe, step.number);
        let symbols = match self.start {
            Some(_) => TUNING_SYMBOLS_SHARE,
            None => SYMBOLS_SHARE,
        };
        let batch = |step| self.dataset.batch(step, recipe, &self.config, symbols);
        let mut next_batch = self.next_batch.lock().expect("no holder panics");
        let examples = next_batch.take().map_or_else(|| batch(step), Ok)?;
        // Shape is learned first, and the traits on what the encoders can see by then.
        let knows_shape = self.start.is_some() || step * 9 > recipe.steps * 5;
        let loss = |frames, photos| match self.config.trait_weights.is_some() && knows_shape {
            true => loss::with_traits(frames, photos, &examples),
            false => loss::contrastive(frames, photos),
        };
        std::thread::scope(|scope| {
            let next = scope.spawn(|| batch(step + 1));
            let outcome = encoders.differentiate(&examples, loss);
            *next_batch = Some(next.join().expect("making a batch does not panic")?);
            outcome
        })
    }

    fn validation(&self) -> ScoredFrames {
        ScoredFrames::sampling(10)
    }

    fn network(&self, encoders: DualEncoder, _: &Device) -> Result<Network> {
        Ok(Network {
            architecture: Architecture::DualEncoder(self.config.clone()),
            encoders: Box::new(encoders.frozen(self.config.trait_weights)),
        })
    }
}
