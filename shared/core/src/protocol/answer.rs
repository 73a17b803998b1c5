//! What comes back from a search.

use serde::{Deserialize, Serialize};

use crate::geometry::Point;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Answer {
    /// The query's own, if it had one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sequence: Option<u32>,
    pub embedding: Vec<f32>,
    /// Best first. There are none if the query had only words, and none of them could be used.
    pub matches: Vec<Match>,
    /// The query's words that changed nothing, as they were typed.
    #[serde(default)]
    #[cfg_attr(feature = "schema", schema(required))]
    pub ignored_words: Vec<String>,
    /// The rank of the query's `target`, from 1.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rank: Option<usize>,
    /// Only the stream gives these.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub timings: Option<Timings>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Timings {
    pub queue_ms: f32,
    pub model_ms: f32,
    pub scan_ms: f32,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Match {
    pub photo: String,
    /// Which of the photo's faces is the closest, from 0 for the largest.
    pub face: usize,
    /// Higher is closer.
    pub score: f32,
    pub thumbnail: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "schema", schema(nullable = false))]
    pub caption: Option<String>,
    /// Where it lies on the map, if the query asked.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "schema", schema(value_type = Option<(f32, f32)>))]
    pub at: Option<Point>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct ErrorBody {
    pub error: String,
    pub code: String,
}
