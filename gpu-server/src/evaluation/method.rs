//! What is scored: a model, or the embeddings that another program wrote.

use std::path::Path;

use anyhow::{Context, Result};

use super::{Schedule, Trial};
use crate::data::embeddings_file::EmbeddingsFile;
use crate::data::episode::Episode;
use crate::model::{ByHead, Network, Replay, extend_heads};

const PHOTOS_A_BATCH: usize = 64;

#[derive(Clone, Copy)]
pub enum Method<'a> {
    Model(&'a Network),
    External(&'a EmbeddingsFile),
}

impl Method<'_> {
    pub(super) fn embed_gallery(self, trial: &Trial) -> Result<ByHead> {
        let network = match self {
            Self::Model(network) => network,
            Self::External(file) => return look_up(file, trial.photos.iter().map(AsRef::as_ref)),
        };
        let architecture = &network.architecture;
        let mut by_head = vec![Vec::new(); architecture.dimensions().len()];
        for photos in trial.pixels[&architecture.photo_side()].chunks(PHOTOS_A_BATCH) {
            extend_heads(&mut by_head, network.embed_photos(photos)?);
        }
        Ok(by_head)
    }

    pub(super) fn embed_episode(self, episode: &Episode, schedule: &Schedule) -> Result<ByHead> {
        let numbers = schedule.frames_to_rank();
        match (self, episode, schedule) {
            (Self::Model(network), Episode::Pencil(pencil), Schedule::Finished) => {
                network.embed_moments(&[Replay::of_sketch(pencil, &network.architecture)?])
            }
            (Self::Model(network), ..) => {
                let replay = Replay::of_episode(episode, &numbers, &network.architecture)?;
                network.embed_moments(&[replay])
            }
            (Self::External(file), Episode::Pencil(pencil), Schedule::Finished) => {
                look_up(file, [pencil.finished_file()])
            }
            (Self::External(file), ..) => {
                let frames: Option<Vec<_>> =
                    numbers.iter().map(|&number| episode.file(number)).collect();
                look_up(file, frames.context(
                    "--embeddings needs frames that are files; write them with `sketchless episodes`, and score the pairs.csv that it makes",
                )?)
            }
        }
    }
}

fn look_up<'a>(file: &EmbeddingsFile, paths: impl IntoIterator<Item = &'a Path>) -> Result<ByHead> {
    let embeddings = paths.into_iter().map(|path| file.of(path));
    Ok(vec![embeddings.collect::<Result<_>>()?])
}
