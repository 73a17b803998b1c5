use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use sketchless_core::InputError;
use sketchless_core::limits::MAX_MATCHES;
use sketchless_core::protocol::{DEFAULT_MATCHES, Query, QueryInk};
use sketchless_core::search::Naming;
use sketchless_service::{index_folder, sketch_process};
use sketchless_terminal::{note, printable};

use super::options::{Inference, Output, within};

#[derive(clap::Args)]
pub struct Args {
    /// A drawing (JSON), an SVG, or a picture of a sketch. With --words it may be left out
    #[arg(required_unless_present = "words")]
    sketch: Option<PathBuf>,
    /// The folder to search, with its subfolders
    #[arg(env = "SKETCHLESS_PHOTOS", required_unless_present = "words")]
    photos: Option<PathBuf>,
    /// What can be seen of the person, such as "older woman, red scarf, no glasses"
    #[arg(long, env = "SKETCHLESS_WORDS", value_name = "TEXT")]
    words: Option<String>,
    /// How many matches to print
    #[arg(short, long, env = "SKETCHLESS_K", default_value_t = DEFAULT_MATCHES, value_parser = within(1, MAX_MATCHES))]
    k: usize,
    #[command(flatten)]
    inference: Inference,
    #[command(flatten)]
    output: Output,
}

pub fn run(args: Args) -> Result<()> {
    let (sketch, photos) = match (args.sketch, args.photos) {
        (Some(only), None) => (None, only),
        (Some(folder), _) if folder.is_dir() && args.words.is_some() => (None, folder),
        (sketch, photos) => (
            sketch,
            photos.context("name the folder of photos to search")?,
        ),
    };
    ensure!(
        !photos.is_file() || sketch.is_some(),
        "name the folder of photos to search, after the sketch"
    );
    let model = args.inference.open_model()?;
    let (format, framing) = (model.architecture.input(), model.framing);
    let frames = |sketch: PathBuf| {
        let read = || {
            sketch_process::model_input(&fs::read(&sketch)?, format, framing)?
                .map_err(anyhow::Error::msg)
        };
        read().with_context(|| format!("cannot search with {}", sketch.display()))
    };
    let query = Query {
        ink: sketch.map(frames).transpose()?.map(QueryInk::Frames),
        words: args.words.unwrap_or_default(),
        k: Some(args.k as f64),
        ..Query::default()
    }
    .checked()?;
    ensure!(
        query.ink.is_some() || query.has_words(),
        "give a sketch or some words"
    );
    ensure!(
        !query.has_words() || model.architecture.vocabulary().is_some(),
        InputError::NoWords
    );
    let gallery = index_folder(&photos, || args.inference.start_engine(model))?;
    let search = gallery.search(query, Naming::FileNames);
    let (answer, _) = tokio::runtime::Runtime::new()?.block_on(search)?;
    if !answer.ignored_words.is_empty() {
        note(format!(
            "These words were not used: {}.",
            answer.ignored_words.join(", ")
        ));
    }
    args.output.print(&answer, || {
        let rows = (1..).zip(&answer.matches).map(|(rank, found)| {
            let photo = printable(&found.photo);
            format!("{rank:>4}  {:>6.3}  {photo}", found.score)
        });
        rows.collect::<Vec<_>>().join("\n")
    })
}
