//! The command line. Each subcommand parses, calls and prints.

mod bench;
mod episodes;
mod eval;
mod options;
mod sample;
mod search;
mod serve;
mod train;

use std::io::{ErrorKind, Write};
use std::process::ExitCode;

use anyhow::Result;
use clap::{Parser, Subcommand};

use crate::engine::device::{Gpu, answer_probe};
use crate::terminal::note;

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
    /// Find the photos closest to a drawing, an SVG or a picture of a sketch
    Search(search::Args),
    /// Train a model on pairs of photos and sketches, or resume an interrupted run
    Train(train::Args),
    /// Score how early one or more models find the photos of a drawings file or a pair list
    Eval(eval::Args),
    /// Turn finished sketches into the 70 frames of their drawing
    Episodes(episodes::Args),
    /// Write generated portraits with their sketches and drawings
    Sample(sample::Args),
    /// Measure how fast a server answers strokes, and its memory
    Bench(bench::Args),
    #[command(hide = true)]
    Probe { gpu: Gpu },
}

pub fn run() -> ExitCode {
    let outcome = match Cli::parse().command {
        Command::Serve(args) => serve::run(args),
        Command::Search(args) => search::run(args),
        Command::Train(args) => train::run(args),
        Command::Eval(args) => eval::run(args),
        Command::Episodes(args) => episodes::run(args),
        Command::Sample(args) => sample::run(args),
        Command::Bench(args) => bench::run(args),
        Command::Probe { gpu } => answer_probe(gpu),
    };
    match outcome {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            note(format!("error: {error:#}"));
            ExitCode::FAILURE
        }
    }
}

/// Prints a result. A reader that has left, as `head` does, is not an error.
fn print(text: impl std::fmt::Display) -> Result<()> {
    match writeln!(std::io::stdout(), "{text}") {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => Err(error.into()),
        _ => Ok(()),
    }
}
