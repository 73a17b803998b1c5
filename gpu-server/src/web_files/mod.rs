//! The pages, scripts and wasm that are built into the binary.

mod standalone;

use std::borrow::Cow;

use rust_embed::{Embed, EmbeddedFile};

pub use standalone::{lesson_runtime, maker_page};

#[derive(Embed)]
#[folder = "../www/public"]
struct PublicFiles;

#[derive(Embed)]
#[folder = "$OUT_DIR"]
struct ClientFiles;

pub fn names() -> impl Iterator<Item = Cow<'static, str>> {
    PublicFiles::iter().chain(ClientFiles::iter())
}

pub fn get(name: &str) -> Option<EmbeddedFile> {
    PublicFiles::get(name).or_else(|| ClientFiles::get(name))
}
