//! Strokes to a frame: on WebGPU where that works, and otherwise on the CPU.

mod webgpu;

use serde::Serialize;
use sketchless_core::drawing::Drawing;
use sketchless_core::prepass::{
    CHANNELS, Frame, FrameFormat, Placement, Segment, placements, rasterise_placed, segments,
};

pub use webgpu::WebGpu;

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum PrepassKind {
    WebGpu,
    Cpu,
    /// The model takes strokes, and cuts its own frames.
    Server,
}

/// While this stays the same, a drawing's new segments can be added to its last frame.
#[derive(PartialEq)]
struct FrameKey {
    reset_revision: u32,
    format: FrameFormat,
    placements: [Placement; CHANNELS],
}

#[derive(Default)]
pub struct Prepass {
    webgpu: Option<Box<WebGpu>>,
    /// The last frame, with the number of segments that it shows.
    last: Option<(FrameKey, Frame, usize)>,
}

impl Prepass {
    pub fn new(webgpu: Option<Box<WebGpu>>) -> Self {
        Self { webgpu, last: None }
    }

    pub fn kind(&self) -> PrepassKind {
        match self.webgpu {
            Some(_) => PrepassKind::WebGpu,
            None => PrepassKind::Cpu,
        }
    }

    /// The drawing has only grown since the revision `reset_revision`.
    pub async fn frame(
        &mut self,
        drawing: &Drawing,
        reset_revision: u32,
        format: FrameFormat,
    ) -> Frame {
        let key = FrameKey {
            reset_revision,
            format,
            placements: placements(drawing, format),
        };
        let (mut frame, shown) = match self.last.take() {
            // The last segment is drawn again, since it may have been a dot that is now a line.
            Some((last, frame, shown)) if last == key => (frame, shown.saturating_sub(1)),
            _ => (Frame(vec![0; format.byte_count()]), 0),
        };
        let added: Vec<_> = segments(drawing).skip(shown).collect();
        frame.overlay(&self.rasterise(&added, &key).await);
        self.last = Some((key, frame.clone(), shown + added.len()));
        frame
    }

    /// Gives WebGPU up for good the first time that it fails.
    async fn rasterise(&mut self, segments: &[Segment], key: &FrameKey) -> Frame {
        let by_gpu = match &self.webgpu {
            Some(webgpu) => webgpu.frame(segments, key.placements, key.format).await,
            None => None,
        };
        match by_gpu {
            Some(frame) if !frame.is_blank() => frame,
            blank_or_none => {
                let by_cpu = rasterise_placed(segments, key.placements, key.format);
                if blank_or_none.is_none() || !by_cpu.is_blank() {
                    self.webgpu = None;
                }
                by_cpu
            }
        }
    }
}
