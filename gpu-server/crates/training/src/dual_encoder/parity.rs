//! Checks that a device gives the default model the same embeddings and gradients as the CPU does.

use anyhow::{Context, Result};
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

use crate::augmentation::appearance::PhotoReader;
use crate::augmentation::augment::{DrawingStyles, SYMBOLS_SHARE, sample};
use crate::augmentation::subject::Subject;
use crate::loss;

const EXAMPLES: usize = 8;

#[derive(Serialize)]
pub struct Parity {
    /// The largest difference in any number of an embedding of unit length.
    pub embedding_gap: f32,
    /// The cosine between the device's gradient and the CPU's, for the loss of one batch.
    pub gradient_cosine: f32,
}

impl Parity {
    pub fn of(device: &Device) -> Result<Self> {
        let model = StoredModel::open(ModelSource::Default)?;
        let config = model.architecture.as_dual_encoder();
        let config = config.context("the built-in model is not of the default recipe")?;
        let format = PhotoFormat::of(model.architecture.input(), model.framing);
        let on_cpu = model.loaded_into(config.init(&Device::flex()))?;
        let reader = PhotoReader::of(config, &on_cpu)?;
        let styles = DrawingStyles {
            symbols_share: SYMBOLS_SHARE,
            real_faces: Vec::new(),
        };
        let portraits =
            Vec::from_iter((0..EXAMPLES).map(|index| SamplePortrait::new(1, index).photo()));
        let framed = portraits
            .iter()
            .flat_map(|photo| format.framing.apply(photo.clone()));
        let photos = Vec::from_iter(framed.map(|it| it.pixels(format)));
        let example = |index: usize| {
            let photo = &portraits[index];
            let face = format.framing.faces(photo).pop();
            let (subject, cutouts) = Subject::of(
                photo,
                face,
                Default::default(),
                format,
                false,
                reader.as_ref(),
            )?;
            let random = &mut random(0, index as u64);
            Ok(sample(&subject, &cutouts, config, &styles, random))
        };
        let examples: Vec<Example> = (0..EXAMPLES).map(example).collect::<Result<_>>()?;
        let on = |device: &Device| -> Result<[Vec<f32>; 2]> {
            let network = model
                .clone()
                .load_on(device, &FeatureCache::with_capacity(0))?;
            let frames = Vec::from_iter(examples.iter().map(|it| it.frame.clone().into()));
            let mut embeddings = network.encoders.embed_inputs(&frames)?;
            embeddings.extend(network.encoders.embed_photos(&photos)?);
            let encoders = model.loaded_into(config.init(&device.clone().autodiff()))?;
            let (_, gradients) = encoders.differentiate(&examples, |frames, photos| {
                loss::shape_and_meaning(frames, photos, &examples)
            })?;
            let mut collector = GradientCollector(gradients, Vec::new());
            encoders.visit(&mut collector);
            Ok([embeddings.concat().concat(), with_unit_length(collector.1)])
        };
        let [embeddings, gradient] = on(device)?;
        let [expected, expected_gradient] = on(&Device::flex())?;
        let gaps = embeddings.iter().zip(expected).map(|(a, b)| (a - b).abs());
        Ok(Self {
            embedding_gap: gaps.fold(0.0, f32::max),
            gradient_cosine: similarity(&gradient, &expected_gradient),
        })
    }

    /// The tolerances allow for tensor cores, which multiply with ten bits of mantissa.
    pub fn holds(&self) -> bool {
        self.embedding_gap <= 2e-3 && self.gradient_cosine >= 0.99
    }
}

struct GradientCollector(Gradients, Vec<f32>);

impl ModuleVisitor for GradientCollector {
    fn visit_float<const D: usize>(&mut self, weight: &Param<Tensor<D>>) {
        let gradient = weight.val().grad(&self.0);
        let values = gradient.and_then(|it| it.try_into_vec_as::<f32>().ok());
        self.1.extend(values.unwrap_or_default());
    }
}
