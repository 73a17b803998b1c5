//! Finds, reads and decodes photos.

mod decode;
mod fingerprint;
mod folder;
mod heif;
mod memory_budget;
mod original;

pub use decode::decode;
pub use folder::{Listing, PhotoFile, list_folder};
pub use heif::converter as heif_converter;
pub use original::{Decoded, decode_photo, is_picture, load, load_for, open_framed, read};
pub use sketchless_faces::{on_white, thumbnail};
