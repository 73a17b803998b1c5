//! InceptionV3, up to its last feature map.

mod maps;
mod plan;

use burn::module::{Param, RunningState};
use burn::nn::{BatchNorm, BatchNormConfig};
use burn::prelude::*;
use burn::store::{ModuleStore, SafetensorsStore, bridge};
use burn::tensor::activation::relu;

use super::picture::Picture;
use crate::rows::uploaded;
use maps::Maps;
use plan::{Convolution, Step};

pub const CHANNELS: usize = 2048;
const STEM_PICTURES: usize = 4;
const IMAGENET_MEAN: [f32; 3] = [0.485, 0.456, 0.406];
const IMAGENET_DEVIATION: [f32; 3] = [0.229, 0.224, 0.225];

#[derive(Module, Debug)]
pub struct Inception {
    /// The stem, then the Inception blocks.
    blocks: Vec<Block>,
}

#[derive(Module, Debug)]
struct Block {
    /// In the order in which `steps` names them.
    units: Vec<Unit>,
    #[module(skip)]
    steps: Vec<Step>,
}

/// A convolution with BatchNorm and ReLU.
#[derive(Module, Debug)]
struct Unit {
    /// `[window area * input channels, output channels]`
    kernel: Param<Tensor<2>>,
    norm: BatchNorm,
    #[module(skip)]
    timm_name: String,
    #[module(skip)]
    timm_shape: [usize; 4],
}

#[derive(Debug, thiserror::Error)]
#[error("they are not timm's InceptionV3: {0} is missing, damaged or of another shape")]
pub struct NotInception(String);

impl Inception {
    /// A network whose kernels are zeros, to load weights into.
    pub fn blank(device: &Device) -> Self {
        let mut channels = 3;
        let blocks = plan::blocks().map(|(prefix, steps)| {
            let mut units = Vec::new();
            channels = walk_channels(&steps, channels, &mut |convolution, inputs| {
                units.push(Unit::blank(prefix, convolution, inputs, device));
            });
            Block { units, steps }
        });
        let blocks = blocks.into();
        Self { blocks }
    }

    pub fn from_timm(safetensors: Vec<u8>, device: &Device) -> Result<Self, NotInception> {
        let mut store = SafetensorsStore::from_bytes(Some(safetensors));
        let mut network = Self::blank(device);
        for unit in network.blocks.iter_mut().flat_map(|block| &mut block.units) {
            let mut read = |part: &str, shape: &[usize]| {
                let name = format!("{}.{part}", unit.timm_name);
                let found = store.get_tensor(&name).ok().flatten();
                found
                    .filter(|tensor| tensor.shape[..] == *shape)
                    .and_then(|tensor| bridge::to_data(tensor).ok())
                    .ok_or(NotInception(name))
            };
            let kernel = Tensor::<4>::from_data(read("conv.weight", &unit.timm_shape)?, device);
            let shape = &unit.timm_shape[..1];
            let mut vector = |part| Ok(Tensor::from_data(read(part, shape)?, device));
            unit.norm.gamma = Param::from_tensor(vector("bn.weight")?);
            unit.norm.beta = Param::from_tensor(vector("bn.bias")?);
            unit.norm.running_mean = RunningState::new(vector("bn.running_mean")?);
            unit.norm.running_var = RunningState::new(vector("bn.running_var")?);
            // Copying the kernel's data out and back lays it in memory in its new order.
            let kernel = kernel.permute([2, 3, 1, 0]).flatten::<2>(0, 2).into_data();
            unit.kernel = Param::from_data(kernel, device);
        }
        Ok(network)
    }

    /// Fixes the weights and the statistics of the layers before the first Inception block.
    pub fn with_frozen_stem(mut self) -> Self {
        self.blocks[0] = self.blocks[0].clone().freeze();
        self
    }

    /// Takes pictures of 75 pixels or more to maps of 2,048 channels.
    pub fn forward(&self, pictures: &[Picture], device: &Device) -> Maps {
        let through = |maps, block: &Block| run(&block.steps, maps, &mut block.units.iter());
        // The stem's windows are the largest by far, so it takes a few pictures at a time.
        let parts = pictures.chunks(STEM_PICTURES);
        let stems = parts.map(|part| through(standardised(part, device), &self.blocks[0]));
        let maps = Maps::join(stems.collect(), 0);
        self.blocks[1..].iter().fold(maps, through)
    }
}

impl Unit {
    fn blank(prefix: &str, convolution: &Convolution, inputs: usize, device: &Device) -> Self {
        let (channels, window) = (convolution.channels, convolution.window);
        let norm = BatchNormConfig::new(channels).with_epsilon(1e-3);
        Self {
            kernel: Param::from_tensor(Tensor::zeros([window.area() * inputs, channels], device)),
            norm: norm.init(device),
            timm_name: format!("{prefix}{}", convolution.name),
            timm_shape: [channels, inputs, window.height, window.width],
        }
    }

    fn forward(&self, maps: Maps, convolution: &Convolution) -> Maps {
        let windows = maps.windows(convolution.window);
        let mut maps = windows.map(|rows| rows.matmul(self.kernel.val()));
        // The same as averaging before a 1x1 convolution, on far fewer channels.
        if convolution.averaged {
            maps = maps.average();
        }
        maps.map(|rows| relu(self.norm.forward(rows)))
    }
}

fn standardised(pictures: &[Picture], device: &Device) -> Maps {
    let standardise = |pixel: [u8; 3]| {
        [0, 1, 2].map(|channel| {
            (f32::from(pixel[channel]) / 255.0 - IMAGENET_MEAN[channel])
                / IMAGENET_DEVIATION[channel]
        })
    };
    let pixels = pictures.iter().flat_map(|picture| picture.pixels());
    let pixels: Vec<_> = pixels.map(standardise).collect();
    let count = pixels.len();
    Maps {
        rows: uploaded(pixels.into_flattened(), [count, 3], device),
        side: (count / pictures.len()).isqrt(),
    }
}

/// Shows `visit` each convolution with its input channels, and returns the output channels.
fn walk_channels(
    steps: &[Step],
    channels: usize,
    visit: &mut impl FnMut(&Convolution, usize),
) -> usize {
    steps.iter().fold(channels, |channels, step| match step {
        Step::Convolve(convolution) => {
            visit(convolution, channels);
            convolution.channels
        }
        Step::MaxPool => channels,
        Step::Branches(branches) => branches
            .iter()
            .map(|branch| walk_channels(branch, channels, visit))
            .sum(),
    })
}

fn run(steps: &[Step], maps: Maps, units: &mut std::slice::Iter<Unit>) -> Maps {
    steps.iter().fold(maps, |maps, step| match step {
        Step::Convolve(convolution) => units
            .next()
            .expect("each convolution has a unit")
            .forward(maps, convolution),
        Step::MaxPool => maps.maximum(),
        Step::Branches(branches) => {
            let outputs = branches.iter().map(|steps| run(steps, maps.clone(), units));
            Maps::join(outputs.collect(), 1)
        }
    })
}
