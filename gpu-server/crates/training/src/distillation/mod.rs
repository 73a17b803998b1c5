//! Distils the teacher into a small photo encoder and a table of words.

mod examples;
mod space;
mod student;
mod teacher_cache;
mod vocabulary;
mod word_table;

use std::path::PathBuf;

use anyhow::{Context, Result};
use burn::module::Param;
use burn::tensor::Device;
use serde::Serialize;
use sketchless_core::random::random;
use sketchless_engine::{PhotoSet, StoredModel, hub};
use sketchless_faces::Framing;
use sketchless_model::dual_encoder::{FrozenDualEncoder, Meaning, MeaningConfig, MobileNet};
use sketchless_model::{Architecture, Network, from_rows};

use crate::checkpoint::Checkpoint;
use crate::dual_encoder;
use crate::recipe::{Overrides, Recipe};
use crate::report::DataSource;
use crate::train::lock_output;
use space::Space;
use teacher_cache::CachedTeacher;

const RECIPE: Recipe = Recipe {
    steps: 2200,
    batch: 128,
    learning_rate: 0.0012,
    seed: 0,
};

pub struct Distillation {
    /// Folders of photos, and pair lists whose photos are taken.
    pub photos: Vec<PathBuf>,
    /// How many descriptions the word table is fitted to.
    pub descriptions: usize,
    pub teacher: Option<PathBuf>,
    pub mobilenet: Option<PathBuf>,
    /// Keeps the teacher's embeddings for later runs.
    pub cache: Option<PathBuf>,
    pub overrides: Overrides,
    pub seed: u64,
    pub out: PathBuf,
}

#[derive(Serialize)]
pub struct DistillationReport {
    data: Vec<DataSource>,
    descriptions: usize,
    recipe: Recipe,
    /// The shares of the variance of the teacher's answers that are explained, on held-out examples.
    pub photos_explained: f32,
    pub words_explained: f32,
}

/// Writes a model that can search by words. Its shape encoders are left for `train --meaning`.
pub fn distil(job: &Distillation, device: &Device) -> Result<DistillationReport> {
    let _lock = lock_output(&job.out, None)?;
    let checkpoint = Checkpoint::within(&job.out);
    let recipe = job.overrides.apply(Recipe {
        seed: job.seed,
        ..RECIPE
    });
    let config = MeaningConfig {
        size: 96,
        photo_side: 161,
        ink_weight: 0.55,
        words_weight: 4.5,
        uses_teacher: false,
        vocabulary: vocabulary::built_in(),
    };
    let (files, data) = examples::list(&job.photos)?;
    let pretrained = hub::MOBILENET.read(job.mobilenet.as_deref())?;

    let cache = job
        .cache
        .clone()
        .unwrap_or_else(|| checkpoint.folder.join(Checkpoint::TEACHER_CACHE));
    let mut teacher = CachedTeacher::open(&cache, job.teacher.as_deref(), device)?;
    let descriptions = word_table::descriptions(
        &config.vocabulary,
        job.descriptions,
        &mut random(job.seed, 0),
    );
    let prompts: Vec<_> = descriptions
        .iter()
        .flat_map(|it| it.prompts())
        .flatten()
        .collect();
    let texts = teacher.embed_texts(&prompts)?;
    let examples = examples::prepare(&files, &mut teacher)?;
    drop(teacher);

    let space = Space::fit(
        &Vec::from_iter(examples.iter().map(|it| it.teachers.clone())),
        &texts,
        config.size,
    )?;
    let rows = config.vocabulary.terms().len();
    let (mut words, words_explained) =
        word_table::fit(&descriptions, &space.text.apply(&texts)?, rows);
    word_table::contrast(&mut words, &config.vocabulary);
    let student = |device: &Device| {
        let network = MobileNet::new(config.size, device).with_timm_weights(pretrained.clone());
        network.context("cannot use MobileNetV3")
    };
    let student_data = student::StudentData::new(&examples, &space, config.photo_side)?;
    let (photo, photos_explained) = student_data.train(student, &recipe, &checkpoint, device)?;

    let cpu = Device::flex();
    let architecture = dual_encoder::config(Framing::Face, Some(config));
    let mut encoders = architecture.init(&cpu);
    encoders.meaning = Some(Meaning {
        photo,
        words: Param::from_tensor(from_rows(&words, &cpu)),
        from_teachers_photo: space.photo.into_linear(),
        from_teachers_text: space.text.into_linear(),
    });
    let network = Network {
        encoders: Box::new(FrozenDualEncoder::new(&architecture, encoders, None)),
        architecture: Architecture::DualEncoder(architecture),
    };
    let report = DistillationReport {
        data,
        descriptions: job.descriptions,
        recipe,
        photos_explained,
        words_explained,
    };
    let mut model =
        StoredModel::of(&network, Framing::Face, None)?.with_training_report(&report)?;
    model.trained_on = PhotoSet::default().with(examples.iter().map(|it| it.file));
    model.save(&job.out)?;
    if checkpoint.folder.exists() {
        checkpoint.remove()?;
    }
    Ok(report)
}
