//! A padded 3x3 convolution of square maps with their channels last, and its gradients.

use rayon::prelude::*;
use sketchless_kernel::{Panels, Windows};

use super::matrix::Matrix;
use super::normalisation::Activation;

/// How many pictures one thread takes. It is fixed, so sums do not depend on the number of threads.
const PICTURES_A_GROUP: usize = 32;
/// Enough windows for a quick product, and few enough to stay in the cache.
const WINDOWS_A_PRODUCT: usize = 288;

#[derive(Debug)]
pub struct Convolution {
    pub side: usize,
    pub stride: usize,
    pub inputs: usize,
    pub outputs: usize,
    /// By row, column, input and then output.
    pub kernel: Vec<f32>,
    pub panels: Panels,
}

/// The previous layer's maps, and the activation that has yet to be applied to them.
#[derive(Clone, Copy)]
pub struct Input<'a> {
    pub maps: &'a [f32],
    pub activation: Option<&'a Activation>,
}

impl Convolution {
    pub fn output_side(&self) -> usize {
        self.side.div_ceil(self.stride)
    }

    pub fn forward(&self, input: Input) -> Vec<f32> {
        let (each_in, each_out) = self.picture_sizes();
        let mut output = vec![0.0; input.maps.len() / each_in * each_out];
        let tile = self.pictures_a_product();
        let starts = self.window_starts(tile);
        let groups = input.maps.par_chunks(PICTURES_A_GROUP * each_in);
        groups
            .zip(output.par_chunks_mut(PICTURES_A_GROUP * each_out))
            .for_each(|(maps, output)| {
                let mut padded = Vec::new();
                for (maps, output) in
                    (maps.chunks(tile * each_in)).zip(output.chunks_mut(tile * each_out))
                {
                    self.pad(Input { maps, ..input }, &mut padded);
                    let windows = Windows {
                        maps: &padded,
                        starts: &starts[..output.len() / self.outputs],
                        pitch: self.pitch(),
                    };
                    self.panels.multiply(windows, output);
                }
            });
        output
    }

    pub fn kernel_gradient(&self, input: Input, of_output: &[f32]) -> Vec<f32> {
        let (each_in, each_out) = self.picture_sizes();
        let tile = self.pictures_a_product();
        let of_group = |(maps, of_output): (&[f32], &[f32])| {
            let (mut padded, mut windows) = (Vec::new(), Vec::new());
            let mut sum = vec![0.0; self.kernel.len()];
            for (maps, of_output) in
                (maps.chunks(tile * each_in)).zip(of_output.chunks(tile * each_out))
            {
                self.gather(Input { maps, ..input }, &mut padded, &mut windows);
                (Matrix::new(&windows, 9 * self.inputs).transposed())
                    .times_onto(Matrix::new(of_output, self.outputs), &mut sum);
            }
            sum
        };
        let groups = input.maps.par_chunks(PICTURES_A_GROUP * each_in);
        let mut sums: Vec<_> = groups
            .zip(of_output.par_chunks(PICTURES_A_GROUP * each_out))
            .map(of_group)
            .collect();
        let mut total = sums.pop().unwrap_or_default();
        sums.iter().for_each(|sum| add(&mut total, sum));
        total
    }

    pub fn input_gradient(&self, of_output: &[f32]) -> Vec<f32> {
        let (each_in, each_out) = self.picture_sizes();
        let (tile, window) = (self.pictures_a_product(), 9 * self.inputs);
        let by_output: Vec<f32> = (0..self.outputs)
            .flat_map(|output| self.kernel[output..].iter().copied().step_by(self.outputs))
            .collect();
        let mut of_input = vec![0.0; of_output.len() / each_out * each_in];
        let groups = of_output.par_chunks(PICTURES_A_GROUP * each_out);
        groups
            .zip(of_input.par_chunks_mut(PICTURES_A_GROUP * each_in))
            .for_each(|(of_output, of_input)| {
                let mut windows = Vec::new();
                for (of_output, of_input) in
                    (of_output.chunks(tile * each_out)).zip(of_input.chunks_mut(tile * each_in))
                {
                    windows.resize(of_output.len() / self.outputs * window, 0.0);
                    Matrix::new(of_output, self.outputs)
                        .times_into(Matrix::new(&by_output, window), &mut windows);
                    self.scatter(&windows, of_input);
                }
            });
        of_input
    }

    fn picture_sizes(&self) -> (usize, usize) {
        let each_out = self.output_side().pow(2) * self.outputs;
        (self.side.pow(2) * self.inputs, each_out)
    }

    fn pictures_a_product(&self) -> usize {
        WINDOWS_A_PRODUCT.div_ceil(self.output_side().pow(2))
    }

    /// The length of a row of a map that has a margin of one position.
    fn pitch(&self) -> usize {
        (self.side + 2) * self.inputs
    }

    /// Where each window begins in the padded maps of this many pictures.
    fn window_starts(&self, pictures: usize) -> Vec<usize> {
        let (places, mut starts) = ((0..self.side).step_by(self.stride), Vec::new());
        for picture in 0..pictures {
            for y in places.clone() {
                let row = (picture * (self.side + 2) + y) * self.pitch();
                starts.extend(places.clone().map(|x| row + x * self.inputs));
            }
        }
        starts
    }

    fn for_window_rows(&self, pictures: usize, mut visit: impl FnMut(usize)) {
        for start in self.window_starts(pictures) {
            (0..3).for_each(|row| visit(start + row * self.pitch()));
        }
    }

    /// Copies the maps into `padded`. A reused buffer keeps its margins of zeros.
    fn pad(&self, input: Input, padded: &mut Vec<f32>) {
        let (row, pitch) = (self.side * self.inputs, self.pitch());
        let (pictures, size) = (input.maps.chunks(self.side * row), (self.side + 2) * pitch);
        padded.resize(pictures.len() * size, 0.0);
        for (picture, padded) in pictures.zip(padded.chunks_mut(size)) {
            let inner = padded[pitch + self.inputs..].chunks_mut(pitch);
            for (from, to) in picture.chunks(row).zip(inner) {
                match input.activation {
                    Some(activation) => activation.apply(from, to),
                    None => to[..row].copy_from_slice(from),
                }
            }
        }
    }

    fn gather(&self, input: Input, padded: &mut Vec<f32>, windows: &mut Vec<f32>) {
        self.pad(input, padded);
        windows.clear();
        self.for_window_rows(input.maps.len() / self.picture_sizes().0, |at| {
            windows.extend_from_slice(&padded[at..at + 3 * self.inputs]);
        });
    }

    fn scatter(&self, windows: &[f32], maps: &mut [f32]) {
        let (row, pitch) = (self.side * self.inputs, self.pitch());
        let mut padded = vec![0.0; (self.side + 2) * pitch];
        let mut window_rows = windows.chunks_exact(3 * self.inputs);
        for picture in maps.chunks_mut(self.side * row) {
            padded.fill(0.0);
            self.for_window_rows(1, |at| {
                add(&mut padded[at..], window_rows.next().unwrap_or_default());
            });
            let inner = padded[pitch + self.inputs..].chunks(pitch);
            for (from, to) in inner.zip(picture.chunks_mut(row)) {
                to.copy_from_slice(&from[..row]);
            }
        }
    }
}

fn add(sums: &mut [f32], terms: &[f32]) {
    (sums.iter_mut().zip(terms)).for_each(|(sum, term)| *sum += term);
}
