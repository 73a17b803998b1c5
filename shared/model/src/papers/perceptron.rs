//! The FFN and the PRN of "Adaptive Neural Network for Sketch Based Image Retrieval".

use anyhow::Result;
use burn::nn::{Linear, LinearConfig};
use burn::prelude::*;
use burn::tensor::DType;
use burn::tensor::activation::sigmoid;
use serde::{Deserialize, Serialize};
use sketchless_core::model_input::{InputFormat, ModelInput, PhotoPixels};

use super::hog::HogConfig;
use super::picture::Picture;
use crate::feature_cache::FeatureCache;
use crate::limits::{MOST_WEIGHTS, within};
use crate::network::{BoxedEncoders, ByHead, Encoders, ModelConfig};
use crate::rows::{from_rows, read_heads};
use crate::weights::{weights_of, with_weights};

/// Roughly the mean and the deviation of a HOG value. Sigmoid units learn slowly off centre.
const INPUT_MEAN: f32 = 0.15;
const INPUT_DEVIATION: f32 = 0.125;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct FfnConfig {
    pub hog: HogConfig,
    pub hidden: usize,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct PrnConfig {
    pub hog: HogConfig,
    pub hidden: usize,
    pub classes: usize,
}

/// HOG descriptors through one hidden layer of sigmoid units.
#[derive(Module, Debug)]
pub struct Perceptron {
    hidden: Linear,
    output: Linear,
}

impl Perceptron {
    pub fn new(inputs: usize, hidden: usize, outputs: usize, device: &Device) -> Self {
        Self {
            hidden: LinearConfig::new(inputs, hidden).init(device),
            output: LinearConfig::new(hidden, outputs).init(device),
        }
    }

    /// `is_prn` says whether it was trained as the PRN or as the FFN.
    pub fn into_encoders(self, hog: HogConfig, is_prn: bool) -> Box<dyn Encoders> {
        Box::new(PerceptronEncoders {
            perceptron: self,
            hog,
            is_prn,
        })
    }

    /// What the PRN retrieves with.
    pub fn hidden(&self, descriptors: Tensor<2>) -> Tensor<2> {
        let standardised = (descriptors - INPUT_MEAN) / INPUT_DEVIATION;
        sigmoid(self.hidden.forward(standardised))
    }

    /// What the PRN's softmax takes. The shifts here and below only change where the biases start.
    pub fn logits(&self, descriptors: Tensor<2>) -> Tensor<2> {
        self.output.forward(self.hidden(descriptors) - 0.5)
    }

    /// The FFN's guess at the descriptor of each sketch's photo.
    pub fn photo_descriptors(&self, sketch_descriptors: Tensor<2>) -> Tensor<2> {
        sigmoid(self.logits(sketch_descriptors) + (INPUT_MEAN / (1.0 - INPUT_MEAN)).ln())
    }
}

impl ModelConfig for FfnConfig {
    fn input(&self) -> InputFormat {
        self.hog.input()
    }

    fn dimensions(&self) -> Vec<usize> {
        vec![self.hog.size()]
    }

    fn ensure_within_limits(&self) -> Result<()> {
        check_sizes(&self.hog, self.hidden, 1)
    }

    fn load(&self, file: Vec<u8>, device: &Device, _: &FeatureCache) -> Result<BoxedEncoders> {
        let blank = Perceptron::new(self.hog.size(), self.hidden, self.hog.size(), device);
        Ok(with_weights(blank, file)?.into_encoders(self.hog, false))
    }
}

impl ModelConfig for PrnConfig {
    fn input(&self) -> InputFormat {
        self.hog.input()
    }

    fn dimensions(&self) -> Vec<usize> {
        vec![self.hidden]
    }

    fn ensure_within_limits(&self) -> Result<()> {
        check_sizes(&self.hog, self.hidden, self.classes)
    }

    fn load(&self, file: Vec<u8>, device: &Device, _: &FeatureCache) -> Result<BoxedEncoders> {
        let blank = Perceptron::new(self.hog.size(), self.hidden, self.classes, device);
        Ok(with_weights(blank, file)?.into_encoders(self.hog, true))
    }
}

fn check_sizes(hog: &HogConfig, hidden: usize, classes: usize) -> Result<()> {
    hog.ensure_within_limits()?;
    within("hidden size", hidden, 1..=16_384)?;
    within("number of classes", classes, 1..=1_000_000)?;
    let weights = hidden * (2 * hog.size() + classes);
    within("number of weights", weights, 1..=MOST_WEIGHTS)
}

struct PerceptronEncoders {
    perceptron: Perceptron,
    hog: HogConfig,
    is_prn: bool,
}

impl PerceptronEncoders {
    fn embed(&self, pictures: Vec<Picture>) -> Result<ByHead> {
        let device = self.perceptron.hidden.weight.val().device();
        let descriptors = from_rows(&self.hog.describe_all(pictures), &device);
        read_heads(vec![match self.is_prn {
            true => self.perceptron.hidden(descriptors),
            false => self.perceptron.photo_descriptors(descriptors),
        }])
    }
}

impl Encoders for PerceptronEncoders {
    /// The FFN maps a sketch onto a photo's descriptor, so it leaves photos as they are.
    fn embed_photos(&self, photos: &[PhotoPixels]) -> Result<ByHead> {
        match self.is_prn {
            true => self.embed(Picture::of_photos(photos)),
            false => self.hog.embed_photos(photos),
        }
    }

    fn embed_inputs(&self, inputs: &[ModelInput]) -> Result<ByHead> {
        self.embed(Picture::of_inputs(inputs))
    }

    fn weights(&self) -> Result<Vec<u8>> {
        weights_of(&self.perceptron, DType::F32)
    }
}
