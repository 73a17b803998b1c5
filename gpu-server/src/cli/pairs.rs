use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use serde_json::json;
use sketchless_terminal::printable;
use sketchless_training::datasets::files::create_empty_folder;
use sketchless_training::datasets::pairing::Pairing;
use sketchless_training::evaluation::report::contact_sheet;

use super::options::Output;

#[derive(clap::Args)]
pub struct Args {
    /// The folder of photos
    photos: PathBuf,
    /// The folder of sketches, which are matched to the photos by name
    sketches: PathBuf,
    /// A new folder for pairs.csv and contact-sheet.html
    #[arg(long, env = "SKETCHLESS_OUT", value_name = "DIR")]
    out: PathBuf,
    #[command(flatten)]
    output: Output,
}

pub fn run(args: Args) -> Result<()> {
    let (pairing, out) = (Pairing::of(&[args.photos], &[args.sketches])?, args.out);
    create_empty_folder(&out)?;
    let mut list = csv::Writer::from_path(out.join("pairs.csv"))?;
    let base = out.canonicalize()?;
    list.write_record(["photo", "sketch"])?;
    for pair in &pairing.pairs {
        list.write_record([&pair.photo, &pair.sketch].map(|path| relative(path, &base)))?;
    }
    list.flush()?;
    let sheet = out.join("contact-sheet.html");
    fs::write(&sheet, contact_sheet(&pairing))?;

    let (mut text, mut unmatched_sketches, mut unmatched_photos) =
        (String::new(), Vec::new(), Vec::new());
    for (name, reason) in &pairing.unmatched_sketches {
        text += &format!("Unmatched sketch {name}: {reason}\n");
        unmatched_sketches.push(json!({"sketch": name, "reason": reason}));
    }
    for photo in &pairing.unmatched_photos {
        text += &format!("Photo without a sketch: {}\n", photo.name);
        unmatched_photos.push(&photo.name);
    }
    let count = pairing.pairs.len();
    text += &format!("Made {count} pairs. Look them over in {}", sheet.display());
    let summary = json!({"pairs": count, "lone_sketches": unmatched_sketches, "lone_photos": unmatched_photos});
    args.output.print(&summary, || printable(&text))?;
    ensure!(
        count > 0,
        "no sketch has a photo's name; write a pair list by hand"
    );
    Ok(())
}

/// The way from `folder` to `path`. It begins with `..`, so no spreadsheet takes it for a formula.
fn relative(path: &Path, folder: &Path) -> String {
    let common = path.iter().zip(folder).take_while(|(a, b)| a == b).count();
    let ups = std::iter::repeat_n("..".into(), folder.iter().count() - common);
    let downs = path.iter().skip(common).map(|part| part.to_string_lossy());
    Vec::from_iter(ups.chain(downs)).join("/")
}
