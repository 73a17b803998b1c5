//! Trains the small photo encoder to give the teacher's embeddings.

use anyhow::{Result, ensure};
use burn::module::{Module, Param};
use burn::optim::{AdamWConfig, GradientsParams};
use burn::tensor::{Device, Tensor};
use image::RgbImage;
use rand::RngExt;
use rand::seq::IndexedRandom;
use rayon::prelude::*;
use sketchless_core::embedding::Embedding;
use sketchless_core::geometry::Bounds;
use sketchless_core::random::{Random, roughly_normal};
use sketchless_faces::{Cutout, Region};
use sketchless_model::dual_encoder::MobileNet;
use sketchless_model::{from_rows, read_rows};
use sketchless_terminal::{note, progress_bar};

use super::examples::Example;
use super::space::{Space, explained};
use crate::augmentation::view::View;
use crate::checkpoint::{Checkpoint, State};
use crate::error::TrainingError;
use crate::recipe::Recipe;

const SAVE_EVERY: usize = 250;
const ONE_HELD_OUT_IN: usize = 50;

pub struct StudentData<'a> {
    training: Vec<(&'a RgbImage, Embedding)>,
    held_out: Vec<(&'a RgbImage, Embedding)>,
    side: u32,
    /// See [`Space::emphasis`]. The encoder learns the emphasised embeddings.
    emphasis: [Tensor<2>; 2],
    fingerprint: String,
}

impl<'a> StudentData<'a> {
    pub fn new(examples: &'a [Example], space: &Space, side: usize) -> Result<Self> {
        let targets = space
            .photo
            .apply(&Vec::from_iter(examples.iter().map(|it| &it.teachers)))?;
        let mut all: Vec<_> = examples.iter().zip(targets).collect();
        all.sort_by_key(|(it, _)| *it.file.as_bytes());
        // All the versions of a photo stay on one side.
        let last_held_out = *all[all.len() / ONE_HELD_OUT_IN].0.file.as_bytes();
        let count = all.partition_point(|(it, _)| *it.file.as_bytes() <= last_held_out);
        let mut hasher = blake3::Hasher::new();
        for (example, _) in &all {
            hasher.update(example.file.as_bytes());
        }
        let mut held_out: Vec<_> = all
            .into_iter()
            .map(|(it, target)| (&it.picture, target))
            .collect();
        let training = held_out.split_off(count);
        Ok(Self {
            training,
            held_out,
            side: side as u32,
            emphasis: space.emphasis.clone(),
            fingerprint: hasher.finalize().to_string(),
        })
    }

    /// Returns the encoder, and how much it explains of the held-out photos.
    pub fn train(
        &self,
        init: impl Fn(&Device) -> Result<MobileNet>,
        recipe: &Recipe,
        checkpoint: &Checkpoint,
        device: &Device,
    ) -> Result<(MobileNet, f32)> {
        let fixed = init(&Device::flex())?.on_cpu();
        let device = device.clone().autodiff();
        device.seed(recipe.seed);
        let (mut network, mut optimizer) = (
            init(&device)?,
            AdamWConfig::new().with_weight_decay(0.02).init(),
        );
        let mut state = State::new(recipe.clone(), String::new(), self.fingerprint.clone());
        if checkpoint.exists() {
            (state, network, optimizer) = checkpoint.resume(&state, network, optimizer)?;
            note(format!(
                "Resuming from step {} of {}.",
                state.step, recipe.steps
            ));
        }
        let batch = |step: usize| -> (Vec<_>, Vec<_>) {
            let chosen = Vec::from_iter(
                self.training
                    .sample(&mut recipe.random(step, 0), recipe.batch),
            );
            let example = |(slot, (picture, target)): (usize, &(&RgbImage, Embedding))| {
                let view = varied(picture, self.side, &mut recipe.random(step, slot + 1));
                (fixed.early_maps(&view), target.clone())
            };
            chosen.into_par_iter().enumerate().map(example).unzip()
        };
        let progress = progress_bar("Teaching the photo encoder", recipe.steps)
            .with_position(state.step as u64);
        let mut next_batch = batch(state.step + 1);
        for step in state.step + 1..=recipe.steps {
            let (maps, targets) = next_batch;
            let targets =
                read_rows(from_rows(&targets, &Device::flex()).matmul(self.emphasis[0].clone()))?;
            let loss;
            (next_batch, network, loss) = std::thread::scope(|scope| {
                let next = scope.spawn(|| batch(step + 1));
                let error = network.forward(&maps) - from_rows(&targets, &device);
                let loss = error.square().sum_dim(1).mean();
                let gradients = GradientsParams::from_grads(loss.backward(), &network);
                let network = optimizer.step(recipe.learning_rate_at(step), network, gradients);
                (
                    next.join().expect("making a batch does not panic"),
                    network,
                    loss,
                )
            });
            let loss = loss.try_into_vec_as::<f32>()?[0];
            ensure!(loss.is_finite(), TrainingError::Diverged(step));
            progress.inc(1);
            if step % SAVE_EVERY == 0 {
                state.step = step;
                checkpoint.save(&state, &network, &optimizer)?;
                let share = 100.0 * self.validate(&self.without_emphasis(&network));
                progress.suspend(|| {
                    note(format!(
                        "Step {step} of {}, loss {loss:.3}, {share:.1}% explained",
                        recipe.steps
                    ))
                });
            }
        }
        let network = self.without_emphasis(&network);
        let share = self.validate(&network);
        Ok((network, share))
    }

    /// A copy on the CPU, whose last layer also undoes the emphasis.
    fn without_emphasis(&self, network: &MobileNet) -> MobileNet {
        let mut network = network.valid().to_device(&Device::flex());
        let (output, undo) = (&mut network.output, &self.emphasis[1]);
        output.weight = Param::from_tensor(output.weight.val().matmul(undo.clone()));
        let undone =
            |bias: Param<Tensor<1>>| bias.val().unsqueeze().matmul(undo.clone()).flatten(0, 1);
        output.bias = output.bias.take().map(undone).map(Param::from_tensor);
        network
    }

    fn validate(&self, network: &MobileNet) -> f32 {
        let network = network.on_cpu();
        let embed = |(picture, _): &(&RgbImage, _)| {
            network.embed_both_ways(&whole_cutout(picture).square(self.side))
        };
        let guesses: Vec<_> = self.held_out.par_iter().map(embed).collect();
        explained(self.held_out.iter().map(|(_, target)| target).zip(guesses))
    }
}

fn whole_cutout(picture: &RgbImage) -> Cutout {
    Cutout {
        region: Region::WHOLE,
        picture: picture.clone(),
        place: Bounds {
            min: [0.0; 2],
            max: [1.0; 2],
        },
    }
}

/// Flips, zooms and bends the picture. Its colours change only slightly, since they are part of its meaning.
fn varied(picture: &RgbImage, side: u32, random: &mut Random) -> RgbImage {
    let mut view = View::of_head(&whole_cutout(picture), 0.0, random).photo(side);
    let (contrast, brightness) = (random.random_range(0.85..1.15), roughly_normal(random, 8.0));
    let shades: [u8; 256] =
        std::array::from_fn(|shade| (128.5 + (shade as f32 - 128.0) * contrast + brightness) as u8);
    view.iter_mut()
        .for_each(|shade| *shade = shades[usize::from(*shade)]);
    view
}
