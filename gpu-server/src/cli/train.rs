use std::path::PathBuf;

use anyhow::{Result, ensure};
use sketchless_core::job_status::Conclusion;
use sketchless_engine::{ModelSource, StoredModel, device};
use sketchless_terminal::flag_value;
use sketchless_training::datasets::cases::holds_drawings;
use sketchless_training::{Job, Overrides, Preset, RecipeKind, report_failure, report_panics};
use thread_priority::{ThreadPriority, set_current_thread_priority};

use super::options::{Compute, Order, Output, within};

#[derive(clap::Args)]
pub struct Args {
    /// Pair lists (CSV files with the columns `photo` and `sketch`) and drawings files
    #[arg(required_unless_present = "photos", value_name = "FILE")]
    lists: Vec<PathBuf>,
    /// A folder of photos to tune to, which needs no sketches; may be repeated
    #[arg(long, env = "SKETCHLESS_TRAIN_PHOTOS", value_name = "DIR")]
    photos: Vec<PathBuf>,
    /// A folder of sketches of those photos, matched to them by name; may be repeated
    #[arg(long, env = "SKETCHLESS_SKETCHES", value_name = "DIR")]
    #[arg(requires = "photos")]
    sketches: Vec<PathBuf>,
    /// The model to go on from: a folder, `default`, or `scratch` for random weights [default: scratch for pair lists alone, and otherwise default]
    #[arg(long, env = "SKETCHLESS_FROM", value_name = "MODEL")]
    from: Option<PathBuf>,
    /// The model that the result is shown beside [default: that of --from, or the built-in one]
    #[arg(long, env = "SKETCHLESS_COMPARE", value_name = "MODEL")]
    compare: Option<PathBuf>,
    /// For a run from scratch, the model whose words it takes: what `distil` wrote, or `default` [default: no words]
    #[arg(long, env = "SKETCHLESS_MEANING", value_name = "MODEL")]
    meaning: Option<PathBuf>,
    /// Real people's doodles of faces with their parts named, from which crude drawings are made
    #[arg(long, env = "SKETCHLESS_DOODLES", value_name = "FILE")]
    doodles: Option<PathBuf>,
    /// Run as a server's job: report into this folder, at low priority, until stdin closes
    #[arg(long, hide = true, value_name = "DIR")]
    supervised: Option<PathBuf>,
    /// The model folder to write. Run the same command again to resume into it
    #[arg(long, env = "SKETCHLESS_OUT", value_name = "DIR")]
    out: PathBuf,
    /// What to train
    #[arg(long, env = "SKETCHLESS_RECIPE", default_value = "default")]
    recipe: RecipeKind,
    /// The schedule of b1 and slfir [default: paper]
    #[arg(long, env = "SKETCHLESS_PRESET")]
    preset: Option<Preset>,
    /// The sizes of embedding of b1 and slfir, with commas between them [default: the preset's]
    #[arg(long, env = "SKETCHLESS_DIMENSIONS", value_name = "N", value_delimiter = ',', value_parser = even)]
    dimensions: Vec<usize>,
    /// For slfir, a b1 model to build on [default: train one first, into DIR/b1]
    #[arg(long, env = "SKETCHLESS_BASE", value_name = "DIR")]
    base: Option<PathBuf>,
    /// The model.safetensors of timm/inception_v3.tv_in1k, or its folder [default: download it]
    #[arg(long, env = "SKETCHLESS_INCEPTION", value_name = "PATH")]
    inception: Option<PathBuf>,
    /// A folder of photos without sketches, from which drawings are made; may be repeated
    #[arg(long, env = "SKETCHLESS_UNPAIRED", value_name = "DIR")]
    unpaired: Vec<PathBuf>,
    /// A drawings file or a pair list to validate on; may be repeated [default: hold out a tenth of the photos]
    #[arg(long, env = "SKETCHLESS_VALIDATION", value_name = "FILE")]
    validation: Vec<PathBuf>,
    /// How many batches to train on [default: the recipe's]
    #[arg(long, env = "SKETCHLESS_STEPS", value_name = "N", value_parser = within(1, 100_000_000))]
    steps: Option<usize>,
    /// Photos in a batch [default: the recipe's]
    #[arg(long, env = "SKETCHLESS_BATCH", value_name = "N", value_parser = within(2, 4096))]
    batch: Option<usize>,
    /// The learning rate at its peak [default: the recipe's]
    #[arg(long, env = "SKETCHLESS_LEARNING_RATE", value_name = "RATE", value_parser = positive)]
    learning_rate: Option<f64>,
    /// On the CPU, the same seed and data give the same model
    #[arg(long, env = "SKETCHLESS_SEED", value_name = "N", default_value_t = 0)]
    seed: u64,
    /// Steps between validations, each of which saves a checkpoint
    #[arg(long, env = "SKETCHLESS_VALIDATE_EVERY", value_name = "N", default_value_t = 250, value_parser = within(1, 100_000_000))]
    validate_every: usize,
    #[command(flatten)]
    order: Order,
    #[command(flatten)]
    compute: Compute,
    #[command(flatten)]
    output: Output,
}

pub fn positive(text: &str) -> Result<f64, &'static str> {
    text.parse()
        .ok()
        .filter(|rate: &f64| rate.is_finite() && *rate > 0.0)
        .ok_or("must be a number above 0")
}

/// Each direction of the Bi-LSTM gives half of an embedding.
fn even(text: &str) -> Result<usize, &'static str> {
    text.parse()
        .ok()
        .filter(|size: &usize| (2..=2048).contains(size) && size.is_multiple_of(2))
        .ok_or("must be an even number from 2 to 2048, such as 8, 16, 32, 64 or 128")
}

pub fn run(args: Args) -> Result<()> {
    let Some(folder) = args.supervised.clone() else {
        return train(args);
    };
    report_panics(folder.clone());
    yield_to_server();
    train(args).inspect_err(|error| report_failure(&folder, error))
}

fn train(mut args: Args) -> Result<()> {
    let (has_inception, is_default) = (
        args.recipe.has_inception(),
        args.recipe == RecipeKind::Default,
    );
    let has_only_photos = args.sketches.is_empty() && !args.photos.is_empty();
    for (flag, is_given, applies) in [
        ("--preset", args.preset.is_some(), has_inception),
        ("--dimensions", !args.dimensions.is_empty(), has_inception),
        (
            "--base",
            args.base.is_some(),
            args.recipe == RecipeKind::Slfir,
        ),
        ("--unpaired", !args.unpaired.is_empty(), is_default),
        ("--from", args.from.is_some(), is_default),
        ("--meaning", args.meaning.is_some(), is_default),
        ("--doodles", args.doodles.is_some(), is_default),
        ("--compare", args.compare.is_some(), is_default),
        ("--photos without --sketches", has_only_photos, is_default),
    ] {
        let recipe = flag_value(&args.recipe);
        ensure!(applies || !is_given, "--recipe {recipe} takes no {flag}");
    }
    args.dimensions.sort();
    args.dimensions.dedup();
    let is_drawings = |list: &PathBuf| list.is_file() && holds_drawings(list).unwrap_or(false);
    let has_drawings = args.lists.iter().any(is_drawings);
    let tunes = is_default && (has_drawings || !args.photos.is_empty());
    let start = args.from.or(tunes.then(|| "default".into()));
    let start = start.filter(|from| from != "scratch");
    ensure!(
        start.is_none() || args.meaning.is_none(),
        "a tuned model keeps its own words; give --from scratch with --meaning"
    );
    let usual_framing = match &start {
        Some(start) => StoredModel::open(ModelSource::of(Some(start)))?.framing,
        None => args.recipe.framing(),
    };
    let job = Job {
        kind: args.recipe,
        lists: args.lists,
        photos: args.photos,
        sketches: args.sketches,
        start,
        compare: args.compare,
        meaning: args.meaning,
        doodles: args.doodles,
        teacher: args.compute.teacher,
        status_folder: args.supervised,
        unpaired: args.unpaired,
        validation: args.validation,
        framing: args.compute.framing.unwrap_or(usual_framing),
        order: args.order.order,
        preset: args.preset.unwrap_or(Preset::Paper),
        dimensions: args.dimensions,
        base: args.base,
        inception: args.inception,
        overrides: Overrides {
            steps: args.steps,
            batch: args.batch,
            learning_rate: args.learning_rate,
        },
        seed: args.seed,
        validate_every: args.validate_every,
        out: args.out,
    };
    let report = sketchless_training::train(&job, &device::choose(args.compute.device)?)?;
    args.output.print(&report, || {
        let (step, steps, out) = (report.kept.step, report.recipe.steps, job.out.display());
        let kept = format!("Kept step {step} of {steps}, which validated best, in {out}.");
        match &report.comparison {
            Some(comparison) if comparison.conclusion == Conclusion::Better => {
                format!("{comparison}\n{kept} Use it with --model {out}")
            }
            Some(comparison) => format!("{comparison}\n{kept}"),
            None => format!("{kept} Use it with --model {out}"),
        }
    })
}

/// Gives way to the people who are drawing, goes first when memory runs out, and ends with the
/// server however that ends. Threads that start later inherit the priority.
fn yield_to_server() {
    // A niceness of about 10. At the lowest, other work on the machine would all but stop it.
    let _ = 21u8
        .try_into()
        .map(|low| set_current_thread_priority(ThreadPriority::Crossplatform(low)));
    let _ = std::fs::write("/proc/self/oom_score_adj", "1000");
    std::thread::spawn(|| {
        let _ = std::io::copy(&mut std::io::stdin(), &mut std::io::sink());
        std::process::exit(1)
    });
}
