//! The kinds of model that a `model.json` can name.

use anyhow::Result;
use burn::tensor::Device;
use serde::{Deserialize, Serialize};

use crate::dual_encoder::DualEncoderConfig;
use crate::feature_cache::FeatureCache;
use crate::network::{Encoders, ModelConfig};
use crate::papers::{B1Config, FfnConfig, PlainHogConfig, PrnConfig, SlfirConfig};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "kebab-case")]
pub enum Architecture {
    B1(B1Config),
    Slfir(SlfirConfig),
    Hog(PlainHogConfig),
    HogFfn(FfnConfig),
    HogPrn(PrnConfig),
    #[serde(untagged)]
    DualEncoder(DualEncoderConfig),
}

/// A model on a device.
pub struct Network {
    pub architecture: Architecture,
    pub encoders: Box<dyn Encoders>,
}

impl std::ops::Deref for Architecture {
    type Target = dyn ModelConfig;

    fn deref(&self) -> &Self::Target {
        match self {
            Self::B1(config) => config,
            Self::Slfir(config) => config,
            Self::Hog(config) => config,
            Self::HogFfn(config) => config,
            Self::HogPrn(config) => config,
            Self::DualEncoder(config) => config,
        }
    }
}

impl Architecture {
    pub fn with_weights(
        self,
        weights: Vec<u8>,
        device: &Device,
        cache: &FeatureCache,
    ) -> Result<Network> {
        Ok(Network {
            encoders: self.load(weights, device, cache)?,
            architecture: self,
        })
    }

    /// Returns `None` for the papers' models.
    pub fn as_dual_encoder(&self) -> Option<&DualEncoderConfig> {
        match self {
            Self::DualEncoder(config) => Some(config),
            _ => None,
        }
    }

    /// The head that searches use, as a place in [`ModelConfig::dimensions`].
    pub fn served_head(&self) -> usize {
        let (Self::B1(B1Config { inception }) | Self::Slfir(SlfirConfig { inception, .. })) = self
        else {
            return 0;
        };
        let is_served = |&dimension: &usize| dimension == inception.served;
        inception.dimensions.iter().position(is_served).unwrap_or(0)
    }

    pub fn serve_head(&mut self, head: usize) {
        if let Self::B1(B1Config { inception }) | Self::Slfir(SlfirConfig { inception, .. }) = self
        {
            inception.served = inception.dimensions[head];
        }
    }
}
