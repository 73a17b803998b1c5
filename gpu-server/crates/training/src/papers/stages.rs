//! B1, and the second stage that makes SLFIR of it.

use std::path::Path;

use anyhow::{Result, bail, ensure};
use burn::tensor::Device;
use sketchless_engine::{ModelSource, StoredModel, hub};
use sketchless_model::Architecture;
use sketchless_model::papers::{Backbone, InceptionConfig};
use sketchless_terminal::{note, spelled};

use super::b1::B1Learner;
use super::examples::SketchedPhoto;
use super::sequence::SequenceLearner;
use super::{estimate, examples};
use crate::checkpoint::Checkpoint;
use crate::inputs::Inputs;
use crate::job::{Job, Kind};
use crate::preset::{Preset, Stage};
use crate::recipe::Recipe;
use crate::report::Report;
use crate::run::Run;

const LEARNING_RATE: f64 = 5e-4;

pub fn train(job: &Job, inputs: Inputs, device: &Device) -> Result<Report> {
    let settings = job.preset.settings();
    let base = job
        .base
        .as_deref()
        .map(|base| open_base(job, base, device))
        .transpose()?;
    let (subjects, data) = examples::load(job, inputs, settings.frame.side)?;

    let (first, second) = [settings.first, settings.second]
        .map(|stage| stage_recipe(stage, job, subjects.len()))
        .into();
    let mut work = 0.0;
    if base.is_none() {
        work += estimate::first_stage(&first.0, subjects.len());
    }
    if job.kind == Kind::Slfir {
        work += estimate::second_stage(&second.0, subjects.len(), job.preset);
    }
    estimate::announce(work, job.preset, device)?;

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
            let report = run(out, first, job.flags()).complete(b1(job, &subjects)?)?;
            if job.kind == Kind::B1 {
                return Ok(report);
            }
            note(format!(
                "B1 is in {}. Now for the second stage.",
                out.display()
            ));
            open_base(job, out, device)?
        }
    };
    let flags = format!(
        "{}, on the B1 whose checksum begins {:.8}",
        job.flags(),
        base.checksum()?
    );
    let (recipe, schedule) = second;
    // An altered first stage alters the whole.
    let schedule = base.schedule.clone().unwrap_or_default().max(schedule);
    let learner = SequenceLearner::new(
        job.preset,
        config(job),
        backbone,
        &subjects,
        &recipe,
        device,
    )?;
    let report = run(&job.out, (recipe, schedule), flags).complete(learner)?;
    // It was kept until now, since it is what tells a resumed run that this B1 is its own.
    first_folder
        .map(|folder| Checkpoint::within(&folder).remove())
        .transpose()?;
    Ok(report)
}

fn b1<'a>(job: &Job, subjects: &'a [SketchedPhoto]) -> Result<B1Learner<'a>> {
    Ok(B1Learner {
        weights: hub::inception_weights(job.inception.as_deref())?,
        preset: job.preset,
        config: config(job),
        subjects,
    })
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
    let Architecture::B1(b1) = &base.architecture else {
        bail!(
            "--base takes a model of --recipe b1, and {} is not one",
            folder.display()
        );
    };
    ensure!(
        base.framing == job.framing,
        "{} was trained with --framing {}; give both stages the same",
        folder.display(),
        spelled(&base.framing)
    );
    ensure!(
        b1.inception.frame == job.preset.settings().frame,
        "{} was not trained with --preset {}; give both stages the same preset",
        folder.display(),
        spelled(&job.preset)
    );
    let backbone = base.loaded_into(b1.blank(device))?.backbone;
    Ok((base, backbone))
}

/// Also gives the name of the schedule, which says whether the user changed it.
fn stage_recipe(stage: Stage, job: &Job, photos: usize) -> (Recipe, String) {
    let recipe = |batch: usize| Recipe {
        steps: stage.epochs * photos.div_ceil(batch),
        batch,
        learning_rate: LEARNING_RATE,
        seed: job.seed,
    };
    let chosen = job
        .overrides
        .apply(recipe(job.overrides.batch.unwrap_or(stage.batch)));
    let shares_backbone = job.preset == Preset::Paper && job.dimensions.len() > 1;
    let remark = if chosen == recipe(stage.batch) && !shares_backbone {
        ""
    } else {
        ", altered"
    };
    (chosen, spelled(&job.preset) + remark)
}
