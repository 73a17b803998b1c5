//! The command line. Each subcommand parses, calls and prints.

mod bench;
mod browser;
mod distil;
mod doctor;
mod episodes;
mod erase;
mod eval;
mod export;
mod gallery;
mod lesson_output;
mod options;
mod pairs;
mod parity;
mod sample;
mod search;
mod serve;
mod table;
mod train;

use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};
use serde_json::json;
use sketchless_engine::{Gpu, answer_probe};
use sketchless_service::sketch_process;
use sketchless_terminal::{note, printable};

use options::print;

/// Draw a face, and the closest photos appear after every stroke.
#[derive(Parser)]
#[command(name = "sketchless", version)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Serve the drawing page and the API over a folder of photos
    Serve(serve::Args),
    /// Find the photos closest to a drawing, an SVG, a picture of a sketch, or some words
    Search(search::Args),
    /// Write a lesson that needs no server, or the page that makes such lessons
    Export(export::Args),
    /// Manage galleries, their photos and their keys, whether or not the server is running
    Gallery(gallery::Args),
    /// Match a folder of sketches to a folder of photos by name, and show the pairs
    Pairs(pairs::Args),
    /// Train a model on photos alone, on sketches or on drawings, or resume an interrupted run
    Train(train::Args),
    /// Teach a small model what photos and words mean, from SigLIP, for `train --meaning`
    Distil(distil::Args),
    /// Score how early one or more models find the photos of a drawings file or a pair list
    Eval(eval::Args),
    /// Turn finished sketches into the 70 frames of their drawing
    Episodes(episodes::Args),
    /// Write generated portraits with their sketches and drawings
    Sample(sample::Args),
    /// Measure how fast a server indexes and answers strokes, and its memory
    Bench(bench::Args),
    /// Check the GPU, libheif, the store and the port, and say how to mend each
    Doctor(doctor::Args),
    /// Compare a GPU's embeddings and gradients with the CPU's
    Parity(parity::Args),
    /// Print the HTTP API's OpenAPI document
    Openapi,
    /// Print a shell's completions
    Completions { shell: clap_complete::Shell },
    /// Try a GPU on a known input, and print all that its driver or compiler says
    Probe { gpu: Gpu },
    #[command(hide = true)]
    ReadSketch { task: String },
}

pub fn run() -> ExitCode {
    let outcome = match Cli::parse().command {
        Command::Serve(args) => serve::run(args),
        Command::Search(args) => search::run(args),
        Command::Export(args) => export::run(args),
        Command::Pairs(args) => pairs::run(args),
        Command::Train(args) => train::run(args),
        Command::Distil(args) => distil::run(args),
        Command::Eval(args) => eval::run(args),
        Command::Episodes(args) => episodes::run(args),
        Command::Sample(args) => sample::run(args),
        Command::Bench(args) => bench::run(args),
        Command::Gallery(args) => gallery::run(args),
        Command::Doctor(args) => doctor::run(args),
        Command::Parity(args) => parity::run(args),
        Command::Openapi => print(format!("{:#}", json!(crate::http::openapi_document()))),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "sketchless", &mut script);
            print(String::from_utf8_lossy(&script))
        }
        Command::Probe { gpu } => answer_probe(gpu),
        Command::ReadSketch { task } => sketch_process::answer(&task),
    };
    match outcome {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            match tracing::dispatcher::has_been_set() {
                true => tracing::error!("{}", printable(&format!("{error:#}"))),
                false => note(format!("error: {error:#}")),
            }
            ExitCode::FAILURE
        }
    }
}
