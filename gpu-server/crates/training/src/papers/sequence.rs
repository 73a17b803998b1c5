//! The second stage: the Bi-LSTM, on the features of a frozen B1.

use anyhow::Result;
use burn::optim::lr_scheduler::module_lr_scheduler::ModuleLearningRate;
use burn::prelude::*;
use rand::RngExt;
use rand::seq::{IndexedRandom, IteratorRandom};
use sketchless_core::metrics::ScoredFrames;
use sketchless_core::model_input::{FRAMES, History};
use sketchless_core::prepass::{Frame, rasterise};
use sketchless_core::random::Random;
use sketchless_model::papers::{
    Backbone, CachedBackbone, InceptionConfig, Picture, SequenceHead, SlfirConfig,
};
use sketchless_model::{Architecture, FeatureCache, Features, Network};
use sketchless_portraits::hand;
use sketchless_terminal::progress_bar;

use super::examples::{SketchedPhoto, pen_drawing};
use crate::augmentation::crop::Crop;
use crate::learner::{Learner, Loss, Step, differentiated};
use crate::loss;
use crate::preset::Preset;
use crate::recipe::Recipe;

/// Validation sees the same frames every time, so the cache holds some hundreds of episodes.
const CACHED_FRAMES: usize = 1 << 16;

pub struct SequenceLearner<'a> {
    preset: Preset,
    config: InceptionConfig,
    history: History,
    backbone: CachedBackbone,
    subjects: &'a [SketchedPhoto],
    /// The sequences of each subject.
    sequences: Vec<Vec<Sequence>>,
}

/// The features of an episode's frames, and of the photo that they lead to.
struct Sequence {
    frames: Vec<Features>,
    photo: Features,
}

impl<'a> SequenceLearner<'a> {
    pub fn new(
        preset: Preset,
        config: InceptionConfig,
        base: Backbone,
        subjects: &'a [SketchedPhoto],
        recipe: &Recipe,
        device: &Device,
    ) -> Result<Self> {
        let backbone =
            CachedBackbone::new(base, &FeatureCache::with_capacity(CACHED_FRAMES), device)?;
        // A usual drawing should come to as many frames as a pencil episode does.
        let mut random = recipe.random(0, 0);
        let ink = subjects.iter().map(|subject| {
            let traced = &subject.any_episode(&mut random).sketch.traced;
            hand::redraw(traced, |_| (), &mut random).ink_length()
        });
        let stride = preset.settings().stride;
        let ink_a_frame = ink.sum::<f32>() / (subjects.len() * FRAMES / stride) as f32;
        Ok(Self {
            history: History {
                stride,
                ink_a_frame,
            },
            preset,
            config,
            backbone,
            subjects,
            sequences: Vec::new(),
        })
    }

    /// One crop of a subject, in pencil and in pen. Where frames are skipped, the kept ones start
    /// at a random place, so that every share of a drawing is trained on.
    fn view(
        &self,
        subject: &SketchedPhoto,
        flipped: bool,
        random: &mut Random,
        backbone: &CachedBackbone,
    ) -> Result<[Sequence; 2]> {
        let (format, stride) = (self.config.frame, self.history.stride);
        let (crop, episode) = (Crop::new(flipped, random), subject.any_episode(random));
        let pencil: Vec<Frame> = (random.random_range(1..=stride)..=FRAMES)
            .step_by(stride)
            .map(|number| Ok(crop.of_page(&episode.page(number)?).frame(format)))
            .collect::<Result<_>>()?;
        let drawing = pen_drawing(episode, crop, random);
        let cuts = self.history.cuts(random.random(), drawing.ink_length());
        let frame_at = |&cut: &f32| rasterise(&drawing.first_ink(cut), format);
        let mut pen: Vec<_> = cuts.iter().map(frame_at).collect();
        pen.push(rasterise(&drawing, format));
        let photo = crop.of_photo(&subject.photo, format.side);

        let frames = pencil.iter().chain(&pen).map(Picture::Frame);
        let pictures: Vec<_> = [Picture::Photo(&photo)].into_iter().chain(frames).collect();
        let features = backbone.features(&pictures)?;
        let (in_pencil, in_pen) = features[1..].split_at(pencil.len());
        Ok([in_pencil, in_pen].map(|frames| Sequence {
            frames: frames.into(),
            photo: features[0].clone(),
        }))
    }

    /// Sequences of different subjects that all reach one random length, with that length.
    fn batch(&self, size: usize, random: &mut Random) -> (Vec<&Sequence>, usize) {
        let subject = self.sequences.choose(random);
        let any = subject.and_then(|own| own.choose(random));
        let mut length = random.random_range(1..=any.map_or(1, |any| any.frames.len()));
        loop {
            let reaches = |sequence: &&Sequence| sequence.frames.len() >= length;
            let reaching: Vec<_> = (self.sequences.iter())
                .filter_map(|own| own.iter().filter(reaches).choose(random))
                .collect();
            if reaching.len() >= size.min(self.sequences.len()) {
                return (reaching.sample(random, size).copied().collect(), length);
            }
            length -= 1;
        }
    }
}

impl Learner for SequenceLearner<'_> {
    type Trained = SequenceHead;

    fn init(&self, device: &Device) -> Result<SequenceHead> {
        Ok(SequenceHead::new(&self.config.dimensions, device))
    }

    fn prepare(&mut self, recipe: &Recipe, device: &Device) -> Result<()> {
        let progress = progress_bar("Embedding frames", self.subjects.len());
        // These frames are kept below, and would only push validation's out of the cache.
        let no_cache = FeatureCache::with_capacity(0);
        let backbone = CachedBackbone::new(self.backbone.backbone.clone(), &no_cache, device)?;
        for (place, subject) in self.subjects.iter().enumerate() {
            let mut random = recipe.random(0, place + 1);
            let views = (0..self.preset.settings().views)
                .map(|view| self.view(subject, view % 2 == 1, &mut random, &backbone));
            self.sequences
                .push(views.collect::<Result<Vec<_>>>()?.into_flattened());
            progress.inc(1);
        }
        Ok(())
    }

    fn rate(&self, recipe: &Recipe, step: usize) -> ModuleLearningRate {
        self.preset.learning_rate_at(recipe, step).into()
    }

    fn loss(&self, head: &SequenceHead, step: &Step) -> Result<Loss> {
        let (recipe, device, step) = (step.recipe, step.device, step.number);
        let (batch, length) = self.batch(recipe.batch, &mut recipe.random(step, 0));
        let prefixes: Vec<Vec<_>> = batch
            .iter()
            .map(|it| it.frames[..length].iter().map(AsRef::as_ref).collect())
            .collect();
        let photos = batch.iter().map(|it| vec![it.photo.as_ref()]).collect();
        let [prefixes, photos] = [prefixes, photos].map(|batch| head.forward(&batch, device));
        let pairs = prefixes.into_iter().zip(photos);
        Ok(differentiated(loss::triplet(pairs)))
    }

    fn validation(&self) -> ScoredFrames {
        ScoredFrames::sampling(10)
    }

    fn network(&self, head: SequenceHead, _: &Device) -> Result<Network> {
        let (inception, history) = (self.config.clone(), self.history);
        Ok(Network {
            architecture: Architecture::Slfir(SlfirConfig { inception, history }),
            encoders: head.into_encoders(self.backbone.clone()),
        })
    }
}
