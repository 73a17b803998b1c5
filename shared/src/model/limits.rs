//! Bounds on every number of an architecture, since a model's file may come from anyone.

use std::ops::RangeInclusive;

use super::{Architecture, HogConfig, InceptionConfig, Layer, TRAITS, TwinConfig};
use crate::prepass::FrameFormat;

const SIDES: RangeInclusive<usize> = 4..=512;
/// InceptionV3 shrinks a smaller picture to nothing.
const INCEPTION_SIDES: RangeInclusive<usize> = 75..=512;
const MOST_WEIGHTS: usize = 200_000_000;
/// These two are for one picture, and are some dozens of times those of the built-in model.
const MOST_MAP_NUMBERS: usize = 2_000_000;
const MOST_PRODUCTS: usize = 2_000_000_000;

#[derive(Debug, thiserror::Error)]
#[error("its {what} is {found}, and must be from {least} to {most}")]
pub struct OutOfBounds {
    what: &'static str,
    found: String,
    least: String,
    most: String,
}

type Checked = Result<(), OutOfBounds>;

fn within<T: PartialOrd + ToString>(
    what: &'static str,
    found: T,
    range: RangeInclusive<T>,
) -> Checked {
    range
        .contains(&found)
        .then_some(())
        .ok_or_else(|| OutOfBounds {
            what,
            found: found.to_string(),
            least: range.start().to_string(),
            most: range.end().to_string(),
        })
}

impl Architecture {
    pub fn ensure_within_limits(&self) -> Checked {
        let FrameFormat { side, line_width } = self.frame();
        within("frame's side", side, SIDES)?;
        within("line_width", line_width, 0.1..=16.0)?;
        match self {
            Self::Twin(twin) => check_twin(twin),
            Self::B1 { inception } => check_inception(inception),
            Self::Slfir { inception, history } => {
                within("history's stride", history.stride, 1..=70)?;
                within("ink_a_frame", history.ink_a_frame, 1e-6..=1e6)?;
                check_inception(inception)
            }
            Self::Hog { hog } => check_hog(hog, 1, 1),
            Self::HogFfn { hog, hidden } => check_hog(hog, *hidden, 1),
            Self::HogPrn {
                hog,
                hidden,
                classes,
            } => check_hog(hog, *hidden, *classes),
        }
    }
}

fn check_twin(twin: &TwinConfig) -> Checked {
    within("photo_side", twin.photo_side, SIDES)?;
    let (size, least) = (
        twin.encoder.embedding_size,
        twin.trait_weights.map_or(1, |_| TRAITS + 2),
    );
    within("embedding_size", size, least..=2048)?;
    for weight in twin.trait_weights.iter().flat_map(|weights| weights.0) {
        within("weight of a trait", weight, -100.0..=100.0)?;
    }
    check_layers(
        &twin.encoder.layers,
        twin.frame.side.max(twin.photo_side),
        size,
    )?;
    (twin.aligner.iter()).try_for_each(|layers| check_layers(layers, twin.frame.side, 4))
}

fn check_layers(layers: &[Layer], mut side: usize, embedding_size: usize) -> Checked {
    within("number of layers", layers.len(), 1..=32)?;
    let (mut inputs, mut weights, mut products) = (3, 0, 0);
    for &Layer { channels, stride } in layers {
        within("layer's channels", channels, 1..=1024)?;
        within("layer's stride", stride, 1..=4)?;
        side = side.div_ceil(stride);
        within(
            "largest map's size",
            side * side * channels,
            1..=MOST_MAP_NUMBERS,
        )?;
        weights += 9 * inputs * channels;
        products += 9 * inputs * channels * side * side;
        within("number of products", products, 1..=MOST_PRODUCTS)?;
        inputs = channels;
    }
    within(
        "number of weights",
        weights + inputs * side * side * embedding_size,
        1..=MOST_WEIGHTS,
    )
}

fn check_inception(inception: &InceptionConfig) -> Checked {
    within("frame's side", inception.frame.side, INCEPTION_SIDES)?;
    within("number of dimensions", inception.dimensions.len(), 1..=64)?;
    (inception.dimensions.iter()).try_for_each(|&size| within("dimension", size, 2..=2048))
}

fn check_hog(hog: &HogConfig, hidden: usize, classes: usize) -> Checked {
    let side = hog.frame.side;
    within("cell_side", hog.cell_side, side.div_ceil(32)..=side / 2)?;
    within(
        "side's remainder after cell_side",
        side % hog.cell_side,
        0..=0,
    )?;
    within("hidden size", hidden, 1..=16_384)?;
    within("number of classes", classes, 1..=1_000_000)?;
    within(
        "number of weights",
        hidden * (2 * hog.size() + classes),
        1..=MOST_WEIGHTS,
    )
}
