//! The loop of steps, validations and checkpoints.

use std::time::Instant;

use anyhow::{Context, Result, ensure};
use burn::module::Module;
use burn::optim::GradientsParams;
use burn::tensor::Device;
use indicatif::{HumanDuration, ProgressBar};
use sketchless_shared::model::TwinEncoders;

use super::checkpoint::{Checkpoint, State};
use super::dataset::Dataset;
use super::optimizer::optimizer;
use super::recipe::contrastive_loss;
use super::{Job, Report, Source, Validation, short_name};
use crate::evaluation::{Schedule, Trial};
use crate::model_folder::StoredModel;
use crate::terminal::{note, progress_bar};

const VALIDATION_FRAMES: usize = 10;

pub struct Run<'a> {
    pub job: &'a Job,
    pub sources: Vec<Source>,
    pub dataset: Dataset,
    pub trials: Vec<Trial>,
    pub device: Device,
}

impl Run<'_> {
    pub fn complete(&self) -> Result<Report> {
        let Job {
            recipe,
            out,
            validate_every,
            ..
        } = self.job;
        let architecture = recipe.architecture();
        let device = self.device.clone().autodiff();
        device.seed(recipe.seed);
        let (mut network, mut optimizer) = (architecture.init(&device), optimizer());
        let mut state = State {
            recipe: recipe.clone(),
            data_fingerprint: self.dataset.fingerprint(),
            step: 0,
            history: Vec::new(),
        };
        let checkpoint = Checkpoint::within(out);
        if checkpoint.exists() {
            (state, network, optimizer) = checkpoint.resume(&state, network, optimizer)?;
            note(format!(
                "Resuming from step {} of {}.",
                state.step, recipe.steps
            ));
        } else {
            state.history.push(self.validate(&network, 0, None)?);
            checkpoint.save(&state, &network, &optimizer)?;
            self.print(&state.history[0], "");
        }

        let progress = progress_bar("Training", recipe.steps).with_position(state.step as u64);
        progress.reset_eta();
        let (started, first_step) = (Instant::now(), state.step);
        let mut losses = Vec::new();
        for step in first_step + 1..=recipe.steps {
            let (frames, photos) = self.dataset.batch(step, recipe, &architecture);
            let (frames, photos) = network.forward(&frames, &photos, &device);
            let loss = contrastive_loss(frames, photos);
            let value = loss.clone().try_into_vec_as::<f32>()?[0];
            ensure!(
                value.is_finite(),
                "the loss stopped being finite at step {step}; train into another --out with a lower --learning-rate"
            );
            let gradients = GradientsParams::from_grads(loss.backward(), &network);
            network = optimizer.step(recipe.learning_rate_at(step), network, gradients);
            losses.push(value);
            progress.set_message(format!("(loss {value:.2})"));
            progress.inc(1);

            if step % validate_every == 0 || step == recipe.steps {
                let mean_loss = losses.iter().sum::<f32>() / losses.len() as f32;
                losses.clear();
                state.step = step;
                state
                    .history
                    .push(self.validate(&network, step, Some(mean_loss))?);
                let report = self.report(&state)?;
                if report.kept.step == step {
                    StoredModel::of(&architecture, &network.valid())?.save(out, &report)?;
                }
                checkpoint.save(&state, &network, &optimizer)?;
                let left = started
                    .elapsed()
                    .mul_f64((recipe.steps - step) as f64 / (step - first_step) as f64);
                let outlook = format!(", {} left", HumanDuration(left));
                progress
                    .suspend(|| self.print(&report.history[report.history.len() - 1], &outlook));
            }
        }
        let report = self.report(&state)?;
        StoredModel::open(Some(out))?.save(out, &report)?;
        checkpoint.remove()?;
        Ok(report)
    }

    fn validate(
        &self,
        network: &TwinEncoders,
        step: usize,
        loss: Option<f32>,
    ) -> Result<Validation> {
        let (network, schedule) = (network.valid(), Schedule::sampling(VALIDATION_FRAMES));
        let score =
            |trial: &Trial| trial.run(&network, &self.device, &schedule, &ProgressBar::hidden());
        Ok(Validation {
            step,
            loss,
            scores: self
                .trials
                .iter()
                .map(score)
                .collect::<Result<_>>()
                .with_context(|| format!("cannot validate step {step}"))?,
        })
    }

    fn report(&self, state: &State) -> Result<Report> {
        let trained = state
            .history
            .iter()
            .filter(|validation| validation.step > 0);
        Ok(Report {
            data: self.sources.clone(),
            validation_files: self
                .job
                .validation
                .iter()
                .map(|path| short_name(path))
                .collect(),
            recipe: state.recipe.clone(),
            kept: trained
                .max_by(|a, b| a.merit().total_cmp(&b.merit()))
                .context("no step was trained")?
                .clone(),
            history: state.history.clone(),
        })
    }

    fn print(&self, validation: &Validation, outlook: &str) {
        let loss = validation
            .loss
            .map(|loss| format!(", loss {loss:.3}"))
            .unwrap_or_default();
        note(format!(
            "Step {} of {}{loss}{outlook}",
            validation.step, self.job.recipe.steps
        ));
        for (index, metrics) in validation.scores.iter().enumerate() {
            let name = self
                .job
                .validation
                .get(index)
                .map_or("held out".into(), |path| short_name(path));
            note(format!("  {metrics}  {name}"));
        }
    }
}
