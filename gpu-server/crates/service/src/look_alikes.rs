//! The faces of every gallery that look most like one, for an administrator to pick a person's from.

use std::cmp::Reverse;

use anyhow::{Context, Result};
use serde::Serialize;
use sketchless_core::embedding::similarity;
use sketchless_core::ids::ThumbnailId;
use sketchless_engine::Engine;
use sketchless_pictures::photo::Decoded;
use sketchless_store::{GalleryRow, RequestError, Store};
use utoipa::ToSchema;

use crate::gallery::thumbnail_url;
use crate::indexing::prepare;
use crate::service::Service;

/// How many are given of each gallery.
pub const DEFAULT_LOOK_ALIKES: usize = 24;

#[derive(Serialize, ToSchema)]
pub struct LookAlike {
    /// What erasing takes. Galleries that have the same file have the same one.
    pub id: String,
    pub gallery: String,
    pub photo: String,
    pub face: usize,
    pub caption: Option<String>,
    pub thumbnail: String,
    /// Higher is more alike. It is a resemblance, and no identification.
    pub score: f32,
    /// Whether it is the very face that was asked about.
    pub same: bool,
}

impl Service {
    /// Gallery by gallery, the same face and those with its caption come first, and then the most alike.
    pub fn look_alikes(
        &self,
        own: &GalleryRow,
        name: &str,
        number: usize,
        most: usize,
    ) -> Result<Vec<LookAlike>> {
        let store = &self.store;
        let (photo, mut wanted) = (store.photo_id(own.id, name)?, None);
        store.for_each_face(own, |face| {
            if (face.photo, face.number) == (photo, number) {
                wanted = Some(face);
            }
        })?;
        let wanted = wanted
            .ok_or_else(|| RequestError::NotFound(format!("{name:?} has no face {number}")))?;
        let (mut galleries, mut found) = (store.galleries()?, Vec::new());
        galleries.sort_by_key(|gallery| gallery.id != own.id);
        for gallery in galleries {
            let embedding = match gallery.answering_model() {
                None => continue,
                model if model == own.answering_model() => wanted.embedding.clone(),
                Some(model) => embedded_again(store, wanted.thumbnail, &self.engine(model)?)?,
            };
            let mut ranked = Vec::new();
            store.for_each_face(&gallery, |face| {
                let thumbnail = face.thumbnail;
                ranked.push(LookAlike {
                    id: thumbnail.to_string(),
                    gallery: gallery.name.clone(),
                    photo: face.name,
                    face: face.number,
                    caption: face.caption,
                    thumbnail: thumbnail_url(thumbnail),
                    score: similarity(&embedding, &face.embedding),
                    same: thumbnail == wanted.thumbnail,
                });
            })?;
            let is_named_alike =
                |face: &LookAlike| face.caption.is_some() && face.caption == wanted.caption;
            let precedence = |face: &LookAlike| (face.same, is_named_alike(face));
            ranked.sort_by(|a, b| b.score.total_cmp(&a.score));
            ranked.sort_by_key(|face| Reverse(precedence(face)));
            found.extend(ranked.into_iter().take(most));
        }
        Ok(found)
    }
}

/// Embeddings of two models cannot be compared, so the crop is shown to the other one.
fn embedded_again(store: &Store, thumbnail: ThumbnailId, engine: &Engine) -> Result<Vec<f32>> {
    let jpeg = store.thumbnail(thumbnail)?;
    let jpeg = jpeg.context("the face has just been deleted")?;
    let mut prepared = prepare(Decoded::for_framing(&jpeg, engine.framing())?, engine)?;
    Ok(prepared.faces.swap_remove(0).embedding)
}
