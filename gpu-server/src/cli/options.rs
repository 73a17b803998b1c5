//! Flags that several subcommands share.

use std::path::PathBuf;

use anyhow::Result;
use clap::builder::{BoolishValueParser, RangedU64ValueParser};
use serde::Serialize;

use crate::engine::Engine;
use crate::engine::device::{self, DeviceChoice};
use crate::model_folder::StoredModel;
use crate::photo::Framing;

#[derive(clap::Args)]
pub struct Compute {
    /// Where the model runs
    #[arg(long, env = "SKETCHLESS_DEVICE", default_value = "auto")]
    pub device: DeviceChoice,
    /// The part of each photo that the canvas stands for
    #[arg(long, env = "SKETCHLESS_FRAMING", default_value = "photo")]
    pub framing: Framing,
}

#[derive(clap::Args)]
pub struct Inference {
    /// A model folder, as `train` writes it [default: the built-in model]
    #[arg(long, env = "SKETCHLESS_MODEL", value_name = "DIR")]
    pub model: Option<PathBuf>,
    #[command(flatten)]
    pub compute: Compute,
}

impl Inference {
    pub fn open_model(&self) -> Result<StoredModel> {
        StoredModel::open(self.model.as_deref())
    }

    pub fn start_engine(&self, model: StoredModel) -> Result<Engine> {
        Engine::start(model, device::choose(self.compute.device)?)
    }
}

#[derive(clap::Args)]
pub struct Output {
    /// Print the result as JSON
    #[arg(long, env = "SKETCHLESS_JSON", value_parser = BoolishValueParser::new())]
    json: bool,
}

impl Output {
    pub fn print(&self, result: &impl Serialize, as_text: impl FnOnce() -> String) -> Result<()> {
        super::print(if self.json {
            serde_json::to_string(result)?
        } else {
            as_text()
        })
    }
}

pub fn within(least: usize, most: usize) -> RangedU64ValueParser<usize> {
    (least as u64..=most as u64).into()
}
