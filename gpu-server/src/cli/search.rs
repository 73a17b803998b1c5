use std::path::PathBuf;

use anyhow::Result;

use sketchless_shared::protocol::{DEFAULT_MATCHES, MAX_MATCHES};

use super::options::{Inference, Output, within};
use crate::data::query::{self, Query};
use crate::gallery::{Gallery, Source, Thumbnails};
use crate::model::Replay;
use crate::terminal::printable;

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
    let query = query::read(&args.sketch)?;
    let source = Source::folder(&args.photos)?;
    let engine = args.inference.start_engine(args.inference.open_model()?)?;
    let thumbnails = Thumbnails::within(&std::env::temp_dir())?;
    let gallery = Gallery::index(
        &source,
        args.inference.compute.framing,
        &engine,
        thumbnails,
        drop,
    )?;
    let replay = match &query {
        Query::Drawing(drawing) => Replay::of_drawing(drawing, engine.architecture()),
        Query::Sketch(sketch) => Replay::of_sketch(sketch, engine.architecture())?,
    };
    let (response, _) = tokio::runtime::Runtime::new()?.block_on(gallery.search(replay, args.k))?;
    args.output.print(&response, || {
        let rows = (1..).zip(&response.matches).map(|(rank, found)| {
            format!(
                "{rank:>4}  {:>6.3}  {}",
                found.score,
                printable(&found.photo)
            )
        });
        rows.collect::<Vec<_>>().join("\n")
    })
}
