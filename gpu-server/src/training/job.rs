//! What a user asked to train, and the lists that it names.

use std::path::PathBuf;

use anyhow::{Result, ensure};

use super::report::Source;
use super::{Overrides, Preset};
use crate::data::cases::{self, Case};
use crate::data::drawings_file::{self, Depiction};
use crate::data::hand::Habit;
use crate::data::pair_list::{self, Pair};
use crate::data::pairing::Pairing;
use crate::data::short_name;
use crate::photo::{self, Framing, PhotoFile};
use crate::terminal::{note, spelled};

#[derive(Debug, Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Kind {
    /// Two small encoders, as in the built-in model
    Default,
    /// InceptionV3 with attention, on finished sketches (Dai et al.)
    B1,
    /// B1, then a Bi-LSTM over the episode (Dai et al.)
    Slfir,
    /// A network from a sketch's HOG to its photo's (Agrawal et al.)
    HogFfn,
    /// A network from HOG to the training photos as classes (Agrawal et al.)
    HogPrn,
}

impl Kind {
    /// The papers use whole photos.
    pub fn framing(self) -> Framing {
        match self {
            Self::Default => Framing::Face,
            _ => Framing::Photo,
        }
    }

    pub fn has_inception(self) -> bool {
        matches!(self, Self::B1 | Self::Slfir)
    }
}

pub struct Job {
    pub kind: Kind,
    /// Pair lists and drawings files.
    pub lists: Vec<PathBuf>,
    /// Folders of photos to tune to, and of sketches that are matched to them by name.
    pub photos: Vec<PathBuf>,
    pub sketches: Vec<PathBuf>,
    /// The model to go on from, and the one that the result is compared with.
    pub start: Option<PathBuf>,
    pub compare: Option<PathBuf>,
    /// Folders of photos without sketches.
    pub unpaired: Vec<PathBuf>,
    /// Drawings files and pair lists. With none, photos are held out of the pairs.
    pub validation: Vec<PathBuf>,
    pub framing: Framing,
    pub order: Habit,
    pub preset: Preset,
    /// Empty for the preset's.
    pub dimensions: Vec<usize>,
    pub base: Option<PathBuf>,
    pub inception: Option<PathBuf>,
    pub overrides: Overrides,
    pub seed: u64,
    /// Steps between validations, each of which also saves a checkpoint.
    pub validate_every: usize,
    pub out: PathBuf,
    /// A file to keep the run's [`super::Progress`] in.
    pub progress: Option<PathBuf>,
}

impl Job {
    /// The flags that shape a model of one of the papers' recipes.
    pub(super) fn flags(&self) -> String {
        let dimensions: Vec<_> = self.dimensions.iter().map(usize::to_string).collect();
        let Overrides {
            steps,
            batch,
            learning_rate,
        } = self.overrides;
        let flags = [
            ("recipe", Some(spelled(&self.kind))),
            (
                "preset",
                self.kind.has_inception().then(|| spelled(&self.preset)),
            ),
            (
                "dimensions",
                Some(dimensions.join(",")).filter(|list| !list.is_empty()),
            ),
            ("order", Some(spelled(&self.order))),
            ("steps", steps.map(|steps| steps.to_string())),
            ("batch", batch.map(|batch| batch.to_string())),
            ("learning-rate", learning_rate.map(|rate| rate.to_string())),
            ("seed", Some(self.seed.to_string())),
        ];
        let given = flags
            .into_iter()
            .filter_map(|(name, value)| Some(format!("--{name} {}", value?)));
        given.collect::<Vec<_>>().join(" ")
    }

    /// Where SLFIR trains its own B1, if it does.
    pub(super) fn first_stage_folder(&self) -> Option<PathBuf> {
        (self.kind == Kind::Slfir && self.base.is_none()).then(|| self.out.join("b1"))
    }
}

/// Cases to validate on, with their name.
pub type ValidationSet = (String, Vec<Case>);

pub struct Inputs {
    pub pairs: Vec<Pair>,
    pub drawings: Vec<Depiction>,
    pub unpaired: Vec<PhotoFile>,
    /// The photos to tune to that have no sketch in `pairs`.
    pub gallery: Vec<PhotoFile>,
    pub validation: Vec<ValidationSet>,
    pub sources: Vec<Source>,
}

impl Inputs {
    pub fn read(job: &Job) -> Result<Self> {
        let (mut pairs, mut unpaired, mut sources) = (Vec::new(), Vec::new(), Vec::new());
        let mut credit = |path: &PathBuf, examples| {
            let name = short_name(path);
            sources.push(Source { name, examples });
        };
        let (mut drawings, mut gallery) = (Vec::new(), Vec::new());
        for path in &job.lists {
            let before = pairs.len() + drawings.len();
            match cases::holds_drawings(path)? && path.is_file() {
                true => drawings.extend(drawings_file::read_depictions(path)?),
                false => pairs.extend(pair_list::read(path)?),
            }
            credit(path, pairs.len() + drawings.len() - before);
        }
        ensure!(
            job.kind == Kind::Default || drawings.is_empty(),
            "--recipe {} trains on pictures of sketches, and takes no drawings file",
            spelled(&job.kind)
        );
        if let Some(first) = job.sketches.first() {
            let pairing = Pairing::of(&job.photos, &job.sketches)?;
            for (name, reason) in &pairing.lone_sketches {
                note(format!("Left out the sketch {name}: {reason}."));
            }
            let advice = "`sketchless pairs` shows how names are matched";
            ensure!(
                !pairing.pairs.is_empty(),
                "no sketch has a photo's name; {advice}"
            );
            note(format!(
                "Matched {} sketches by name, and {} photos have none; {advice}.",
                pairing.pairs.len(),
                pairing.lone_photos.len()
            ));
            credit(first, pairing.pairs.len());
            pairs.extend(pairing.pairs);
            gallery = pairing.lone_photos;
        }
        for folder in job.photos.iter().filter(|_| job.sketches.is_empty()) {
            let files = photo::list_folder(folder)?;
            credit(folder, files.len());
            gallery.extend(files);
        }
        for folder in &job.unpaired {
            let files = photo::list_folder(folder)?;
            credit(folder, files.len());
            unpaired.extend(files);
        }
        let read = |path: &PathBuf| Ok((short_name(path), cases::read(path, job.order)?));
        Ok(Self {
            validation: job.validation.iter().map(read).collect::<Result<_>>()?,
            pairs,
            drawings,
            gallery,
            unpaired,
            sources,
        })
    }
}
