//! B1, and the second stage that makes SLFIR of it.

use std::path::Path;

use anyhow::{Result, bail, ensure};
use burn::tensor::Device;
use sketchless_shared::model::{Architecture, InceptionConfig};

use super::checkpoint::Checkpoint;
use super::examples::{self, Subject};
use super::job::Inputs;
use super::learners::b1::B1Learner;
use super::learners::sequence::SequenceLearner;
use super::run::Run;
use super::{Job, Kind, Report, estimate};
use crate::model::{Choice, StoredModel, hub};
use crate::terminal::{note, spelled};

pub fn train(job: &Job, inputs: Inputs, device: &Device) -> Result<Report> {
    let settings = job.preset.settings();
    let base = job
        .base
        .as_deref()
        .map(|base| open_base(job, base))
        .transpose()?;
    let (subjects, data) = examples::load(job, inputs, settings.frame.side)?;

    let (first, second) = [settings.first, settings.second]
        .map(|stage| stage.recipe(job, subjects.len()))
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
    let base = match base {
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
            open_base(job, out)?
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
    let learner = SequenceLearner::new(job.preset, config(job), base, &subjects, &recipe, device)?;
    let report = run(&job.out, (recipe, schedule), flags).complete(learner)?;
    // It was kept until now, since it is what tells a resumed run that this B1 is its own.
    first_folder
        .map(|folder| Checkpoint::within(&folder).remove())
        .transpose()?;
    Ok(report)
}

fn b1<'a>(job: &Job, subjects: &'a [Subject]) -> Result<B1Learner<'a>> {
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

fn open_base(job: &Job, folder: &Path) -> Result<StoredModel> {
    let base = StoredModel::open(Choice::Folder(folder))?;
    let Architecture::B1 { inception } = &base.architecture else {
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
        inception.frame == job.preset.settings().frame,
        "{} was not trained with --preset {}; give both stages the same preset",
        folder.display(),
        spelled(&job.preset)
    );
    Ok(base)
}
