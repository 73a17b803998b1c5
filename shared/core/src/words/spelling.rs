//! Finds the known word that a typed one stands for.

use std::collections::{HashMap, HashSet};
use std::sync::LazyLock;

/// Words that must not be taken for a typo of a known one, as "bear" would be for "beard".
static NEVER_CORRECTED: LazyLock<HashSet<&str>> = LazyLock::new(|| {
    let lines = include_str!("never-corrected.txt").lines();
    let lines = lines.filter(|line| !line.starts_with('#'));
    lines.flat_map(str::split_whitespace).collect()
});
/// In a shorter word, another letter mostly makes another word.
const SHORTEST_WITH_A_WRONG_LETTER: usize = 5;
const SHORTEST_WITH_TWO_TYPOS: usize = 8;

/// Each known word with its place in the vocabulary, which lists common words first.
pub struct Spelling(HashMap<String, usize>);

impl Spelling {
    pub fn new<'a>(words: impl Iterator<Item = &'a str>) -> Self {
        let mut places = HashMap::new();
        for (place, word) in words.enumerate() {
            places.entry(word.into()).or_insert(place);
        }
        Self(places)
    }

    /// `typed` is in lower case.
    pub fn known_word(&self, typed: &str) -> Option<&str> {
        for form in forms(typed) {
            if let Some((known, _)) = self.0.get_key_value(&form) {
                return Some(known);
            } else if NEVER_CORRECTED.contains(form.as_str()) {
                return None;
            }
        }
        let typos = |(known, &place): (_, &usize)| Some((typos(typed, known)?, place, known));
        let known = self.0.iter().map(|(known, place)| (known.as_str(), place));
        known.filter_map(typos).min().map(|(.., known)| known)
    }
}

/// The word, and then what its singular or its plural might be.
fn forms(word: &str) -> impl Iterator<Item = String> {
    let endings = [
        ("", ""),
        ("s", ""),
        ("es", ""),
        ("ies", "y"),
        ("ves", "f"),
        ("", "s"),
    ];
    (endings.into_iter()).filter_map(|(old, new)| Some(word.strip_suffix(old)?.to_owned() + new))
}

fn typos(typed: &str, known: &str) -> Option<usize> {
    let most = 1 + usize::from(typed.len() >= SHORTEST_WITH_TWO_TYPOS);
    let is_near = typed.len().abs_diff(known.len()) <= most && typed.len() + known.len() >= 6;
    if !is_near || typed.chars().next() != known.chars().next() {
        return None;
    }
    let has_wrong_letter = strsim::hamming(typed, known) == Ok(1);
    let count = strsim::osa_distance(typed, known);
    let is_other_word = has_wrong_letter && typed.len() < SHORTEST_WITH_A_WRONG_LETTER;
    (count <= most && !is_other_word).then_some(count)
}
