//! Reads what someone types about a face, and keeps only what can be seen.

mod description;
mod reader;
mod spelling;
mod vocabulary;

pub use description::{Description, Phrase};
pub use reader::WordReader;
pub use vocabulary::{Category, Term, Vocabulary};
