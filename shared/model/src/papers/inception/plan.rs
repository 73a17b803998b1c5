//! The layers of InceptionV3 (Szegedy et al., 2016), under the names that timm gives their weights.

use super::maps::Window;

#[derive(Debug, Clone)]
pub enum Step {
    Convolve(Convolution),
    MaxPool,
    /// Each branch takes the same input, and their channels are joined.
    Branches(Vec<Vec<Step>>),
}

#[derive(Debug, Clone, Copy)]
pub struct Convolution {
    pub name: &'static str,
    pub channels: usize,
    pub window: Window,
    /// Whether its input is average-pooled.
    pub averaged: bool,
}

const POINT: Window = Window::padded(1, 1);
const SQUARE: Window = Window::padded(3, 3);
const HALVING: Window = Window::inner(2);
const ROW: Window = Window::padded(1, 7);
const COLUMN: Window = Window::padded(7, 1);

/// The stem and the eleven Inception blocks, each with the prefix of its weights' names.
pub fn blocks() -> [(&'static str, Vec<Step>); 12] {
    [
        ("", stem()),
        ("Mixed_5b.", fine(32)),
        ("Mixed_5c.", fine(64)),
        ("Mixed_5d.", fine(64)),
        ("Mixed_6a.", first_reduction()),
        ("Mixed_6b.", factorised(128)),
        ("Mixed_6c.", factorised(160)),
        ("Mixed_6d.", factorised(160)),
        ("Mixed_6e.", factorised(192)),
        ("Mixed_7a.", second_reduction()),
        ("Mixed_7b.", wide()),
        ("Mixed_7c.", wide()),
    ]
}

fn conv(name: &'static str, channels: usize, window: Window) -> Step {
    Step::Convolve(Convolution {
        name,
        channels,
        window,
        averaged: false,
    })
}

fn pool_branch(channels: usize) -> Vec<Step> {
    vec![Step::Convolve(Convolution {
        name: "branch_pool",
        channels,
        window: POINT,
        averaged: true,
    })]
}

fn stem() -> Vec<Step> {
    vec![
        conv("Conv2d_1a_3x3", 32, HALVING),
        conv("Conv2d_2a_3x3", 32, Window::inner(1)),
        conv("Conv2d_2b_3x3", 64, SQUARE),
        Step::MaxPool,
        conv("Conv2d_3b_1x1", 80, POINT),
        conv("Conv2d_4a_3x3", 192, Window::inner(1)),
        Step::MaxPool,
    ]
}

fn double_square(last: Window) -> Vec<Step> {
    vec![
        conv("branch3x3dbl_1", 64, POINT),
        conv("branch3x3dbl_2", 96, SQUARE),
        conv("branch3x3dbl_3", 96, last),
    ]
}

fn fine(pooled_channels: usize) -> Vec<Step> {
    vec![Step::Branches(vec![
        vec![conv("branch1x1", 64, POINT)],
        vec![
            conv("branch5x5_1", 48, POINT),
            conv("branch5x5_2", 64, Window::padded(5, 5)),
        ],
        double_square(SQUARE),
        pool_branch(pooled_channels),
    ])]
}

fn first_reduction() -> Vec<Step> {
    vec![Step::Branches(vec![
        vec![conv("branch3x3", 384, HALVING)],
        double_square(HALVING),
        vec![Step::MaxPool],
    ])]
}

fn factorised(inner: usize) -> Vec<Step> {
    vec![Step::Branches(vec![
        vec![conv("branch1x1", 192, POINT)],
        vec![
            conv("branch7x7_1", inner, POINT),
            conv("branch7x7_2", inner, ROW),
            conv("branch7x7_3", 192, COLUMN),
        ],
        vec![
            conv("branch7x7dbl_1", inner, POINT),
            conv("branch7x7dbl_2", inner, COLUMN),
            conv("branch7x7dbl_3", inner, ROW),
            conv("branch7x7dbl_4", inner, COLUMN),
            conv("branch7x7dbl_5", 192, ROW),
        ],
        pool_branch(192),
    ])]
}

fn second_reduction() -> Vec<Step> {
    vec![Step::Branches(vec![
        vec![
            conv("branch3x3_1", 192, POINT),
            conv("branch3x3_2", 320, HALVING),
        ],
        vec![
            conv("branch7x7x3_1", 192, POINT),
            conv("branch7x7x3_2", 192, ROW),
            conv("branch7x7x3_3", 192, COLUMN),
            conv("branch7x7x3_4", 192, HALVING),
        ],
        vec![Step::MaxPool],
    ])]
}

fn wide() -> Vec<Step> {
    let fork = |row, column| {
        Step::Branches(vec![
            vec![conv(row, 384, Window::padded(1, 3))],
            vec![conv(column, 384, Window::padded(3, 1))],
        ])
    };
    vec![Step::Branches(vec![
        vec![conv("branch1x1", 320, POINT)],
        vec![
            conv("branch3x3_1", 384, POINT),
            fork("branch3x3_2a", "branch3x3_2b"),
        ],
        vec![
            conv("branch3x3dbl_1", 448, POINT),
            conv("branch3x3dbl_2", 384, SQUARE),
            fork("branch3x3dbl_3a", "branch3x3dbl_3b"),
        ],
        pool_branch(192),
    ])]
}
