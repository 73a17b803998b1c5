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

pub fn run(
    Args {
        photos,
        sketches,
        out,
        output,
    }: Args,
) -> Result<()> {
    let pairing = Pairing::of(&[photos], &[sketches])?;
    create_empty_folder(&out)?;
    let (mut list, base) = (
        csv::Writer::from_path(out.join("pairs.csv"))?,
        out.canonicalize()?,
    );
    list.write_record(["photo", "sketch"])?;
    for pair in &pairing.pairs {
        list.write_record([&pair.photo, &pair.sketch].map(|path| relative(path, &base)))?;
    }
    list.flush()?;
    fs::write(out.join("contact-sheet.html"), contact_sheet(&pairing))?;

    let lone_photos: Vec<_> = pairing
        .lone_photos
        .iter()
        .map(|photo| &photo.name)
        .collect();
    let lone_sketches = pairing
        .lone_sketches
        .iter()
        .map(|(sketch, reason)| json!({"sketch": sketch, "reason": reason}));
    let summary = json!({"pairs": pairing.pairs.len(), "lone_sketches": Vec::from_iter(lone_sketches), "lone_photos": lone_photos});
    output.print(&summary, || {
        let sketches = pairing
            .lone_sketches
            .iter()
            .map(|(name, reason)| format!("Unmatched sketch {name}: {reason}\n"));
        let photos = lone_photos
            .iter()
            .map(|name| format!("Photo without a sketch: {name}\n"));
        let (lone, sheet) = (
            String::from_iter(sketches.chain(photos)),
            out.join("contact-sheet.html"),
        );
        printable(&format!(
            "{lone}Made {} pairs. Look them over in {}",
            pairing.pairs.len(),
            sheet.display()
        ))
    })?;
    ensure!(
        !pairing.pairs.is_empty(),
        "no sketch has a photo's name; write a pair list by hand"
    );
    Ok(())
}

/// It begins with `..`, so no spreadsheet takes it for a formula.
fn relative(path: &Path, folder: &Path) -> String {
    let common = path.iter().zip(folder).take_while(|(a, b)| a == b).count();
    let ups = std::iter::repeat_n("..".into(), folder.iter().count() - common);
    ups.chain(path.iter().skip(common).map(|part| part.to_string_lossy()))
        .collect::<Vec<_>>()
        .join("/")
}
