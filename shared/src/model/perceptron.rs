//! The FFN and the PRN of "Adaptive Neural Network for Sketch Based Image Retrieval".

use burn::nn::{Linear, LinearConfig};
use burn::prelude::*;
use burn::tensor::activation::sigmoid;

/// Roughly the mean and the deviation of a HOG value. Sigmoid units learn slowly off centre.
const INPUT_MEAN: f32 = 0.15;
const INPUT_DEVIATION: f32 = 0.125;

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

    /// What the PRN retrieves with.
    pub fn hidden(&self, descriptors: Tensor<2>) -> Tensor<2> {
        sigmoid(
            self.hidden
                .forward((descriptors - INPUT_MEAN) / INPUT_DEVIATION),
        )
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
