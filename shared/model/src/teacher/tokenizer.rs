//! SigLIP's unigram tokenizer. The teacher is only ever shown the vocabulary's own words, which are
//! plain letters, so none of the Unicode rules of a full tokenizer are needed.

use std::collections::HashMap;

use anyhow::{Result, ensure};
use serde::Deserialize;

pub const TOKENS: usize = 32_000;
/// The teacher was trained on texts that are padded to this length.
pub const TEXT_LENGTH: usize = 64;
/// Ends a text, and pads it.
const END: i32 = 1;

/// Each piece of a word, with its token and its log probability.
pub struct Tokenizer(HashMap<String, (i32, f32)>);

impl Tokenizer {
    pub fn new(json: &[u8]) -> Result<Self> {
        #[derive(Deserialize)]
        struct File {
            model: Unigram,
        }
        #[derive(Deserialize)]
        struct Unigram {
            vocab: Vec<(String, f32)>,
        }
        let pieces = serde_json::from_slice::<File>(json)?.model.vocab;
        ensure!(pieces.len() == TOKENS, "it has {} tokens", pieces.len());
        let entry = |((piece, score), token)| (piece, (token, score));
        Ok(Self(pieces.into_iter().zip(0..).map(entry).collect()))
    }

    pub fn tokens(&self, text: &str) -> Vec<i32> {
        let plain = text.replace(|it: char| it.is_ascii_punctuation(), "");
        let words = plain.split_whitespace();
        let mut tokens: Vec<_> = words.flat_map(|word| self.likeliest_split(word)).collect();
        tokens.truncate(TEXT_LENGTH - 1);
        tokens.resize(TEXT_LENGTH, END);
        tokens
    }

    fn likeliest_split(&self, word: &str) -> Vec<i32> {
        let word = format!("▁{word}");
        // The best split of the first so many bytes, if there is one.
        let mut best = vec![Some((0.0, Vec::new()))];
        for end in 1..=word.len() {
            let from = |start: usize| {
                let (score, tokens): &(f32, Vec<i32>) = best[start].as_ref()?;
                let &(token, gain) = self.0.get(word.get(start..end)?)?;
                Some((score + gain, [&tokens[..], &[token]].concat()))
            };
            let found = (0..end).filter_map(from).max_by(|a, b| a.0.total_cmp(&b.0));
            best.push(found);
        }
        best.pop().flatten().unwrap_or_default().1
    }
}
