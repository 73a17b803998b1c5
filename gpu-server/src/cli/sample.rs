use std::path::PathBuf;

use anyhow::Result;
use sketchless_portraits::{GALLERY_SEED, GALLERY_SIZE};
use sketchless_terminal::note;
use sketchless_training::datasets::sample_export;

use super::options::within;

#[derive(clap::Args)]
pub struct Args {
    /// A new folder for photos/, sketches/, pairs.csv and drawings.ndjson
    #[arg(long, env = "SKETCHLESS_OUT", value_name = "DIR")]
    out: PathBuf,
    /// How many portraits
    #[arg(long, env = "SKETCHLESS_COUNT", value_name = "N", default_value_t = GALLERY_SIZE, value_parser = within(1, 1_000_000))]
    count: usize,
    /// The default gives the sample gallery of `serve`; any other gives other faces
    #[arg(long, env = "SKETCHLESS_SEED", value_name = "N", default_value_t = GALLERY_SEED)]
    seed: u64,
}

pub fn run(args: Args) -> Result<()> {
    sample_export::export(args.seed, args.count, &args.out)?;
    let (count, out) = (args.count, args.out.display());
    note(format!("Wrote {count} portraits to {out}."));
    Ok(())
}
