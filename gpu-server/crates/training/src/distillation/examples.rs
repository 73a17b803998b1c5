//! The pictures that the small photo encoder learns from, with the teacher's embedding of each.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use image::buffer::ConvertBuffer;
use image::{RgbImage, imageops};
use rayon::prelude::*;
use sketchless_core::embedding::Embedding;
use sketchless_faces::{Framed, Framing, framing_version};
use sketchless_model::teacher::PHOTO_SIDE;
use sketchless_pictures::photo;
use sketchless_terminal::{note, progress_bar};

use super::teacher_cache::CachedTeacher;
use crate::datasets::files::short_name;
use crate::datasets::pair_list;
use crate::report::DataSource;
use crate::split::FEWEST_PHOTOS;

/// A little larger than the encoder takes, so that a zoomed view stays sharp.
const KEPT_SIDE: u32 = 176;

pub struct Example {
    /// The hash of the photo's file.
    pub file: blake3::Hash,
    pub picture: RgbImage,
    pub teachers: Embedding,
}

/// One way to show a photo, before the teacher has seen it.
struct Version {
    file: blake3::Hash,
    key: blake3::Hash,
    for_student: RgbImage,
    for_teacher: RgbImage,
}

/// `sources` are folders of photos and pair lists.
pub fn list(sources: &[PathBuf]) -> Result<(Vec<PathBuf>, Vec<DataSource>)> {
    let (mut files, mut counts) = (Vec::new(), Vec::new());
    for source in sources {
        let found: Vec<_> = match source.is_file() {
            true => pair_list::read(source)?
                .into_iter()
                .map(|it| it.photo)
                .collect(),
            false => photo::list_folder(source)?
                .into_iter()
                .map(|it| it.path)
                .collect(),
        };
        counts.push(DataSource {
            name: short_name(source),
            examples: found.len(),
        });
        files.extend(found);
    }
    Ok((files, counts))
}

pub fn prepare(files: &[PathBuf], teacher: &mut CachedTeacher) -> Result<Vec<Example>> {
    let progress = progress_bar("Showing photos to the teacher", files.len());
    let (mut examples, mut taken) = (Vec::new(), HashSet::new());
    for files in files.chunks(512) {
        let load = |path: &PathBuf| {
            let skip = |error: &anyhow::Error| {
                progress.suspend(|| note(format!("Skipped {}: {error:#}", path.display())))
            };
            versions(path).inspect_err(skip).unwrap_or_default()
        };
        let mut versions: Vec<_> = files.par_iter().flat_map_iter(load).collect();
        versions.retain(|it| taken.insert(it.key));
        let keyed = Vec::from_iter(
            versions
                .iter()
                .map(|it| (it.key, &it.for_teacher.as_raw()[..])),
        );
        let embeddings = teacher.embed_photos(&keyed)?;
        let example = |(it, teachers): (Version, _)| Example {
            file: it.file,
            picture: it.for_student,
            teachers,
        };
        examples.extend(versions.into_iter().zip(embeddings).map(example));
        progress.inc(files.len() as u64);
    }
    let count = HashSet::<_>::from_iter(examples.iter().map(|it| it.file)).len();
    ensure!(
        count >= FEWEST_PHOTOS,
        "distilling needs at least {FEWEST_PHOTOS} photos, and has {count}"
    );
    Ok(examples)
}

/// The largest head. Some photos are also shown in grey, and some whole, since galleries have those too.
fn versions(path: &Path) -> Result<Vec<Version>> {
    let bytes = photo::read(path)?;
    let (file, picture) = (
        blake3::hash(&bytes),
        photo::decode_photo(&bytes, Framing::Face.decoding_side())?,
    );
    let version = |name: &str, framed: &Framed, change: fn(RgbImage) -> RgbImage| Version {
        file,
        key: blake3::keyed_hash(
            file.as_bytes(),
            format!("{name} {}", framing_version()).as_bytes(),
        ),
        for_student: change(framed.square(KEPT_SIDE)),
        for_teacher: change(framed.square(PHOTO_SIDE as u32)),
    };
    let head = Framing::Face
        .apply(picture.clone())
        .swap_remove(0)
        .levelled();
    let mut versions = vec![version("head", &head, |it| it)];
    match file.as_bytes()[0] % 10 {
        0 | 1 => versions.push(version("grey", &head, |it| {
            imageops::grayscale(&it).convert()
        })),
        2 => versions.push(version("whole", &Framed::whole(picture), |it| it)),
        _ => {}
    }
    Ok(versions)
}
