use std::path::PathBuf;

use anyhow::{Context, Result};
use sketchless_core::limits::MAX_MATCHES;
use sketchless_core::protocol::{DEFAULT_MATCHES, Query, QueryInk};
use sketchless_core::search::Naming;
use sketchless_service::{index_folder, sketch_process};
use sketchless_terminal::printable;

use super::options::{Inference, Output, within};

#[derive(clap::Args)]
pub struct Args {
    /// A drawing (JSON), an SVG, or a picture of a sketch
    sketch: PathBuf,
    /// The folder to search, with its subfolders
    #[arg(env = "SKETCHLESS_PHOTOS")]
    photos: PathBuf,
    /// How many matches to print
    #[arg(short, long, env = "SKETCHLESS_K", default_value_t = DEFAULT_MATCHES, value_parser = within(1, MAX_MATCHES))]
    k: usize,
    #[command(flatten)]
    inference: Inference,
    #[command(flatten)]
    output: Output,
}

pub fn run(args: Args) -> Result<()> {
    let model = args.inference.open_model()?;
    let (format, framing) = (model.architecture.input(), model.framing);
    let frames = std::fs::read(&args.sketch)
        .map_err(Into::into)
        .and_then(|file| {
            sketch_process::model_input(&file, format, framing)?.map_err(anyhow::Error::msg)
        })
        .with_context(|| format!("cannot search with {}", args.sketch.display()))?;
    let gallery = index_folder(&args.photos, || args.inference.start_engine(model))?;
    let query = Query {
        ink: Some(QueryInk::Frames(frames)),
        k: Some(args.k as f64),
        ..Query::default()
    };
    let search = gallery.search(query, Naming::FileNames);
    let (answer, _) = tokio::runtime::Runtime::new()?.block_on(search)?;
    args.output.print(&answer, || {
        let rows = (1..).zip(&answer.matches).map(|(rank, found)| {
            let photo = printable(&found.photo);
            format!("{rank:>4}  {:>6.3}  {photo}", found.score)
        });
        rows.collect::<Vec<_>>().join("\n")
    })
}
