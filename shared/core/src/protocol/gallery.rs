//! What a client is told of a gallery, apart from any search.

use serde::{Deserialize, Serialize};

use crate::embedding::similarity;
use crate::geometry::Point;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct GallerySummary {
    /// Changes whenever embeddings can no longer be compared with earlier ones.
    pub model: String,
    pub photos: usize,
    /// Whether these are the generated portraits.
    pub sample: bool,
    /// Whether people may give their practice drawings.
    pub recording: bool,
    /// Whether the canvas stands for a head, and not for a whole photo.
    pub heads: bool,
    /// Whether `photo` is a file's name, and not an id.
    pub names: bool,
    /// Whether the model understands words.
    #[serde(default)]
    #[cfg_attr(feature = "schema", schema(required))]
    pub words: bool,
    /// Photos to show while the canvas is empty.
    pub preview: Vec<GalleryPhoto>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct GalleryPhoto {
    /// The path below the photo folder, or an id for a key that is told no names.
    pub photo: String,
    /// A URL relative to the server's root.
    pub thumbnail: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "schema", schema(nullable = false))]
    pub caption: Option<String>,
}

/// A face to practise on.
#[derive(Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Portrait {
    #[serde(flatten)]
    pub shown: GalleryPhoto,
    /// The photo's id, which is taken wherever a name is, and stays when the file is renamed.
    pub id: String,
    pub face: usize,
    /// The left, top, right and bottom of the thumbnail, on a canvas of side 1.
    #[cfg_attr(feature = "schema", schema(value_type = (f32, f32, f32, f32)))]
    pub place: [f32; 4],
}

/// The gallery's embeddings in two dimensions. An embedding lies at `axes · embedding − origin`.
#[derive(Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct GalleryMap {
    #[cfg_attr(feature = "schema", schema(value_type = (Vec<f32>, Vec<f32>)))]
    pub axes: [Vec<f32>; 2],
    #[cfg_attr(feature = "schema", schema(value_type = (f32, f32)))]
    pub origin: Point,
    /// Faces from all over the gallery.
    #[cfg_attr(feature = "schema", schema(value_type = Vec<(f32, f32)>))]
    pub dots: Vec<Point>,
    /// A few of them that lie well apart.
    pub landmarks: Vec<Landmark>,
}

impl GalleryMap {
    pub fn place(&self, embedding: &[f32]) -> Point {
        [0, 1].map(|at| similarity(&self.axes[at], embedding) - self.origin[at])
    }
}

#[derive(Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Landmark {
    pub thumbnail: String,
    #[cfg_attr(feature = "schema", schema(value_type = (f32, f32)))]
    pub at: Point,
}
