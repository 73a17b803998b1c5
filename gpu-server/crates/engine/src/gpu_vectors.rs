//! A large gallery's vectors on a GPU, which finds the best score in each block of them.

use anyhow::Result;
use burn::prelude::*;
use sketchless_core::embedding::Embedding;
use sketchless_core::search::BLOCK_ROWS;
use sketchless_model::{from_rows, read_rows};

/// Every slab has this shape, so a gallery that grows needs no new kernel.
pub const SLAB_ROWS: usize = 256 * BLOCK_ROWS;

/// Slabs of `[dimension, SLAB_ROWS]`.
#[derive(Default)]
pub struct GpuVectors(Vec<Tensor<2>>);

impl GpuVectors {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Pads a short slab with copies of its last row, which changes no maximum that a search uses.
    pub fn with_slab(mut self, mut rows: Vec<f32>, dimension: usize, device: &Device) -> Self {
        while rows.len() < SLAB_ROWS * dimension {
            rows.extend_from_within(rows.len() - dimension..);
        }
        let slab = Tensor::<2>::from_data(TensorData::new(rows, [SLAB_ROWS, dimension]), device);
        self.0.push(slab.transpose());
        self
    }

    pub fn block_maxima(&self, queries: &[Embedding], device: &Device) -> Result<Vec<Vec<f32>>> {
        let (blocks, count) = (SLAB_ROWS / BLOCK_ROWS, queries.len());
        let queries = from_rows(queries, device);
        let maxima = self.0.iter().map(|slab| {
            let scores = queries.clone().matmul(slab.clone());
            let by_block = scores.reshape([count, blocks, BLOCK_ROWS]);
            by_block.max_dim(2).reshape([count, blocks])
        });
        read_rows(Tensor::cat(maxima.collect(), 1))
    }
}
