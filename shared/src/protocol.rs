//! The messages of the stream and of the HTTP API. `docs/api.md` describes them.

use serde::{Deserialize, Serialize};

use crate::InputError;
use crate::drawing::{Drawing, DrawingJson};
use crate::geometry::Point;
use crate::lesson::Lesson;
use crate::prepass::{Frame, FrameFormat};
use crate::steering::{FaceName, Steering};

pub const VERSION: u32 = 1;
pub const DEFAULT_MATCHES: usize = 10;
pub const MAX_MATCHES: usize = 1000;
/// Of a frame's message, before and after inflating.
pub const MAX_FRAME_BYTES: usize = 1 << 20;
/// How often a live stream hears from the server.
pub const HEARTBEAT_MS: u32 = 2000;

/// The body of `POST /api/v1/search`.
#[derive(Debug, Clone, PartialEq)]
pub struct SearchRequest {
    pub drawing: Drawing,
    pub k: usize,
    pub steering: Steering,
    pub lesson: Lesson,
}

impl SearchRequest {
    pub fn from_json(text: &str) -> Result<Self, InputError> {
        Self::with_gallery_from_json(text).map(|(request, _)| request)
    }

    /// With the name in its `gallery` field.
    pub fn with_gallery_from_json(text: &str) -> Result<(Self, Option<String>), InputError> {
        // Spelled out, since `serde(flatten)` would buffer every number a second time.
        #[derive(Deserialize)]
        #[serde(expecting = "an object")]
        struct Body {
            size: f32,
            drawing: Vec<Vec<Vec<Option<f32>>>>,
            k: Option<f64>,
            more: Option<Vec<FaceName>>,
            less: Option<Vec<FaceName>>,
            target: Option<FaceName>,
            map: Option<bool>,
            gallery: Option<String>,
        }
        let Body {
            size,
            drawing,
            k,
            more,
            less,
            target,
            map,
            gallery,
        } = crate::json::parse(text)?;
        let [more, less] = [more, less].map(Option::unwrap_or_default);
        let request = Self {
            drawing: DrawingJson { size, drawing }.try_into()?,
            k: k.map_or(Ok(DEFAULT_MATCHES), match_count)?,
            steering: Steering { more, less }.checked()?,
            lesson: Lesson {
                target,
                map: map.unwrap_or_default(),
            },
        };
        Ok((request, gallery))
    }
}

pub fn match_count(k: f64) -> Result<usize, InputError> {
    if k.fract() == 0.0 && (1.0..=MAX_MATCHES as f64).contains(&k) {
        Ok(k as usize)
    } else {
        Err(InputError::BadMatchCount(k))
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct SearchResponse {
    pub embedding: Vec<f32>,
    /// Best first.
    pub matches: Vec<Match>,
    /// That of the request's `target`, from 1.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub rank: Option<usize>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct GalleryPhoto {
    /// The path below the photo folder, or an id for a key that is told no names.
    pub photo: String,
    /// A URL relative to the server's root.
    pub thumbnail: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub caption: Option<String>,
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
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub caption: Option<String>,
    /// Where it lies on the map, if the request asked.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "schema", schema(value_type = Option<Vec<f32>>))]
    pub at: Option<Point>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct ErrorBody {
    pub error: String,
    pub code: String,
}

/// What a client sends on the stream, as one binary message.
#[derive(Debug, Clone, PartialEq)]
pub struct FrameRequest {
    pub sequence: u32,
    pub k: usize,
    pub frame: Frame,
    pub steering: Steering,
    pub lesson: Lesson,
}

/// The JSON after a frame, which is left out when it is empty.
#[derive(Default, Serialize, Deserialize)]
struct Trailer {
    #[serde(flatten)]
    steering: Steering,
    #[serde(flatten)]
    lesson: Lesson,
}

impl FrameRequest {
    /// The sequence number and k, each a little-endian u32.
    const HEADER_BYTES: usize = 8;

    pub fn to_bytes(&self) -> Vec<u8> {
        let (steering, lesson) = (self.steering.clone(), self.lesson.clone());
        let trailer = serde_json::to_vec(&Trailer { steering, lesson })
            .expect("names and numbers can be written");
        [
            &self.sequence.to_le_bytes()[..],
            &(self.k as u32).to_le_bytes(),
            &self.frame.0,
            if trailer == b"{}" { &[] } else { &trailer },
        ]
        .concat()
    }

    /// A frame is mostly paper, so this is several times smaller.
    pub fn deflated(&self) -> Vec<u8> {
        miniz_oxide::deflate::compress_to_vec(&self.to_bytes(), 2)
    }

    pub fn from_deflated(bytes: &[u8], format: FrameFormat) -> Result<Self, InputError> {
        let inflated = miniz_oxide::inflate::decompress_to_vec_with_limit(bytes, MAX_FRAME_BYTES);
        Self::from_bytes(&inflated.map_err(|_| InputError::BadDeflate)?, format)
    }

    pub fn from_bytes(bytes: &[u8], format: FrameFormat) -> Result<Self, InputError> {
        let expected = Self::HEADER_BYTES + format.byte_count();
        let Some((bytes, trailer @ ([] | [b'{', ..]))) = bytes.split_at_checked(expected) else {
            return Err(InputError::WrongFrameSize {
                found: bytes.len(),
                expected,
            });
        };
        let Trailer { steering, lesson } = match trailer {
            [] => Trailer::default(),
            json => serde_json::from_slice(json)
                .map_err(|error| InputError::BadSteering(error.to_string()))?,
        };
        let (header, pixels) = bytes.split_at(Self::HEADER_BYTES);
        let (words, _) = header.as_chunks();
        let frame = Frame(pixels.to_vec());
        if frame.is_blank() {
            return Err(InputError::EmptyDrawing);
        }
        Ok(Self {
            sequence: u32::from_le_bytes(words[0]),
            k: match_count(u32::from_le_bytes(words[1]).into())?,
            frame,
            steering: steering.checked()?,
            lesson,
        })
    }
}

/// What a client sends instead, as JSON text, to a model that needs a drawing's history.
#[derive(Debug, Clone, PartialEq)]
pub struct StrokesRequest {
    pub sequence: u32,
    pub search: SearchRequest,
}

impl StrokesRequest {
    pub fn to_json(&self) -> String {
        #[derive(Serialize)]
        struct Body {
            sequence: u32,
            k: usize,
            #[serde(flatten)]
            drawing: DrawingJson,
            #[serde(flatten)]
            steering: Steering,
            #[serde(flatten)]
            lesson: Lesson,
        }
        let body = Body {
            sequence: self.sequence,
            k: self.search.k,
            drawing: (&self.search.drawing).into(),
            steering: self.search.steering.clone(),
            lesson: self.search.lesson.clone(),
        };
        serde_json::to_string(&body).expect("numbers and arrays can be written")
    }

    pub fn from_json(text: &str) -> Result<Self, InputError> {
        #[derive(Deserialize)]
        struct Numbered {
            sequence: u32,
        }
        Ok(Self {
            search: SearchRequest::from_json(text)?,
            sequence: crate::json::parse::<Numbered>(text)?.sequence,
        })
    }
}

/// What the server sends on the stream, as JSON text.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum ServerMessage {
    /// Always first.
    Hello {
        protocol: u32,
        frame: FrameFormat,
        /// Whether the model takes a [`StrokesRequest`], and no frames.
        #[serde(default, skip_serializing_if = "std::ops::Not::not")]
        strokes: bool,
    },
    Indexing {
        done: usize,
        total: usize,
    },
    /// Frames are answered from here on.
    Gallery(GallerySummary),
    Answer(Answer),
    /// On a live stream, so that a client can tell a quiet server from a dead line.
    Heartbeat,
    Error(ErrorBody),
}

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
    #[serde(default)]
    pub names: bool,
    /// Photos to show while the canvas is empty.
    pub preview: Vec<GalleryPhoto>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Answer {
    /// That of the frame which this answers.
    pub sequence: u32,
    pub embedding: Vec<f32>,
    pub matches: Vec<Match>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub rank: Option<usize>,
    pub timings: Timings,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Timings {
    pub queue_ms: f32,
    pub model_ms: f32,
    pub scan_ms: f32,
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_frame_request_has_the_documented_layout() {
        let request = FrameRequest {
            sequence: 258,
            k: 3,
            frame: Frame(vec![7, 9]),
            steering: Steering::default(),
            lesson: Lesson::default(),
        };
        let bytes = request.to_bytes();
        assert_eq!(bytes, [2, 1, 0, 0, 3, 0, 0, 0, 7, 9]);
        let format = FrameFormat {
            side: 1,
            line_width: 1.0,
        };
        assert_eq!(
            FrameRequest::from_bytes(&bytes, format).as_ref(),
            Ok(&request)
        );

        let steered = [
            &bytes[..],
            br#"{"less":[{"photo":"a.jpg","face":2}],"map":true}"#,
        ]
        .concat();
        let request = FrameRequest::from_bytes(&steered, format).unwrap();
        assert_eq!(
            (request.steering.less[0].face, request.to_bytes()),
            (2, steered)
        );
    }

    #[test]
    fn a_deflated_frame_reads_back_and_one_that_swells_is_refused() {
        let format = FrameFormat {
            side: 8,
            line_width: 1.0,
        };
        let request = FrameRequest {
            sequence: 1,
            k: 3,
            frame: Frame(vec![7; format.byte_count()]),
            steering: Steering::default(),
            lesson: Lesson::default(),
        };
        assert_eq!(
            FrameRequest::from_deflated(&request.deflated(), format),
            Ok(request)
        );
        let swelling = miniz_oxide::deflate::compress_to_vec(&vec![0; 2 * MAX_FRAME_BYTES], 1);
        assert_eq!(
            FrameRequest::from_deflated(&swelling, format),
            Err(InputError::BadDeflate)
        );
    }

    #[test]
    fn k_is_optional_and_bounded() {
        let k = |field: &str| {
            SearchRequest::from_json(&format!(r#"{{"size":1,"drawing":[[[0],[0]]]{field}}}"#))
                .map(|request| request.k)
        };
        assert_eq!(k(""), Ok(10));
        assert_eq!(k(r#","k":1000"#), Ok(1000));
        for bad in [0.0, -1.0, 2.5, 1001.0] {
            assert_eq!(
                k(&format!(r#","k":{bad}"#)),
                Err(InputError::BadMatchCount(bad))
            );
        }
    }
}
