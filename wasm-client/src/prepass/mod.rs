//! Strokes to a frame: on WebGPU where that works, and otherwise by the CPU twin.

mod webgpu;

use serde::Serialize;
use sketchless_shared::drawing::Drawing;
use sketchless_shared::prepass::{Frame, FrameFormat, rasterise};

pub use webgpu::WebGpu;

/// How far a pixel may be from the CPU twin's, out of 255.
const TOLERANCE: u8 = 2;

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum PrepassKind {
    WebGpu,
    Cpu,
    /// The model takes strokes, and cuts its own frames.
    Server,
}

#[derive(Default)]
pub struct Prepass {
    webgpu: Option<Box<WebGpu>>,
    /// Some drivers run a shader without complaint and give nonsense, so the first frame is checked.
    has_matched_twin: bool,
}

impl Prepass {
    pub fn new(webgpu: Option<Box<WebGpu>>) -> Self {
        Self {
            webgpu,
            has_matched_twin: false,
        }
    }

    pub fn kind(&self) -> PrepassKind {
        if self.webgpu.is_some() {
            PrepassKind::WebGpu
        } else {
            PrepassKind::Cpu
        }
    }

    /// Gives WebGPU up for good the first time that it fails.
    pub async fn frame(&mut self, drawing: &Drawing, format: FrameFormat) -> Frame {
        if let Some(webgpu) = &self.webgpu
            && let Some(frame) = webgpu.frame(drawing, format).await
            && (self.has_matched_twin || is_close(&frame, &rasterise(drawing, format)))
        {
            self.has_matched_twin = true;
            return frame;
        }
        self.webgpu = None;
        rasterise(drawing, format)
    }
}

fn is_close(a: &Frame, b: &Frame) -> bool {
    a.0.iter()
        .zip(&b.0)
        .all(|(a, b)| a.abs_diff(*b) <= TOLERANCE)
}
