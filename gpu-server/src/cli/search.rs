use std::path::PathBuf;

use anyhow::{Context, Result};

use sketchless_shared::protocol::{DEFAULT_MATCHES, MAX_MATCHES};

use super::options::{Inference, Output, within};
use crate::gallery::{Gallery, Wishes, photos_in_folder};
use crate::sketch_process;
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
    let model = args.inference.open_model()?;
    let replay = std::fs::read(&args.sketch)
        .map_err(Into::into)
        .and_then(|file| {
            sketch_process::replay(&file, &model.architecture, model.framing)?
                .map_err(anyhow::Error::msg)
        })
        .with_context(|| format!("cannot search with {}", args.sketch.display()))?;
    let (engine, photos) = photos_in_folder(&args.photos, || args.inference.start_engine(model))?;
    let (gallery, wishes) = (Gallery::new(engine, photos)?, Wishes::plain(args.k));
    let (response, _) =
        tokio::runtime::Runtime::new()?.block_on(gallery.search(replay, &wishes))?;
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
