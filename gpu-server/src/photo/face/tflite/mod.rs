//! Runs the three built-in MediaPipe networks on the calling thread, from their published files.

mod flatbuffer;
mod maps;
mod operation;

use std::collections::HashMap;

use burn::tensor::f16;
use image::RgbImage;

use flatbuffer::Table;
use maps::Maps;
use operation::{Operation, Weights};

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
                weights.insert(
                    output,
                    Weights {
                        values: values.collect(),
                        shape: tensor.numbers(0),
                    },
                );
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

    /// Each output by row, then column, then channel. Black is given to the network as `black`,
    /// and white as 1.
    pub fn run(&self, picture: &RgbImage, black: f32) -> Vec<Vec<f32>> {
        let value = |&shade: &u8| black + f32::from(shade) * (1.0 - black) / 255.0;
        let input = Maps {
            values: picture.iter().map(value).collect(),
            height: picture.height() as usize,
            width: picture.width() as usize,
            channels: 3,
        };
        let mut maps = HashMap::from([(self.input, input)]);
        for (place, step) in self.steps.iter().enumerate() {
            // A map that nothing else holds is changed in place.
            let mut inputs = step.inputs.iter().filter_map(|input| {
                let later = &self.steps[place + 1..];
                match later.iter().any(|step| step.inputs.contains(input)) {
                    true => maps.get(input).cloned(),
                    false => maps.remove(input),
                }
            });
            let (first, second) = (inputs.next().expect("a step has an input"), inputs.next());
            maps.insert(step.output, step.operation.apply(first, second));
        }
        self.outputs
            .iter()
            .map(|output| maps[output].values.clone())
            .collect()
    }
}
