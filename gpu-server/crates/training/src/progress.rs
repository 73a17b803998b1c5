//! Tells the server that started a run how far it has come, and why it failed.

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::Result;
use sketchless_core::job_status::{
    Comparison, Curve, FAILURE_FILE, JobFailure, PROGRESS_FILE, Progress, SampleSearch,
};
use sketchless_core::model_input::FRAMES;
use sketchless_engine::write_atomically;
use sketchless_model::NotFinite;
use sketchless_pictures::episode::Episode;

use crate::checkpoint::State;
use crate::error::TrainingError;
use crate::evaluation::{Ranking, TestSet};
use crate::validation::ValidationSet;

const SAMPLES: usize = 4;
const MOST_LOSSES: usize = 150;

/// Averages over enough steps that a run of any length has few points.
pub fn add_to_curve(curve: &mut Curve, step: usize, steps: usize, value: f64) {
    let within = (step - 1) % steps.div_ceil(MOST_LOSSES);
    let last = curve.steps.last_mut().zip(curve.values.last_mut());
    if let Some((last, mean)) = last.filter(|_| within > 0) {
        *last = step;
        *mean += (value - *mean) / (within + 1) as f64;
    } else {
        curve.steps.push(step);
        curve.values.push(value);
    }
}

pub fn sample_searches(test_set: &TestSet, ranking: &Ranking) -> Vec<SampleSearch> {
    let stem = |&photo: &usize| {
        let stem = test_set.photos[photo].file_stem().unwrap_or_default();
        stem.to_string_lossy().into()
    };
    let cases = test_set.cases.iter().zip(&ranking.outcomes);
    let samples = cases.filter_map(|(case, outcome)| {
        let Episode::Pen(drawing) = &case.episode else {
            return None;
        };
        Some(SampleSearch {
            drawing: drawing.into(),
            photo: stem(&case.target),
            rank: outcome.ranks[&FRAMES],
            matches: outcome.matches.get(&FRAMES)?.iter().map(stem).collect(),
        })
    });
    samples.take(SAMPLES).collect()
}

pub fn progress_of(
    state: &State,
    step: usize,
    left: Option<Duration>,
    sets: &[ValidationSet],
) -> Progress {
    let history = &state.history;
    let curve = |(place, set): (usize, &ValidationSet)| Curve {
        name: set.name.clone(),
        steps: history.iter().map(|it| it.step).collect(),
        values: history.iter().map(|it| it.scores[place].score()).collect(),
    };
    Progress {
        step,
        steps: state.recipe.steps,
        seconds_left: left.map(|left| left.as_secs()),
        loss: state.loss.clone(),
        validation: sets.iter().enumerate().map(curve).collect(),
        samples: state.samples.clone(),
        comparison: None,
    }
}

pub fn write_progress(folder: &Path, progress: &Progress) -> Result<()> {
    write_atomically(&folder.join(PROGRESS_FILE), &serde_json::to_vec(progress)?)
}

/// Adds the comparison to the progress. The server takes that as the sign that the run has
/// finished.
pub fn report_comparison(folder: &Path, comparison: Option<Comparison>) -> Result<()> {
    let last = serde_json::from_slice(&std::fs::read(folder.join(PROGRESS_FILE))?)?;
    write_progress(folder, &Progress { comparison, ..last })
}

pub fn report_failure(folder: &Path, error: &anyhow::Error) {
    let io = error.downcast_ref().map(std::io::Error::kind);
    let failure = match error.downcast_ref() {
        Some(TrainingError::Diverged(step)) => {
            JobFailure::Diverged(format!("the loss stopped being finite at step {step}"))
        }
        Some(TrainingError::CannotResume { cause, .. }) => JobFailure::Failed(cause.clone()),
        None if error.is::<NotFinite>() => JobFailure::Diverged(format!("{error:#}")),
        None if io == Some(std::io::ErrorKind::OutOfMemory) => JobFailure::OutOfMemory,
        None => JobFailure::Failed(format!("{error:#}")),
    };
    write_failure(folder, &failure);
}

pub fn report_panics(folder: PathBuf) {
    std::panic::set_hook(Box::new(move |panic| {
        eprintln!("{panic}");
        let message = panic.payload_as_str().unwrap_or_default();
        write_failure(&folder, &JobFailure::Panicked(message.into()));
    }));
}

/// The first failure is kept, since any later one follows from it.
fn write_failure(folder: &Path, failure: &JobFailure) {
    if let Ok(file) = std::fs::File::create_new(folder.join(FAILURE_FILE)) {
        let _ = serde_json::to_writer(file, failure);
    }
}
