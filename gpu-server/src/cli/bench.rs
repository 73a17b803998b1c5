use std::ffi::OsString;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;

use super::options::{Inference, Output, within};
use crate::bench;
use crate::data::drawings_file;
use crate::data::sample::{GALLERY_SEED, Portrait};
use crate::terminal::spelled;

#[derive(clap::Args)]
pub struct Args {
    /// The folder to serve [default: generated portraits]
    #[arg(env = "SKETCHLESS_PHOTOS")]
    photos: Option<PathBuf>,
    /// How many portraits to generate when no folder is given
    #[arg(long, env = "SKETCHLESS_SAMPLE_SIZE", value_name = "N", default_value_t = 4000, value_parser = within(1, 1_000_000))]
    sample_size: usize,
    /// A drawings file to replay [default: drawings of generated portraits]
    #[arg(long, env = "SKETCHLESS_DRAWINGS", value_name = "FILE")]
    drawings: Option<PathBuf>,
    /// How many strokes to time
    #[arg(long, env = "SKETCHLESS_STROKES", value_name = "N", default_value_t = 500, value_parser = within(1, 10_000_000))]
    strokes: usize,
    /// The wait after each answer, during which the server goes idle as it does between strokes
    #[arg(
        long,
        env = "SKETCHLESS_PAUSE_MS",
        value_name = "MS",
        default_value_t = 50
    )]
    pause_ms: u64,
    #[command(flatten)]
    inference: Inference,
    #[command(flatten)]
    output: Output,
}

pub fn run(args: Args) -> Result<()> {
    let drawings = match &args.drawings {
        Some(path) => drawings_file::read_drawings(path)?,
        None => (0..20)
            .map(|index| Portrait::new(GALLERY_SEED, index).drawing())
            .collect(),
    };
    let report = bench::run(
        &serve_arguments(&args),
        &drawings,
        args.strokes,
        Duration::from_millis(args.pause_ms),
    )?;
    args.output.print(&report, || report.to_string())
}

fn serve_arguments(args: &Args) -> Vec<OsString> {
    let Inference {
        model,
        dimension,
        compute,
    } = &args.inference;
    let pairs = [
        ("--sample-size", Some(args.sample_size.to_string().into())),
        ("--device", Some(spelled(&compute.device).into())),
        (
            "--framing",
            compute.framing.map(|framing| spelled(&framing).into()),
        ),
        ("--model", model.clone().map(OsString::from)),
        ("--dimension", dimension.map(|size| size.to_string().into())),
        ("--", args.photos.clone().map(OsString::from)),
    ];
    pairs
        .into_iter()
        .filter_map(|(flag, value)| Some([flag.into(), value?]))
        .flatten()
        .collect()
}
