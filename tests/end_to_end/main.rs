//! Drives the real binary, by HTTP, by its command line and through Chromium.
//! Run these with `scripts/test`, which builds the binaries and names them.

mod access;
mod api;
mod browser;
mod command_line;
mod devices;
mod episodes;
mod evaluation;
mod framing;
mod matching;
mod papers;
mod sketch_files;
mod steering;
mod stream;
mod support;
mod training;
