//! The default model: two small encoders, trained on partial drawings.

use anyhow::Result;
use burn::optim::ModuleOptimizer;
use burn::prelude::*;
use sketchless_shared::model::{
    Architecture, EncoderConfig, Layer, TraitWeights, TwinConfig, TwinEncoders,
};
use sketchless_shared::prepass::FrameFormat;

use super::twin_dataset::Dataset;
use super::{Learner, Step, muon};
use crate::evaluation::Schedule;
use crate::model::{Layers, Network};
use crate::photo::{Framing, Lens};
use crate::terminal::note;
use crate::training::job::Inputs;
use crate::training::recipe::Recipe;
use crate::training::run::{Data, Run};
use crate::training::{Job, Report, loss};

/// A drawing says little of baldness and of the shade of hair, so that little has to count for more.
const TRAIT_WEIGHTS: TraitWeights = TraitWeights([0.13, 0.15, 0.15, 0.19, 0.11, 0.23]);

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
    let config = config(job.framing);
    let lens = Lens::of(&Architecture::Twin(config.clone()), job.framing);
    let mut dataset = Dataset::load(pairs, lens)?;
    if validation.is_empty() {
        validation.push(("held out".into(), dataset.hold_out(job.seed)?));
    } else {
        dataset.exclude(&validation)?;
    }
    dataset.add_unpaired(&unpaired, &validation);
    let drawings: usize = validation.iter().map(|(_, cases)| cases.len()).sum();
    let data = Data::new(sources, validation, lens, dataset.fingerprint())?;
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
            learning_rate: 0.014,
            seed: job.seed,
        }),
        schedule: None,
        flags: String::new(),
        out: &job.out,
        device,
    };
    run.complete(TwinLearner { config, dataset })
}

fn config(framing: Framing) -> TwinConfig {
    let layers = [(32, 2), (64, 2), (64, 1), (128, 2), (128, 1), (192, 2)];
    let halving = |channels| Layer {
        channels,
        stride: 2,
    };
    TwinConfig {
        frame: FrameFormat {
            side: 64,
            line_width: 1.2,
        },
        photo_side: 72,
        encoder: EncoderConfig {
            layers: layers
                .map(|(channels, stride)| Layer { channels, stride })
                .into(),
            embedding_size: 128,
        },
        aligner: Some([16, 32, 64, 96, 128].map(halving).into()),
        // Photos that are used whole may be of shoes.
        silhouette: framing == Framing::Face,
        trait_weights: (framing == Framing::Face).then_some(TRAIT_WEIGHTS),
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

    fn step(
        &self,
        twin: &TwinEncoders,
        recipe: &Recipe,
        step: usize,
        _device: &Device,
    ) -> Result<Step> {
        let examples = self.dataset.batch(step, recipe, &self.config);
        // Shape is learned first, and the traits on what the encoders can see by then.
        let has_traits = self.config.trait_weights.is_some() && step * 9 > recipe.steps * 5;
        Ok(
            twin.differentiate(&examples, |frames, photos| match has_traits {
                true => loss::with_traits(frames, photos, &examples),
                false => loss::contrastive(frames, photos),
            })?,
        )
    }

    fn validation(&self) -> Schedule {
        Schedule::sampling(10)
    }

    fn network(&self, twin: TwinEncoders, device: &Device) -> Result<Network> {
        Ok(Network {
            architecture: Architecture::Twin(self.config.clone()),
            layers: Layers::Twin(twin.frozen(&self.config)),
            device: device.clone(),
        })
    }
}
