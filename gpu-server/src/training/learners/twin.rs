//! The default model: two small encoders, trained on partial drawings.

use std::path::Path;
use std::sync::Mutex;

use anyhow::{Result, bail};
use burn::optim::ModuleOptimizer;
use burn::prelude::*;
use sketchless_shared::model::{
    Architecture, EncoderConfig, Example, Layer, TraitWeights, TwinConfig, TwinEncoders,
};
use sketchless_shared::prepass::FrameFormat;

use super::twin_dataset::Dataset;
use super::{Learner, Step, muon, twin_data};
use crate::data::augment::SYMBOLS_SHARE;
use crate::evaluation::Schedule;
use crate::model::{Choice, FeatureCache, Layers, Network, StoredModel};
use crate::photo::{Framing, Lens};
use crate::training::comparison::Comparison;
use crate::training::job::Inputs;
use crate::training::recipe::Recipe;
use crate::training::run::Run;
use crate::training::{Job, Progress, Report, loss};

/// A drawing says little of baldness and of the shade of hair, so that little has to count for more.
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

/// What tells one face of a gallery from the next is in its lines, more than in a beginner's symbols.
const TUNING_SYMBOLS_SHARE: f64 = 0.2;

struct TwinLearner {
    config: TwinConfig,
    dataset: Dataset,
    start: Option<StoredModel>,
    /// The next step's batch, which is made while the device works on this one's.
    ahead: Mutex<Option<Vec<Example>>>,
}

pub fn train(job: &Job, inputs: Inputs, device: &Device) -> Result<Report> {
    let open = |name: Option<&Path>| StoredModel::open(Choice::of(name));
    let start = job
        .start
        .as_deref()
        .map(|name| open(Some(name)))
        .transpose()?;
    let current = open(job.compare.as_deref().or(job.start.as_deref()))?;
    let config = start.as_ref().map_or(Ok(config(job.framing)), |start| {
        tuned_config(start, job.framing)
    })?;
    let lenses = [&Architecture::Twin(config.clone()), &current.architecture]
        .map(|it| Lens::of(it, job.framing));
    let (dataset, mut data) = twin_data::prepare(job, inputs, lenses)?;
    let usual = if start.is_some() {
        TUNING
    } else {
        FROM_SCRATCH
    };
    if let Some(start) = &start {
        data.fingerprint += &start.checksum()?;
    }
    let run = Run {
        job,
        data: &data,
        recipe: job.overrides.apply(Recipe {
            seed: job.seed,
            ..usual
        }),
        schedule: None,
        flags: String::new(),
        out: &job.out,
        device,
    };
    let learner = TwinLearner {
        config,
        dataset,
        start,
        ahead: Mutex::default(),
    };
    let frames = learner.validation();
    let mut report = run.complete(learner)?;

    // Read back, since it is saved at half precision.
    let new = StoredModel::open(Choice::Folder(&job.out))?;
    let load = |model: StoredModel| model.on(device, &FeatureCache::holding(0));
    let networks = [&load(current)?, &load(new.clone())?];
    report.comparison = Some(Comparison::of(&data.sets, networks, job.framing, &frames)?);
    new.made_by(&report)?.save(&job.out)?;
    if let Some(path) = &job.progress {
        let comparison = report.comparison.clone();
        Progress {
            comparison,
            ..Progress::read(path).unwrap_or_default()
        }
        .write(path)?;
    }
    Ok(report)
}

fn tuned_config(start: &StoredModel, framing: Framing) -> Result<TwinConfig> {
    let Architecture::Twin(config) = start.architecture.clone() else {
        bail!("--from takes a model of the default recipe");
    };
    Ok(match framing {
        Framing::Face => config,
        Framing::Photo => TwinConfig {
            silhouette: false,
            trait_weights: None,
            ..config
        },
    })
}

fn config(framing: Framing) -> TwinConfig {
    let layers = [(32, 2), (64, 2), (64, 1), (128, 2), (128, 1), (192, 2)];
    let halving = |channels| Layer {
        channels,
        stride: 2,
    };
    TwinConfig {
        frame: FrameFormat {
            side: 64,
            line_width: 1.2,
        },
        photo_side: 72,
        encoder: EncoderConfig {
            layers: layers
                .map(|(channels, stride)| Layer { channels, stride })
                .into(),
            embedding_size: 128,
        },
        aligner: Some([16, 32, 64, 96, 128].map(halving).into()),
        // Photos that are used whole may be of shoes.
        silhouette: framing == Framing::Face,
        trait_weights: (framing == Framing::Face).then_some(TRAIT_WEIGHTS),
    }
}

impl Learner for TwinLearner {
    type Trained = TwinEncoders;

    fn init(&self, device: &Device) -> Result<TwinEncoders> {
        let fresh = self.config.init(device);
        self.start
            .as_ref()
            .map_or(Ok(fresh.clone()), |start| start.loaded_into(fresh))
    }

    fn optimizer(&self) -> ModuleOptimizer {
        muon::optimizer()
    }

    fn step(
        &self,
        twin: &TwinEncoders,
        recipe: &Recipe,
        step: usize,
        _device: &Device,
    ) -> Result<Step> {
        let symbols = if self.start.is_some() {
            TUNING_SYMBOLS_SHARE
        } else {
            SYMBOLS_SHARE
        };
        let batch = |step| self.dataset.batch(step, recipe, &self.config, symbols);
        let mut ahead = self.ahead.lock().expect("no holder panics");
        let examples = ahead.take().map_or_else(|| batch(step), Ok)?;
        // Shape is learned first, and the traits on what the encoders can see by then.
        let knows_shape = self.start.is_some() || step * 9 > recipe.steps * 5;
        let loss = |frames, photos| match self.config.trait_weights.is_some() && knows_shape {
            true => loss::with_traits(frames, photos, &examples),
            false => loss::contrastive(frames, photos),
        };
        std::thread::scope(|scope| {
            let next = scope.spawn(|| batch(step + 1));
            let outcome = twin.differentiate(&examples, loss);
            *ahead = Some(next.join().expect("making a batch does not panic")?);
            Ok(outcome?)
        })
    }

    fn validation(&self) -> Schedule {
        Schedule::sampling(10)
    }

    fn network(&self, twin: TwinEncoders, device: &Device) -> Result<Network> {
        Ok(Network {
            architecture: Architecture::Twin(self.config.clone()),
            layers: Layers::Twin(twin.frozen(&self.config)),
            device: device.clone(),
        })
    }
}
