//! What a user asked to train, and the lists that it names.

use std::path::PathBuf;

use anyhow::Result;

use super::report::Source;
use super::{Overrides, Preset};
use crate::data::cases::{self, Case};
use crate::data::hand::Habit;
use crate::data::pair_list::{self, Pair};
use crate::data::short_name;
use crate::photo::{self, Framing, PhotoFile};
use crate::terminal::spelled;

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
    pub pair_lists: Vec<PathBuf>,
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
    pub unpaired: Vec<PhotoFile>,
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
        for path in &job.pair_lists {
            let listed = pair_list::read(path)?;
            credit(path, listed.len());
            pairs.extend(listed);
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
            unpaired,
            sources,
        })
    }
}
