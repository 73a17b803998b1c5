//! What each recipe optimises.

use anyhow::Result;
use burn::optim::lr_scheduler::module_lr_scheduler::ModuleLearningRate;
use burn::optim::{AdamConfig, ModuleOptimizer};
use burn::prelude::*;
use burn::tensor::Gradients;
use sketchless_core::metrics::ScoredFrames;
use sketchless_model::Network;

use crate::recipe::Recipe;

/// A batch's loss, and its gradients.
pub type Loss = (Tensor<1>, Gradients);

pub struct Step<'a> {
    pub number: usize,
    pub recipe: &'a Recipe,
    pub device: &'a Device,
}

pub fn differentiated(loss: Tensor<1>) -> Loss {
    let gradients = loss.backward();
    (loss, gradients)
}

pub trait Learner {
    /// The part of a model that is trained.
    type Trained: Module;

    fn init(&self, device: &Device) -> Result<Self::Trained>;

    /// Slow work on the data, which is done once a checkpoint is known to fit.
    fn prepare(&mut self, _recipe: &Recipe, _device: &Device) -> Result<()> {
        Ok(())
    }

    /// Adam, with PyTorch's epsilon.
    fn optimizer(&self) -> ModuleOptimizer {
        AdamConfig::new().with_epsilon(1e-8).init()
    }

    fn rate(&self, recipe: &Recipe, step: usize) -> ModuleLearningRate {
        recipe.learning_rate_at(step).into()
    }

    fn loss(&self, trained: &Self::Trained, step: &Step) -> Result<Loss>;

    /// The frames that validation scores, to choose which step's model to keep.
    fn validation(&self) -> ScoredFrames;

    fn network(&self, trained: Self::Trained, device: &Device) -> Result<Network>;
}
