use std::path::PathBuf;

use anyhow::Result;
use sketchless_engine::device::{self, WantedDevice};
use sketchless_training::{Distillation, Overrides, distil};

use super::options::{Output, within};
use super::train::positive;

#[derive(clap::Args)]
pub struct Args {
    /// Folders of photos, and pair lists whose photos are used
    #[arg(required = true)]
    photos: Vec<PathBuf>,
    /// The model folder to write. Run the same command again to resume into it
    #[arg(long, env = "SKETCHLESS_OUT", value_name = "DIR")]
    out: PathBuf,
    /// A file that keeps the teacher's embeddings for later runs [default: keep them until this run ends]
    #[arg(long, env = "SKETCHLESS_CACHE", value_name = "FILE")]
    cache: Option<PathBuf>,
    /// A folder with the model.safetensors and tokenizer.json of google/siglip-base-patch16-224 [default: download them]
    #[arg(long, env = "SKETCHLESS_TEACHER", value_name = "DIR")]
    teacher: Option<PathBuf>,
    /// The model.safetensors of timm/mobilenetv3_large_100.ra_in1k, or its folder [default: download it]
    #[arg(long, env = "SKETCHLESS_MOBILENET", value_name = "PATH")]
    mobilenet: Option<PathBuf>,
    /// How many made-up descriptions the words are fitted to
    #[arg(long, env = "SKETCHLESS_DESCRIPTIONS", value_name = "N", default_value_t = 30_000, value_parser = within(8, 1_000_000))]
    descriptions: usize,
    /// How many batches the photo encoder trains on [default: 2200]
    #[arg(long, env = "SKETCHLESS_STEPS", value_name = "N", value_parser = within(1, 100_000_000))]
    steps: Option<usize>,
    /// Photos in a batch [default: 128]
    #[arg(long, env = "SKETCHLESS_BATCH", value_name = "N", value_parser = within(2, 4096))]
    batch: Option<usize>,
    /// The learning rate at its peak [default: 0.0012]
    #[arg(long, env = "SKETCHLESS_LEARNING_RATE", value_name = "RATE", value_parser = positive)]
    learning_rate: Option<f64>,
    /// On the CPU, the same seed and photos give the same model
    #[arg(long, env = "SKETCHLESS_SEED", value_name = "N", default_value_t = 0)]
    seed: u64,
    /// Where the teacher and the training run
    #[arg(long, env = "SKETCHLESS_DEVICE", default_value = "auto")]
    device: WantedDevice,
    #[command(flatten)]
    output: Output,
}

pub fn run(args: Args) -> Result<()> {
    let job = Distillation {
        photos: args.photos,
        descriptions: args.descriptions,
        teacher: args.teacher,
        mobilenet: args.mobilenet,
        cache: args.cache,
        overrides: Overrides {
            steps: args.steps,
            batch: args.batch,
            learning_rate: args.learning_rate,
        },
        seed: args.seed,
        out: args.out,
    };
    let report = distil(&job, &device::choose(args.device)?)?;
    args.output.print(&report, || {
        let [photos, words] = [report.photos_explained, report.words_explained].map(|it| 100.0 * it);
        let out = job.out.display();
        format!(
            "The model explains {photos:.1}% of what the teacher sees in held-out photos, and {words:.1}% in descriptions.\n\
             It cannot read a drawing yet. Teach it that with `train --from scratch --meaning {out}`."
        )
    })
}
