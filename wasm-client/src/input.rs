//! What wakes the stream's task.

use crate::prepass::WebGpu;

pub enum Input {
    /// What opens a socket from now on.
    Opener(js_sys::Function),
    DrawingChanged,
    WebGpuProbed(Option<Box<WebGpu>>),
    Connect,
    Received(String),
    Closed,
    Stop,
}
