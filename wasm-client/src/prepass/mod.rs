//! Strokes to a frame: on WebGPU where that works, and otherwise by the CPU twin.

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
struct Basis {
    reworked_at: u32,
    format: FrameFormat,
    placements: [Placement; CHANNELS],
}

#[derive(Default)]
pub struct Prepass {
    webgpu: Option<Box<WebGpu>>,
    /// With the number of segments that it shows.
    last: Option<(Basis, Frame, usize)>,
}

impl Prepass {
    pub fn new(webgpu: Option<Box<WebGpu>>) -> Self {
        Self { webgpu, last: None }
    }

    pub fn kind(&self) -> PrepassKind {
        if self.webgpu.is_some() {
            PrepassKind::WebGpu
        } else {
            PrepassKind::Cpu
        }
    }

    /// The drawing has only grown since the revision `reworked_at`.
    pub async fn frame(
        &mut self,
        drawing: &Drawing,
        reworked_at: u32,
        format: FrameFormat,
    ) -> Frame {
        let basis = Basis {
            reworked_at,
            format,
            placements: placements(drawing, format),
        };
        let (mut frame, shown) = match self.last.take() {
            // The last one may have been a dot that is now a line.
            Some((last, frame, shown)) if last == basis => (frame, shown.saturating_sub(1)),
            _ => (Frame(vec![0; format.byte_count()]), 0),
        };
        let added: Vec<_> = segments(drawing).skip(shown).collect();
        frame.overlay(&self.rasterise(&added, &basis).await);
        self.last = Some((basis, frame.clone(), shown + added.len()));
        frame
    }

    /// Gives WebGPU up for good the first time that it fails.
    async fn rasterise(&mut self, segments: &[Segment], basis: &Basis) -> Frame {
        let by_gpu = match &self.webgpu {
            Some(webgpu) => webgpu.frame(segments, basis.placements, basis.format).await,
            None => None,
        };
        match by_gpu {
            Some(frame) if !frame.is_blank() => frame,
            blank_or_none => {
                let twin = rasterise_placed(segments, basis.placements, basis.format);
                if blank_or_none.is_none() || !twin.is_blank() {
                    self.webgpu = None;
                }
                twin
            }
        }
    }
}
