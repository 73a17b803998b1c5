//! The default model: two small encoders, trained on partial drawings.

use std::path::Path;
use std::sync::Mutex;

use anyhow::{Context, Result};
use burn::module::Param;
use burn::optim::ModuleOptimizer;
use burn::prelude::*;
use sketchless_core::metrics::ScoredFrames;
use sketchless_core::model_input::{InputFormat, ModelInput};
use sketchless_core::prepass::FrameFormat;
use sketchless_engine::{ModelSource, StoredModel};
use sketchless_faces::{Framing, PhotoFormat};
use sketchless_model::dual_encoder::{
    DualEncoder, DualEncoderConfig, EncoderConfig, Example, FrozenDualEncoder, Layer, MeaningConfig,
};
use sketchless_model::{Architecture, Encoders, FeatureCache, ModelConfig, Network, from_rows};

use super::comparison::compare;
use super::damping::{DAMPED_DIRECTIONS, damping};
use super::dataset::Dataset;
use super::muon;
use super::preparation::prepare;
use crate::augmentation::appearance::PhotoReader;
use crate::augmentation::augment::{DrawingStyles, SYMBOLS_SHARE};
use crate::datasets::drawings_file::{read_drawings, read_real_faces};
use crate::inputs::Inputs;
use crate::job::Job;
use crate::learner::{Learner, Loss, Step};
use crate::loss;
use crate::progress::report_comparison;
use crate::recipe::Recipe;
use crate::report::TrainingReport;
use crate::run::Run;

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
    styles: DrawingStyles,
    doodles: Vec<ModelInput>,
    /// The model that gives all the first weights, if `tunes`, or else only those of its meaning.
    forerunner: Option<StoredModel>,
    tunes: bool,
    /// The next step's batch, which is made while the device works on this one's.
    next_batch: Mutex<Option<Vec<Example>>>,
}

pub fn train(job: &Job, inputs: Inputs, device: &Device) -> Result<TrainingReport> {
    let open = |name: Option<&Path>| {
        let mut model = StoredModel::open(ModelSource::of(name))?;
        model.teacher_folder = job.teacher.clone();
        anyhow::Ok(model)
    };
    let tunes = job.start.is_some();
    let forerunner = job.start.as_deref().or(job.meaning.as_deref());
    let forerunner = forerunner.map(|name| open(Some(name))).transpose()?;
    // The large model is tuned with its small encoders, and gets the teacher's back afterwards.
    let large = forerunner
        .clone()
        .filter(|it| tunes && config_of(it).is_ok_and(DualEncoderConfig::uses_teacher));
    let forerunner = forerunner.map(|model| model.using_teacher(false));
    let current = open(job.compare.as_deref().or(job.start.as_deref()))?;
    let (mut config, usual, symbols_share) = match &forerunner {
        Some(start) if tunes => (
            tuned_config(start, job.framing)?,
            TUNING,
            TUNING_SYMBOLS_SHARE,
        ),
        Some(other) => {
            let meaning = other
                .architecture
                .as_dual_encoder()
                .and_then(|it| it.meaning.clone());
            let meaning = meaning.context("--meaning takes a model that understands words")?;
            (
                config(job.framing, Some(meaning)),
                FROM_SCRATCH,
                SYMBOLS_SHARE,
            )
        }
        None => (config(job.framing, None), FROM_SCRATCH, SYMBOLS_SHARE),
    };
    let real_faces = job.doodles.as_deref().map(read_real_faces).transpose()?;
    let doodles = job
        .doodles
        .as_deref()
        .map(read_drawings)
        .transpose()?
        .unwrap_or_default();
    // With its mirror image beside each doodle, the damping favours neither side.
    let mut mirrored = doodles.clone();
    mirrored
        .iter_mut()
        .for_each(|it| it.map_points(|[x, y]| [1.0 - x, y]));
    let doodles = doodles.iter().chain(&mirrored);
    let doodles = Vec::from_iter(doodles.map(|it| ModelInput::of_drawing(it, config.input())));
    if !tunes && !doodles.is_empty() {
        config.damped_directions = Some(DAMPED_DIRECTIONS);
    }
    let on_cpu = forerunner
        .as_ref()
        .map(|it| encoders_of(it, &Device::flex()))
        .transpose()?;
    let reader = on_cpu
        .map(|it| PhotoReader::of(&config, &it))
        .transpose()?
        .flatten();
    let large_input = large.as_ref().map(|it| InputFormat {
        silhouette: config.silhouette,
        ..it.architecture.input()
    });
    let formats = [config.input(), current.architecture.input()]
        .into_iter()
        .chain(large_input);
    let photo_formats = formats.map(|it| PhotoFormat::of(it, job.framing)).collect();
    let known = forerunner
        .as_ref()
        .map(|it| it.trained_on.clone())
        .unwrap_or_default();
    let dataset = Dataset::new(
        PhotoFormat::of(config.input(), job.framing),
        reader,
        &job.out,
    )?;
    let (dataset, mut data) = prepare(job, inputs, dataset, &photo_formats, known)?;
    if let Some(forerunner) = &forerunner {
        data.fingerprint += &forerunner.checksum()?;
    }
    // The likeness depends only on the meaning, which training leaves as it is.
    let likeness = forerunner.as_ref().map(|it| it.likeness.clone());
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
        styles: DrawingStyles {
            symbols_share,
            real_faces: real_faces.unwrap_or_default(),
        },
        doodles,
        forerunner,
        tunes,
        next_batch: Mutex::default(),
    };
    let frames = learner.validation();
    let mut report = run.complete(learner)?;

    // The new model is read back from its folder, because saving rounds it to half precision.
    let mut new = open(Some(&job.out))?.using_teacher(large.is_some());
    new.likeness = likeness.unwrap_or_default();
    let load = |model: StoredModel| model.load_on(device, &FeatureCache::with_capacity(0));
    let networks = [&load(current)?, &load(new.clone())?];
    report.comparison = Some(compare(&data.sets, networks, job.framing, &frames)?);
    new.with_training_report(&report)?.save(&job.out)?;
    if let Some(folder) = &job.status_folder {
        report_comparison(folder, report.comparison.clone())?;
    }
    Ok(report)
}

fn encoders_of(model: &StoredModel, device: &Device) -> Result<DualEncoder> {
    model.loaded_into(config_of(model)?.init(device))
}

fn config_of(model: &StoredModel) -> Result<&DualEncoderConfig> {
    let config = model.architecture.as_dual_encoder();
    config.context("--from takes a model of the default recipe")
}

/// Nothing teaches the traits of an older model any more, so they become numbers like the others.
fn tuned_config(start: &StoredModel, framing: Framing) -> Result<DualEncoderConfig> {
    let config = config_of(start)?.clone();
    Ok(DualEncoderConfig {
        silhouette: config.silhouette && framing == Framing::Face,
        trait_weights: None,
        ..config
    })
}

/// A whole embedding has this many numbers, with or without meaning.
const DIMENSION: usize = 256;

pub fn config(framing: Framing, meaning: Option<MeaningConfig>) -> DualEncoderConfig {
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
            embedding_size: DIMENSION
                .saturating_sub(meaning.as_ref().map_or(0, |it| it.size))
                .max(64)
                / 2,
        },
        aligner: Some(aligner.map(layer).into()),
        // Photos that are used whole may be of shoes.
        silhouette: framing == Framing::Face,
        trait_weights: None,
        damped_directions: None,
        meaning,
    }
}

impl Learner for DualEncoderLearner {
    type Trained = DualEncoder;

    fn init(&self, device: &Device) -> Result<DualEncoder> {
        let mut fresh = self.config.init(device);
        match &self.forerunner {
            Some(start) if self.tunes => return encoders_of(start, device),
            Some(other) => fresh.meaning = encoders_of(other, device)?.meaning,
            None => {}
        }
        Ok(fresh)
    }

    fn optimizer(&self) -> ModuleOptimizer {
        muon::optimizer()
    }

    fn loss(&self, encoders: &DualEncoder, step: &Step) -> Result<Loss> {
        let (recipe, step) = (step.recipe, step.number);
        let batch = |step| self.dataset.batch(step, recipe, &self.config, &self.styles);
        let mut next_batch = self.next_batch.lock().expect("no holder panics");
        let examples = next_batch.take().map_or_else(|| batch(step), Ok)?;
        let loss = |frames, photos| loss::shape_and_meaning(frames, photos, &examples);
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

    fn network(&self, mut encoders: DualEncoder, device: &Device) -> Result<Network> {
        if let Some(count) = self
            .config
            .damped_directions
            .filter(|_| !self.doodles.is_empty())
        {
            encoders.damping = None;
            let undamped = FrozenDualEncoder::new(&self.config, encoders.clone(), None);
            let rows = damping(&undamped.embed_inputs(&self.doodles)?.concat(), count)?;
            encoders.damping = Some(Param::from_tensor(from_rows(&rows, device)));
        }
        Ok(Network {
            architecture: Architecture::DualEncoder(self.config.clone()),
            encoders: Box::new(FrozenDualEncoder::new(&self.config, encoders, None)),
        })
    }
}
