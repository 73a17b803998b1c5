//! Drives the real binary, by HTTP, by its command line and through Chromium and WebKit.
//! Run these with `scripts/test`, which builds the binaries and names them.

mod access;
mod api;
mod command_line;
mod devices;
mod episodes;
mod evaluation;
mod folders;
mod framing;
mod matching;
mod operation;
mod page;
mod papers;
mod sketch_files;
mod steering;
mod store;
mod stream;
mod support;
mod training;
mod tuning;
