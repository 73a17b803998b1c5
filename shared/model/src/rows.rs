//! Matrices that hold one embedding a row.

use anyhow::{Result, ensure};
use burn::prelude::*;
use sketchless_core::embedding::Embedding;
use sketchless_encoders::{NotFinite, Pictures};

pub fn unit_rows(rows: Tensor<2>) -> Tensor<2> {
    let lengths = rows.clone().square().sum_dim(1).add_scalar(1e-12).sqrt();
    rows / lengths
}

pub fn from_rows(rows: &[impl AsRef<[f32]>], device: &Device) -> Tensor<2> {
    let rows: Vec<_> = rows.iter().map(AsRef::as_ref).collect();
    let shape = [rows.len(), rows[0].len()];
    Tensor::from_data(TensorData::new(rows.concat(), shape), device)
}

pub fn read_rows(rows: Tensor<2>) -> Result<Vec<Embedding>> {
    let [_, size] = rows.dims();
    let values = rows.try_into_vec_as::<f32>()?;
    ensure!(values.iter().all(|value| value.is_finite()), NotFinite);
    Ok(values.chunks(size).map(<[f32]>::to_vec).collect())
}

pub fn numbers<const D: usize>(weights: Tensor<D>) -> Vec<f32> {
    (weights.try_into_vec_as()).expect("weights that were loaded can be read")
}

pub fn read_heads(heads: Vec<Tensor<2>>) -> Result<Vec<Vec<Embedding>>> {
    heads.into_iter().map(read_rows).collect()
}

/// Uploads the values flat, because CUDA copies a tensor row by row, and a row here is one pixel.
pub fn uploaded<const D: usize>(values: Vec<f32>, shape: [usize; D], device: &Device) -> Tensor<D> {
    let length = values.len();
    Tensor::<1>::from_data(TensorData::new(values, [length]), device).reshape(shape)
}

/// `[pictures, side, side, channels]`
pub fn maps_of(
    Pictures {
        values,
        side,
        channels,
    }: Pictures,
    device: &Device,
) -> Tensor<4> {
    let count = values.len() / (side * side * channels);
    uploaded(values, [count, side, side, channels], device)
}

/// `[pictures, channels, side, side]`
pub fn planes_of(pictures: Pictures, device: &Device) -> Tensor<4> {
    maps_of(pictures, device).permute([0, 3, 1, 2])
}
