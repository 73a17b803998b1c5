//! B1, and the second stage that makes SLFIR of it.

use std::path::Path;

use anyhow::{Result, bail, ensure};
use burn::tensor::Device;
use sketchless_engine::{ModelSource, StoredModel, hub};
use sketchless_model::Architecture;
use sketchless_model::papers::{Backbone, InceptionConfig};
use sketchless_terminal::{flag_value, note};

use super::b1::B1Learner;
use super::sequence::SequenceLearner;
use super::{estimate, examples};
use crate::checkpoint::Checkpoint;
use crate::inputs::Inputs;
use crate::job::{Job, RecipeKind};
use crate::preset::Preset;
use crate::recipe::Recipe;
use crate::report::TrainingReport;
use crate::run::Run;

const LEARNING_RATE: f64 = 5e-4;

pub fn train(job: &Job, inputs: Inputs, device: &Device) -> Result<TrainingReport> {
    let settings = job.preset.settings();
    let base = job.base.as_deref().map(|it| open_base(job, it, device));
    let base = base.transpose()?;
    let (subjects, data) = examples::load(job, inputs, settings.frame.side)?;

    let [first, second] = [0, 1].map(|stage| stage_recipe(stage, job, subjects.len()));
    let mut work = 0.0;
    if base.is_none() {
        work += estimate::first_stage(&first.0, subjects.len());
    }
    if job.kind == RecipeKind::Slfir {
        work += estimate::second_stage(&second.0, subjects.len(), job.preset);
    }
    estimate::print_duration(work, job.preset, device)?;

    let run = |out, (recipe, schedule), flags| Run {
        job,
        data: &data,
        recipe,
        schedule: Some(schedule),
        flags,
        out,
        device,
    };
    let first_folder = job.first_stage_folder();
    let (base, backbone) = match base {
        Some(base) => base,
        None => {
            let out = first_folder.as_deref().unwrap_or(&job.out);
            let learner = B1Learner {
                weights: hub::INCEPTION.read(job.inception.as_deref())?,
                preset: job.preset,
                config: config(job),
                subjects: &subjects,
            };
            let report = run(out, first, job.flags()).complete(learner)?;
            if job.kind == RecipeKind::B1 {
                return Ok(report);
            }
            let folder = out.display();
            note(format!("B1 is in {folder}. Now for the second stage."));
            open_base(job, out, device)?
        }
    };
    let checksum = base.checksum()?;
    let flags = job.flags() + &format!(", on the B1 whose checksum begins {checksum:.8}");
    let (recipe, schedule) = second;
    // An altered first stage alters the whole.
    let schedule = base.schedule.clone().unwrap_or_default().max(schedule);
    let config = config(job);
    let learner = SequenceLearner::new(job.preset, config, backbone, &subjects, &recipe, device)?;
    let report = run(&job.out, (recipe, schedule), flags).complete(learner)?;
    // B1's checkpoint was kept until now, because it tells a resumed run that this B1 is its own.
    if let Some(folder) = first_folder {
        Checkpoint::within(&folder).remove()?;
    }
    Ok(report)
}

fn config(job: &Job) -> InceptionConfig {
    let settings = job.preset.settings();
    let dimensions = match &job.dimensions[..] {
        [] => settings.dimensions,
        chosen => chosen,
    };
    InceptionConfig {
        frame: settings.frame,
        dimensions: dimensions.into(),
        served: dimensions[0],
    }
}

fn open_base(job: &Job, folder: &Path, device: &Device) -> Result<(StoredModel, Backbone)> {
    let base = StoredModel::open(ModelSource::Folder(folder))?;
    let folder = folder.display();
    let Architecture::B1(b1) = &base.architecture else {
        bail!("--base takes a model of --recipe b1, and {folder} is not one");
    };
    ensure!(
        base.framing == job.framing,
        "{folder} was trained with --framing {}; give both stages the same",
        flag_value(&base.framing)
    );
    ensure!(
        b1.inception.frame == job.preset.settings().frame,
        "{folder} was not trained with --preset {}; give both stages the same preset",
        flag_value(&job.preset)
    );
    let backbone = base.loaded_into(b1.blank(device))?.backbone;
    Ok((base, backbone))
}

/// The recipe of stage 0 or 1, and its schedule's name, which says whether the user altered it.
fn stage_recipe(stage: usize, job: &Job, photos: usize) -> (Recipe, String) {
    let settings = job.preset.settings();
    let (epochs, usual_batch) = (settings.epochs[stage], settings.batches[stage]);
    let recipe = |batch: usize| Recipe {
        steps: epochs * photos.div_ceil(batch),
        batch,
        learning_rate: LEARNING_RATE,
        seed: job.seed,
    };
    let batch = job.overrides.batch.unwrap_or(usual_batch);
    let chosen = job.overrides.apply(recipe(batch));
    let shares_backbone = job.preset == Preset::Paper && job.dimensions.len() > 1;
    let is_usual = chosen == recipe(usual_batch) && !shares_backbone;
    let remark = if is_usual { "" } else { ", altered" };
    (chosen, flag_value(&job.preset) + remark)
}
