//! Trains the default model's two encoders, or one of the papers' models.

use std::fs::{self, File};
use std::path::Path;
use std::thread::sleep;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use burn::tensor::Device;

use crate::checkpoint::Checkpoint;
use crate::dual_encoder;
use crate::inputs::Inputs;
use crate::job::{Job, RecipeKind};
use crate::papers::{perceptron, stages};
use crate::report::TrainingReport;

const LOCK_TRIES: usize = 50;
const LOCK_RETRY_AFTER: Duration = Duration::from_millis(100);

/// Trains into `job.out`, or resumes the run that was interrupted there.
pub fn train(job: &Job, device: &Device) -> Result<TrainingReport> {
    let inputs = Inputs::read(job)?;
    let _lock = lock_output(&job.out, job.first_stage_folder().as_deref())?;
    let report = match job.kind {
        RecipeKind::Default => dual_encoder::train(job, inputs, device),
        RecipeKind::B1 | RecipeKind::Slfir => stages::train(job, inputs, device),
        RecipeKind::HogFfn | RecipeKind::HogPrn => perceptron::train(job, inputs, device),
    }?;
    Checkpoint::within(&job.out).remove()?;
    Ok(report)
}

/// Makes sure that `out` holds nothing to lose, and keeps other runs out while the lock lives.
pub fn lock_output(out: &Path, first_stage: Option<&Path>) -> Result<File> {
    fs::create_dir_all(out).with_context(|| format!("cannot create {}", out.display()))?;
    let lock = File::open(out)?;
    // The trainer of a server that has just died may take a moment to go.
    let is_taken = |_| {
        lock.try_lock()
            .inspect_err(|_| sleep(LOCK_RETRY_AFTER))
            .is_ok()
    };
    ensure!(
        (0..LOCK_TRIES).any(is_taken),
        "another run is training into {}",
        out.display()
    );
    ensure!(
        is_free(out, first_stage)?,
        "{} is not empty and holds no such run to resume; choose another --out, or remove it",
        out.display()
    );
    Ok(lock)
}

fn holds_only_tensors(folder: &Path) -> Result<bool> {
    let prefixes = [
        "network-0.",
        "optimizer-0.",
        "state.json.",
        Checkpoint::TEACHER_CACHE,
    ];
    let is_own = |name: &str| prefixes.iter().any(|prefix| name.starts_with(prefix));
    let mut files = fs::read_dir(folder)?.flatten();
    Ok(files.all(|file| is_own(&file.file_name().to_string_lossy())))
}

/// Whether `folder` is empty or holds an unfinished run, which may still be in its first stage.
fn is_free(folder: &Path, first_stage: Option<&Path>) -> Result<bool> {
    if Checkpoint::within(folder).exists() {
        return Ok(first_stage.is_none_or(|first| Checkpoint::within(first).exists()));
    }
    for entry in fs::read_dir(folder)? {
        let path = entry?.path();
        // A run that was killed in its first save leaves only the beginnings of one.
        let is_half_saved = path == Checkpoint::within(folder).folder && holds_only_tensors(&path)?;
        if !is_half_saved && (Some(path.as_path()) != first_stage || !is_free(&path, None)?) {
            return Ok(false);
        }
    }
    Ok(true)
}
