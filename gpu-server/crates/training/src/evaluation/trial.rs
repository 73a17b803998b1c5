use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use rayon::prelude::*;
use sketchless_core::model_input::PhotoPixels;
use sketchless_faces::PhotoFormat;
use sketchless_pictures::episode::Episode;
use sketchless_pictures::photo;
use sketchless_pictures::photo::{PhotoFile, open_framed};
use sketchless_terminal::note;

use crate::datasets::cases::Case;
use crate::datasets::grouping::group_by;

/// Episodes with known answers, and the gallery to find them in.
pub struct Trial {
    pub queries: Vec<TrialCase>,
    pub photos: Vec<PathBuf>,
    /// The faces of each photo, in each way that a model takes them.
    pub(super) pixels: BTreeMap<PhotoFormat, Vec<Vec<PhotoPixels>>>,
}

pub struct TrialCase {
    pub name: String,
    pub episode: Episode,
    /// The place of its photo in the gallery.
    pub target: usize,
    /// The places of all the photos of its class, or else the target alone.
    pub relevant: BTreeSet<usize>,
}

impl Trial {
    /// The gallery is the depicted photos and the readable `distractors`, each once.
    pub fn new(
        cases: Vec<Case>,
        distractors: &[PhotoFile],
        photo_formats: &BTreeSet<PhotoFormat>,
    ) -> Result<Self> {
        let groups = group_by(&cases, |case| case.photo.clone());
        let classes: Vec<_> = groups.iter().map(|(_, of)| of[0].class.clone()).collect();
        let targets: Vec<_> = groups.into_iter().map(|(photo, _)| photo).collect();
        let places: BTreeMap<_, _> = targets.iter().zip(0..).collect();
        let query = |case: Case| {
            let target = places[&case.photo];
            let is_alike = |&place: &usize| case.class.is_some() && classes[place] == case.class;
            TrialCase {
                relevant: (0..classes.len())
                    .filter(is_alike)
                    .chain([target])
                    .collect(),
                name: case.name,
                episode: case.episode,
                target,
            }
        };
        let queries = cases.into_iter().map(query).collect();

        let load = |path: &Path| {
            if photo_formats.is_empty() {
                photo::load(path)?;
            }
            let through = |&photo_format: &PhotoFormat| {
                Ok(open_framed(path, photo_format.framing)?
                    .into_iter()
                    .map(|face| face.pixels(photo_format))
                    .collect())
            };
            let framed: Vec<Vec<_>> = photo_formats.iter().map(through).collect::<Result<_>>()?;
            anyhow::Ok((path.to_owned(), framed))
        };
        let mut loaded: Vec<_> = targets
            .par_iter()
            .map(|path| load(path).with_context(|| format!("cannot read {}", path.display())))
            .collect::<Result<_>>()?;
        let is_target = |file: &PhotoFile| {
            file.path
                .canonicalize()
                .is_ok_and(|path| places.contains_key(&path))
        };
        loaded.par_extend(
            distractors
                .par_iter()
                .filter(|file| !is_target(file))
                .filter_map(|file| {
                    load(&file.path)
                        .inspect_err(|error| note(format!("Skipped {}: {error}", file.name)))
                        .ok()
                }),
        );
        ensure!(
            loaded.len() > 1,
            "ranks mean nothing in a gallery of one photo; score drawings of at least two"
        );
        let (mut photos, mut pixels) = (Vec::new(), BTreeMap::<_, Vec<_>>::new());
        for (path, framed) in loaded {
            photos.push(path);
            for (&photo_format, framed) in photo_formats.iter().zip(framed) {
                pixels.entry(photo_format).or_default().push(framed);
            }
        }
        Ok(Self {
            queries,
            photos,
            pixels,
        })
    }
}
