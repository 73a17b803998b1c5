//! What `model.json` says of a network, which is enough to build it.

use serde::{Deserialize, Serialize};

use super::{HogConfig, TwinConfig};
use crate::prepass::FrameFormat;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "kebab-case")]
pub enum Architecture {
    B1 {
        inception: InceptionConfig,
    },
    Slfir {
        inception: InceptionConfig,
        history: History,
    },
    Hog {
        hog: HogConfig,
    },
    HogFfn {
        hog: HogConfig,
        hidden: usize,
    },
    HogPrn {
        hog: HogConfig,
        hidden: usize,
        classes: usize,
    },
    #[serde(untagged)]
    Twin(TwinConfig),
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct InceptionConfig {
    /// Photos have the same side.
    pub frame: FrameFormat,
    /// The sizes of embedding that it has a head for.
    pub dimensions: Vec<usize>,
    /// The one that searches use.
    pub served: usize,
}

/// Which earlier frames a sequence model sees before the present one.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct History {
    /// Of an episode of pictures, every frame whose number this divides.
    pub stride: usize,
    /// Of a drawing, one after each such length of ink, in canvas widths.
    pub ink_a_frame: f32,
}

impl Architecture {
    pub fn frame(&self) -> FrameFormat {
        match self {
            Self::Twin(twin) => twin.frame,
            Self::B1 { inception } | Self::Slfir { inception, .. } => inception.frame,
            Self::Hog { hog } | Self::HogFfn { hog, .. } | Self::HogPrn { hog, .. } => hog.frame,
        }
    }

    pub fn photo_side(&self) -> usize {
        match self {
            Self::Twin(twin) => twin.photo_side,
            _ => self.frame().side,
        }
    }

    pub fn takes_silhouette(&self) -> bool {
        matches!(self, Self::Twin(twin) if twin.silhouette)
    }

    pub fn history(&self) -> Option<History> {
        match self {
            Self::Slfir { history, .. } => Some(*history),
            _ => None,
        }
    }

    /// The size of the embedding that each head gives.
    pub fn dimensions(&self) -> Vec<usize> {
        match self {
            // A picture's own, and its mirror image's.
            Self::Twin(twin) => vec![2 * twin.encoder.embedding_size],
            Self::B1 { inception } | Self::Slfir { inception, .. } => inception.dimensions.clone(),
            Self::Hog { hog } | Self::HogFfn { hog, .. } => vec![hog.size()],
            Self::HogPrn { hidden, .. } => vec![*hidden],
        }
    }

    /// A place in [`Self::dimensions`].
    pub fn served_head(&self) -> usize {
        let (Self::B1 { inception } | Self::Slfir { inception, .. }) = self else {
            return 0;
        };
        let mut dimensions = inception.dimensions.iter();
        dimensions
            .position(|&dimension| dimension == inception.served)
            .unwrap_or_default()
    }

    pub fn serve_head(&mut self, head: usize) {
        if let Self::B1 { inception } | Self::Slfir { inception, .. } = self {
            inception.served = inception.dimensions[head];
        }
    }
}
