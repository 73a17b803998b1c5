//! The messages of the stream and of the HTTP API. `docs/api.md` describes them.

use serde::{Deserialize, Serialize};

use crate::InputError;
use crate::drawing::{Drawing, DrawingJson};
use crate::prepass::{Frame, FrameFormat};
use crate::steering::{FaceName, Steering};

pub const VERSION: u32 = 1;
pub const DEFAULT_MATCHES: usize = 10;
pub const MAX_MATCHES: usize = 1000;

/// The body of `POST /api/v1/search`.
#[derive(Debug, Clone, PartialEq)]
pub struct SearchRequest {
    pub drawing: Drawing,
    pub k: usize,
    pub steering: Steering,
}

impl SearchRequest {
    pub fn from_json(text: &str) -> Result<Self, InputError> {
        // Spelled out, since `serde(flatten)` would buffer every number a second time.
        #[derive(Deserialize)]
        #[serde(expecting = "an object")]
        struct Body {
            size: f32,
            drawing: Vec<Vec<Vec<Option<f32>>>>,
            k: Option<f64>,
            more: Option<Vec<FaceName>>,
            less: Option<Vec<FaceName>>,
        }
        let Body {
            size,
            drawing,
            k,
            more,
            less,
        } = crate::json::parse(text)?;
        let [more, less] = [more, less].map(Option::unwrap_or_default);
        Ok(Self {
            drawing: DrawingJson { size, drawing }.try_into()?,
            k: k.map_or(Ok(DEFAULT_MATCHES), match_count)?,
            steering: Steering { more, less }.checked()?,
        })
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
pub struct SearchResponse {
    pub embedding: Vec<f32>,
    /// Best first.
    pub matches: Vec<Match>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct GalleryPhoto {
    /// The path below the photo folder.
    pub photo: String,
    /// A URL relative to the server's root.
    pub thumbnail: String,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Match {
    pub photo: String,
    /// Which of the photo's faces is the closest, from 0 for the largest.
    pub face: usize,
    /// Higher is closer.
    pub score: f32,
    pub thumbnail: String,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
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
    /// As JSON after the frame, unless it is empty.
    pub steering: Steering,
}

impl FrameRequest {
    /// The sequence number and k, each a little-endian u32.
    const HEADER_BYTES: usize = 8;

    pub fn to_bytes(&self) -> Vec<u8> {
        let steering = match self.steering.is_empty() {
            true => Vec::new(),
            false => serde_json::to_vec(&self.steering).expect("names and numbers can be written"),
        };

        [
            &self.sequence.to_le_bytes()[..],
            &(self.k as u32).to_le_bytes(),
            &self.frame.0,
            &steering,
        ]
        .concat()
    }

    pub fn from_bytes(bytes: &[u8], format: FrameFormat) -> Result<Self, InputError> {
        let expected = Self::HEADER_BYTES + format.byte_count();
        let Some((bytes, steering @ ([] | [b'{', ..]))) = bytes.split_at_checked(expected) else {
            return Err(InputError::WrongFrameSize {
                found: bytes.len(),
                expected,
            });
        };
        let steering = match steering {
            [] => Steering::default(),
            json => serde_json::from_slice(json)
                .map_err(|error| InputError::BadSteering(error.to_string()))?,
        };
        let (header, pixels) = bytes.split_at(Self::HEADER_BYTES);
        let (words, _) = header.as_chunks();
        if pixels.iter().all(|&pixel| pixel == 0) {
            return Err(InputError::EmptyDrawing);
        }
        Ok(Self {
            sequence: u32::from_le_bytes(words[0]),
            k: match_count(u32::from_le_bytes(words[1]).into())?,
            frame: Frame(pixels.to_vec()),
            steering: steering.checked()?,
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
        }
        let body = Body {
            sequence: self.sequence,
            k: self.search.k,
            drawing: (&self.search.drawing).into(),
            steering: self.search.steering.clone(),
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
    Error(ErrorBody),
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct GallerySummary {
    pub photos: usize,
    /// Whether these are the generated portraits.
    pub sample: bool,
    /// Whether the canvas stands for a head, and not for a whole photo.
    pub heads: bool,
    /// Photos to show while the canvas is empty.
    pub preview: Vec<GalleryPhoto>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Answer {
    /// That of the frame which this answers.
    pub sequence: u32,
    pub embedding: Vec<f32>,
    pub matches: Vec<Match>,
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

        let steered = [&bytes[..], br#"{"less":[{"photo":"a.jpg","face":2}]}"#].concat();
        let request = FrameRequest::from_bytes(&steered, format).unwrap();
        assert_eq!(
            (request.steering.less[0].face, request.to_bytes()),
            (2, steered)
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
