//! Trains the default model's two encoders, or one of the papers' models.

mod checkpoint;
mod comparison;
mod estimate;
mod examples;
mod job;
mod learners;
mod loss;
mod parity;
mod preset;
mod progress;
mod recipe;
mod report;
mod run;
mod split;
mod stages;

use std::fs::{self, File};
use std::path::Path;

use anyhow::{Context, Result, ensure};
use burn::tensor::Device;

use checkpoint::Checkpoint;
use job::Inputs;

pub use comparison::Verdict;
pub use job::{Job, Kind};
pub use parity::Parity;
pub use preset::Preset;
pub use progress::Progress;
pub use recipe::Overrides;
pub use report::Report;

/// Trains into `job.out`, or resumes the run that was interrupted there.
pub fn train(job: &Job, device: &Device) -> Result<Report> {
    let inputs = Inputs::read(job)?;
    let _lock = claim(job)?;
    let report = match job.kind {
        Kind::Default => learners::twin::train(job, inputs, device),
        Kind::B1 | Kind::Slfir => stages::train(job, inputs, device),
        Kind::HogFfn | Kind::HogPrn => learners::perceptron::train(job, inputs, device),
    }?;
    Checkpoint::within(&job.out).remove()?;
    Ok(report)
}

/// Makes sure that `out` holds nothing to lose, and keeps other runs out while the lock lives.
fn claim(job: &Job) -> Result<File> {
    let out = &job.out;
    fs::create_dir_all(out).with_context(|| format!("cannot create {}", out.display()))?;
    let lock = File::open(out)?;
    ensure!(
        lock.try_lock().is_ok(),
        "another run is training into {}",
        out.display()
    );
    ensure!(
        is_free(out, job.first_stage_folder().as_deref())?,
        "{} is not empty and holds no such run to resume; choose another --out, or remove it",
        out.display()
    );
    Ok(lock)
}

fn holds_only_tensors(folder: &Path) -> Result<bool> {
    let is_own = |name: &str| {
        ["network-0.", "optimizer-0.", "state.json."]
            .iter()
            .any(|own| name.starts_with(own))
    };
    Ok(fs::read_dir(folder)?
        .flatten()
        .all(|file| is_own(&file.file_name().to_string_lossy())))
}

/// Whether `folder` is empty or holds an unfinished run, which may still be in its first stage.
fn is_free(folder: &Path, first_stage: Option<&Path>) -> Result<bool> {
    if Checkpoint::within(folder).exists() {
        return Ok(first_stage.is_none_or(|first| Checkpoint::within(first).exists()));
    }
    for entry in fs::read_dir(folder)? {
        let path = entry?.path();
        // A run that was killed in its first save leaves only the beginnings of one.
        let is_half_saved =
            path == Checkpoint::within(folder).folder() && holds_only_tensors(&path)?;
        if !is_half_saved && (Some(path.as_path()) != first_stage || !is_free(&path, None)?) {
            return Ok(false);
        }
    }
    Ok(true)
}
