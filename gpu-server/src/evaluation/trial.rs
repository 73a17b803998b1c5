use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use indicatif::ProgressBar;
use rayon::prelude::*;
use sketchless_shared::model::PhotoPixels;

use super::ranking::Outcome;
use super::{Distance, Method, Ranking, Schedule};
use crate::data::cases::Case;
use crate::data::episode::Episode;
use crate::data::group_by;
use crate::photo::{self, Lens, PhotoFile};
use crate::terminal::note;

/// Episodes with known answers, and the gallery to find them in.
pub struct Trial {
    pub queries: Vec<Query>,
    pub photos: Vec<PathBuf>,
    /// The faces of each photo, in each way that a model takes them.
    pub(super) pixels: BTreeMap<Lens, Vec<Vec<PhotoPixels>>>,
}

pub struct Query {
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
        lenses: &BTreeSet<Lens>,
    ) -> Result<Self> {
        let groups = group_by(&cases, |case| case.photo.clone());
        let classes: Vec<_> = groups.iter().map(|(_, of)| of[0].class.clone()).collect();
        let targets: Vec<_> = groups.into_iter().map(|(photo, _)| photo).collect();
        let places: BTreeMap<_, _> = targets.iter().zip(0..).collect();
        let query = |case: Case| {
            let target = places[&case.photo];
            let is_alike = |&place: &usize| case.class.is_some() && classes[place] == case.class;
            Query {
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
            if lenses.is_empty() {
                photo::load(path)?;
            }
            let through = |&lens: &Lens| {
                Ok(lens
                    .framing
                    .open(path)?
                    .into_iter()
                    .map(|face| face.pixels(lens))
                    .collect())
            };
            let framed: Vec<Vec<_>> = lenses.iter().map(through).collect::<Result<_>>()?;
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
            for (&lens, framed) in lenses.iter().zip(framed) {
                pixels.entry(lens).or_default().push(framed);
            }
        }
        Ok(Self {
            queries,
            photos,
            pixels,
        })
    }

    /// A ranking for each method, head and distance, in that order. All the methods take each
    /// episode in turn, so those that share a backbone find its features in their cache.
    pub fn run(
        &self,
        methods: &[Method],
        distances: &[Distance],
        schedule: &Schedule,
        progress: &ProgressBar,
    ) -> Result<Vec<Ranking>> {
        let galleries = methods.iter().map(|method| method.embed_gallery(self));
        let galleries: Vec<_> = galleries.collect::<Result<_>>()?;
        let mut rankings = Vec::new();
        for (method, gallery) in galleries.iter().enumerate() {
            for (head, faces) in gallery.by_head.iter().enumerate() {
                rankings.extend(distances.iter().map(|&distance| Ranking {
                    method,
                    head,
                    dimension: faces[0].len(),
                    distance,
                    outcomes: Vec::new(),
                    time: Duration::ZERO,
                }));
            }
        }
        let numbers = schedule.frames_to_rank();
        for query in &self.queries {
            for rankings in rankings.chunk_by_mut(|a, b| a.method == b.method) {
                let (method, began) = (rankings[0].method, Instant::now());
                let by_head = methods[method].embed_episode(&query.episode, schedule)?;
                let embedding_time = began.elapsed();
                for ranking in rankings {
                    let (gallery, began) = (&galleries[method], Instant::now());
                    let gaps = by_head[ranking.head].iter().map(|frame| {
                        gallery.gaps(ranking.head, |face| ranking.distance.between(frame, face))
                    });
                    let outcome = Outcome::of(query, numbers.iter().copied().zip(gaps));
                    ranking.outcomes.push(outcome);
                    ranking.time += embedding_time + began.elapsed();
                }
            }
            progress.inc(1);
        }
        Ok(rankings)
    }
}
