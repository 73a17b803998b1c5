use crate::prepass::{self, Frame};

/// A framed photo, by row, then column, then red, green and blue.
#[derive(Debug, Clone, PartialEq)]
pub struct PhotoPixels(pub Vec<u8>);

/// What the papers' networks take: they treat a sketch and a photo alike.
#[derive(Debug, Clone, Copy)]
pub enum Picture<'a> {
    Photo(&'a PhotoPixels),
    /// Seen as dark lines on white, placed as on the canvas.
    Frame(&'a Frame),
}

impl Picture<'_> {
    /// Red, green and blue, row by row.
    pub fn pixels(self) -> Vec<[u8; 3]> {
        match self {
            Self::Photo(photo) => photo.0.as_chunks().0.to_vec(),
            Self::Frame(Frame(ink)) => ink[..ink.len() / prepass::CHANNELS]
                .iter()
                .map(|ink| [255 - ink; 3])
                .collect(),
        }
    }
}
