//! The default model: two small encoders, trained on partial drawings.

use anyhow::Result;
use burn::optim::ModuleOptimizer;
use burn::prelude::*;
use sketchless_shared::model::{Architecture, EncoderConfig, Layer, TwinConfig, TwinEncoders};
use sketchless_shared::prepass::FrameFormat;

use super::twin_dataset::Dataset;
use super::{Learner, muon};
use crate::evaluation::Schedule;
use crate::model::{Layers, Network};
use crate::terminal::note;
use crate::training::job::Inputs;
use crate::training::recipe::Recipe;
use crate::training::run::{Data, Run};
use crate::training::{Job, Report, loss};

struct TwinLearner {
    config: TwinConfig,
    dataset: Dataset,
}

pub fn train(job: &Job, inputs: Inputs, device: &Device) -> Result<Report> {
    let Inputs {
        pairs,
        unpaired,
        mut validation,
        sources,
    } = inputs;
    let mut dataset = Dataset::load(pairs, job.framing)?;
    if validation.is_empty() {
        validation.push(("held out".into(), dataset.hold_out(job.seed)?));
    } else {
        dataset.exclude(&validation)?;
    }
    dataset.add_unpaired(&unpaired, &validation, job.framing);
    let drawings: usize = validation.iter().map(|(_, cases)| cases.len()).sum();
    let config = config();
    let data = Data::new(
        job,
        sources,
        validation,
        config.photo_side,
        dataset.fingerprint(),
    )?;
    note(format!(
        "Training on {} photos with sketches and {} without, and validating on {drawings} drawings of others.",
        dataset.photo_count(),
        dataset.unpaired_count()
    ));
    let run = Run {
        job,
        data: &data,
        recipe: job.overrides.apply(Recipe {
            steps: 3000,
            batch: 128,
            learning_rate: 7e-3,
            seed: job.seed,
        }),
        schedule: None,
        flags: String::new(),
        out: &job.out,
        device,
    };
    run.complete(TwinLearner { config, dataset })
}

fn config() -> TwinConfig {
    let layers = [(24, 2), (48, 2), (48, 1), (96, 2), (96, 1), (128, 2)];
    TwinConfig {
        frame: FrameFormat {
            side: 64,
            line_width: 1.2,
        },
        photo_side: 64,
        encoder: EncoderConfig {
            layers: layers
                .map(|(channels, stride)| Layer { channels, stride })
                .to_vec(),
            embedding_size: 128,
        },
    }
}

impl Learner for TwinLearner {
    type Trained = TwinEncoders;

    fn init(&self, device: &Device) -> Result<TwinEncoders> {
        Ok(self.config.init(device))
    }

    fn optimizer(&self) -> ModuleOptimizer {
        muon::optimizer()
    }

    fn loss(
        &self,
        twin: &TwinEncoders,
        recipe: &Recipe,
        step: usize,
        device: &Device,
    ) -> Result<Tensor<1>> {
        let (frames, photos) = self.dataset.batch(step, recipe, &self.config);
        let (frames, photos) = twin.forward(&frames, &photos, device);
        Ok(loss::contrastive(frames, photos))
    }

    fn validation(&self) -> Schedule {
        Schedule::sampling(10)
    }

    fn network(&self, twin: TwinEncoders, device: &Device) -> Result<Network> {
        Ok(Network {
            architecture: Architecture::Twin(self.config.clone()),
            layers: Layers::Twin(twin),
            device: device.clone(),
        })
    }
}
