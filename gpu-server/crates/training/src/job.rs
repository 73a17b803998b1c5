//! What a user asked to train.

use std::path::PathBuf;

use sketchless_faces::Framing;
use sketchless_pictures::stroke_order::StrokeOrder;
use sketchless_terminal::flag_value;

use crate::preset::Preset;
use crate::recipe::Overrides;

#[derive(Debug, Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum RecipeKind {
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

impl RecipeKind {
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
    pub kind: RecipeKind,
    /// Pair lists and drawings files.
    pub lists: Vec<PathBuf>,
    /// Folders of photos to tune to, and of sketches that are matched to them by name.
    pub photos: Vec<PathBuf>,
    pub sketches: Vec<PathBuf>,
    /// The model to go on from, and the one that the result is compared with.
    pub start: Option<PathBuf>,
    pub compare: Option<PathBuf>,
    /// The model whose meaning and words a run from scratch takes.
    pub meaning: Option<PathBuf>,
    /// A file of real people's doodles, whose lines training borrows.
    pub doodles: Option<PathBuf>,
    /// Where the teacher's files are, if the new model is compared with one that uses them.
    pub teacher: Option<PathBuf>,
    /// Folders of photos without sketches.
    pub unpaired: Vec<PathBuf>,
    /// Drawings files and pair lists. With none, photos are held out of the pairs.
    pub validation: Vec<PathBuf>,
    pub framing: Framing,
    pub order: StrokeOrder,
    pub preset: Preset,
    /// The sizes of embedding. If it is empty, the preset's are used.
    pub dimensions: Vec<usize>,
    pub base: Option<PathBuf>,
    pub inception: Option<PathBuf>,
    pub overrides: Overrides,
    pub seed: u64,
    /// Steps between validations, each of which also saves a checkpoint.
    pub validate_every: usize,
    pub out: PathBuf,
    /// The folder in which a server looks for the run's progress.
    pub status_folder: Option<PathBuf>,
}

impl Job {
    /// The flags that shape a model of one of the papers' recipes.
    pub(crate) fn flags(&self) -> String {
        let dimensions: Vec<_> = self.dimensions.iter().map(usize::to_string).collect();
        let dimensions = (!dimensions.is_empty()).then(|| dimensions.join(","));
        let preset = self.kind.has_inception().then(|| flag_value(&self.preset));
        let overrides = &self.overrides;
        let flags = [
            ("recipe", Some(flag_value(&self.kind))),
            ("preset", preset),
            ("dimensions", dimensions),
            ("order", Some(flag_value(&self.order))),
            ("steps", overrides.steps.map(|steps| steps.to_string())),
            ("batch", overrides.batch.map(|batch| batch.to_string())),
            (
                "learning-rate",
                overrides.learning_rate.map(|it| it.to_string()),
            ),
            ("seed", Some(self.seed.to_string())),
        ];
        let given = flags
            .into_iter()
            .filter_map(|(name, value)| Some(format!("--{name} {}", value?)));
        given.collect::<Vec<_>>().join(" ")
    }

    /// Where SLFIR trains its own B1, if it does.
    pub(crate) fn first_stage_folder(&self) -> Option<PathBuf> {
        (self.kind == RecipeKind::Slfir && self.base.is_none()).then(|| self.out.join("b1"))
    }
}
