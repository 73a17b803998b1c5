//! The WebSocket's messages. A client sends a query as JSON text, or with a frame as binary.

use serde::{Deserialize, Serialize};

use super::answer::{Answer, ErrorBody};
use super::gallery::GallerySummary;
use super::query::{DEFAULT_MATCHES, Query, QueryInk};
use crate::error::InputError;
use crate::limits::MAX_MESSAGE_BYTES;
use crate::prepass::{Frame, FrameFormat};

pub const VERSION: u32 = 1;
/// How often a live stream hears from the server.
pub const HEARTBEAT_MS: u32 = 2000;
/// The sequence number and k, each a little-endian u32.
const HEADER_BYTES: usize = 8;

impl Query {
    /// The header, `frame` in place of the query's ink, and any other fields as JSON.
    pub fn into_binary(mut self, frame: &Frame) -> Vec<u8> {
        let k = self.k.take().map_or(DEFAULT_MATCHES as u32, |k| k as u32);
        let header = [self.sequence.take().unwrap_or_default(), k].map(u32::to_le_bytes);
        let rest = serde_json::to_vec(&self).expect("names and numbers can be written");
        let rest = if rest == b"{}" { &[] } else { &rest[..] };
        [header.as_flattened(), &frame.0, rest].concat()
    }

    /// A frame is mostly blank, so this is several times smaller.
    pub fn into_deflated(self, frame: &Frame) -> Vec<u8> {
        miniz_oxide::deflate::compress_to_vec(&self.into_binary(frame), 2)
    }

    pub fn from_deflated(bytes: &[u8], format: FrameFormat) -> Result<Self, InputError> {
        let inflated = miniz_oxide::inflate::decompress_to_vec_with_limit(bytes, MAX_MESSAGE_BYTES);
        Self::from_binary(&inflated.map_err(|_| InputError::BadDeflate)?, format)
    }

    pub fn from_binary(bytes: &[u8], format: FrameFormat) -> Result<Self, InputError> {
        let (found, expected) = (bytes.len(), HEADER_BYTES + format.byte_count());
        let Some((bytes, rest @ ([] | [b'{', ..]))) = bytes.split_at_checked(expected) else {
            return Err(InputError::WrongFrameSize { found, expected });
        };
        let mut query = match rest {
            [] => Self::default(),
            json => serde_json::from_slice(json)
                .map_err(|error| InputError::BadSteering(error.to_string()))?,
        };
        let (header, pixels) = bytes.split_at(HEADER_BYTES);
        let frame = Frame(pixels.to_vec());
        if frame.is_blank() && query.needs_ink() {
            return Err(InputError::EmptyDrawing);
        }
        let [sequence, k] = [0, 1].map(|word| u32::from_le_bytes(header.as_chunks().0[word]));
        (query.sequence, query.k) = (Some(sequence), Some(k.into()));
        query.ink = (!frame.is_blank()).then(|| QueryInk::Frames(frame.into()));
        query.checked()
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
        /// Whether the model needs a drawing's history, and so takes strokes but no frames.
        #[serde(default, skip_serializing_if = "std::ops::Not::not")]
        strokes: bool,
    },
    Indexing {
        done: usize,
        total: usize,
    },
    /// Queries are answered from here on.
    Gallery(GallerySummary),
    Answer(Answer),
    /// On a live stream, so that a client can tell a quiet server from a dead line.
    Heartbeat,
    Error(ErrorBody),
    /// A message of a later version, which a client passes over.
    #[serde(other)]
    Unknown,
}

#[cfg(test)]
mod tests {
    use super::*;

    const FORMAT: FrameFormat = FrameFormat::new(1, 1.0);

    #[test]
    fn a_binary_query_has_the_documented_layout() {
        let (plain, frame) = ([2, 1, 0, 0, 3, 0, 0, 0, 7, 9], Frame(vec![7, 9]));
        let query = Query::from_binary(&plain, FORMAT).unwrap();
        assert_eq!((query.sequence, query.match_count()), (Some(258), Ok(3)));
        assert_eq!(query.ink, Some(QueryInk::Frames(frame.clone().into())));
        assert_eq!(query.into_binary(&frame), plain);
        let rest = br#"{"less":[{"photo":"a.jpg","face":2}],"map":true}"#;
        let steered = [&plain[..], rest].concat();
        let query = Query::from_binary(&steered, FORMAT).unwrap();
        assert_eq!(query.less[0].face, 2);
        assert_eq!(query.into_binary(&frame), steered);
    }

    #[test]
    fn a_message_that_inflates_past_the_limit_is_refused() {
        let huge = miniz_oxide::deflate::compress_to_vec(&vec![0; 2 * MAX_MESSAGE_BYTES], 1);
        let query = Query::from_deflated(&huge, FORMAT);
        assert_eq!(query, Err(InputError::BadDeflate));
    }
}
