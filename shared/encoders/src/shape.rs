//! The aligner, the drawing encoder and the encoder of a photo's shape, which are all of one build.

use anyhow::{Result, ensure};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use sketchless_core::embedding::Embedding;
use sketchless_kernel::{Convolution, Maps, Padding};

use crate::combination::{NotFinite, PictureEncoder};
use crate::layer::LayerWeights;
use crate::pictures::Pictures;

/// For fewer, waking another thread takes longer than the work.
const PICTURES_A_TASK: usize = 8;

#[derive(Serialize, Deserialize)]
pub struct ShapeWeights {
    pub layers: Vec<LayerWeights>,
    /// Takes the last map by row, column and then channel.
    pub head: LayerWeights,
}

pub struct ShapeEncoder {
    /// Each with its stride.
    layers: Vec<(Convolution, usize)>,
    head: Convolution,
}

impl ShapeEncoder {
    pub fn new(weights: &ShapeWeights) -> Self {
        Self {
            layers: weights
                .layers
                .iter()
                .map(|it| (it.convolution(), it.stride))
                .collect(),
            head: weights.head.convolution(),
        }
    }

    fn features(&self, picture: Maps) -> Vec<f32> {
        let through = |maps: Maps, (layer, stride): &(Convolution, usize)| {
            layer.apply_with(&maps, *stride, Padding::Even).relu()
        };
        self.layers.iter().fold(picture, through).values
    }
}

impl PictureEncoder for ShapeEncoder {
    fn embed_pictures(
        &self,
        Pictures {
            values,
            side,
            channels,
        }: Pictures,
    ) -> Result<Vec<Embedding>> {
        let each = side * side * channels;
        let embed = |pictures: &[f32]| {
            let maps = |values: &[f32]| Maps {
                values: values.into(),
                height: side,
                width: side,
                channels,
            };
            let features =
                Vec::from_iter(pictures.chunks(each).map(maps).map(|it| self.features(it)));
            let row = Maps {
                height: 1,
                width: features.len(),
                channels: features[0].len(),
                values: features.concat(),
            };
            let rows = self.head.apply(&row, 1);
            Vec::from_iter(rows.values.chunks(rows.channels).map(Embedding::from))
        };
        let rows: Vec<_> = values
            .par_chunks(PICTURES_A_TASK * each)
            .flat_map_iter(embed)
            .collect();
        ensure!(rows.iter().flatten().all(|it| it.is_finite()), NotFinite);
        Ok(rows)
    }
}
