//! The pairs that the papers' models train on: each sketch as pencil frames and as pen strokes.

use anyhow::{Context, Result};
use image::RgbImage;
use rand::seq::IndexedRandom;
use rayon::prelude::*;
use sketchless_shared::drawing::Drawing;

use super::job::Inputs;
use super::run::Data;
use super::{Job, split};
use crate::data::cases::{self, Case};
use crate::data::crop::Crop;
use crate::data::episode::{Episode, PencilEpisode};

use crate::data::{Random, group_by, hand, random, sketch};

use crate::photo::Lens;
use crate::terminal::note;

/// A photo with all its sketches. A batch takes one of them, so no photo is its own negative.
pub struct Subject {
    pub photo: RgbImage,
    pub episodes: Vec<PencilEpisode>,
}

impl Subject {
    pub fn any_episode(&self, random: &mut Random) -> &PencilEpisode {
        self.episodes
            .choose(random)
            .expect("a subject has a sketch")
    }
}

/// The episode's sketch, as someone might draw it on the canvas.
pub fn pen_drawing(episode: &PencilEpisode, crop: Crop, random: &mut Random) -> Drawing {
    let place = |drawing: &mut Drawing| crop.of_drawing(drawing);
    hand::redraw(&episode.sketch.traced, place, random)
}

/// Where no validation is given, a tenth of the photos serve, in pencil and in pen.
pub fn load(job: &Job, inputs: Inputs, photo_side: usize) -> Result<(Vec<Subject>, Data)> {
    let Inputs {
        pairs,
        mut validation,
        sources,
        ..
    } = inputs;
    let episodes = cases::open_episodes(&pairs, job.order)?;
    let mut groups = group_by(pairs.into_iter().zip(episodes), |(pair, _)| {
        pair.photo.clone()
    });
    if validation.is_empty() {
        let mut random = random(job.seed, 0);
        let held_out = split::hold_out(&mut groups, &mut random)?;
        let (mut pencil, mut pen) = (Vec::new(), Vec::new());
        for (pair, episode) in held_out.into_iter().flat_map(|(_, sketches)| sketches) {
            let drawing = hand::redraw(&episode.sketch.traced, |_| (), &mut random);
            pen.push(Case::of_pair(pair.clone(), Episode::Pen(drawing)));
            pencil.push(Case::of_pair(pair, Episode::Pencil(episode)));
        }
        validation = vec![
            ("held out, pencil".into(), pencil),
            ("held out, pen".into(), pen),
        ];
    } else {
        split::exclude(&mut groups, |(photo, _)| photo, &validation);
        split::ensure_enough(groups.len())?;
    }
    let queries: usize = validation.iter().map(|(_, cases)| cases.len()).sum();
    note(format!(
        "Training on {} photos, and validating on {queries} sketches and drawings of others.",
        groups.len()
    ));
    let subjects = groups.into_par_iter().map(|(path, sketches)| {
        let framed = (job.framing.open(&path))
            .with_context(|| format!("cannot train on {}", path.display()))?;
        Ok(Subject {
            photo: framed[0].square(sketch::SIDE),
            episodes: sketches.into_iter().map(|(_, episode)| episode).collect(),
        })
    });
    let subjects: Vec<_> = subjects.collect::<Result<_>>()?;
    let data = Data::new(
        sources,
        validation,
        Lens::plain(job.framing, photo_side),
        fingerprint(&subjects),
    )?;
    Ok((subjects, data))
}

/// Changes when any photo or finished sketch does.
fn fingerprint(subjects: &[Subject]) -> String {
    let mut hasher = blake3::Hasher::new();
    for subject in subjects {
        hasher.update(&subject.photo);
        for episode in &subject.episodes {
            hasher.update(&episode.sketch.page.0);
        }
    }
    hasher.finalize().to_string()
}
