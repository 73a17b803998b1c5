//! The weights of one convolution or linear layer, with its BatchNorm.

use serde::{Deserialize, Serialize};
use sketchless_kernel::{Convolution, DepthwiseConvolution};

use crate::packed;

#[derive(Serialize, Deserialize)]
pub struct LayerWeights {
    /// The side of the kernel, which is 1 for a linear layer.
    pub size: usize,
    pub stride: usize,
    /// By row, column, input and then output.
    #[serde(with = "packed::halves")]
    pub kernel: Vec<f32>,
    /// What each output is multiplied by. Folded into the kernel, it would not fit half precision.
    #[serde(with = "packed::floats")]
    pub scale: Vec<f32>,
    #[serde(with = "packed::floats")]
    pub bias: Vec<f32>,
}

impl LayerWeights {
    fn scaled_kernel(&self) -> Vec<f32> {
        let weights = self.kernel.iter().zip(self.scale.iter().cycle());
        weights.map(|(weight, scale)| weight * scale).collect()
    }

    pub(crate) fn convolution(&self) -> Convolution {
        Convolution::new(self.size, &self.scaled_kernel(), &self.bias)
    }

    pub(crate) fn depthwise(&self) -> DepthwiseConvolution {
        DepthwiseConvolution::new(self.size, self.scaled_kernel(), self.bias.clone())
    }
}
