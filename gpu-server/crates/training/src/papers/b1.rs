//! The first stage: InceptionV3, attention and linear maps, on finished sketches.

use anyhow::{Context, Result};
use burn::module::ParamGroup;
use burn::optim::lr_scheduler::module_lr_scheduler::{ModuleLearningRate, ModuleLrScheduler};
use burn::prelude::*;
use rand::RngExt;
use rand::seq::IndexedRandom;
use rayon::prelude::*;
use sketchless_core::metrics::ScoredFrames;
use sketchless_core::model_input::{FRAMES, PhotoPixels};
use sketchless_core::prepass::{Frame, rasterise};
use sketchless_core::random::Random;
use sketchless_model::papers::{B1, B1Config, Inception, InceptionConfig, Picture};
use sketchless_model::{Architecture, FeatureCache, Network};

use super::examples::{SketchedPhoto, pen_drawing};
use crate::augmentation::crop::Crop;
use crate::learner::{Learner, Loss, Step, differentiated};
use crate::loss;
use crate::preset::Preset;
use crate::recipe::Recipe;

/// The attention and the linear maps learn this many times as fast as the Inception blocks.
const NEW_LAYERS_RATE_FACTOR: f64 = 10.0;

pub struct B1Learner<'a> {
    /// The bytes of timm's pretrained InceptionV3.
    pub weights: Vec<u8>,
    pub preset: Preset,
    pub config: InceptionConfig,
    pub subjects: &'a [SketchedPhoto],
}

impl B1Learner<'_> {
    /// Crops a photo and one of its sketches, which is in pencil or in pen with equal chance.
    fn sample(&self, subject: &SketchedPhoto, mut random: Random) -> Result<(Frame, PhotoPixels)> {
        let (format, flipped) = (self.config.frame, random.random());
        let [crop, other] = [0, 1].map(|_| Crop::new(flipped, &mut random));
        let shares_crop = self.preset.settings().shares_crop;
        let photo_crop = if shares_crop { crop } else { other };
        let episode = subject.any_episode(&mut random);
        let frame = match random.random() {
            true => rasterise(&pen_drawing(episode, crop, &mut random), format),
            false => crop.of_page(&episode.page(FRAMES)?).frame(format),
        };
        Ok((frame, photo_crop.of_photo(&subject.photo, format.side)))
    }
}

impl Learner for B1Learner<'_> {
    type Trained = B1;

    fn init(&self, device: &Device) -> Result<B1> {
        let inception = Inception::from_timm(self.weights.clone(), device)
            .context("cannot start from the weights of --inception")?;
        let inception = inception.with_frozen_stem();
        Ok(B1::new(inception, &self.config.dimensions, device))
    }

    fn rate(&self, recipe: &Recipe, step: usize) -> ModuleLearningRate {
        let rate = self.preset.learning_rate_at(recipe, step);
        ModuleLrScheduler::new(rate * NEW_LAYERS_RATE_FACTOR)
            .with_group(ParamGroup::from_predicate("inception"), rate)
            .step()
    }

    fn loss(&self, b1: &B1, step: &Step) -> Result<Loss> {
        let (recipe, device, step) = (step.recipe, step.device, step.number);
        let random = &mut recipe.random(step, 0);
        let subjects: Vec<_> = self.subjects.sample(random, recipe.batch).collect();
        let samples = subjects.par_iter().enumerate();
        let samples: Vec<_> = samples
            .map(|(slot, subject)| self.sample(subject, recipe.random(step, slot + 1)))
            .collect::<Result<_>>()?;
        // Frames and photos share one batch, so that BatchNorm learns statistics that fit both.
        let frames = samples.iter().map(|(frame, _)| Picture::Frame(frame));
        let photos = samples.iter().map(|(_, photo)| Picture::Photo(photo));
        let pictures: Vec<_> = frames.chain(photos).collect();
        let heads = b1.heads.forward(b1.backbone.forward(&pictures, device));
        let count = samples.len();
        let half = |both: &Tensor<2>, start: usize| both.clone().narrow(0, start, count);
        let pairs = heads.iter().map(|both| (half(both, 0), half(both, count)));
        Ok(differentiated(loss::triplet(pairs)))
    }

    /// Every frame costs a pass through InceptionV3.
    fn validation(&self) -> ScoredFrames {
        ScoredFrames::sampling(2)
    }

    fn network(&self, b1: B1, device: &Device) -> Result<Network> {
        let inception = self.config.clone();
        Ok(Network {
            architecture: Architecture::B1(B1Config { inception }),
            encoders: b1.into_encoders(&FeatureCache::with_capacity(0), device)?,
        })
    }
}
