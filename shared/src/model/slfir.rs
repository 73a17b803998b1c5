//! The second stage of "Sketch Less Face Image Retrieval": equation 5.

use burn::prelude::*;

use super::inception::CHANNELS;
use super::lstm::BiLstm;
use super::{Backbone, from_rows, unit_rows};

const WIDTH: usize = 512;

#[derive(Module, Debug)]
pub struct Slfir {
    pub backbone: Backbone,
    pub head: SequenceHead,
}

/// Two Bi-LSTM layers. Each size of embedding has a second layer of its own.
#[derive(Module, Debug)]
pub struct SequenceHead {
    first: BiLstm,
    second: Vec<BiLstm>,
}

impl SequenceHead {
    pub fn new(dimensions: &[usize], device: &Device) -> Self {
        Self {
            first: BiLstm::new(CHANNELS, WIDTH, device),
            second: dimensions
                .iter()
                .map(|dimension| BiLstm::new(2 * WIDTH, dimension / 2, device))
                .collect(),
        }
    }

    /// The embedding at the last frame of each sequence of features. Only that one is given, since
    /// the backward pass shows every other frame its future. A photo is a sequence of one.
    ///
    /// # Shapes
    /// Sequences of equal length, to `[sequences, dimension]` for each head
    pub fn forward(&self, sequences: &[Vec<&[f32]>], device: &Device) -> Vec<Tensor<2>> {
        let (batch, steps) = (sequences.len(), sequences[0].len());
        let by_step: Vec<_> = (0..steps)
            .flat_map(|step| sequences.iter().map(move |sequence| sequence[step]))
            .collect();
        let states = self.first.forward(from_rows(&by_step, device), steps);
        let last = |layer: &BiLstm| {
            let outputs = layer.forward(states.clone(), steps);
            unit_rows(outputs.narrow(0, (steps - 1) * batch, batch))
        };
        self.second.iter().map(last).collect()
    }
}
