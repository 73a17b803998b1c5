//! What has to be done to bring the store in step with a gallery's files, and doing it for one.

use std::collections::{HashMap, VecDeque};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use image::RgbImage;

use crate::data::sample::{GALLERY_SEED, Portrait};
use crate::engine::Engine;
use crate::gallery::prepare;
use crate::photo::{self, Listing};
use crate::store::{FileRecord, GalleryId, GalleryRow, KnownFile, Outcome, Source, Store};

const RETRY_AFTER: Duration = Duration::from_secs(60);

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
    /// All the gallery's files, whether or not they need anything.
    pub total: usize,
    /// Why the folder could not be looked through. What it held is then left as it is.
    pub problem: Option<String>,
}

impl Plan {
    pub fn of(gallery: &GalleryRow, known: Vec<KnownFile>, given_up: &GivenUp) -> Self {
        let (uploads, files): (Vec<_>, Vec<_>) =
            known.into_iter().partition(|file| file.stamp.is_none());
        let mut files: HashMap<_, _> = files
            .into_iter()
            .map(|file| (file.name.clone(), file))
            .collect();
        let is_due = |task: &Task, known: Option<&KnownFile>| {
            known.is_none_or(|known| {
                known.stamp != task.stamp
                    || known.lacks_faces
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
            Some(Source::Folder(folder)) => {
                in_folder(folder, files.values().any(|file| !file.is_skipped))
            }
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
            if is_due(&task, files.remove(&task.name).as_ref()) {
                plan.tasks.push_back(task);
            }
        }
        plan.gone = files.into_keys().collect();
        plan
    }
}

fn in_folder(folder: &Path, had_photos: bool) -> Result<Vec<Task>> {
    let Listing { files, unreadable } = Listing::of(folder)?;
    ensure!(
        !(files.is_empty() && had_photos),
        "the photo folder {} is empty, as where a disk is not mounted",
        folder.display()
    );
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
        let is_needed =
            |content: &str| store.needs_faces(gallery, &name, content, engine.model_id());
        let decode = |file: &[u8]| -> Result<Result<(String, Option<RgbImage>)>> {
            let content = photo::content_hash(file);
            let photo = is_needed(&content)?.then(|| engine.framing().decode(file));
            Ok(photo.transpose().map(|photo| (content, photo)))
        };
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
                let photo = is_needed(&content)?.then_some(photo);
                Ok((content, photo))
            }
            Origin::Unreadable(reason) => Err(anyhow::Error::msg(reason)),
        };
        let outcome = match opened {
            Ok((content, photo)) => {
                let faces = photo.map_or(Ok(Vec::new()), |photo| prepare(photo, engine))?;
                Outcome::Read { content, faces }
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
