//! Works out what has to be done to bring the store in step with a gallery's files.

use std::collections::{HashMap, HashSet, VecDeque};
use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use sketchless_pictures::photo::Listing;
use sketchless_store::{FileOutcome, FileRecord, GalleryRow, KnownFile, PhotoSource};

use super::task::{Origin, SampleGallery, Task};

const RETRY_AFTER: Duration = Duration::from_secs(60);
const UNMOUNTED: &str = "an empty folder has taken its place, as where a disk is not mounted, so its photos are kept. Remove the folder to take them out";

/// The files that were skipped since the start, by name. One is tried again when it changes, or
/// after a while if the fault was the disk's.
#[derive(Default)]
pub struct SkippedFiles(HashMap<String, Failure>);

struct Failure {
    stamp: Option<String>,
    reason: String,
    retry_at: Option<Instant>,
}

impl SkippedFiles {
    /// Returns false if a file was skipped again for the same reason, as a video is while it is being copied.
    pub fn note(&mut self, record: &FileRecord) -> bool {
        let before = self.0.remove(&record.name);
        let FileOutcome::Skipped { reason, may_pass } = &record.outcome else {
            return true;
        };
        let failure = Failure {
            stamp: record.stamp.clone(),
            reason: reason.clone(),
            retry_at: may_pass.then(|| Instant::now() + RETRY_AFTER),
        };
        self.0.insert(record.name.clone(), failure);
        before.is_none_or(|before| before.reason != *reason)
    }

    fn should_wait(&self, task: &Task) -> bool {
        let stands = |failure: &Failure| {
            failure.stamp == task.stamp && failure.retry_at.is_none_or(|at| Instant::now() < at)
        };
        self.0.get(&task.name).is_some_and(stands)
    }
}

#[derive(Default)]
pub struct Plan {
    pub tasks: VecDeque<Task>,
    pub gone: Vec<String>,
    /// The files that were read before, and may hold another photo now.
    pub changed: Vec<String>,
    /// The identity on disk of each subfolder when it last held a file, by the subfolder's name.
    pub subfolders: HashMap<String, String>,
    /// All the gallery's files, whether or not they need anything.
    pub total: usize,
    /// Why the folder could not be looked through. What it held is then left as it is.
    pub problem: Option<String>,
}

impl Plan {
    pub fn of(
        gallery: &GalleryRow,
        known: Vec<KnownFile>,
        subfolders: &HashMap<String, String>,
        skipped: &SkippedFiles,
        sample: SampleGallery,
    ) -> Self {
        let (uploads, files): (Vec<_>, Vec<_>) =
            known.into_iter().partition(|file| file.stamp.is_none());
        let by_name = files.into_iter().map(|file| (file.name.clone(), file));
        let mut files: HashMap<_, _> = by_name.collect();
        let is_due = |task: &Task, known: Option<&KnownFile>| {
            known.is_none_or(|known| {
                known.stamp != task.stamp
                    || known.needs_decoding
                    || known.is_skipped && !skipped.should_wait(task)
            })
        };
        let mut plan = Self {
            total: uploads.len(),
            ..Self::default()
        };
        for upload in uploads {
            let task = Task {
                name: upload.name.clone(),
                stamp: None,
                origin: Origin::Upload(upload.content.clone().unwrap_or_default()),
            };
            plan.tasks
                .extend(Some(task).filter(|task| is_due(task, Some(&upload))));
        }
        let present = match &gallery.source {
            Some(PhotoSource::Folder(folder)) => plan.list(folder, &files, subfolders),
            Some(PhotoSource::Sample(size)) => {
                Ok((0..*size).map(|index| sample.task(index)).collect())
            }
            None => Ok(Vec::new()),
        };
        let Ok(present) = present.inspect_err(|error| plan.problem = Some(format!("{error:#}")))
        else {
            return plan;
        };
        plan.total += present.len();
        for task in present {
            if let Origin::Unreadable(_) = task.origin {
                // The files below an unreadable folder may still be there, so they do not count as gone.
                let below = format!("{}/", task.name);
                files.retain(|name, _| !name.starts_with(&below));
            }
            let known = files.remove(&task.name);
            let has_changed = |known: &KnownFile| !known.is_skipped && known.stamp != task.stamp;
            if known.as_ref().is_some_and(has_changed) {
                plan.changed.push(task.name.clone());
            }
            if is_due(&task, known.as_ref()) {
                plan.tasks.push_back(task);
            }
        }
        plan.gone = files.into_keys().collect();
        plan
    }

    fn list(
        &mut self,
        folder: &Path,
        known: &HashMap<String, KnownFile>,
        known_subfolders: &HashMap<String, String>,
    ) -> Result<Vec<Task>> {
        let listing = Listing::of(folder)?;
        let (files, mut unreadable) = (listing.files, listing.unreadable);
        let photos = || known.values().filter(|file| !file.is_skipped);
        ensure!(
            !files.is_empty() || photos().next().is_none(),
            "the photo folder {} is empty, as where a disk is not mounted",
            folder.display()
        );
        let held_photos = folders_of(photos().map(|file| &file.name));
        let hold_files = folders_of(files.iter().map(|file| &file.name));
        for (name, identity) in listing.subfolders {
            let before = known_subfolders.get(&name);
            if hold_files.contains(&*name) {
                self.subfolders.insert(name, identity);
            } else if held_photos.contains(&*name) && before != Some(&identity) {
                self.subfolders
                    .extend(before.map(|before| (name.clone(), before.clone())));
                unreadable.push((name, UNMOUNTED.into()));
            }
        }
        Ok(Task::all_of(files, unreadable))
    }
}

/// Every folder on the way to each of these files.
fn folders_of<'a>(files: impl Iterator<Item = &'a String>) -> HashSet<&'a str> {
    let above = |name: &'a String| name.match_indices('/').map(|(at, _)| &name[..at]);
    files.flat_map(above).collect()
}
