//! The pairs that the papers' models train on: each sketch as pencil frames and as pen strokes.

use anyhow::{Context, Result};
use image::RgbImage;
use rand::seq::IndexedRandom;
use rayon::prelude::*;
use sketchless_core::drawing::Drawing;
use sketchless_core::job_status::Evidence::Drawn;
use sketchless_core::random::{Random, random};
use sketchless_faces::PhotoFormat;
use sketchless_pictures::episode::{Episode, PencilEpisode};
use sketchless_pictures::photo::open_framed;
use sketchless_pictures::sketch;
use sketchless_portraits::hand;
use sketchless_terminal::note;

use crate::augmentation::crop::Crop;
use crate::datasets::cases::{self, Case};
use crate::datasets::grouping::group_by;
use crate::inputs::{Inputs, NamedCases};
use crate::job::Job;
use crate::split;
use crate::validation::{RunData, ValidationSet};

/// A photo with all its sketches. A batch takes one of them, so no photo is its own negative.
pub struct SketchedPhoto {
    pub photo: RgbImage,
    pub episodes: Vec<PencilEpisode>,
}

impl SketchedPhoto {
    pub fn any_episode(&self, random: &mut Random) -> &PencilEpisode {
        let episode = self.episodes.choose(random);
        episode.expect("a subject has a sketch")
    }
}

/// The episode's sketch, as someone might draw it on the canvas.
pub fn pen_drawing(episode: &PencilEpisode, crop: Crop, random: &mut Random) -> Drawing {
    let place = |drawing: &mut Drawing| crop.of_drawing(drawing);
    hand::redraw(&episode.sketch.traced, place, random)
}

/// Without validation files, a tenth of the photos are held out, and scored in pencil and in pen.
pub fn load(job: &Job, inputs: Inputs, photo_side: usize) -> Result<(Vec<SketchedPhoto>, RunData)> {
    let (pairs, mut validation) = (inputs.pairs, inputs.validation);
    let episodes = cases::open_episodes(&pairs, job.order)?;
    let sketches = pairs.into_iter().zip(episodes);
    let mut groups = group_by(sketches, |(pair, _)| pair.photo.clone());
    if validation.is_empty() {
        let mut random = random(job.seed, 0);
        let held_out = split::hold_out(&mut groups, &mut random)?;
        let (mut pencil, mut pen) = (Vec::new(), Vec::new());
        for (pair, episode) in held_out.into_iter().flat_map(|(_, sketches)| sketches) {
            let drawing = hand::redraw(&episode.sketch.traced, |_| (), &mut random);
            pen.push(Case::of_pair(pair.clone(), Episode::Pen(drawing)));
            pencil.push(Case::of_pair(pair, Episode::Pencil(episode)));
        }
        validation.push(("held out, pencil".into(), pencil));
        validation.push(("held out, pen".into(), pen));
    } else {
        split::exclude(&mut groups, |(photo, _)| photo, &validation);
        split::ensure_enough(groups.len())?;
    }
    let cases: usize = validation.iter().map(|(_, cases)| cases.len()).sum();
    note(format!(
        "Training on {} photos, and validating on {cases} sketches and drawings of others.",
        groups.len()
    ));
    let subjects = groups.into_par_iter().map(|(path, sketches)| {
        let mut framed = open_framed(&path, job.framing)
            .with_context(|| format!("cannot train on {}", path.display()))?;
        Ok(SketchedPhoto {
            photo: framed.swap_remove(0).levelled().square(sketch::SIDE),
            episodes: sketches.into_iter().map(|(_, episode)| episode).collect(),
        })
    });
    let subjects: Vec<_> = subjects.collect::<Result<_>>()?;
    let formats = [PhotoFormat::plain(job.framing, photo_side)].into();
    let set = |(name, cases): NamedCases| ValidationSet::new(&name, Drawn, cases, &[], &formats);
    let data = RunData {
        trained_on: Default::default(),
        sources: inputs.sources,
        sets: validation.into_iter().map(set).collect::<Result<_>>()?,
        fingerprint: fingerprint(&subjects),
    };
    Ok((subjects, data))
}

/// Changes when any photo or finished sketch does.
fn fingerprint(subjects: &[SketchedPhoto]) -> String {
    let mut hasher = blake3::Hasher::new();
    for subject in subjects {
        hasher.update(&subject.photo);
        for episode in &subject.episodes {
            hasher.update(&episode.sketch.page.0);
        }
    }
    hasher.finalize().to_string()
}
