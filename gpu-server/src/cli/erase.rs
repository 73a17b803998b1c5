//! The `gallery` commands that cannot be undone, which say first what will go.

use std::io::IsTerminal;

use anyhow::{Context, Result, ensure};
use burn::tensor::Device;
use serde_json::json;

use super::options::Output;
use super::table::table;
use crate::engine::Engine;
use crate::gallery::ThumbnailId;
use crate::library::{LookAlike, USUAL_LOOK_ALIKES, look_alikes};
use crate::store::{DataFolder, Receipt, Store};
use crate::terminal::{counted, note, printable};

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
    #[arg(long, value_name = "N", default_value_t = USUAL_LOOK_ALIKES)]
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

pub fn delete_gallery(
    args: DeleteArgs,
    store: &Store,
    data: &DataFolder,
    output: &Output,
) -> Result<()> {
    let gallery = store.gallery(&args.gallery)?;
    let lock = gallery.is_default.then(|| data.lock_for_serving());
    let _lock = lock
        .transpose()
        .context("this gallery is being served as PHOTOS")?;
    let [uploads, recordings, deletions] = store.count_irreplaceable(gallery.id)?;
    let contents = format!(
        "the gallery {} with its captions, its keys, {}, {} and the record of {}",
        gallery.name,
        counted(uploads, "upload"),
        counted(recordings, "recorded drawing"),
        counted(deletions, "deleted photo"),
    );
    // Whoever wrote a script knew of its uploads. Recordings arrive later, from other people.
    if !args.yes && (recordings > 0 || std::io::stdin().is_terminal()) {
        confirm(&format!("This deletes {contents}."))?;
    }
    store.delete_gallery(gallery.id)?;
    let went = json!({"gallery": gallery.name, "uploads": uploads, "recordings": recordings, "deletions": deletions});
    output.print(&went, || format!("Deleted {contents}."))
}

pub fn list_look_alikes(args: LookAlikeArgs, store: &Store, output: &Output) -> Result<()> {
    let engine_of = |model: &str| Engine::start(store.model(model)?, Device::flex());
    let face = (&store.gallery(&args.gallery)?, &*args.photo, args.face);
    let found = look_alikes(store, engine_of, face, args.limit)?;
    let row = |it: &LookAlike| {
        [
            it.id.clone(),
            if it.same {
                "same".into()
            } else {
                format!("{:.2}", it.score)
            },
            it.gallery.clone(),
            it.photo.clone(),
            format!("face {}", it.face),
            it.caption.clone().unwrap_or_default(),
        ]
    };
    output.print(&found, || table(found.iter().map(row)))
}

pub fn erase(args: EraseArgs, store: &Store, output: &Output) -> Result<()> {
    if !args.yes {
        confirm(&described(&store.erase(&args.faces, true)?))?;
    }
    let receipt = store.erase(&args.faces, false)?;
    output.print(&receipt, || described(&receipt))
}

fn described(receipt: &Receipt) -> String {
    let list = |lines: &[String]| -> String {
        lines
            .iter()
            .map(|line| format!("\n- {}", printable(line)))
            .collect()
    };
    let heading = match receipt.erased {
        true => format!("Erased on {}:", receipt.day),
        false => "This will be erased:".into(),
    };
    format!(
        "{heading}{}\n\nWhat remains:{}",
        list(&receipt.went),
        list(&receipt.remains)
    )
}

fn confirm(consequence: &str) -> Result<()> {
    note(consequence);
    ensure!(
        std::io::stdin().is_terminal(),
        "nothing was deleted; add --yes to go ahead"
    );
    note("It cannot be undone. Type yes to go ahead.");
    let answer = std::io::stdin()
        .lines()
        .next()
        .transpose()?
        .unwrap_or_default();
    ensure!(
        answer.trim().eq_ignore_ascii_case("yes"),
        "nothing was deleted"
    );
    Ok(())
}
