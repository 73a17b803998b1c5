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
use sketchless_faces::{Cutout, DetectedFace, PhotoFormat, Region};
use sketchless_model::dual_encoder::{DualEncoderConfig, Example};
use sketchless_pictures::episode;
use sketchless_pictures::photo::{PhotoFile, load_for};
use sketchless_terminal::{note, progress_bar};

use crate::augmentation::subject::{Cutouts, Depictions, Subject};
use crate::augmentation::{augment, freehand};
use crate::datasets::drawings_file::Depiction;
use crate::datasets::grouping::group_by;
use crate::datasets::pair_list::Pair;
use crate::recipe::Recipe;

/// A cutout whose pixels are in the dataset's file.
struct Spilled {
    region: Region,
    place: Bounds,
    size: (u32, u32),
    offset: u64,
}

pub struct Entry {
    pub path: PathBuf,
    pub subject: Subject,
    /// The whole photo, and the head.
    cutouts: [Option<Spilled>; 2],
}

pub struct Dataset {
    /// A batch takes one depiction of each, so no photo is its own negative.
    pub paired: Vec<Entry>,
    /// Photos that nobody has drawn.
    pub unpaired: Vec<Entry>,
    photo_format: PhotoFormat,
    /// It has no name, so no face outlives the run. In memory, pixels would be most of a large run's.
    pixels: Mutex<File>,
}

impl Dataset {
    pub fn new(photo_format: PhotoFormat, folder: &Path) -> Result<Self> {
        Ok(Self {
            paired: Vec::new(),
            unpaired: Vec::new(),
            photo_format,
            pixels: Mutex::new(tempfile::tempfile_in(folder)?),
        })
    }

    /// A depiction is of its photo's largest face.
    pub fn add_paired(&mut self, pairs: Vec<Pair>, drawings: Vec<Depiction>) -> Result<()> {
        let progress = progress_bar("Tracing sketches", pairs.len() + drawings.len());
        let sketches = pairs.into_iter().map(|pair| (pair.photo, Ok(pair.sketch)));
        let all = sketches.chain(drawings.into_iter().map(|it| (it.photo, Err(it.drawing))));
        let load = |(path, depictions): (PathBuf, Vec<(_, Result<PathBuf, Drawing>)>)| {
            let mut made = Depictions::default();
            for (_, depiction) in depictions {
                match depiction {
                    Ok(sketch) => made.sketches.push(episode::finished_sketch(&sketch)?),
                    Err(drawing) => made.drawings.push(drawing),
                }
                progress.inc(1);
            }
            let entry = load_for(&path, self.photo_format.framing).and_then(|photo| {
                let face = self.photo_format.framing.faces(&photo).into_iter().next();
                self.spill(
                    &path,
                    Subject::of(&photo, face, made, self.photo_format, true)?,
                )
            });
            entry.with_context(|| format!("cannot train on {}", path.display()))
        };
        let groups = group_by(all, |(photo, _)| photo.clone());
        self.paired = groups.into_par_iter().map(load).collect::<Result<_>>()?;
        freehand::mark(self.paired.iter_mut().map(|entry| &mut entry.subject));
        Ok(())
    }

    /// Names and skips what cannot be read. A gallery is searched by each of its heads, and other
    /// photos give their largest with the whole around it.
    pub fn study(&self, files: &[PhotoFile], is_gallery: bool) -> Result<Vec<Entry>> {
        let progress = progress_bar("Studying photos", files.len());
        let subjects = |file: &PhotoFile| -> Result<Vec<_>> {
            let photo = load_for(&file.path, self.photo_format.framing)?;
            let faces = self
                .photo_format
                .framing
                .faces(&photo)
                .into_iter()
                .map(Some);
            let faces: Vec<Option<DetectedFace>> = faces
                .take(if is_gallery { usize::MAX } else { 1 })
                .collect();
            let faces = if faces.is_empty() { vec![None] } else { faces };
            faces
                .into_iter()
                .map(|face| {
                    Subject::of(
                        &photo,
                        face,
                        Depictions::default(),
                        self.photo_format,
                        !is_gallery,
                    )
                })
                .collect()
        };
        let entries = files.par_iter().flat_map_iter(|file| {
            let skip = |error: &anyhow::Error| {
                progress.suspend(|| note(format!("Skipped {}: {error:#}", file.name)))
            };
            let subjects = subjects(file).inspect_err(skip).unwrap_or_default();
            progress.inc(1);
            subjects
                .into_iter()
                .map(|subject| self.spill(&file.path, subject))
        });
        entries.collect()
    }

    fn spill(
        &self,
        path: &Path,
        (subject, Cutouts { whole, head }): (Subject, Cutouts),
    ) -> Result<Entry> {
        let write = |Cutout {
                         region,
                         picture,
                         place,
                     }: Cutout|
         -> Result<_> {
            let mut file = self.pixels.lock().expect("no holder panics");
            let offset = file.seek(SeekFrom::End(0))?;
            file.write_all(&picture).context("cannot write in --out")?;
            Ok(Spilled {
                region,
                place,
                size: picture.dimensions(),
                offset,
            })
        };
        Ok(Entry {
            path: path.canonicalize()?,
            cutouts: [whole.map(write).transpose()?, head.map(write).transpose()?],
            subject,
        })
    }

    fn cutouts(&self, entry: &Entry) -> Result<Cutouts> {
        let read = |&Spilled {
                        region,
                        place,
                        size: (width, height),
                        offset,
                    }: &Spilled|
         -> Result<_> {
            let (mut picture, mut file) = (
                RgbImage::new(width, height),
                self.pixels.lock().expect("no holder panics"),
            );
            file.seek(SeekFrom::Start(offset))?;
            file.read_exact(&mut picture)?;
            Ok(Cutout {
                region,
                picture,
                place,
            })
        };
        let [whole, head] = entry
            .cutouts
            .each_ref()
            .map(|cutout| cutout.as_ref().map(read).transpose());
        Ok(Cutouts {
            whole: whole?,
            head: head?,
        })
    }

    /// Changes when any photo, sketch or drawing does.
    pub fn fingerprint(&self) -> Result<String> {
        let mut hasher = blake3::Hasher::new();
        for entry in self.paired.iter().chain(&self.unpaired) {
            let (
                Cutouts { whole, head },
                Subject {
                    sketches, drawings, ..
                },
            ) = (self.cutouts(entry)?, &entry.subject);
            let has_head = head.is_some();
            hasher.update(
                &whole
                    .or(head)
                    .map(|cutout| cutout.picture)
                    .unwrap_or_default(),
            );
            hasher.update(&[has_head.into()]);
            for value in sketches
                .iter()
                .chain(drawings)
                .flat_map(Drawing::points)
                .flatten()
            {
                hasher.update(&value.to_le_bytes());
            }
        }
        Ok(hasher.finalize().to_string())
    }

    /// Half is unpaired photos, where there are enough of both kinds.
    pub fn batch(
        &self,
        step: usize,
        recipe: &Recipe,
        architecture: &DualEncoderConfig,
        symbols_share: f64,
    ) -> Result<Vec<Example>> {
        let stream = |slot: usize| recipe.random(step, slot);
        let mut picker = stream(0);
        let unpaired = (recipe.batch / 2).max(recipe.batch.saturating_sub(self.paired.len()));
        let mut entries: Vec<_> = self.unpaired.sample(&mut picker, unpaired).collect();
        entries.extend(
            self.paired
                .sample(&mut picker, recipe.batch - entries.len()),
        );
        let example = |(slot, entry): (usize, &&Entry)| {
            Ok(augment::sample(
                &entry.subject,
                &self.cutouts(entry)?,
                architecture,
                symbols_share,
                &mut stream(slot + 1),
            ))
        };
        entries.par_iter().enumerate().map(example).collect()
    }
}
