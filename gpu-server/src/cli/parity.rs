use anyhow::{Result, ensure};
use sketchless_engine::device::{self, WantedDevice};
use sketchless_training::Parity;

use super::options::Output;

#[derive(clap::Args)]
pub struct Args {
    /// The device to hold to the CPU
    #[arg(long, env = "SKETCHLESS_DEVICE")]
    device: WantedDevice,
    #[command(flatten)]
    output: Output,
}

pub fn run(args: Args) -> Result<()> {
    let parity = Parity::of(&device::choose(args.device)?)?;
    args.output.print(&parity, || {
        let Parity { embedding_gap, gradient_cosine } = parity;
        format!("Embeddings are within {embedding_gap:.1e} of the CPU's, and the gradients' cosine is {gradient_cosine:.5}.")
    })?;
    ensure!(
        parity.holds(),
        "the device does not agree with the CPU; use --device cpu"
    );
    Ok(())
}
