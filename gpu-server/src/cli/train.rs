use std::path::PathBuf;

use anyhow::Result;

use super::options::{Compute, Output, within};
use crate::engine::device;
use crate::training::{self, Job, Recipe};

#[derive(clap::Args)]
pub struct Args {
    /// Pair lists: CSV files with the columns `photo` and `sketch`
    #[arg(required = true, value_name = "PAIRS")]
    pair_lists: Vec<PathBuf>,
    /// The model folder to write. Run the same command again to resume into it
    #[arg(long, env = "SKETCHLESS_OUT", value_name = "DIR")]
    out: PathBuf,
    /// A folder of photos without sketches, which are drawn from their edges; may be repeated
    #[arg(long, env = "SKETCHLESS_UNPAIRED", value_name = "DIR")]
    unpaired: Vec<PathBuf>,
    /// A drawings file to validate on; may be repeated [default: hold out a tenth of the photos]
    #[arg(long, env = "SKETCHLESS_VALIDATION", value_name = "DRAWINGS")]
    validation: Vec<PathBuf>,
    /// How many batches to train on
    #[arg(long, env = "SKETCHLESS_STEPS", value_name = "N", default_value_t = 3000, value_parser = within(1, 100_000_000))]
    steps: usize,
    /// Photos in a batch
    #[arg(long, env = "SKETCHLESS_BATCH", value_name = "N", default_value_t = 128, value_parser = within(2, 4096))]
    batch: usize,
    /// The learning rate at its peak
    #[arg(long, env = "SKETCHLESS_LEARNING_RATE", value_name = "RATE", default_value_t = 7e-3, value_parser = positive)]
    learning_rate: f64,
    /// On the CPU, the same seed and data give the same model
    #[arg(long, env = "SKETCHLESS_SEED", value_name = "N", default_value_t = 0)]
    seed: u64,
    /// Steps between validations, each of which saves a checkpoint
    #[arg(long, env = "SKETCHLESS_VALIDATE_EVERY", value_name = "N", default_value_t = 250, value_parser = within(1, 100_000_000))]
    validate_every: usize,
    #[command(flatten)]
    compute: Compute,
    #[command(flatten)]
    output: Output,
}

fn positive(text: &str) -> Result<f64, &'static str> {
    text.parse()
        .ok()
        .filter(|rate: &f64| rate.is_finite() && *rate > 0.0)
        .ok_or("must be a number above 0")
}

pub fn run(args: Args) -> Result<()> {
    let Args {
        pair_lists,
        unpaired,
        out,
        validation,
        steps,
        batch,
        learning_rate,
        seed,
        validate_every,
        compute,
        output,
    } = args;
    let recipe = Recipe {
        steps,
        batch,
        learning_rate,
        seed,
    };
    let job = Job {
        pair_lists,
        unpaired,
        validation,
        framing: compute.framing,
        recipe,
        validate_every,
        out,
    };
    let report = training::train(&job, &device::choose(compute.device)?)?;
    output.print(&report, || {
        let out = job.out.display();
        format!(
            "Kept step {} of {steps}, which validated best, in {out}. Use it with --model {out}",
            report.kept.step
        )
    })
}
