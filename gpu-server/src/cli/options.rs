//! Flags that several subcommands share.

use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use clap::builder::{BoolishValueParser, RangedU64ValueParser};
use serde::Serialize;
use sketchless_engine::device::WantedDevice;
use sketchless_engine::{Engine, ModelSource, StoredModel, device};
use sketchless_faces::Framing;
use sketchless_pictures::stroke_order::StrokeOrder;
use sketchless_service::DataFolder;

#[derive(clap::Args)]
pub struct Compute {
    /// Where the model runs
    #[arg(long, env = "SKETCHLESS_DEVICE", default_value = "auto")]
    pub device: WantedDevice,
    /// The part of each photo that the canvas stands for [default: face, or what another model was trained with]
    #[arg(long, env = "SKETCHLESS_FRAMING")]
    pub framing: Option<Framing>,
    /// A folder with the model.safetensors and tokenizer.json of google/siglip-base-patch16-224, for the large model [default: download them]
    #[arg(long, env = "SKETCHLESS_TEACHER", value_name = "DIR")]
    pub teacher: Option<PathBuf>,
}

impl Compute {
    pub fn open_model(&self, name: Option<&Path>) -> Result<StoredModel> {
        let mut model = StoredModel::open(ModelSource::of(name))?;
        model.framing = self.framing.unwrap_or(model.framing);
        model.teacher_folder = self.teacher.clone();
        Ok(model)
    }
}

#[derive(clap::Args)]
pub struct Inference {
    /// A model folder, as `train` writes it, `large` for SigLIP beside the built-in model, or `hog` for plain HOG [default: the built-in model]
    #[arg(long, env = "SKETCHLESS_MODEL", value_name = "DIR")]
    pub model: Option<PathBuf>,
    /// The size of embedding, where the model has several [default: the one that validated best]
    #[arg(long, env = "SKETCHLESS_DIMENSION", value_name = "N")]
    pub dimension: Option<usize>,
    #[command(flatten)]
    pub compute: Compute,
}

impl Inference {
    pub fn open_model(&self) -> Result<StoredModel> {
        let mut model = self.compute.open_model(self.model.as_deref())?;
        if let Some(wanted) = self.dimension {
            let dimensions = model.architecture.dimensions();
            let head = dimensions.iter().position(|&dimension| dimension == wanted);
            model.architecture.serve_head(head.with_context(|| {
                format!("the model has no --dimension {wanted}; it has {dimensions:?}")
            })?);
        }
        Ok(model)
    }

    pub fn start_engine(&self, model: StoredModel) -> Result<Engine> {
        Engine::start(model, device::choose(self.compute.device)?)
    }
}

#[derive(clap::Args)]
pub struct Listening {
    /// The address to listen on. 0.0.0.0 lets in the network
    #[arg(long, env = "SKETCHLESS_HOST", default_value = "127.0.0.1")]
    pub host: String,
    /// The port to listen on; 0 takes any free one
    #[arg(long, env = "SKETCHLESS_PORT", default_value_t = 7470)]
    pub port: u16,
}

#[derive(clap::Args)]
pub struct Data {
    /// The folder of the store [default: `sketchless` in the user's data folder]
    #[arg(long, env = "SKETCHLESS_DATA", value_name = "DIR", global = true)]
    data: Option<PathBuf>,
}

impl Data {
    pub fn folder(&self) -> Result<DataFolder> {
        DataFolder::at(self.data.clone())
    }
}

#[derive(clap::Args)]
pub struct Until {
    /// The last day on which the key works, as YYYY-MM-DD [default: until it is revoked]
    #[arg(long, env = "SKETCHLESS_UNTIL", value_name = "DAY")]
    pub until: Option<String>,
}

#[derive(clap::Args)]
pub struct Order {
    /// The order in which a sketch's lines are repainted into an episode
    #[arg(long, env = "SKETCHLESS_ORDER", default_value = "outline-first")]
    pub order: StrokeOrder,
}

#[derive(clap::Args)]
pub struct Output {
    /// Print the result as JSON
    #[arg(long, env = "SKETCHLESS_JSON", global = true, value_parser = BoolishValueParser::new())]
    json: bool,
}

impl Output {
    pub fn print(&self, result: &impl Serialize, as_text: impl FnOnce() -> String) -> Result<()> {
        match self.json {
            true => print(serde_json::to_string(result)?),
            false => print(as_text()),
        }
    }

    pub fn display(&self, result: &(impl Serialize + std::fmt::Display)) -> Result<()> {
        self.print(result, || result.to_string())
    }
}

pub fn within(least: usize, most: usize) -> RangedU64ValueParser<usize> {
    (least as u64..=most as u64).into()
}

/// Prints a result. A reader that has left, as `head` does, is not an error.
pub fn print(text: impl std::fmt::Display) -> Result<()> {
    match writeln!(std::io::stdout(), "{text}") {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => Err(error.into()),
        _ => Ok(()),
    }
}
