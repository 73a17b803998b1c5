use std::ffi::OsString;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result};
use clap::builder::BoolishValueParser;
use sketchless_core::limits::MAX_ROUNDS;
use sketchless_portraits::{GALLERY_SEED, SamplePortrait};
use sketchless_service::index_folder;
use sketchless_terminal::flag_value;
use sketchless_training::datasets::drawings_file;

use super::options::{Inference, Output, within};
use crate::bench;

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
    /// The usual time between one person's frames; with 0, each follows the last answer at once
    #[arg(long, env = "SKETCHLESS_PAUSE_MS", value_name = "MS")]
    #[arg(default_value_t = 50)]
    pause_ms: u64,
    /// How many people draw at once
    #[arg(long, env = "SKETCHLESS_PEOPLE", value_name = "N", default_value_t = 1, value_parser = within(1, 4000))]
    people: usize,
    /// Fill the gallery up to this many photos, with vectors mixed from its own
    #[arg(long, env = "SKETCHLESS_GALLERY_SIZE", value_name = "N", value_parser = within(10, 100_000_000))]
    gallery_size: Option<usize>,
    /// Draw while the server runs a training job
    #[arg(long, env = "SKETCHLESS_WHILE_TRAINING", value_parser = BoolishValueParser::new())]
    while_training: bool,
    /// Time one person's requests, --strokes of each kind, beside a client that takes all it can
    #[arg(long, env = "SKETCHLESS_GREEDY", value_parser = BoolishValueParser::new())]
    greedy: bool,
    /// Time --strokes captions, removed faces and deleted photos, through the admin API
    #[arg(long, env = "SKETCHLESS_EDITS", value_parser = BoolishValueParser::new())]
    edits: bool,
    /// A folder of the benchmark's own that keeps the index for the next run [default: a temporary one]
    #[arg(long, env = "SKETCHLESS_STORE", value_name = "DIR")]
    store: Option<PathBuf>,
    /// Time only the scan of PHOTOS filled up to --gallery-size, in this process, and check its recall
    #[arg(long, env = "SKETCHLESS_SCAN_ONLY", value_parser = BoolishValueParser::new())]
    scan_only: bool,
    /// With --scan-only, give each search this many rounds of choosing among 12 faces
    #[arg(long, env = "SKETCHLESS_ROUNDS", value_name = "N", default_value_t = 0, value_parser = within(0, MAX_ROUNDS))]
    rounds: usize,
    /// With --scan-only, write the vectors and the queries into this folder, as raw f32
    #[arg(long, env = "SKETCHLESS_SAVE_VECTORS", value_name = "DIR")]
    save_vectors: Option<PathBuf>,
    #[command(flatten)]
    inference: Inference,
    #[command(flatten)]
    output: Output,
}

pub fn run(args: Args) -> Result<()> {
    let drawings = match &args.drawings {
        Some(path) => drawings_file::read_drawings(path)?,
        None => (0..20)
            .map(|index| SamplePortrait::new(GALLERY_SEED, index).drawing())
            .collect(),
    };
    if args.scan_only {
        let given = args.photos.as_ref().zip(args.gallery_size);
        let (folder, size) = given.context("--scan-only needs PHOTOS and --gallery-size")?;
        let start_engine = || args.inference.start_engine(args.inference.open_model()?);
        let real = index_folder(folder, start_engine)?;
        let save = args.save_vectors.as_deref();
        let report = bench::scan::run(&real, size, &drawings, args.strokes, args.rounds, save)?;
        return args.output.display(&report);
    }
    let scratch = tempfile::tempdir()?;
    let plan = bench::Plan {
        serve_arguments: serve_arguments(&args),
        store: args.store.as_deref().unwrap_or(scratch.path()),
        drawings: &drawings,
        gallery_size: args.gallery_size,
        people: args.people,
        strokes: args.strokes,
        pause: Duration::from_millis(args.pause_ms),
        while_training: args.while_training,
    };
    if args.edits {
        args.output.display(&bench::run_edits(&plan)?)
    } else if args.greedy {
        args.output.display(&bench::run_beside_greedy(&plan)?)
    } else {
        args.output.display(&bench::run(&plan)?)
    }
}

fn serve_arguments(args: &Args) -> Vec<OsString> {
    let (inference, compute) = (&args.inference, &args.inference.compute);
    let dimension = inference.dimension;
    let pairs = [
        ("--sample-size", Some(args.sample_size.to_string().into())),
        ("--device", Some(flag_value(&compute.device).into())),
        (
            "--framing",
            compute.framing.map(|it| flag_value(&it).into()),
        ),
        ("--model", inference.model.clone().map(OsString::from)),
        ("--teacher", compute.teacher.clone().map(OsString::from)),
        ("--dimension", dimension.map(|size| size.to_string().into())),
        ("--", args.photos.clone().map(OsString::from)),
    ];
    let given = |(flag, value): (&str, Option<_>)| Some([flag.into(), value?]);
    pairs.into_iter().filter_map(given).flatten().collect()
}
