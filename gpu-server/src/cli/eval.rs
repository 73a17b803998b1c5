use std::path::PathBuf;

use anyhow::{Result, ensure};
use sketchless_core::metrics::ScoredFrames;
use sketchless_core::model_input::FRAMES;
use sketchless_engine::{StoredModel, device};
use sketchless_faces::PhotoFormat;
use sketchless_model::FeatureCache;
use sketchless_pictures::photo;
use sketchless_terminal::{note, progress_bar};
use sketchless_training::datasets::cases;
use sketchless_training::datasets::embeddings_file::EmbeddingsFile;
use sketchless_training::datasets::files::{create_empty_folder, short_name};
use sketchless_training::evaluation::{Distance, Label, Method, Table, TestSet, report};

use super::options::{Compute, Order, Output, within};

/// Room for the frames of one episode with their history, for each of several backbones.
const CACHED_FRAMES: usize = 2048;

#[derive(clap::Args)]
pub struct Args {
    /// A drawings file (NDJSON) or a pair list (CSV). The photos that it names are the gallery
    #[arg(value_name = "QUERIES")]
    cases: PathBuf,
    /// A model folder, `default`, or `hog` for plain HOG; may be repeated [default: default]
    #[arg(long, env = "SKETCHLESS_MODEL", value_name = "DIR")]
    model: Vec<PathBuf>,
    /// Another program's embeddings of the photos and frames (NDJSON); may be repeated
    #[arg(long, env = "SKETCHLESS_EMBEDDINGS", value_name = "FILE")]
    embeddings: Vec<PathBuf>,
    /// A folder of further photos for the gallery
    #[arg(long, env = "SKETCHLESS_GALLERY", value_name = "DIR")]
    gallery: Option<PathBuf>,
    /// Score this many of each drawing's 70 frames, evenly spread
    #[arg(long, env = "SKETCHLESS_FRAMES", value_name = "N", default_value_t = FRAMES, value_parser = within(1, FRAMES))]
    frames: usize,
    /// Score the finished sketches alone, by mean precision, mAP and time
    #[arg(long, env = "SKETCHLESS_FINISHED", value_parser = clap::builder::BoolishValueParser::new())]
    finished: bool,
    /// The k of mean precision, with --finished
    #[arg(long, env = "SKETCHLESS_PRECISION_AT", value_name = "K", value_delimiter = ',', default_value = "1,5,10", value_parser = within(1, 1_000_000))]
    precision_at: Vec<usize>,
    /// The distances to compare, with commas between them
    #[arg(long, env = "SKETCHLESS_DISTANCE", value_delimiter = ',')]
    #[arg(default_value = "cosine")]
    distance: Vec<Distance>,
    /// A new folder for the table as text, JSON and CSV, each query's ranks, and an HTML page
    #[arg(long, env = "SKETCHLESS_REPORT", value_name = "DIR")]
    report: Option<PathBuf>,
    #[command(flatten)]
    order: Order,
    #[command(flatten)]
    compute: Compute,
    #[command(flatten)]
    output: Output,
}

pub fn run(mut args: Args) -> Result<()> {
    if args.model.is_empty() && args.embeddings.is_empty() {
        args.model.push("default".into());
    }
    let open = |name: &PathBuf| args.compute.open_model(Some(name));
    let models: Vec<_> = args.model.iter().map(open).collect::<Result<_>>()?;
    let externals = args.embeddings.iter().map(|it| EmbeddingsFile::read(it));
    let externals: Vec<_> = externals.collect::<Result<_>>()?;
    let labels = labels(&args, &models)?;
    let distractors = args.gallery.as_deref().map(photo::list_folder);
    let distractors = distractors.transpose()?.unwrap_or_default();
    let cases = cases::read(&args.cases, args.order.order)?;
    let framings: Vec<_> = models.iter().map(|model| model.framing).collect();
    let format = |model: &StoredModel| PhotoFormat::of(model.architecture.input(), model.framing);
    let test_set = TestSet::new(cases, &distractors, &models.iter().map(format).collect())?;
    if let Some(folder) = &args.report {
        create_empty_folder(folder)?;
    }

    // Finished sketches are timed, so they must not find their features in a cache.
    let (schedule, cached_frames) = match args.finished {
        true => (ScoredFrames::Finished, 0),
        false => (ScoredFrames::sampling(args.frames), CACHED_FRAMES),
    };
    let cache = FeatureCache::with_capacity(cached_frames);
    let device = device::choose(args.compute.device)?;
    let networks = models
        .into_iter()
        .map(|model| model.load_on(&device, &cache));
    let networks: Vec<_> = networks.collect::<Result<_>>()?;
    let framed = networks.iter().zip(framings);
    let mut methods: Vec<_> = framed
        .map(|(network, framing)| Method::Model(network, framing))
        .collect();
    methods.extend(externals.iter().map(Method::External));
    let (drawings, photos) = (test_set.cases.len(), test_set.photos.len());
    note(format!(
        "Scoring {drawings} drawings against {photos} photos."
    ));
    let progress = progress_bar("Scoring", drawings);
    let rankings = test_set.run(&methods, &args.distance, &schedule, &progress)?;
    progress.finish_and_clear();

    let table = Table::new(&test_set, &labels, rankings, &schedule, &args.precision_at);
    args.output.print(&table.json(), || table.to_string())?;
    if let Some(folder) = &args.report {
        let title = short_name(&args.cases);
        report::write(folder, &title, &test_set, &table, &schedule)?;
        note(format!("Wrote {}.", folder.join("report.html").display()));
    }
    Ok(())
}

/// Names each method by the last part of its path, or by the whole path where two would share a
/// name.
fn labels(args: &Args, models: &[StoredModel]) -> Result<Vec<Label>> {
    let paths: Vec<_> = args.model.iter().chain(&args.embeddings).collect();
    let label = |(place, path): (usize, &&PathBuf)| {
        let is_new = !paths[..place].contains(path);
        ensure!(is_new, "{} is given twice", path.display());
        let namesakes = paths.iter().filter(|it| it.file_name() == path.file_name());
        let name = path.file_name().filter(|_| namesakes.count() == 1);
        let model = models.get(place);
        Ok(Label {
            name: name.unwrap_or(path.as_os_str()).display().to_string(),
            schedule: model.and_then(|model| model.schedule.clone()),
            served_head: model.map_or(0, |model| model.architecture.served_head()),
            is_timed: model.is_some(),
        })
    };
    paths.iter().enumerate().map(label).collect()
}
