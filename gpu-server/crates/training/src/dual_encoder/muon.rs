//! Muon for weight matrices and kernels, and AdamW for the rest.

use burn::module::ParamGroup;
use burn::optim::decay::WeightDecayConfig;
use burn::optim::momentum::MomentumConfig;
use burn::optim::{
    AdamWConfig, AdjustLrFn, LearningRate, ModuleOptimizer, Muon, MuonConfig, MuonState, Optimizer,
};
use burn::prelude::*;

const WEIGHT_DECAY: f32 = 0.1;

pub fn optimizer() -> ModuleOptimizer {
    let muon = MuonConfig::new()
        .with_momentum(MomentumConfig {
            momentum: 0.9,
            dampening: 0.0,
            nesterov: true,
        })
        .with_weight_decay(Some(WeightDecayConfig::new(WEIGHT_DECAY)))
        // Lets Muon and AdamW share one learning rate.
        .with_adjust_lr_fn(AdjustLrFn::MatchRmsAdamW)
        .build();
    let adam = AdamWConfig::new().with_weight_decay(0.0).init();
    adam.with_group(ParamGroup::from_predicate("weight"), Flattened(muon), None)
}

/// Burn's Muon takes only matrices, so a kernel is shown to it as one row an output channel.
#[derive(Clone)]
struct Flattened(Muon);

impl Optimizer for Flattened {
    type State<const D: usize> = MuonState<2>;

    fn step<const D: usize>(
        &self,
        rate: LearningRate,
        weight: Tensor<D>,
        gradient: Tensor<D>,
        state: Option<MuonState<2>>,
    ) -> (Tensor<D>, Option<MuonState<2>>) {
        let shape = weight.shape();
        let [weight, gradient] =
            [weight, gradient].map(|tensor| tensor.reshape([shape[0] as i64, -1]));
        let (weight, state) = self.0.step(rate, weight, gradient, state);
        (weight.reshape(shape), state)
    }

    fn to_device<const D: usize>(state: MuonState<2>, device: &Device) -> MuonState<2> {
        Muon::to_device(state, device)
    }
}
