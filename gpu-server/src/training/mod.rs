//! Trains the two encoders on partial drawings.

mod checkpoint;
mod dataset;
mod optimizer;
mod recipe;
mod run;

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use burn::tensor::Device;
use serde::{Deserialize, Serialize};

use crate::data::{drawings_file, pair_list};
use crate::evaluation::{Metrics, Trial};
use crate::photo::{self, Framing};
use crate::terminal::note;
use checkpoint::Checkpoint;
use dataset::Dataset;
use run::Run;

pub use recipe::Recipe;

pub struct Job {
    pub pair_lists: Vec<PathBuf>,
    /// Folders of photos without sketches.
    pub unpaired: Vec<PathBuf>,
    /// Drawings files. With none, photos are held out of the pairs.
    pub validation: Vec<PathBuf>,
    pub framing: Framing,
    pub recipe: Recipe,
    /// Steps between validations, each of which also saves a checkpoint.
    pub validate_every: usize,
    pub out: PathBuf,
}

/// What `model.json` records of the run.
#[derive(Serialize)]
pub struct Report {
    pub data: Vec<Source>,
    pub validation_files: Vec<String>,
    pub recipe: Recipe,
    /// The validation whose weights were kept.
    pub kept: Validation,
    pub history: Vec<Validation>,
}

#[derive(Clone, Serialize)]
pub struct Source {
    /// A pair list, or a folder of unpaired photos.
    pub name: String,
    pub examples: usize,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Validation {
    pub step: usize,
    /// The mean training loss since the validation before.
    pub loss: Option<f32>,
    /// One for each validation file, or one for the held-out photos.
    pub scores: Vec<Metrics>,
}

impl Validation {
    fn merit(&self) -> f64 {
        self.scores
            .iter()
            .map(|metrics| metrics.weighted_reciprocal_rank)
            .sum()
    }
}

/// Trains into `job.out`, or resumes the run that was interrupted there.
pub fn train(job: &Job, device: &Device) -> Result<Report> {
    let (mut pairs, mut sources) = (Vec::new(), Vec::new());
    for path in &job.pair_lists {
        let listed = pair_list::read(path)?;
        sources.push(Source {
            name: short_name(path),
            examples: listed.len(),
        });
        pairs.extend(listed);
    }
    let mut unpaired = Vec::new();
    for folder in &job.unpaired {
        let files = photo::list_folder(folder)?;
        sources.push(Source {
            name: short_name(folder),
            examples: files.len(),
        });
        unpaired.extend(files);
    }
    let mut validation = job
        .validation
        .iter()
        .map(|path| drawings_file::read_depictions(path))
        .collect::<Result<Vec<_>>>()?;
    let _lock = claim(&job.out)?;

    let mut dataset = Dataset::load(pairs, job.framing)?;
    if validation.is_empty() {
        validation.push(dataset.hold_out(job.recipe.seed)?);
    } else {
        dataset.exclude(&validation.concat())?;
    }
    dataset.add_unpaired(&unpaired, &validation.concat(), job.framing);
    let architecture = job.recipe.architecture();
    let trials = validation
        .into_iter()
        .map(|drawings| Trial::new(drawings, &[], job.framing, &architecture))
        .collect::<Result<Vec<_>>>()?;
    let drawings: usize = trials.iter().map(Trial::query_count).sum();
    note(format!(
        "Training on {} photos with sketches and {} without, and validating on {drawings} drawings of others.",
        dataset.photo_count(),
        dataset.unpaired_count()
    ));
    Run {
        job,
        sources,
        dataset,
        trials,
        device: device.clone(),
    }
    .complete()
}

/// Makes sure that `out` holds nothing to lose, and keeps other runs out while the lock lives.
fn claim(out: &Path) -> Result<File> {
    fs::create_dir_all(out).with_context(|| format!("cannot create {}", out.display()))?;
    let lock = File::open(out)?;
    ensure!(
        lock.try_lock().is_ok(),
        "another run is training into {}",
        out.display()
    );
    ensure!(
        Checkpoint::within(out).exists() || fs::read_dir(out)?.next().is_none(),
        "{} is not empty and holds no run to resume; choose another --out, or remove it",
        out.display()
    );
    Ok(lock)
}

/// A file with its folder's name, since a model travels and its maker's paths should not.
fn short_name(path: &Path) -> String {
    let parts: Vec<_> = path
        .iter()
        .rev()
        .take(2)
        .map(|part| part.to_string_lossy())
        .collect();
    parts.into_iter().rev().collect::<Vec<_>>().join("/")
}
