//! What the teaching modes ask of a search, and the answers of their own routes.

use serde::{Deserialize, Serialize};

use crate::geometry::Point;
use crate::protocol::GalleryPhoto;
use crate::steering::FaceName;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Lesson {
    /// The face being drawn, whose rank the answer gives.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub target: Option<FaceName>,
    /// Whether each match says where it lies on the map.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub map: bool,
}

/// A face to practise on.
#[derive(Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Portrait {
    #[serde(flatten)]
    pub shown: GalleryPhoto,
    /// It is taken wherever a photo's name is, and stays with the photo when its file is renamed.
    pub id: String,
    pub face: usize,
    /// The left, top, right and bottom of the thumbnail, on a canvas of side 1.
    pub place: [f32; 4],
}

/// The gallery's embeddings in two dimensions. An embedding lies at `axes · embedding − origin`.
#[derive(Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct GalleryMap {
    #[cfg_attr(feature = "schema", schema(value_type = Vec<Vec<f32>>))]
    pub axes: [Vec<f32>; 2],
    #[cfg_attr(feature = "schema", schema(value_type = Vec<f32>))]
    pub origin: Point,
    /// Faces from all over the gallery.
    #[cfg_attr(feature = "schema", schema(value_type = Vec<Vec<f32>>))]
    pub dots: Vec<Point>,
    /// A few of them that lie well apart.
    pub landmarks: Vec<Landmark>,
}

impl GalleryMap {
    pub fn place(&self, embedding: &[f32]) -> Point {
        [0, 1].map(|at| crate::embedding::similarity(&self.axes[at], embedding) - self.origin[at])
    }
}

#[derive(Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Landmark {
    pub thumbnail: String,
    #[cfg_attr(feature = "schema", schema(value_type = Vec<f32>))]
    pub at: Point,
}
