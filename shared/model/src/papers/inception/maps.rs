//! Square feature maps with their channels last, one position a row.
//!
//! Burn's CPU convolution multiplies once for each picture, which starves on Inception's small
//! maps. In this layout a convolution is one product for the whole batch.

use burn::prelude::*;
use burn::tensor::activation::relu;

/// The positions that one output looks at.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Window {
    pub height: usize,
    pub width: usize,
    pub stride: usize,
    /// Whether zeros around the map keep its size.
    pub padded: bool,
}

impl Window {
    pub const fn padded(height: usize, width: usize) -> Self {
        Self {
            height,
            width,
            stride: 1,
            padded: true,
        }
    }

    /// Three by three, and wholly within the map.
    pub const fn inner(stride: usize) -> Self {
        Self {
            height: 3,
            width: 3,
            stride,
            padded: false,
        }
    }

    pub fn area(self) -> usize {
        self.height * self.width
    }
}

#[derive(Debug, Clone)]
pub struct Maps {
    /// `[pictures * side * side, channels]`
    pub rows: Tensor<2>,
    pub side: usize,
}

impl Maps {
    pub fn pictures(&self) -> usize {
        self.rows.dims()[0] / (self.side * self.side)
    }

    pub fn map(self, change: impl FnOnce(Tensor<2>) -> Tensor<2>) -> Self {
        Self {
            rows: change(self.rows),
            side: self.side,
        }
    }

    /// Joins more pictures for `axis` 0, and more channels for 1.
    pub fn join(parts: Vec<Self>, axis: usize) -> Self {
        Self {
            side: parts[0].side,
            rows: Tensor::cat(parts.into_iter().map(|part| part.rows).collect(), axis),
        }
    }

    /// Each row becomes its whole window, by row, then column, then channel.
    pub fn windows(self, window: Window) -> Self {
        if window.area() == 1 {
            return self;
        }
        let (sources, side) = self.sources(window);
        let (channels, device) = (self.rows.dims()[1], self.rows.device());
        let zeros = window.padded.then(|| Tensor::zeros([1, channels], &device));
        let rows = Tensor::cat([self.rows].into_iter().chain(zeros).collect(), 0);
        Self {
            rows: pick(&rows, &sources).reshape([-1, (window.area() * channels) as i64]),
            side,
        }
    }

    /// Over three by three positions, where those off the map count as zeros.
    pub fn average(self) -> Self {
        let [count, channels] = self.rows.dims();
        self.windows(Window::padded(3, 3))
            .map(|rows| rows.reshape([count, 9, channels]).mean_dim(1).flatten(0, 1))
    }

    /// Over three by three positions, at every other one.
    pub fn maximum(self) -> Self {
        let (sources, side) = self.sources(Window::inner(2));
        let tap = |first: usize| {
            let sources: Vec<_> = sources[first..].iter().copied().step_by(9).collect();
            pick(&self.rows, &sources)
        };
        // The CPU backend vectorises these three operations, and not its own maxima.
        let larger = |a: Tensor<2>, b: Tensor<2>| relu(b - a.clone()) + a;
        Self {
            rows: (1..9).map(tap).fold(tap(0), larger),
            side,
        }
    }

    /// The rows of each window in turn, and the side of the result. Padding is one row past the end.
    fn sources(&self, window: Window) -> (Vec<i32>, usize) {
        let [count, _] = self.rows.dims();
        let [top, left] =
            [window.height, window.width].map(|extent| extent / 2 * usize::from(window.padded));
        let side = (self.side + 2 * top - window.height) / window.stride + 1;
        let source = |position: usize, offset: usize, margin: usize| {
            (position * window.stride + offset)
                .checked_sub(margin)
                .filter(|&source| source < self.side)
        };
        let mut sources = Vec::with_capacity(self.pictures() * side * side * window.area());
        for first in (0..count).step_by(self.side * self.side) {
            for (y, x) in grid(side, side) {
                grid(window.height, window.width).for_each(|(dy, dx)| {
                    let inside = source(y, dy, top).zip(source(x, dx, left));
                    sources.push(inside.map_or(count, |(y, x)| first + y * self.side + x) as i32);
                });
            }
        }
        (sources, side)
    }
}

fn pick(rows: &Tensor<2>, places: &[i32]) -> Tensor<2> {
    rows.clone()
        .select(0, Tensor::from_ints(places, &rows.device()))
}

fn grid(height: usize, width: usize) -> impl Iterator<Item = (usize, usize)> {
    (0..height).flat_map(move |y| (0..width).map(move |x| (y, x)))
}

#[cfg(test)]
mod tests {
    use burn::tensor::module::conv2d;
    use burn::tensor::ops::ConvOptions;
    use burn::tensor::{Distribution, Tolerance};

    use super::*;

    #[test]
    fn a_product_of_windows_is_burns_convolution() {
        let device = Device::flex();
        let planes = Tensor::<4>::random([2, 3, 7, 7], Distribution::Default, &device);
        let as_rows = |planes: Tensor<4>| planes.permute([0, 2, 3, 1]).flatten::<2>(0, 2);
        for (window, padding) in [
            (Window::padded(1, 7), [0, 3]),
            (Window::padded(5, 5), [2, 2]),
            (Window::inner(2), [0, 0]),
        ] {
            let shape = [4, 3, window.height, window.width];
            let kernel = Tensor::<4>::random(shape, Distribution::Default, &device);
            let options = ConvOptions::new([window.stride; 2], padding, [1, 1], 1);
            let expected = as_rows(conv2d(planes.clone(), kernel.clone(), None, options));
            let maps = Maps {
                rows: as_rows(planes.clone()),
                side: 7,
            };
            let kernel = kernel.permute([2, 3, 1, 0]).flatten::<2>(0, 2);
            let found = maps.windows(window).rows.matmul(kernel).into_data();
            found.assert_approx_eq::<f32>(&expected.into_data(), Tolerance::absolute(1e-4));
        }
    }
}
