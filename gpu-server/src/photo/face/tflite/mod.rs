//! Runs the three built-in MediaPipe networks with Burn, on the CPU, from their published files.

mod flatbuffer;
mod operation;

use std::collections::HashMap;

use burn::prelude::*;
use burn::tensor::f16;
use image::RgbImage;

use flatbuffer::Table;
use operation::Operation;

pub struct Graph {
    steps: Vec<Step>,
    input: usize,
    outputs: Vec<usize>,
}

struct Step {
    operation: Operation,
    inputs: Vec<usize>,
    output: usize,
}

impl Graph {
    /// The numbers of the fields are those of TensorFlow Lite's `schema.fbs`.
    pub fn read(file: &[u8]) -> Self {
        let model = Table::root(file);
        let (codes, graph, buffers) = (model.tables(1), model.tables(2)[0], model.tables(4));
        let tensors = graph.tables(0);
        let (mut weights, mut steps) = (HashMap::new(), Vec::new());
        for operator in graph.tables(3) {
            let (inputs, output) = (operator.numbers(1), operator.numbers(2)[0]);
            let code = codes[operator.number(0)].byte(0);
            if code == operation::DEQUANTIZE {
                let tensor = tensors[inputs[0]];
                let (halves, _) = buffers[tensor.number(2)].bytes(0).as_chunks();
                let values = halves.iter().map(|&half| f16::from_le_bytes(half).to_f32());
                weights.insert(output, TensorData::new(values.collect(), tensor.numbers(0)));
                continue;
            }
            let given = inputs.iter().filter_map(|input| weights.get(input));
            let channels = tensors[output].numbers(0).pop().unwrap_or_default();
            steps.push(Step {
                operation: Operation::new(code, operator.table(4), given.collect(), channels),
                inputs,
                output,
            });
        }
        Self {
            steps,
            input: graph.numbers(1)[0],
            outputs: graph.numbers(2),
        }
    }

    /// Each output by channel, then row, then column. Black is given to the network as `black`,
    /// and white as 1.
    pub fn run(&self, picture: &RgbImage, black: f32) -> Vec<Vec<f32>> {
        let plane = |channel: usize| picture.pixels().map(move |pixel| pixel[channel]);
        let shades = (0..3).flat_map(plane);
        let values = shades.map(|shade| black + f32::from(shade) * (1.0 - black) / 255.0);
        let shape = [1, 3, picture.height() as usize, picture.width() as usize];
        let input = Tensor::from_data(TensorData::new(values.collect(), shape), &Device::flex());
        let mut maps = HashMap::from([(self.input, input)]);
        for (place, step) in self.steps.iter().enumerate() {
            // A map that nothing else holds is changed in place.
            let inputs = step.inputs.iter().filter_map(|input| {
                let later = &self.steps[place + 1..];
                match later.iter().any(|step| step.inputs.contains(input)) {
                    true => maps.get(input).cloned(),
                    false => maps.remove(input),
                }
            });
            let output = step.operation.apply(inputs.collect());
            maps.insert(step.output, output);
        }
        let read = |output| maps[output].clone().try_into_vec_as();
        (self.outputs.iter().map(read).collect::<Result<_, _>>())
            .expect("a tensor on the CPU can be read")
    }
}
