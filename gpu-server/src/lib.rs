//! The library under the `sketchless` binary. Imports point one way:
//! `cli -> http -> {gallery, training} -> {engine, evaluation} -> model_folder -> data -> photo`.

pub mod cli;

mod bench;
mod data;
mod engine;
mod evaluation;
mod gallery;
mod http;
mod model_folder;
mod photo;
mod terminal;
mod training;
