//! The sizes of a dual encoder's layers, and their limits.

use anyhow::{Result, ensure};
use burn::nn::Initializer;
use burn::tensor::Device;
use serde::{Deserialize, Serialize};
use sketchless_core::model_input::{InputFormat, SketchForm};
use sketchless_core::prepass;
use sketchless_core::prepass::FrameFormat;
use sketchless_core::words::Vocabulary;
use sketchless_encoders::{PHOTO_CHANNELS, TRAITS, TraitWeights, alignment};

use super::encoder::{EncoderConfig, Layer};
use super::frozen::FrozenDualEncoder;
use super::meaning::MeaningConfig;
use super::network::DualEncoder;
use crate::feature_cache::FeatureCache;
use crate::limits::{MOST_WEIGHTS, SIDES, check_frame, within};
use crate::network::{BoxedEncoders, ModelConfig};
use crate::rows::read_rows;
use crate::teacher::Teacher;
use crate::weights::with_weights;

/// Limits on the work for one picture, some dozens of times what the built-in model needs.
const MOST_MAP_NUMBERS: usize = 2_000_000;
const MOST_PRODUCTS: usize = 2_000_000_000;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct DualEncoderConfig {
    pub frame: FrameFormat,
    pub photo_side: usize,
    pub encoder: EncoderConfig,
    /// The layers of the network that finds a drawing's [`alignment::Alignment`], if there is one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub aligner: Option<Vec<Layer>>,
    /// Whether the photo encoder is shown the person's silhouette, in place of green.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub silhouette: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub trait_weights: Option<TraitWeights>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub meaning: Option<MeaningConfig>,
    /// How many rows [`DualEncoder::damping`] has, if the model has that.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub damped_directions: Option<usize>,
}

impl DualEncoderConfig {
    pub fn init(&self, device: &Device) -> DualEncoder {
        let sketch_channels = prepass::CHANNELS + usize::from(self.aligner.is_some());
        let aligner = self.aligner.clone().map(|layers| EncoderConfig {
            layers,
            embedding_size: alignment::NUMBERS,
        });
        let sketch = EncoderConfig {
            layers: self.encoder.layers.clone(),
            embedding_size: self.encoder.embedding_size + self.meaning_size(),
        };
        let no_damping = |rows| Initializer::Zeros.init([rows, self.dimensions()[0]], device);
        DualEncoder {
            damping: self.damped_directions.map(no_damping),
            meaning: self.meaning.as_ref().map(|meaning| meaning.init(device)),
            sketch: sketch.init(sketch_channels, self.frame.side, device),
            photo: self.encoder.init(PHOTO_CHANNELS, self.photo_side, device),
            aligner: aligner.map(|config| config.init(prepass::CHANNELS, self.frame.side, device)),
            frame_side: self.frame.side,
            photo_side: self.photo_side,
        }
    }

    pub fn uses_teacher(&self) -> bool {
        self.meaning.as_ref().is_some_and(|it| it.uses_teacher)
    }

    pub fn load_with(
        &self,
        teacher: Option<Teacher>,
        file: Vec<u8>,
        device: &Device,
    ) -> Result<BoxedEncoders> {
        ensure!(
            teacher.is_some() == self.uses_teacher(),
            "the model needs its teacher"
        );
        let encoders = with_weights(self.init(device), file)?;
        // Trying the encoders once would not reach every row of these.
        let words = encoders.meaning.as_ref().map(|it| &it.words);
        for table in words.into_iter().chain(&encoders.damping) {
            read_rows(table.val())?;
        }
        Ok(Box::new(FrozenDualEncoder::new(self, encoders, teacher)))
    }

    fn meaning_size(&self) -> usize {
        self.meaning.as_ref().map_or(0, |meaning| meaning.size)
    }
}

impl ModelConfig for DualEncoderConfig {
    fn input(&self) -> InputFormat {
        InputFormat {
            frame: self.frame,
            history: None,
            sketch: SketchForm::Traced,
            photo_side: self.photo_side,
            silhouette: self.silhouette,
            meaning_side: self.meaning.as_ref().map(MeaningConfig::input_side),
        }
    }

    fn vocabulary(&self) -> Option<&Vocabulary> {
        self.meaning.as_ref().map(|meaning| &meaning.vocabulary)
    }

    fn dimensions(&self) -> Vec<usize> {
        vec![2 * self.encoder.embedding_size + self.meaning_size()]
    }

    fn load(&self, file: Vec<u8>, device: &Device, _: &FeatureCache) -> Result<BoxedEncoders> {
        self.load_with(None, file, device)
    }

    fn ensure_within_limits(&self) -> Result<()> {
        check_frame(self.frame, SIDES)?;
        within("photo_side", self.photo_side, SIDES)?;
        let size = self.encoder.embedding_size;
        let least = self.trait_weights.map_or(1, |_| TRAITS + 2);
        within("embedding_size", size, least..=2048)?;
        for weight in self.trait_weights.iter().flat_map(|weights| weights.0) {
            within("weight of a trait", weight, -100.0..=100.0)?;
        }
        self.meaning
            .iter()
            .try_for_each(MeaningConfig::ensure_within_limits)?;
        within(
            "damped_directions",
            self.damped_directions.unwrap_or(1),
            1..=256,
        )?;
        let side = self.frame.side.max(self.photo_side);
        check_layers(&self.encoder.layers, side, size + self.meaning_size())?;
        (self.aligner.iter()).try_for_each(|layers| check_layers(layers, self.frame.side, 4))
    }
}

fn check_layers(layers: &[Layer], mut side: usize, embedding_size: usize) -> Result<()> {
    within("number of layers", layers.len(), 1..=32)?;
    let (mut inputs, mut weights, mut products) = (3, 0, 0);
    for &Layer { channels, stride } in layers {
        within("layer's channels", channels, 1..=1024)?;
        within("layer's stride", stride, 1..=4)?;
        side = side.div_ceil(stride);
        let numbers = side * side * channels;
        within("largest map's size", numbers, 1..=MOST_MAP_NUMBERS)?;
        weights += 9 * inputs * channels;
        products += 9 * inputs * channels * side * side;
        within("number of products", products, 1..=MOST_PRODUCTS)?;
        inputs = channels;
    }
    weights += inputs * side * side * embedding_size;
    within("number of weights", weights, 1..=MOST_WEIGHTS)
}
