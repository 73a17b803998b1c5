//! What wakes the stream's task.

use crate::prepass::WebGpu;

pub enum Input {
    Address(String),
    DrawingChanged,
    WebGpuProbed(Option<Box<WebGpu>>),
    Connect,
    Received(String),
    Closed,
    Stop,
}
