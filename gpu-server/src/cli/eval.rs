use std::path::PathBuf;

use anyhow::Result;
use serde::Serialize;

use super::options::{Inference, Output, within};
use crate::data::drawings_file;
use crate::engine::device;
use crate::evaluation::{EPISODE_FRAMES, Metrics, Schedule, Trial};

use crate::photo;
use crate::terminal::{note, progress_bar};

#[derive(clap::Args)]
pub struct Args {
    /// A drawings file (NDJSON). The photos that it names are the gallery
    drawings: PathBuf,
    /// A folder of further photos for the gallery
    #[arg(long, env = "SKETCHLESS_GALLERY", value_name = "DIR")]
    gallery: Option<PathBuf>,
    /// Score this many of each drawing's 70 frames, evenly spread
    #[arg(long, env = "SKETCHLESS_FRAMES", value_name = "N", default_value_t = EPISODE_FRAMES, value_parser = within(1, EPISODE_FRAMES))]
    frames: usize,
    #[command(flatten)]
    inference: Inference,
    #[command(flatten)]
    output: Output,
}

#[derive(Serialize)]
struct Scores {
    drawings: usize,
    photos: usize,
    #[serde(flatten)]
    metrics: Metrics,
}

pub fn run(args: Args) -> Result<()> {
    let depictions = drawings_file::read_depictions(&args.drawings)?;
    let distractors = args
        .gallery
        .as_deref()
        .map(photo::list_folder)
        .transpose()?
        .unwrap_or_default();
    let model = args.inference.open_model()?;
    let trial = Trial::new(
        depictions,
        &distractors,
        args.inference.compute.framing,
        &model.architecture,
    )?;
    let device = device::choose(args.inference.compute.device)?;
    let (drawings, photos) = (trial.query_count(), trial.gallery_size());
    note(format!(
        "Scoring {drawings} drawings against {photos} photos."
    ));
    let metrics = trial.run(
        &model.on(&device)?,
        &device,
        &Schedule::sampling(args.frames),
        &progress_bar("Scoring", drawings),
    )?;
    args.output.print(
        &Scores {
            drawings,
            photos,
            metrics,
        },
        || metrics.to_string(),
    )
}
