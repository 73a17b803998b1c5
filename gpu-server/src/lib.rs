//! The library under the `sketchless` binary. Imports point one way:
//! `cli -> http -> library -> store -> {gallery, training} -> {engine, evaluation} -> model -> data -> photo`.

pub mod cli;

mod bench;
mod data;
mod engine;
mod evaluation;
mod gallery;
mod http;
mod library;
mod model;
mod photo;
mod sketch_process;
mod store;
mod terminal;
mod training;
