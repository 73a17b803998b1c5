//! Indexing with no store, for a single search or a lesson.

use std::collections::HashSet;
use std::path::Path;

use anyhow::{Result, ensure};
use rayon::prelude::*;
use sketchless_core::search::{Photos, ShownPhoto};
use sketchless_engine::Engine;
use sketchless_pictures::photo::list_folder;
use sketchless_store::{FileOutcome, FileRecord, PreparedPhoto};
use sketchless_terminal::{note, progress_bar};

use super::task::{Task, task_pool};
use crate::gallery::Gallery;

/// An engine is slow to start, so the folder is listed first.
pub fn index_folder(
    folder: &Path,
    start_engine: impl FnOnce() -> Result<Engine>,
) -> Result<Gallery> {
    let (tasks, engine) = (tasks_of(folder)?, start_engine()?);
    let shown = |name, photo: PreparedPhoto| ShownPhoto {
        faces: photo
            .faces
            .into_iter()
            .map(|it| (it.face, it.embedding))
            .collect(),
        name,
        ..ShownPhoto::default()
    };
    let mut photos = Photos::default();
    run_all(tasks, &engine, shown)?
        .into_iter()
        .for_each(|photo| photos.add(photo));
    Gallery::new(engine, photos)
}

/// In order of name.
pub fn tasks_of(folder: &Path) -> Result<Vec<Task>> {
    let mut tasks = Task::all_of(list_folder(folder)?, Vec::new());
    let path = folder.display();
    ensure!(!tasks.is_empty(), "the photo folder {path} holds no photos");
    tasks.sort_by(|a, b| a.name.cmp(&b.name));
    Ok(tasks)
}

/// Gives what `keep` makes of each photo and its name. It names and skips the files that cannot be
/// read, and takes only the first of several copies.
pub fn run_all<T: Send>(
    tasks: Vec<Task>,
    engine: &Engine,
    keep: impl Fn(String, PreparedPhoto) -> T + Sync,
) -> Result<Vec<T>> {
    let progress = progress_bar("Indexing", tasks.len());
    let index = |task: Task| {
        progress.inc(1);
        let Some(FileRecord { name, outcome, .. }) = task.run(None, engine)? else {
            return Ok(None);
        };
        Ok(match outcome {
            FileOutcome::Read { content, photo } => photo.map(|photo| (content, keep(name, photo))),
            FileOutcome::Skipped { reason, .. } => {
                progress.suspend(|| note(format!("Skipped {name}: {reason}")));
                None
            }
        })
    };
    let indexed: Result<Vec<_>> =
        task_pool()?.install(|| tasks.into_par_iter().map(index).collect());
    let mut seen = HashSet::new();
    let first = |(content, photo)| seen.insert(content).then_some(photo);
    let photos = Vec::from_iter(indexed?.into_iter().flatten().filter_map(first));
    ensure!(
        !photos.is_empty(),
        "no file in the photo folder could be read as a photo"
    );
    Ok(photos)
}
