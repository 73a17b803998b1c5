//! The loop of steps, validations and checkpoints.

use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use burn::module::Module;
use burn::optim::GradientsParams;
use burn::tensor::Device;
use indicatif::HumanDuration;
use sketchless_core::metrics::ScoredFrames;
use sketchless_engine::{ModelSource, StoredModel};
use sketchless_model::Network;
use sketchless_terminal::{note, progress_bar};

use crate::checkpoint::{Checkpoint, State};
use crate::datasets::files::short_name;
use crate::error::TrainingError;
use crate::evaluation::Method;
use crate::job::Job;
use crate::learner::{Learner, Step};
use crate::progress::{add_to_curve, progress_of, sample_searches, write_progress};
use crate::recipe::Recipe;
use crate::report::{Scores, TrainingReport, Validation};
use crate::validation::{RunData, ValidationSet};

/// The pace of this many steps gives the first estimate.
const STEPS_TO_ESTIMATE: usize = 10;
const REPORT_EVERY: Duration = Duration::from_millis(700);

pub struct Run<'a> {
    pub job: &'a Job,
    pub data: &'a RunData,
    pub recipe: Recipe,
    /// See [`StoredModel::schedule`].
    pub schedule: Option<String>,
    /// See [`State::flags`].
    pub flags: String,
    pub out: &'a Path,
    pub device: &'a Device,
}

impl Run<'_> {
    /// Leaves the best model in `out`, with the last checkpoint beside it.
    pub fn complete(&self, mut learner: impl Learner) -> Result<TrainingReport> {
        let recipe = &self.recipe;
        let device = self.device.clone().autodiff();
        device.seed(recipe.seed);
        let (mut module, mut optimizer) = (learner.init(&device)?, learner.optimizer());
        let mut state = State::new(
            recipe.clone(),
            self.flags.clone(),
            self.data.fingerprint.clone(),
        );
        let (checkpoint, frames) = (Checkpoint::within(self.out), learner.validation());
        if checkpoint.exists() {
            (state, module, optimizer) = checkpoint.resume(&state, module, optimizer)?;
            let (step, steps) = (state.step, recipe.steps);
            note(format!("Resuming from step {step} of {steps}."));
        } else {
            let network = learner.network(module.valid(), self.device)?;
            self.validate(&network, &frames, &mut state, None)?;
            checkpoint.save(&state, &module, &optimizer)?;
            self.print(&state.history[0], &network, "");
        }
        learner.prepare(recipe, self.device)?;

        let progress = progress_bar("Training", recipe.steps).with_position(state.step as u64);
        progress.reset_eta();
        let first_step = state.step;
        let left = |step: usize, times: &[Duration]| median(times) * (recipe.steps - step) as u32;
        let (mut losses, mut reported) = (Vec::new(), Instant::now());
        let mut step_times = Vec::new();
        self.show_progress(&state, first_step, None)?;
        for step in first_step + 1..=recipe.steps {
            let began = Instant::now();
            let (loss, gradients) = learner.loss(
                &module,
                &Step {
                    number: step,
                    recipe,
                    device: &device,
                },
            )?;
            let value = loss.try_into_vec_as::<f32>()?[0];
            ensure!(value.is_finite(), TrainingError::Diverged(step));
            let gradients = GradientsParams::from_grads(gradients, &module);
            module = optimizer.step(learner.rate(recipe, step), module, gradients);
            step_times.push(began.elapsed());
            losses.push(value);
            add_to_curve(&mut state.loss, step, recipe.steps, value.into());
            progress.set_message(format!("(loss {value:.2})"));
            progress.inc(1);

            if step % self.job.validate_every == 0 || step == recipe.steps {
                let mean_loss = losses.iter().sum::<f32>() / losses.len() as f32;
                losses.clear();
                let mut network = learner.network(module.valid(), self.device)?;
                state.step = step;
                let validation = self.validate(&network, &frames, &mut state, Some(mean_loss))?;
                let report = self.report(&state)?;
                if report.kept.step == step {
                    let heads = network.architecture.dimensions().len();
                    network.architecture.serve_head(validation.best_head(heads));
                    let mut model =
                        StoredModel::of(&network, self.job.framing, self.schedule.clone())?;
                    model.trained_on = self.data.trained_on.clone();
                    model.with_training_report(&report)?.save(self.out)?;
                }
                checkpoint.save(&state, &module, &optimizer)?;
                let time_left = format!(", {} left", HumanDuration(left(step, &step_times)));
                progress.suspend(|| self.print(&validation, &network, &time_left));
            } else if step == first_step + STEPS_TO_ESTIMATE {
                let left = HumanDuration(left(step, &step_times));
                progress.suspend(|| note(format!("The steps will take about {left}.")));
            }
            if reported.elapsed() > REPORT_EVERY || step == recipe.steps {
                self.show_progress(&state, step, Some(left(step, &step_times)))?;
                reported = Instant::now();
            }
        }
        if !step_times.is_empty() {
            let ms = median(&step_times).as_secs_f64() * 1e3;
            note(format!("A step took {ms:.1} ms at the median."));
        }
        let report = self.report(&state)?;
        StoredModel::open(ModelSource::Folder(self.out))?
            .with_training_report(&report)?
            .save(self.out)?;
        Ok(report)
    }

    fn show_progress(&self, state: &State, step: usize, left: Option<Duration>) -> Result<()> {
        let write =
            |folder| write_progress(folder, &progress_of(state, step, left, &self.data.sets));
        self.job.status_folder.as_deref().map_or(Ok(()), write)
    }

    /// Scores `network` on every validation set, and adds the result to `state`.
    fn validate(
        &self,
        network: &Network,
        frames: &ScoredFrames,
        state: &mut State,
        loss: Option<f32>,
    ) -> Result<Validation> {
        let (step, mut scores) = (state.step, Vec::new());
        for ValidationSet { test_set, .. } in &self.data.sets {
            let rankings = test_set
                .run_for_validation(&[Method::Model(network, self.job.framing)], frames)
                .with_context(|| format!("cannot validate step {step}"))?;
            if scores.is_empty() && self.job.status_folder.is_some() {
                state.samples = sample_searches(test_set, &rankings[0]);
            }
            let photos = test_set.photos.len();
            scores.extend(rankings.iter().map(|it| Scores::of(it, frames, photos)));
        }
        let validation = Validation { step, loss, scores };
        state.history.push(validation.clone());
        Ok(validation)
    }

    fn report(&self, state: &State) -> Result<TrainingReport> {
        let trained = state.history.iter().filter(|it| it.step > 0);
        let best = trained.max_by(|a, b| a.score().total_cmp(&b.score()));
        let validation_files = self.job.validation.iter().map(|path| short_name(path));
        Ok(TrainingReport {
            data: self.data.sources.clone(),
            validation_files: validation_files.collect(),
            recipe: state.recipe.clone(),
            kept: best.context("no step was trained")?.clone(),
            history: state.history.clone(),
            comparison: None,
        })
    }

    fn print(&self, validation: &Validation, network: &Network, time_left: &str) {
        let loss = validation.loss.map(|loss| format!(", loss {loss:.3}"));
        let (step, steps, loss) = (validation.step, self.recipe.steps, loss.unwrap_or_default());
        note(format!("Step {step} of {steps}{loss}{time_left}"));
        let dimensions = network.architecture.dimensions();
        let by_set = validation.scores.chunks(dimensions.len());
        for (ValidationSet { name, .. }, by_head) in self.data.sets.iter().zip(by_set) {
            for (scores, dimension) in by_head.iter().zip(&dimensions) {
                match dimensions.len() {
                    1 => note(format!("  {scores}  {name}")),
                    _ => note(format!("  {scores}  {name}, {dimension} dimensions")),
                }
            }
        }
    }
}

/// The median time of the latest steps. A mean would count the first, when a GPU compiles kernels.
fn median(step_times: &[Duration]) -> Duration {
    let mut latest = step_times[step_times.len().saturating_sub(200)..].to_vec();
    let middle = latest.len() / 2;
    *latest.select_nth_unstable(middle).1
}
