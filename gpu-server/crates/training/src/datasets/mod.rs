//! The files of sketches, drawings and photos that users train and score on.

pub mod cases;
pub mod drawings_file;
pub mod embeddings_file;
pub mod episode_export;
pub mod files;
pub mod grouping;
pub mod pair_list;
pub mod pairing;
pub mod sample_export;
