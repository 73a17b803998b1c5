//! What has to be done to bring the store in step with a gallery's files, and doing it for one.

use std::collections::{HashMap, HashSet, VecDeque};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};

use crate::data::sample::{GALLERY_SEED, Portrait};
use crate::engine::Engine;
use crate::gallery::prepare;
use crate::photo::{self, Decoded, Listing};
use crate::store::{FileRecord, GalleryId, GalleryRow, KnownFile, Outcome, Source, Store};

const RETRY_AFTER: Duration = Duration::from_secs(60);
const AWAY: &str = "an empty folder has taken its place, as where a disk is not mounted, so its photos are kept. Remove the folder to take them out";

pub struct Task {
    pub name: String,
    /// `None` for an upload.
    pub stamp: Option<String>,
    origin: Origin,
}

enum Origin {
    File(PathBuf),
    Sample(usize),
    Upload(String),
    Unreadable(String),
}

/// The files that were skipped since the start, by name. One is tried again when it changes, or
/// after a while if the fault was the disk's.
#[derive(Default)]
pub struct GivenUp(HashMap<String, Failure>);

struct Failure {
    stamp: Option<String>,
    reason: String,
    retry_at: Option<Instant>,
}

impl GivenUp {
    /// Says whether anything but the file's stamp has changed, as it does while a video is copied.
    pub fn note(
        &mut self,
        FileRecord {
            name,
            stamp,
            outcome,
        }: &FileRecord,
    ) -> bool {
        let before = self.0.remove(name);
        let Outcome::Skipped { reason, may_pass } = outcome else {
            return true;
        };
        let retry_at = may_pass.then(|| Instant::now() + RETRY_AFTER);
        self.0.insert(
            name.clone(),
            Failure {
                stamp: stamp.clone(),
                reason: reason.clone(),
                retry_at,
            },
        );
        before.is_none_or(|before| before.reason != *reason)
    }

    fn holds(&self, task: &Task) -> bool {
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
    /// See [`Store::subfolders`].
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
        given_up: &GivenUp,
    ) -> Self {
        let (uploads, files): (Vec<_>, Vec<_>) =
            known.into_iter().partition(|file| file.stamp.is_none());
        let mut files: HashMap<_, _> = files
            .into_iter()
            .map(|file| (file.name.clone(), file))
            .collect();
        let is_due = |task: &Task, known: Option<&KnownFile>| {
            known.is_none_or(|known| {
                known.stamp != task.stamp
                    || known.needs_decoding
                    || known.is_skipped && !given_up.holds(task)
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
            Some(Source::Folder(folder)) => plan.list(folder, &files, subfolders),
            Some(Source::Sample(size)) => Ok((0..*size).map(sample).collect()),
            None => Ok(Vec::new()),
        };
        let Ok(present) = present.inspect_err(|error| plan.problem = Some(format!("{error:#}")))
        else {
            return plan;
        };
        plan.total += present.len();
        for task in present {
            if let Origin::Unreadable(_) = task.origin {
                // What lay below it may well be there still.
                let below = format!("{}/", task.name);
                files.retain(|name, _| !name.starts_with(&below));
            }
            let known = files.remove(&task.name);
            if known
                .as_ref()
                .is_some_and(|known| !known.is_skipped && known.stamp != task.stamp)
            {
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
        let Listing {
            files,
            subfolders,
            mut unreadable,
        } = Listing::of(folder)?;
        let photos = || known.values().filter(|file| !file.is_skipped);
        ensure!(
            !files.is_empty() || photos().next().is_none(),
            "the photo folder {} is empty, as where a disk is not mounted",
            folder.display()
        );
        let held_photos = folders_of(photos().map(|file| &file.name));
        let hold_files = folders_of(files.iter().map(|file| &file.name));
        for (name, identity) in subfolders {
            let before = known_subfolders.get(&name);
            if hold_files.contains(&*name) {
                self.subfolders.insert(name, identity);
            } else if held_photos.contains(&*name) && before != Some(&identity) {
                self.subfolders
                    .extend(before.map(|before| (name.clone(), before.clone())));
                unreadable.push((name, AWAY.into()));
            }
        }
        let task = |name, stamp, origin| Task {
            name,
            stamp: Some(stamp),
            origin,
        };
        let files = files
            .into_iter()
            .map(|file| task(file.name, file.stamp, Origin::File(file.path)));
        let unreadable = (unreadable.into_iter())
            .map(|(name, why)| task(name, why.clone(), Origin::Unreadable(why)));
        Ok(files.chain(unreadable).collect())
    }
}

/// Every folder on the way to each of these files.
fn folders_of<'a>(files: impl Iterator<Item = &'a String>) -> HashSet<&'a str> {
    let above = |name: &'a String| name.match_indices('/').map(|(at, _)| &name[..at]);
    files.flat_map(above).collect()
}

fn sample(index: usize) -> Task {
    Task {
        name: format!("{}.png", Portrait::name(index)),
        stamp: Some(env!("CARGO_PKG_VERSION").into()),
        origin: Origin::Sample(index),
    }
}

impl Task {
    /// `None` if the file has gone since it was listed. An error is the store's or the device's.
    pub fn run(
        self,
        gallery: GalleryId,
        store: &Store,
        engine: &Engine,
    ) -> Result<Option<FileRecord>> {
        let Self {
            name,
            stamp,
            origin,
        } = self;
        let is_needed = |content: &str| store.needs_decoding(gallery, content, engine.model_id());
        let decode = |file: &[u8]| -> Result<Result<(String, Option<Decoded>)>> {
            let content = photo::content_hash(file);
            let photo = is_needed(&content)?.then(|| engine.framing().decode(file));
            Ok(photo.transpose().map(|photo| (content, photo)))
        };
        let is_sample = matches!(origin, Origin::Sample(_));
        let opened = match origin {
            Origin::File(path) => match photo::read(&path) {
                Ok(file) => decode(&file)?,
                Err(_) if path.metadata().is_err() => return Ok(None),
                Err(error) => Err(error),
            },
            Origin::Upload(content) => match store.upload(&content)? {
                Some(file) => decode(&file)?,
                None => return Ok(None),
            },
            Origin::Sample(index) => {
                let photo = Portrait::new(GALLERY_SEED, index).photo();
                let content = photo::content_hash(&photo);
                let photo = is_needed(&content)?.then(|| photo.into());
                Ok((content, photo))
            }
            Origin::Unreadable(reason) => Err(anyhow::Error::msg(reason)),
        };
        let outcome = match opened {
            Ok((content, photo)) => {
                let mut photo = photo.map(|photo| prepare(photo, engine)).transpose()?;
                // A generated portrait is of a face, whether or not the detector sees it.
                (photo.iter_mut()).for_each(|photo| photo.is_faceless &= !is_sample);
                Outcome::Read { content, photo }
            }
            Err(error) => Outcome::Skipped {
                reason: format!("{error:#}"),
                may_pass: error.is::<std::io::Error>(),
            },
        };
        Ok(Some(FileRecord {
            name,
            stamp,
            outcome,
        }))
    }
}
