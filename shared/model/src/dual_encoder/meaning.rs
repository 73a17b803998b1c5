//! The part of a model that knows what a photo shows and what words mean. Both land in one small
//! space, which is cut out of the teacher's.

use std::num::NonZeroUsize;
use std::sync::Mutex;

use anyhow::{Result, ensure};
use burn::module::Param;
use burn::nn::{Initializer, Linear, LinearConfig};
use burn::prelude::*;
use lru::LruCache;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use sketchless_core::embedding::{Embedding, add_scaled, with_unit_length};
use sketchless_core::words::{Description, Vocabulary};
use sketchless_encoders::{ABSENT_WEIGHT, CpuMobileNet, NotFinite, WordTable};

use super::mobilenet::MobileNet;
use crate::limits::within;
use crate::rows::read_rows;
use crate::teacher::{self, Teacher};

/// The same words come with every stroke, and the teacher is slow to read them.
const CACHED_TEXTS: NonZeroUsize = NonZeroUsize::new(4096).unwrap();

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct MeaningConfig {
    pub size: usize,
    pub photo_side: usize,
    /// What the meaning of the ink and that of the words count for, where the ink's shape counts for 1.
    pub ink_weight: f32,
    pub words_weight: f32,
    /// Whether the teacher's own towers take the place of the small photo encoder and the word table.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub uses_teacher: bool,
    pub vocabulary: Vocabulary,
}

#[derive(Module, Debug)]
pub struct Meaning {
    pub photo: MobileNet,
    /// A row for each term of the vocabulary.
    pub words: Param<Tensor<2>>,
    /// From the teacher's embeddings into this space.
    pub from_teachers_photo: Linear,
    pub from_teachers_text: Linear,
}

impl MeaningConfig {
    pub fn init(&self, device: &Device) -> Meaning {
        let from_teacher = || LinearConfig::new(teacher::WIDTH, self.size).init(device);
        Meaning {
            photo: MobileNet::new(self.size, device),
            words: Initializer::Zeros.init([self.vocabulary.terms().len(), self.size], device),
            from_teachers_photo: from_teacher(),
            from_teachers_text: from_teacher(),
        }
    }

    pub(super) fn input_side(&self) -> usize {
        if self.uses_teacher {
            teacher::PHOTO_SIDE
        } else {
            self.photo_side
        }
    }

    pub(super) fn ensure_within_limits(&self) -> Result<()> {
        within("meaning's size", self.size, 1..=teacher::WIDTH)?;
        within("meaning's photo_side", self.photo_side, 33..=513)?;
        ensure!(
            self.photo_side % 32 == 1,
            "its meaning's photo_side must be 1 more than a multiple of 32"
        );
        within("ink_weight", self.ink_weight, 0.0..=100.0)?;
        within("words_weight", self.words_weight, 0.0..=100.0)?;
        within("number of words", self.vocabulary.terms().len(), 1..=20_000)
    }
}

/// A [`Meaning`] that is ready to search with.
pub enum MeaningEncoders {
    Small {
        photo: Box<CpuMobileNet>,
        words: WordTable,
    },
    Large {
        teacher: Box<Teacher>,
        meaning: Box<Meaning>,
        texts: Mutex<LruCache<String, Embedding>>,
    },
}

impl MeaningEncoders {
    pub fn new(meaning: &Meaning, teacher: Option<Teacher>) -> Self {
        match teacher {
            Some(teacher) => Self::Large {
                teacher: Box::new(teacher),
                meaning: Box::new(meaning.clone()),
                texts: Mutex::new(LruCache::new(CACHED_TEXTS)),
            },
            None => Self::Small {
                photo: Box::new(meaning.photo.on_cpu()),
                words: meaning.word_table(),
            },
        }
    }

    /// Each photo is the colours of a square. The embeddings have unit length.
    pub fn embed_photos(&self, photos: &[&[u8]]) -> Result<Vec<Embedding>> {
        let rows: Vec<_> = match self {
            Self::Small { photo, .. } => photos
                .par_iter()
                .map(|it| photo.embed_both_ways(it))
                .collect(),
            Self::Large {
                teacher, meaning, ..
            } => read_rows(
                meaning
                    .from_teachers_photo
                    .forward(teacher.embed_photos(photos)),
            )?,
        };
        ensure!(rows.iter().flatten().all(|it| it.is_finite()), NotFinite);
        Ok(rows.into_iter().map(with_unit_length).collect())
    }

    pub fn embed_words(&self, description: &Description) -> Result<Embedding> {
        let (teacher, meaning, texts) = match self {
            Self::Small { words, .. } => return Ok(words.embed(description)),
            Self::Large {
                teacher,
                meaning,
                texts,
            } => (teacher, meaning, texts),
        };
        let mut texts = texts
            .lock()
            .unwrap_or_else(std::sync::PoisonError::into_inner);
        let mut sum = vec![0.0; meaning.words.dims()[1]];
        for (prompt, weight) in description.prompts().into_iter().zip([1.0, ABSENT_WEIGHT]) {
            let Some(prompt) = prompt else { continue };
            let embed = || {
                let row = meaning
                    .from_teachers_text
                    .forward(teacher.embed_texts(&[&prompt]));
                read_rows(row).map(|rows| rows.concat())
            };
            add_scaled(
                &mut sum,
                texts.try_get_or_insert(prompt.clone(), embed)?,
                weight,
            );
        }
        Ok(sum)
    }
}
