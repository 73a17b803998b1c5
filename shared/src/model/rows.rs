//! Matrices that hold one embedding a row.

use burn::prelude::*;
use burn::tensor::TensorReadError;

use crate::embedding::Embedding;

#[derive(Debug, thiserror::Error)]
pub enum EmbeddingError {
    #[error(transparent)]
    Unreadable(#[from] TensorReadError),
    #[error("the model gave numbers that are not finite")]
    NotFinite,
}

pub fn unit_rows(rows: Tensor<2>) -> Tensor<2> {
    let lengths = rows.clone().square().sum_dim(1).add_scalar(1e-12).sqrt();
    rows / lengths
}

pub fn from_rows(rows: &[impl AsRef<[f32]>], device: &Device) -> Tensor<2> {
    let rows: Vec<_> = rows.iter().map(AsRef::as_ref).collect();
    let shape = [rows.len(), rows[0].len()];
    Tensor::from_data(TensorData::new(rows.concat(), shape), device)
}

pub fn read_rows(rows: Tensor<2>) -> Result<Vec<Embedding>, EmbeddingError> {
    let [_, size] = rows.dims();
    let values = rows.try_into_vec_as::<f32>()?;
    if !values.iter().all(|value| value.is_finite()) {
        return Err(EmbeddingError::NotFinite);
    }
    Ok(values.chunks(size).map(<[f32]>::to_vec).collect())
}
