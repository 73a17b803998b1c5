//! All that a lesson holds of a photo. It has no room for a name, a path or an id of the store.

use anyhow::Result;
use image::RgbImage;
use image::imageops::{self, FilterType};
use serde::{Deserialize, Serialize};
use sketchless_core::drawing::Stroke;
use sketchless_core::embedding::Embedding;
use sketchless_core::geometry::distance;
use sketchless_core::ids::{PhotoId, ThumbnailId};
use sketchless_core::search::Face;
use sketchless_encoders::packed;
use sketchless_faces::{Framing, jpeg_of};
use sketchless_lines::outline::outline;

/// With the model and the page, this keeps a lesson of 200 faces under 12 MB.
const MOST_JPEG_BYTES: usize = 20_000;
/// What is tried in turn to get there: a share of the side, and a quality.
const SMALLER_JPEGS: [(f32, u8); 5] = [(1.0, 72), (0.84, 72), (0.75, 62), (0.6, 55), (0.4, 50)];
/// The shadow's lines are blurred, so few points on a coarse grid will do.
const LINES_SIZE: f32 = 500.0;
const POINT_SPACING: f32 = 0.012;

#[derive(Serialize, Deserialize)]
pub struct LessonPhoto {
    pub caption: Option<String>,
    pub faces: Vec<LessonFace>,
}

#[derive(Serialize, Deserialize)]
pub struct LessonFace {
    pub indexed: IndexedFace,
    pub picture: FacePicture,
}

/// What a search needs of a face.
#[derive(Clone, Serialize, Deserialize)]
pub struct IndexedFace {
    pub thumbnail: ThumbnailId,
    pub place: [f32; 4],
    #[serde(with = "packed::floats")]
    pub embedding: Embedding,
}

/// What the page loads when it shows a face. Its `size` and `drawing` are the lines for the shadow.
#[derive(Serialize, Deserialize)]
pub struct FacePicture {
    #[serde(with = "packed::bytes")]
    jpeg: Vec<u8>,
    size: f32,
    drawing: Vec<[Vec<i16>; 2]>,
}

impl LessonPhoto {
    pub(crate) fn id(&self) -> PhotoId {
        let thumbnails = self
            .faces
            .iter()
            .map(|face| face.indexed.thumbnail.to_string());
        let hash = blake3::hash(String::from_iter(thumbnails).as_bytes());
        PhotoId(
            i64::from_le_bytes(*hash.as_bytes().first_chunk().expect("a hash has 32 bytes"))
                & i64::MAX,
        )
    }
}

impl LessonFace {
    /// `jpeg` is the face's thumbnail, and `picture` the same decoded.
    pub fn new(
        face: Face,
        embedding: Embedding,
        mut jpeg: Vec<u8>,
        picture: &RgbImage,
        framing: Framing,
    ) -> Result<Self> {
        for (share, quality) in SMALLER_JPEGS {
            if jpeg.len() > MOST_JPEG_BYTES {
                let [width, height] =
                    [picture.width(), picture.height()].map(|it| (it as f32 * share).ceil() as u32);
                jpeg = jpeg_of(
                    &imageops::resize(picture, width, height, FilterType::CatmullRom),
                    quality,
                )?;
            }
        }
        let lines = outline(picture, framing, face.place).strokes;
        let (thumbnail, place) = (face.thumbnail, face.place);
        Ok(Self {
            indexed: IndexedFace {
                thumbnail,
                place,
                embedding,
            },
            picture: FacePicture {
                drawing: lines.into_iter().map(coarse).collect(),
                size: LINES_SIZE,
                jpeg,
            },
        })
    }
}

fn coarse(mut stroke: Stroke) -> [Vec<i16>; 2] {
    let last = stroke.pop();
    stroke.dedup_by(|point, kept| distance(*point, *kept) < POINT_SPACING);
    stroke.extend(last);
    [0, 1].map(|axis| {
        stroke
            .iter()
            .map(|point| (point[axis] * LINES_SIZE).round() as i16)
            .collect()
    })
}
