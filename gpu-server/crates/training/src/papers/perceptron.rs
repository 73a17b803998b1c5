//! The FFN and the PRN, on HOG descriptors.

use anyhow::Result;
use burn::nn::loss::CrossEntropyLossConfig;
use burn::prelude::*;
use rand::seq::{IndexedRandom, index};
use rayon::prelude::*;
use sketchless_core::embedding::Embedding;
use sketchless_core::metrics::ScoredFrames;
use sketchless_core::prepass::rasterise;
use sketchless_core::random::Random;
use sketchless_model::papers::{FfnConfig, HogConfig, PLAIN_HOG, Perceptron, Picture, PrnConfig};
use sketchless_model::{Architecture, Network, from_rows};

use super::examples::{self, SketchedPhoto, pen_drawing};
use crate::augmentation::crop::Crop;
use crate::inputs::Inputs;
use crate::job::{Job, RecipeKind};
use crate::learner::{Learner, Loss, Step, differentiated};
use crate::recipe::Recipe;
use crate::report::TrainingReport;
use crate::run::Run;

const HOG: HogConfig = PLAIN_HOG;
const HIDDEN: usize = 1024;
/// How many crops of each pair are made. One in [`PEN_EVERY`] has the sketch redrawn with a pen.
const VIEWS: usize = 12;
const PEN_EVERY: usize = 3;

struct PerceptronLearner {
    /// Whether this is the PRN.
    classifies: bool,
    /// For each photo, the descriptors of a sketch and of the photo in each view.
    views: Vec<Vec<[Embedding; 2]>>,
}

pub fn train(job: &Job, inputs: Inputs, device: &Device) -> Result<TrainingReport> {
    let (subjects, data) = examples::load(job, inputs, HOG.frame.side)?;
    let classifies = job.kind == RecipeKind::HogPrn;
    let own = Recipe {
        steps: 3000,
        batch: 32,
        learning_rate: if classifies { 2e-4 } else { 1e-3 },
        seed: job.seed,
    };
    let recipe = job.overrides.apply(own.clone());
    let views = (subjects.par_iter().enumerate())
        .map(|(place, subject)| describe(subject, recipe.random(0, place)))
        .collect();
    let remark = if recipe == own { "" } else { ", altered" };
    let run = Run {
        job,
        data: &data,
        schedule: Some(format!("standard{remark}")),
        recipe,
        flags: job.flags(),
        out: &job.out,
        device,
    };
    run.complete(PerceptronLearner { classifies, views })
}

fn describe(subject: &SketchedPhoto, mut random: Random) -> Vec<[Embedding; 2]> {
    let view = |view: usize| {
        let crop = Crop::new(view % 2 == 1, &mut random);
        let episode = subject.any_episode(&mut random);
        let frame = match view % PEN_EVERY {
            0 => rasterise(&pen_drawing(episode, crop, &mut random), HOG.frame),
            _ => crop.of_page(&episode.sketch.page).frame(HOG.frame),
        };
        let photo = crop.of_photo(&subject.photo, HOG.frame.side);
        [Picture::Frame(&frame), Picture::Photo(&photo)].map(|picture| HOG.describe(picture))
    };
    (0..VIEWS).map(view).collect()
}

impl Learner for PerceptronLearner {
    type Trained = Perceptron;

    fn init(&self, device: &Device) -> Result<Perceptron> {
        let outputs = match self.classifies {
            true => self.views.len(),
            false => HOG.size(),
        };
        Ok(Perceptron::new(HOG.size(), HIDDEN, outputs, device))
    }

    fn loss(&self, network: &Perceptron, step: &Step) -> Result<Loss> {
        let (recipe, device, step) = (step.recipe, step.device, step.number);
        let (mut random, count) = (recipe.random(step, 0), self.views.len());
        let classes = index::sample(&mut random, count, recipe.batch.min(count)).into_vec();
        let views: Vec<_> = (classes.iter())
            .filter_map(|&class| self.views[class].choose(&mut random))
            .collect();
        let rows = |side: usize| Vec::from_iter(views.iter().map(|view| &view[side]));
        let [sketches, photos] = [0, 1].map(|side| from_rows(&rows(side), device));
        if !self.classifies {
            let errors = network.photo_descriptors(sketches) - photos;
            let loss = errors.square().sum() / (2 * views.len()) as f32;
            return Ok(differentiated(loss));
        }
        let classes: Vec<_> = classes.iter().map(|&class| class as i32).collect();
        let logits = network.logits(Tensor::cat(vec![sketches, photos], 0));
        let classes = Tensor::from_ints(classes.repeat(2).as_slice(), device);
        let loss = CrossEntropyLossConfig::new().init(device);
        Ok(differentiated(loss.forward(logits, classes)))
    }

    fn validation(&self) -> ScoredFrames {
        ScoredFrames::Finished
    }

    fn network(&self, perceptron: Perceptron, _: &Device) -> Result<Network> {
        let (hog, hidden, classes) = (HOG, HIDDEN, self.views.len());
        Ok(Network {
            architecture: match self.classifies {
                true => Architecture::HogPrn(PrnConfig {
                    hog,
                    hidden,
                    classes,
                }),
                false => Architecture::HogFfn(FfnConfig { hog, hidden }),
            },
            encoders: perceptron.into_encoders(hog, self.classifies),
        })
    }
}
