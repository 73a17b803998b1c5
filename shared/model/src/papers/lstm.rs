//! A bidirectional LSTM layer.
//!
//! Burn's own multiplies once for each gate and step, and trains several times slower on the CPU.
//! This one takes all the gates, and the inputs of all the steps, in one product.

use burn::nn::{Initializer, Linear, LinearConfig};
use burn::prelude::*;
use burn::tensor::activation::sigmoid;

#[derive(Module, Debug)]
pub struct BiLstm {
    onward: Direction,
    backward: Direction,
}

/// The gates lie side by side: input, forget, cell, output.
#[derive(Module, Debug)]
struct Direction {
    from_input: Linear,
    from_state: Linear,
}

impl BiLstm {
    pub fn new(inputs: usize, width: usize, device: &Device) -> Self {
        let limit = (width as f64).sqrt().recip();
        let gates = |inputs| {
            LinearConfig::new(inputs, 4 * width).with_initializer(Initializer::Uniform {
                min: -limit,
                max: limit,
            })
        };
        let direction = || Direction {
            from_input: gates(inputs).init(device),
            from_state: gates(width).with_bias(false).init(device),
        };
        Self {
            onward: direction(),
            backward: direction(),
        }
    }

    /// # Shapes
    /// `[steps * batch, inputs]` to `[steps * batch, 2 * width]`, one step after another
    pub fn forward(&self, inputs: Tensor<2>, steps: usize) -> Tensor<2> {
        let gates = |direction: &Direction| direction.from_input.forward(inputs.clone());
        let onward = self.onward.run(gates(&self.onward).chunk(steps, 0));
        let mut reversed = gates(&self.backward).chunk(steps, 0);
        reversed.reverse();
        let mut backward = self.backward.run(reversed);
        backward.reverse();
        Tensor::cat(vec![Tensor::cat(onward, 0), Tensor::cat(backward, 0)], 1)
    }
}

impl Direction {
    fn run(&self, steps: Vec<Tensor<2>>) -> Vec<Tensor<2>> {
        let (mut states, mut memory): (Vec<Tensor<2>>, Option<Tensor<2>>) = (Vec::new(), None);
        for mut gates in steps {
            if let Some(state) = states.last() {
                gates = gates + self.from_state.forward(state.clone());
            }
            let width = gates.dims()[1] / 4;
            let gate = |place: usize| gates.clone().narrow(1, place * width, width);
            let mut cell = sigmoid(gate(0)) * gate(2).tanh();
            if let Some(memory) = memory {
                cell = cell + sigmoid(gate(1)) * memory;
            }
            states.push(sigmoid(gate(3)) * cell.clone().tanh());
            memory = Some(cell);
        }
        states
    }
}

#[cfg(test)]
mod tests {
    use burn::module::Param;
    use burn::nn::{BiLstmConfig, GateController, Lstm};
    use burn::tensor::{Distribution, Tolerance};

    use super::*;

    fn joined(lstm: &Lstm) -> Direction {
        let forget = lstm.forget_gate.as_ref().unwrap();
        let gates = [&lstm.input_gate, forget, &lstm.cell_gate, &lstm.output_gate];
        let weight = |part: fn(&GateController) -> &Linear| {
            let weights = gates.map(|gate| part(gate).weight.val());
            Param::from_tensor(Tensor::cat(weights.into(), 1))
        };
        let bias = |linear: &Linear| linear.bias.as_ref().unwrap().val();
        let biases = gates.map(|gate| bias(&gate.input_transform) + bias(&gate.hidden_transform));
        Direction {
            from_input: Linear {
                weight: weight(|gate| &gate.input_transform),
                bias: Some(Param::from_tensor(Tensor::cat(biases.into(), 0))),
            },
            from_state: Linear {
                weight: weight(|gate| &gate.hidden_transform),
                bias: None,
            },
        }
    }

    #[test]
    fn it_computes_what_burns_bilstm_does() {
        let device = Device::flex();
        let burns = BiLstmConfig::new(6, 3, true)
            .with_initializer(Initializer::Uniform {
                min: -1.0,
                max: 1.0,
            })
            .init(&device);
        let ours = BiLstm {
            onward: joined(&burns.forward),
            backward: joined(&burns.reverse),
        };
        let by_step = |by_episode: Tensor<3>| by_episode.swap_dims(0, 1).flatten::<2>(0, 1);
        let inputs = Tensor::<3>::random([2, 5, 6], Distribution::Default, &device);
        let expected = by_step(burns.forward(inputs.clone(), None).0).into_data();
        let found = ours.forward(by_step(inputs), 5).into_data();
        found.assert_approx_eq::<f32>(&expected, Tolerance::absolute(1e-5));
    }
}
