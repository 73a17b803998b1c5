//! A network's weights, as the bytes of a safetensors file.

use anyhow::{Result, anyhow};
use burn::module::Module;
use burn::store::{FloatCastAdapter, ModuleSnapshot, SafetensorsStore};
use burn::tensor::DType;

pub fn weights_of(module: &impl Module, precision: DType) -> Result<Vec<u8>> {
    // Metadata is written in hash order, which would make equal models differ.
    let store = SafetensorsStore::from_bytes(None).clear_metadata();
    let mut store = store.with_to_adapter(FloatCastAdapter::to(precision));
    module.save_into(&mut store)?;
    Ok(store.get_bytes()?)
}

pub fn with_weights<M: Module>(mut module: M, weights: Vec<u8>) -> Result<M> {
    let store = SafetensorsStore::from_bytes(Some(weights));
    module
        .load_from(&mut store.with_from_adapter(FloatCastAdapter::to(DType::F32)))
        .map_err(|error| anyhow!("the weights do not fit the model's architecture: {error}"))?;
    Ok(module)
}
