use std::path::PathBuf;

use anyhow::Result;
use image::ImageFormat;
use sketchless_pictures::episode::{Episode, PencilEpisode};
use sketchless_terminal::note;
use sketchless_training::datasets::episode_export::Form;
use sketchless_training::datasets::files::create_empty_folder;
use sketchless_training::datasets::{cases, episode_export};

use super::options::Order;

#[derive(clap::Args)]
pub struct Args {
    /// A pair list, a drawings file, or a picture of one sketch
    source: PathBuf,
    /// A new folder to write into
    #[arg(long, env = "SKETCHLESS_OUT", value_name = "DIR")]
    out: PathBuf,
    /// What to make of each episode
    #[arg(long, env = "SKETCHLESS_FORM", default_value = "frames")]
    form: Form,
    #[command(flatten)]
    order: Order,
}

pub fn run(args: Args) -> Result<()> {
    let (source, out, order) = (args.source, args.out, args.order.order);
    if ImageFormat::from_path(&source).is_ok() {
        let episode = Episode::Pencil(PencilEpisode::open(&source, order)?);
        create_empty_folder(&out)?;
        episode_export::write_one(&episode, args.form, &out.join("episode"))?;
        note(format!("Wrote its episode to {}.", out.display()));
    } else {
        let cases = cases::read(&source, order)?;
        create_empty_folder(&out)?;
        episode_export::write_all(&cases, args.form, order, &out)?;
        let count = cases.len();
        note(format!("Wrote {count} episodes to {}.", out.display()));
    }
    Ok(())
}
