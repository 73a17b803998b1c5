//! Cuts out the part of a photo that the canvas stands for.

use std::sync::LazyLock;

use image::imageops::{self, FilterType};
use image::{ImageBuffer, Pixel, RgbImage};
use serde::{Deserialize, Serialize};
use sketchless_core::ids::ThumbnailId;
use sketchless_core::model_input::{InputFormat, PhotoPixels};
use sketchless_core::search::Face;

use crate::detector::{DetectedFace, find_faces};
use crate::measuring::mark_silhouette;
use crate::networks::WEIGHTS;
use crate::pixels::thumbnail;
use crate::region::{Cutout, PADDING, Region};

/// The longer side that a picture is shrunk to. Thumbnails have this size too.
pub const WORKING_SIDE: u32 = 384;
/// Leaves each head in a class photo about as many pixels as a network takes.
const GROUP_SIDE: u32 = 1536;

/// The part of a photo that the canvas stands for.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::ValueEnum))]
#[serde(rename_all = "lowercase")]
pub enum Framing {
    /// Each head with its hair and neck. A gallery leaves out a picture with no face
    Face,
    /// The whole photo, centred and padded to a square
    Photo,
}

/// How a photo becomes what a model takes.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct PhotoFormat {
    pub framing: Framing,
    pub side: usize,
    pub silhouette: bool,
    pub meaning_side: Option<usize>,
}

impl PhotoFormat {
    pub fn of(input: InputFormat, framing: Framing) -> Self {
        Self {
            framing,
            side: input.photo_side,
            silhouette: input.silhouette,
            meaning_side: input.meaning_side,
        }
    }

    /// Colours alone, as the papers' models take them.
    pub fn plain(framing: Framing, side: usize) -> Self {
        Self {
            framing,
            side,
            silhouette: false,
            meaning_side: None,
        }
    }
}

/// One thing to find in a photo.
pub enum Framed {
    Head {
        /// As the photo has it, for people to see.
        shown: Cutout,
        /// What a model is shown in its place, if the head is tilted.
        levelled: Option<Cutout>,
    },
    Whole(RgbImage),
}

impl Framing {
    /// The longer side that a photo should be decoded at.
    pub fn decoding_side(self) -> u32 {
        match self {
            Self::Face => GROUP_SIDE,
            Self::Photo => WORKING_SIDE,
        }
    }

    /// Returns the largest face first.
    pub fn faces(self, photo: &RgbImage) -> Vec<DetectedFace> {
        match self {
            Self::Face => find_faces(photo),
            Self::Photo => Vec::new(),
        }
    }

    /// Cuts out each head, the largest first. Gives the whole photo if there are none.
    pub fn apply(self, photo: RgbImage) -> Vec<Framed> {
        let faces = self.faces(&photo);
        if faces.is_empty() {
            return vec![Framed::whole(photo)];
        }
        faces
            .iter()
            .map(|face| Framed::head(&photo, face))
            .collect()
    }
}

/// Changes whenever the same photo would be framed differently.
pub fn framing_version() -> &'static str {
    /// Raise this after a change to how faces are found, cut out or levelled.
    const RULES: u8 = 2;
    static VERSION: LazyLock<String> = LazyLock::new(|| {
        let hash = blake3::hash(&[&WEIGHTS.concat()[..], &[RULES]].concat());
        hash.to_hex()[..8].into()
    });
    &VERSION
}

impl Framed {
    pub fn head(photo: &RgbImage, face: &DetectedFace) -> Self {
        let (level, tilt) = face.levelled_head(photo);
        Self::Head {
            shown: face.head().cut(photo, 0.0, WORKING_SIDE),
            levelled: (tilt != 0.0).then(|| level.cut_level(photo, tilt, WORKING_SIDE)),
        }
    }

    pub fn whole(photo: RgbImage) -> Self {
        Self::Whole(match photo.width().max(photo.height()) <= WORKING_SIDE {
            true => photo,
            false => Region::WHOLE.cut(&photo, 0.0, WORKING_SIDE).picture,
        })
    }

    /// The picture that search results show.
    pub fn picture(&self) -> &RgbImage {
        match self {
            Self::Head { shown, .. } => &shown.picture,
            Self::Whole(photo) => photo,
        }
    }

    /// The left, top, right and bottom of that picture on the canvas.
    pub fn place(&self) -> [f32; 4] {
        let ([left, top], [right, bottom]) = match self {
            Self::Head { shown, .. } => (shown.place.min, shown.place.max),
            Self::Whole(photo) => {
                let size = [photo.width(), photo.height()].map(|extent| extent as f32);
                let min = size.map(|extent| (1.0 - extent / size[0].max(size[1])) / 2.0);
                (min, min.map(|margin| 1.0 - margin))
            }
        };
        [left, top, right, bottom]
    }

    /// The face as a gallery lists it, and the JPEG of its thumbnail.
    pub fn listed(&self, number: u16) -> anyhow::Result<(Face, Vec<u8>)> {
        let jpeg = thumbnail(self.picture())?;
        let face = Face {
            number,
            thumbnail: ThumbnailId::of(&jpeg),
            place: self.place(),
        };
        Ok((face, jpeg))
    }

    pub fn square(&self, side: u32) -> RgbImage {
        match self {
            Self::Head { shown, .. } => shown.square(side),
            Self::Whole(photo) => centred(photo, side, PADDING),
        }
    }

    /// What a model is shown.
    pub fn levelled(mut self) -> Self {
        if let Self::Head { shown, levelled } = &mut self
            && let Some(cutout) = levelled.take()
        {
            *shown = cutout;
        }
        self
    }

    pub fn pixels(self, photo_format: PhotoFormat) -> PhotoPixels {
        let mut framed = self.levelled();
        let for_meaning = (photo_format.meaning_side).map(|side| framed.square(side as u32));
        if photo_format.silhouette {
            let (Self::Head {
                shown: Cutout { picture, .. },
                ..
            }
            | Self::Whole(picture)) = &mut framed;
            mark_silhouette(picture);
        }
        let mut pixels = framed.square(photo_format.side as u32).into_raw();
        pixels.extend(for_meaning.unwrap_or_default().into_raw());
        PhotoPixels(pixels)
    }
}

/// The whole picture in the middle of a square.
pub fn centred<P: Pixel<Subpixel = u8> + 'static>(
    picture: &ImageBuffer<P, Vec<u8>>,
    side: u32,
    margin: P,
) -> ImageBuffer<P, Vec<u8>> {
    let scale = side as f32 / picture.width().max(picture.height()) as f32;
    // Padding comes in whole pixels on each side, so the picture stays exactly centred.
    let [left, top] = [picture.width(), picture.height()].map(|extent| {
        (((side as f32 - extent as f32 * scale) / 2.0).round() as u32).min((side - 1) / 2)
    });
    let (width, height) = (side - 2 * left, side - 2 * top);
    let shrunk = imageops::resize(picture, width, height, FilterType::Triangle);
    let mut square = ImageBuffer::from_pixel(side, side, margin);
    imageops::replace(&mut square, &shrunk, left.into(), top.into());
    square
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_tall_photo_is_centred_between_bars() {
        let square = Framed::Whole(RgbImage::new(50, 100)).square(4);
        assert_eq!([0, 1, 2, 3].map(|x| square[(x, 0)][0]), [128, 0, 0, 128]);
    }

    #[test]
    fn a_sliver_keeps_some_pixels() {
        let square = Framed::Whole(RgbImage::new(384, 1)).square(64);
        assert_eq!(square[(0, 32)][0], 0);
    }
}
