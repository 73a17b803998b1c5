use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use rayon::prelude::*;
use sketchless_core::model_input::PhotoPixels;
use sketchless_faces::PhotoFormat;
use sketchless_pictures::episode::Episode;
use sketchless_pictures::photo::{self, PhotoFile, open_framed};
use sketchless_terminal::note;

use crate::datasets::cases::Case;
use crate::datasets::grouping::group_by;

/// Episodes with known answers, and the gallery to find them in.
pub struct TestSet {
    pub cases: Vec<TestCase>,
    pub photos: Vec<PathBuf>,
    /// The faces of each photo, in each way that a model takes them.
    pub(super) pixels: BTreeMap<PhotoFormat, Vec<Vec<PhotoPixels>>>,
}

pub struct TestCase {
    pub name: String,
    pub episode: Episode,
    /// The place of its photo in the gallery.
    pub target: usize,
    /// The places of all the photos of its class, or else the target alone.
    pub relevant: BTreeSet<usize>,
}

impl TestSet {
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
        let case = |case: Case| {
            let target = places[&case.photo];
            let is_alike = |&place: &usize| case.class.is_some() && classes[place] == case.class;
            let alike = (0..classes.len()).filter(is_alike);
            TestCase {
                relevant: alike.chain([target]).collect(),
                name: case.name,
                episode: case.episode,
                target,
            }
        };
        let cases = cases.into_iter().map(case).collect();

        let load = |path: &Path| {
            if photo_formats.is_empty() {
                photo::load(path)?;
            }
            let through = |&format: &PhotoFormat| {
                let faces = open_framed(path, format.framing)?.into_iter();
                Ok(faces.map(|face| face.pixels(format)).collect())
            };
            let framed: Vec<Vec<_>> = photo_formats.iter().map(through).collect::<Result<_>>()?;
            anyhow::Ok((path.to_owned(), framed))
        };
        let mut loaded: Vec<_> = targets
            .par_iter()
            .map(|path| load(path).with_context(|| format!("cannot read {}", path.display())))
            .collect::<Result<_>>()?;
        let is_target = |file: &PhotoFile| {
            let path = file.path.canonicalize();
            path.is_ok_and(|path| places.contains_key(&path))
        };
        let others = distractors.par_iter().filter(|file| !is_target(file));
        loaded.par_extend(others.filter_map(|file| {
            let skip = |error: &anyhow::Error| note(format!("Skipped {}: {error}", file.name));
            load(&file.path).inspect_err(skip).ok()
        }));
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
            cases,
            photos,
            pixels,
        })
    }

    /// Calls `value` with the index of each case, and groups the results by the case's photo.
    pub fn by_photo(&self, value: impl Fn(usize) -> f64) -> Vec<Vec<f64>> {
        let groups = group_by(0..self.cases.len(), |&case| self.cases[case].target);
        let values = |(_, cases): (_, Vec<_>)| cases.into_iter().map(&value).collect();
        groups.into_iter().map(values).collect()
    }
}
