//! MediaPipe's three networks, which run on the calling thread. The weights give each layer's size.

use std::sync::LazyLock;

use image::RgbImage;
use sketchless_kernel::Maps;

use crate::layers::{Layer, Layers, read_layers};

pub(crate) static WEIGHTS: [&[u8]; 3] = [
    include_bytes!("../weights/face_detection_full_range.safetensors"),
    include_bytes!("../weights/face_landmark.safetensors"),
    include_bytes!("../weights/selfie_segmentation.safetensors"),
];

macro_rules! built_in {
    ($place:literal) => {{
        static ALL: LazyLock<Vec<Layer>> = LazyLock::new(|| read_layers(WEIGHTS[$place]));
        &mut Layers(ALL.iter())
    }};
}

/// The full-range BlazeFace. For each square of 4x4 pixels, it gives 16 numbers of a face's box and
/// key points, and a logit. The picture's sides are multiples of 32.
pub fn blaze_face(picture: &RgbImage) -> [Vec<f32>; 2] {
    let layers = built_in!(0);
    let blocks = |layers: &mut Layers, maps: &Maps, strides: &[usize]| {
        strides.iter().fold(maps.clone(), |maps, &stride| {
            let narrow = layers.separable(&maps, stride).relu();
            with_shortcut(layers.separable(&narrow, 1), &maps).relu()
        })
    };
    let stem = layers.convolve(&input(picture, -1.0), 2).relu();
    let quarter = blocks(layers, &stem, &[1, 1, 2, 1, 1]);
    let eighth = blocks(layers, &quarter, &[2, 1, 1]);
    let sixteenth = blocks(layers, &eighth, &[2, 1, 1]);
    let mut maps = blocks(layers, &sixteenth, &[2, 1, 1, 1]);
    for (finer, count) in [(sixteenth, 2), (eighth, 2), (quarter, 1)] {
        let enlarged = layers.convolve(&maps, 1).relu().doubled();
        let joined = layers.convolve(&finer, 1).relu().plus(&enlarged);
        maps = blocks(layers, &joined, &[1, 1][..count]);
    }
    let logits = layers.convolve(&maps, 1).values;
    [layers.convolve(&maps, 1).values, logits]
}

/// Face Mesh, for a picture of 192x192. It gives the x, y and z of 468 points, in pixels, and the
/// logit of there being a face.
pub fn face_mesh(picture: &RgbImage) -> [Vec<f32>; 2] {
    let layers = built_in!(1);
    let blocks = |layers: &mut Layers, maps: Maps, strides: &[usize]| {
        strides.iter().fold(maps, |maps, &stride| {
            let sum = with_shortcut(layers.separable(&maps, stride), &maps);
            layers.leaky_relu(sum)
        })
    };
    let stem = layers.convolve(&input(picture, 0.0), 2);
    let stem = layers.leaky_relu(stem);
    let shared = blocks(layers, stem, &[1, 1, 2, 1, 1, 2, 1, 1, 2, 1, 1, 2, 1, 1]);
    [&[2, 1, 1][..], &[2]].map(|strides| {
        let maps = blocks(layers, shared.clone(), strides);
        let narrow = layers.convolve(&maps, 1);
        let narrow = layers.leaky_relu(narrow);
        let last = blocks(layers, narrow, &[1]);
        layers.convolve(&last, 3).values
    })
}

/// The selfie segmenter, a MobileNetV3. For each pixel it gives the probability that it shows a
/// person. The picture's sides are multiples of 16.
pub fn selfie_segmenter(picture: &RgbImage) -> Vec<f32> {
    let layers = built_in!(2);
    let half = layers.convolve(&input(picture, 0.0), 2).hard_swish();
    let mut bottleneck = |maps: &Maps, stride, activation: fn(Maps) -> Maps, is_weighted| {
        let wide = activation(layers.convolve(maps, 1));
        let mut wide = activation(layers.convolve(&wide, stride));
        if is_weighted {
            let weights = layers.channel_weights(&wide);
            wide = wide.scaled(&weights);
        }
        layers.convolve(&wide, 1)
    };
    let quarter = bottleneck(&half, 2, Maps::relu, true);
    let eighth = bottleneck(&quarter, 2, Maps::relu, false);
    let eighth = bottleneck(&eighth, 1, Maps::relu, false).plus(&eighth);
    let mut maps = bottleneck(&eighth, 2, Maps::hard_swish, true);
    for _ in 0..4 {
        maps = bottleneck(&maps, 1, Maps::hard_swish, true).plus(&maps);
    }
    let features = layers.convolve(&maps, 1).relu();
    maps = features.scaled(&layers.convolve(&maps.averaged(), 1).sigmoid().values);
    for finer in [eighth, quarter, half] {
        let enlarged = layers.convolve(&maps.doubled(), 1);
        let weights = layers.channel_weights(&finer.clone().plus(&enlarged));
        let sum = finer.scaled(&weights).plus(&enlarged);
        let joined = layers.convolve(&sum, 1).relu();
        maps = layers.convolve(&joined, 1).relu().plus(&joined);
    }
    // The four channels of the last layer are the four pixels that each of its own stands for.
    let last = layers.convolve(&maps, 1).sigmoid();
    let pixel =
        |(x, y, _)| last.pixel(y as usize / 2, x as usize / 2)[(y % 2 * 2 + x % 2) as usize];
    picture.enumerate_pixels().map(pixel).collect()
}

/// Black becomes `black`, and white becomes 1.
fn input(picture: &RgbImage, black: f32) -> Maps {
    let value = |&shade: &u8| black + f32::from(shade) * (1.0 - black) / 255.0;
    Maps {
        values: picture.iter().map(value).collect(),
        height: picture.height() as usize,
        width: picture.width() as usize,
        channels: 3,
    }
}

/// Adds a block's input to its output, after halving it if the block has halved its size.
fn with_shortcut(output: Maps, input: &Maps) -> Maps {
    match output.height < input.height {
        true => output.plus(&input.max_pooled()),
        false => output.plus(input),
    }
}
