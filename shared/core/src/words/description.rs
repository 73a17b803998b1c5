//! What a text says of a face.

use std::collections::BTreeSet;

/// A thing with its qualities, such as "long red hair".
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Phrase {
    /// Rows of the word table.
    pub thing: usize,
    pub qualities: Vec<usize>,
    /// Made of the vocabulary's own names, so it holds nothing else of what was typed.
    pub text: String,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
pub struct Description {
    pub present: Vec<Phrase>,
    /// What follows "no" or "without".
    pub absent: Vec<Phrase>,
}

impl Description {
    pub fn is_empty(&self) -> bool {
        self.present.is_empty() && self.absent.is_empty()
    }

    /// The rows that count for a face, and those that count against it. A repeated word counts once.
    pub fn rows(&self) -> [BTreeSet<usize>; 2] {
        let whole = |phrase: &Phrase| [&phrase.qualities[..], &[phrase.thing]].concat();
        // "Not long hair" denies the length, and not the hair.
        let denied = |phrase: &Phrase| match phrase.qualities.is_empty() {
            true => vec![phrase.thing],
            false => phrase.qualities.clone(),
        };
        [
            self.present.iter().flat_map(whole).collect(),
            self.absent.iter().flat_map(denied).collect(),
        ]
    }

    /// The present and the absent things as texts for the teacher, if there are any.
    pub fn prompts(&self) -> [Option<String>; 2] {
        [&self.present, &self.absent].map(|phrases| {
            let texts: Vec<_> = phrases.iter().map(|phrase| phrase.text.as_str()).collect();
            (!texts.is_empty()).then(|| format!("a photo of a person: {}", texts.join(", ")))
        })
    }
}
