//! The visible things that a model has words for.

use serde::{Deserialize, Serialize};

/// A model's word table has a row for each term: category by category, the things and then the qualities.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Vocabulary(pub Vec<Category>);

/// Things that share their qualities, so that "red" is one row for hair and another for hats.
///
/// Each list has commas between its terms, and slashes between the names of one term. A star ends
/// a thing that everyone has, such as hair, which says nothing without a quality.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Category {
    pub things: String,
    pub qualities: String,
}

#[derive(Debug, Clone, Copy)]
pub struct Term<'a> {
    pub row: usize,
    pub category: usize,
    pub is_thing: bool,
    pub needs_quality: bool,
    names: &'a str,
}

impl<'a> Term<'a> {
    pub fn names(self) -> impl Iterator<Item = &'a str> {
        self.names.split('/')
    }

    /// The name that the teacher is shown.
    pub fn usual_name(self) -> &'a str {
        self.names().next().unwrap_or_default()
    }
}

impl Vocabulary {
    /// In the order of the table's rows.
    pub fn terms(&self) -> Vec<Term<'_>> {
        let mut terms = Vec::new();
        for (category, lists) in self.0.iter().enumerate() {
            for (list, is_thing) in [(&lists.things, true), (&lists.qualities, false)] {
                for names in list.split(',').map(str::trim).filter(|it| !it.is_empty()) {
                    terms.push(Term {
                        row: terms.len(),
                        category,
                        is_thing,
                        needs_quality: names.ends_with('*'),
                        names: names.trim_end_matches('*'),
                    });
                }
            }
        }
        terms
    }
}
