//! What the default model trains on, and the batches drawn from it.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use anyhow::{Context, Result};
use image::RgbImage;
use rand::seq::IndexedRandom;
use rayon::prelude::*;
use sketchless_core::drawing::Drawing;
use sketchless_core::geometry::Bounds;
use sketchless_faces::{Cutout, PhotoFormat, Region};
use sketchless_model::dual_encoder::{DualEncoderConfig, Example};
use sketchless_pictures::episode;
use sketchless_pictures::photo::{PhotoFile, load_for};
use sketchless_terminal::{note, progress_bar};

use crate::augmentation::appearance::PhotoReader;
use crate::augmentation::augment::{self, DrawingStyles};
use crate::augmentation::subject::{Cutouts, HandDrawn, Subject};
use crate::datasets::drawings_file::PairedDrawing;
use crate::datasets::grouping::group_by;
use crate::datasets::pair_list::Pair;
use crate::recipe::Recipe;

/// A cutout whose pixels are in the dataset's file.
struct StoredCutout {
    region: Region,
    place: Bounds,
    size: (u32, u32),
    offset: u64,
}

pub struct Entry {
    pub path: PathBuf,
    pub subject: Subject,
    whole: Option<StoredCutout>,
    head: Option<StoredCutout>,
}

pub struct Dataset {
    /// Photos that people have drawn. A batch uses a photo once, so it is never its own negative.
    pub paired: Vec<Entry>,
    /// Photos that nobody has drawn.
    pub unpaired: Vec<Entry>,
    photo_format: PhotoFormat,
    reader: Option<PhotoReader>,
    /// Holds the cutouts' pixels, which would take most of a large run's memory. The file has no
    /// name, so no face outlives the run.
    pixels: Mutex<File>,
}

impl Dataset {
    pub fn new(
        photo_format: PhotoFormat,
        reader: Option<PhotoReader>,
        folder: &Path,
    ) -> Result<Self> {
        Ok(Self {
            paired: Vec::new(),
            unpaired: Vec::new(),
            photo_format,
            reader,
            pixels: Mutex::new(tempfile::tempfile_in(folder)?),
        })
    }

    /// Each sketch or drawing is taken to show its photo's largest face.
    pub fn add_paired(&mut self, pairs: Vec<Pair>, drawings: Vec<PairedDrawing>) -> Result<()> {
        let progress = progress_bar("Tracing sketches", pairs.len() + drawings.len());
        let format = self.photo_format;
        let sketches = pairs.into_iter().map(|pair| (pair.photo, Ok(pair.sketch)));
        let all = sketches.chain(drawings.into_iter().map(|it| (it.photo, Err(it.drawing))));
        let load = |(path, items): (PathBuf, Vec<(_, Result<PathBuf, Drawing>)>)| {
            let mut drawn = HandDrawn::default();
            for (_, item) in items {
                match item {
                    Ok(sketch) => drawn.sketches.push(episode::finished_sketch(&sketch)?),
                    Err(drawing) => drawn.drawings.push(drawing),
                }
                progress.inc(1);
            }
            let entry = load_for(&path, format.framing).and_then(|photo| {
                let face = format.framing.faces(&photo).into_iter().next();
                self.store(
                    &path,
                    Subject::of(&photo, face, drawn, format, true, self.reader.as_ref())?,
                )
            });
            entry.with_context(|| format!("cannot train on {}", path.display()))
        };
        let groups = group_by(all, |(photo, _)| photo.clone());
        self.paired = groups.into_par_iter().map(load).collect::<Result<_>>()?;
        Ok(())
    }

    /// Loads photos that nobody has drawn, and skips with a note any that cannot be read. A
    /// gallery's photo gives an entry for each head. Any other gives one, of its largest head and
    /// the whole photo.
    pub fn load_unpaired(&self, files: &[PhotoFile], is_gallery: bool) -> Result<Vec<Entry>> {
        let progress = progress_bar("Studying photos", files.len());
        let (format, most_faces) = (self.photo_format, if is_gallery { usize::MAX } else { 1 });
        let subjects = |file: &PhotoFile| -> Result<Vec<_>> {
            let photo = load_for(&file.path, format.framing)?;
            let faces = format.framing.faces(&photo).into_iter();
            let faces: Vec<_> = faces.take(most_faces).map(Some).collect();
            let faces = if faces.is_empty() { vec![None] } else { faces };
            let subject = |face| {
                Subject::of(
                    &photo,
                    face,
                    HandDrawn::default(),
                    format,
                    !is_gallery,
                    self.reader.as_ref(),
                )
            };
            faces.into_iter().map(subject).collect()
        };
        let entries = files.par_iter().flat_map_iter(|file| {
            let skip = |error: &anyhow::Error| {
                progress.suspend(|| note(format!("Skipped {}: {error:#}", file.name)))
            };
            let subjects = subjects(file).inspect_err(skip).unwrap_or_default();
            progress.inc(1);
            subjects.into_iter().map(|it| self.store(&file.path, it))
        });
        entries.collect()
    }

    fn store(&self, path: &Path, (subject, cutouts): (Subject, Cutouts)) -> Result<Entry> {
        let write = |cutout: Cutout| {
            let mut file = self.pixels.lock().expect("no holder panics");
            let offset = file.seek(SeekFrom::End(0))?;
            file.write_all(&cutout.picture)
                .context("cannot write in --out")?;
            anyhow::Ok(StoredCutout {
                region: cutout.region,
                place: cutout.place,
                size: cutout.picture.dimensions(),
                offset,
            })
        };
        let [whole, head] = [cutouts.whole, cutouts.head].map(|it| it.map(write).transpose());
        Ok(Entry {
            path: path.canonicalize()?,
            whole: whole?,
            head: head?,
            subject,
        })
    }

    fn cutouts(&self, entry: &Entry) -> Result<Cutouts> {
        let read = |stored: &StoredCutout| {
            let mut picture = RgbImage::new(stored.size.0, stored.size.1);
            let mut file = self.pixels.lock().expect("no holder panics");
            file.seek(SeekFrom::Start(stored.offset))?;
            file.read_exact(&mut picture)?;
            anyhow::Ok(Cutout {
                region: stored.region,
                picture,
                place: stored.place,
            })
        };
        Ok(Cutouts {
            whole: entry.whole.as_ref().map(read).transpose()?,
            head: entry.head.as_ref().map(read).transpose()?,
        })
    }

    /// Changes when any photo, sketch or drawing does.
    pub fn fingerprint(&self) -> Result<String> {
        let mut hasher = blake3::Hasher::new();
        for entry in self.paired.iter().chain(&self.unpaired) {
            let Cutouts { whole, head } = self.cutouts(entry)?;
            let has_head = head.is_some();
            hasher.update(&whole.or(head).map(|it| it.picture).unwrap_or_default());
            hasher.update(&[has_head.into()]);
            let drawings = entry.subject.sketches.iter().chain(&entry.subject.drawings);
            for value in drawings.flat_map(Drawing::points).flatten() {
                hasher.update(&value.to_le_bytes());
            }
        }
        Ok(hasher.finalize().to_string())
    }

    /// Half of a batch is unpaired photos where there are enough of both kinds, or two thirds if
    /// they are that much more plentiful.
    pub fn batch(
        &self,
        step: usize,
        recipe: &Recipe,
        config: &DualEncoderConfig,
        styles: &DrawingStyles,
    ) -> Result<Vec<Example>> {
        let stream = |slot: usize| recipe.random(step, slot);
        let mut picker = stream(0);
        let are_plentiful =
            self.paired.len() >= recipe.batch && self.unpaired.len() >= 4 * self.paired.len();
        let usual = if are_plentiful {
            recipe.batch * 2 / 3
        } else {
            recipe.batch / 2
        };
        let unpaired = usual.max(recipe.batch.saturating_sub(self.paired.len()));
        let mut entries: Vec<_> = self.unpaired.sample(&mut picker, unpaired).collect();
        let paired = recipe.batch - entries.len();
        entries.extend(self.paired.sample(&mut picker, paired));
        let example = |(slot, entry): (usize, &&Entry)| {
            let (cutouts, random) = (self.cutouts(entry)?, &mut stream(slot + 1));
            let example = augment::sample(&entry.subject, &cutouts, config, styles, random);
            Ok(example)
        };
        entries.par_iter().enumerate().map(example).collect()
    }
}
