//! The `gallery` commands that cannot be undone, which say first what will go.

use std::io::IsTerminal;

use anyhow::{Result, ensure};
use sketchless_core::ids::ThumbnailId;
use sketchless_service::{DEFAULT_LOOK_ALIKES, GalleryLosses, LookAlike, Receipt, Service};
use sketchless_terminal::{counted, note, printable};

use super::options::Output;
use super::table::table;

#[derive(clap::Args)]
pub struct DeleteArgs {
    gallery: String,
    /// Do not ask first
    #[arg(long)]
    yes: bool,
}

#[derive(clap::Args)]
pub struct LookAlikeArgs {
    gallery: String,
    photo: String,
    /// Which of the photo's faces, from 0 for the largest
    #[arg(long, value_name = "N", default_value_t = 0)]
    face: usize,
    /// How many to list of each gallery
    #[arg(long, value_name = "N", default_value_t = DEFAULT_LOOK_ALIKES)]
    limit: usize,
}

#[derive(clap::Args)]
pub struct EraseArgs {
    /// Ids that `look-alikes` has listed
    #[arg(required = true, value_name = "FACE")]
    faces: Vec<ThumbnailId>,
    /// Do not ask first
    #[arg(long)]
    yes: bool,
}

pub fn delete_gallery(args: DeleteArgs, service: &Service, output: &Output) -> Result<()> {
    let contents = |lost: &GalleryLosses| {
        format!(
            "the gallery {} with its captions, its keys, {}, {} and the record of {}",
            lost.gallery,
            counted(lost.uploads, "upload"),
            counted(lost.recordings, "recorded drawing"),
            counted(lost.deletions, "deleted photo"),
        )
    };
    let lost = service.delete_gallery(&service.gallery(&args.gallery)?, |lost| {
        // A script's author knew of the uploads, but not of recordings that people have given
        // since.
        match !args.yes && (lost.recordings > 0 || std::io::stdin().is_terminal()) {
            true => confirm(&format!("This deletes {}.", contents(lost))),
            false => Ok(()),
        }
    })?;
    output.print(&lost, || format!("Deleted {}.", contents(&lost)))
}

pub fn list_look_alikes(args: LookAlikeArgs, service: &Service, output: &Output) -> Result<()> {
    let gallery = service.gallery(&args.gallery)?;
    let found = service.look_alikes(&gallery, &args.photo, args.face, args.limit)?;
    let row = |it: &LookAlike| {
        let score = format!("{:.2}", it.score);
        [
            it.id.clone(),
            if it.same { "same".into() } else { score },
            it.gallery.clone(),
            it.photo.clone(),
            format!("face {}", it.face),
            it.caption.clone().unwrap_or_default(),
        ]
    };
    output.print(&found, || table(found.iter().map(row)))
}

pub fn erase(args: EraseArgs, service: &Service, output: &Output) -> Result<()> {
    if !args.yes {
        confirm(&described(&service.erase(&args.faces, true)?))?;
    }
    let receipt = service.erase(&args.faces, false)?;
    output.print(&receipt, || described(&receipt))
}

fn described(receipt: &Receipt) -> String {
    let item = |line: &String| format!("\n- {}", printable(line));
    let [went, remains] =
        [&receipt.went, &receipt.remains].map(|lines| String::from_iter(lines.iter().map(item)));
    let heading = match receipt.erased {
        true => format!("Erased on {}:", receipt.day),
        false => "This will be erased:".into(),
    };
    format!("{heading}{went}\n\nWhat remains:{remains}")
}

fn confirm(consequence: &str) -> Result<()> {
    note(consequence);
    let can_ask = std::io::stdin().is_terminal();
    ensure!(can_ask, "nothing was deleted; add --yes to go ahead");
    note("It cannot be undone. Type yes to go ahead.");
    let mut answer = String::new();
    std::io::stdin().read_line(&mut answer)?;
    let is_confirmed = answer.trim().eq_ignore_ascii_case("yes");
    ensure!(is_confirmed, "nothing was deleted");
    Ok(())
}
