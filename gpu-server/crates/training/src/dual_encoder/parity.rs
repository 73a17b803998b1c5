//! The default model on a device, held to the CPU in what it embeds and in what it would learn.

use anyhow::{Result, bail};
use burn::module::{Module, ModuleVisitor, Param};
use burn::prelude::*;
use burn::tensor::Gradients;
use serde::Serialize;
use sketchless_core::embedding::{similarity, with_unit_length};
use sketchless_core::random::random;
use sketchless_engine::{ModelSource, StoredModel};
use sketchless_faces::PhotoFormat;
use sketchless_model::FeatureCache;
use sketchless_model::dual_encoder::Example;
use sketchless_portraits::SamplePortrait;

use crate::augmentation::augment;
use crate::augmentation::subject::Subject;
use crate::loss;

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
        let model = StoredModel::open(ModelSource::Default)?;
        let Some(config) = model.architecture.as_dual_encoder() else {
            bail!("the built-in model is not of the default recipe");
        };
        let example = |index: usize| {
            let (photo, photo_format) = (
                SamplePortrait::new(1, index).photo(),
                PhotoFormat::of(model.architecture.input(), model.framing),
            );
            let (subject, cutouts) = Subject::of(
                &photo,
                photo_format.framing.faces(&photo).pop(),
                Default::default(),
                photo_format,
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
            let mut embeddings = network.encoders.embed_inputs(&Vec::from_iter(
                examples.iter().map(|it| it.frame.clone().into()),
            ))?;
            embeddings.extend(
                network
                    .encoders
                    .embed_photos(&Vec::from_iter(examples.iter().map(|it| it.photo.clone())))?,
            );
            let encoders = model.loaded_into(config.init(&device.clone().autodiff()))?;
            let (_, gradients) = encoders.differentiate(&examples, |frames, photos| {
                loss::with_traits(frames, photos, &examples)
            })?;
            let mut gathered = Gathered(gradients, Vec::new());
            encoders.visit(&mut gathered);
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
