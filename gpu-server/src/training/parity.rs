//! The default model on a device, held to the CPU in what it embeds and in what it would learn.

use anyhow::{Result, bail};
use burn::module::{Module, ModuleVisitor, Param};
use burn::prelude::*;
use burn::tensor::Gradients;
use serde::Serialize;
use sketchless_shared::embedding::{similarity, with_unit_length};
use sketchless_shared::model::{Architecture, Example};

use super::loss;
use crate::data::sample::Portrait;
use crate::data::subject::Subject;
use crate::data::{augment, random};
use crate::model::{Choice, FeatureCache, StoredModel};
use crate::photo::Lens;

const EXAMPLES: usize = 8;

#[derive(Serialize)]
pub struct Parity {
    /// The largest difference in any number of an embedding of unit length.
    pub embedding_gap: f32,
    /// Between the two gradients of one batch's loss.
    pub gradient_cosine: f32,
}

impl Parity {
    pub fn of(device: &Device) -> Result<Self> {
        let model = StoredModel::open(Choice::Default)?;
        let Architecture::Twin(config) = &model.architecture else {
            bail!("the built-in model is not of the default recipe");
        };
        let example = |index: usize| {
            let (photo, lens) = (
                Portrait::new(1, index).photo(),
                Lens::of(&model.architecture, model.framing),
            );
            let (subject, cutouts) = Subject::of(
                &photo,
                lens.framing.faces(&photo).pop(),
                Default::default(),
                lens,
                false,
            )?;
            Ok(augment::sample(
                &subject,
                &cutouts,
                config,
                augment::SYMBOLS_SHARE,
                &mut random(0, index as u64),
            ))
        };
        let examples: Vec<Example> = (0..EXAMPLES).map(example).collect::<Result<_>>()?;
        let on = |device: &Device| -> Result<[Vec<f32>; 2]> {
            let network = model.clone().on(device, &FeatureCache::holding(0))?;
            let mut embeddings = network.embed_moments(&Vec::from_iter(
                examples.iter().map(|it| it.frame.clone().into()),
            ))?;
            embeddings.extend(
                network
                    .embed_photos(&Vec::from_iter(examples.iter().map(|it| it.photo.clone())))?,
            );
            let twin = model.loaded_into(config.init(&device.clone().autodiff()))?;
            let (_, gradients) = twin.differentiate(&examples, |frames, photos| {
                loss::with_traits(frames, photos, &examples)
            })?;
            let mut gathered = Gathered(gradients, Vec::new());
            twin.visit(&mut gathered);
            Ok([embeddings.concat().concat(), with_unit_length(gathered.1)])
        };
        let ([embeddings, gradient], [expected, expected_gradient]) =
            (on(device)?, on(&Device::flex())?);
        Ok(Self {
            embedding_gap: embeddings
                .iter()
                .zip(expected)
                .map(|(a, b)| (a - b).abs())
                .fold(0.0, f32::max),
            gradient_cosine: similarity(&gradient, &expected_gradient),
        })
    }

    /// Tensor cores multiply with ten bits of mantissa.
    pub fn holds(&self) -> bool {
        self.embedding_gap <= 2e-3 && self.gradient_cosine >= 0.99
    }
}

struct Gathered(Gradients, Vec<f32>);

impl ModuleVisitor for Gathered {
    fn visit_float<const D: usize>(&mut self, weight: &Param<Tensor<D>>) {
        let gradient = weight
            .val()
            .grad(&self.0)
            .and_then(|it| it.try_into_vec_as::<f32>().ok());
        self.1.extend(gradient.unwrap_or_default());
    }
}
