//! What a lesson's page hands to its worker.

use serde::{Deserialize, Serialize};
use sketchless_core::search::Likeness;
use sketchless_encoders::QueryWeights;
use sketchless_faces::Framing;

use crate::face::IndexedFace;

#[derive(Serialize, Deserialize)]
pub struct LessonModel {
    pub weights: QueryWeights,
    pub likeness: Likeness,
    pub framing: Framing,
}

#[derive(Serialize, Deserialize)]
pub struct IndexedPhoto {
    pub id: String,
    pub caption: Option<String>,
    pub faces: Vec<IndexedFace>,
}
