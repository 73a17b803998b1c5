//! A model in two halves that can travel into a browser: one embeds searches, and the other photos.

use anyhow::Result;
use serde::{Deserialize, Serialize};
use sketchless_core::InputError;
use sketchless_core::embedding::Embedding;
use sketchless_core::model_input::{InputFormat, PhotoPixels};
use sketchless_core::protocol::Query;
use sketchless_core::search::EmbeddedQuery;
use sketchless_core::words::{Vocabulary, WordReader};

use crate::combination::Combination;
use crate::mobilenet::{CpuMobileNet, MobileNetWeights};
use crate::pictures::Pictures;
use crate::shape::{ShapeEncoder, ShapeWeights};
use crate::words::WordTable;

#[derive(Serialize, Deserialize)]
pub struct QueryWeights {
    pub input: InputFormat,
    pub combination: Combination,
    pub aligner: Option<ShapeWeights>,
    pub sketch: ShapeWeights,
    pub words: Option<(Vocabulary, WordTable)>,
}

#[derive(Serialize, Deserialize)]
pub struct PhotoWeights {
    pub input: InputFormat,
    pub combination: Combination,
    pub shape: ShapeWeights,
    pub meaning: Option<MobileNetWeights>,
}

pub struct QueryEncoder {
    pub input: InputFormat,
    combination: Combination,
    aligner: Option<ShapeEncoder>,
    sketch: ShapeEncoder,
    words: Option<(WordReader, WordTable)>,
}

impl QueryEncoder {
    pub fn new(weights: QueryWeights) -> Self {
        Self {
            input: weights.input,
            combination: weights.combination,
            aligner: weights.aligner.as_ref().map(ShapeEncoder::new),
            sketch: ShapeEncoder::new(&weights.sketch),
            words: (weights.words).map(|(vocabulary, table)| (WordReader::new(&vocabulary), table)),
        }
    }

    pub fn has_words(&self) -> bool {
        self.words.is_some()
    }

    /// Takes the ink out of the query.
    pub fn embed(&self, query: &mut Query) -> Result<EmbeddedQuery> {
        let mut embedded = EmbeddedQuery::default();
        if query.has_words() {
            let (reader, table) = self.words.as_ref().ok_or(InputError::NoWords)?;
            let (description, ignored) = reader.read(&query.words);
            embedded.ignored_words = ignored;
            if !description.is_empty() {
                embedded.words = self.combination.embed_words(&table.embed(&description));
            }
        }
        if let Some(ink) = query.ink.take() {
            let moments = ink.into_frames(self.input).moments;
            let frames =
                Pictures::of_frames(moments.iter().map(|it| &it.frame), self.input.frame.side);
            embedded.ink = self
                .combination
                .embed_frames(frames, self.aligner.as_ref(), &self.sketch)?
                .pop();
        }
        Ok(embedded)
    }
}

pub struct PhotoEncoder {
    pub input: InputFormat,
    combination: Combination,
    shape: ShapeEncoder,
    meaning: Option<CpuMobileNet>,
}

impl PhotoEncoder {
    pub fn new(weights: PhotoWeights) -> Self {
        Self {
            input: weights.input,
            combination: weights.combination,
            shape: ShapeEncoder::new(&weights.shape),
            meaning: weights.meaning.as_ref().map(CpuMobileNet::new),
        }
    }

    pub fn embed(&self, photos: &[PhotoPixels]) -> Result<Vec<Embedding>> {
        let meanings = |colours: &[&[u8]]| {
            let network = self.meaning.as_ref()?;
            Some(Ok(colours
                .iter()
                .map(|it| network.embed_both_ways(it))
                .collect()))
        };
        self.combination
            .embed_photos(photos, self.input.photo_side, &self.shape, meanings)
    }
}
