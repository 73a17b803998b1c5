//! Drives the real binary, by HTTP, by its command line and through Chromium and WebKit.
//! Run these with `scripts/test`, which builds the binaries and names them.

mod access;
mod api;
mod command_line;
mod damage;
mod decisions;
mod devices;
mod episodes;
mod erasure;
mod evaluation;
mod export;
mod folders;
mod framing;
mod full_disk;
mod links;
mod matching;
mod migration;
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
mod words;
