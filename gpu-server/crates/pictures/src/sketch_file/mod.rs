//! A file to search with: a drawing, an SVG or a picture of a sketch.

mod scan;
mod svg;

use std::path::Path;

use anyhow::{Context, Result, bail};
use image::RgbImage;
use sketchless_core::drawing::Drawing;
use sketchless_core::model_input::{InputFormat, ModelInput};
use sketchless_faces::Framing;

use crate::episode::PencilEpisode;
use crate::photo;
use crate::sketch::Sketch;
use crate::stroke_order::StrokeOrder;
use crate::text::decode_text;
use crate::tracing::trace_sketch;

/// Keeps the lines of a sketch that takes up a small part of a phone's picture.
const PICTURE_SIDE: u32 = 1024;

pub enum SketchFile {
    Drawing(Drawing),
    Picture(SketchPicture),
}

pub struct SketchPicture(RgbImage);

impl SketchFile {
    /// Whether it is text that could be JSON, however broken.
    pub fn may_be_json(file: &[u8]) -> bool {
        let text = decode_text(file);
        !SketchPicture::is_one(file) && !text.starts_with("%PDF") && !text.contains('\0')
    }

    pub fn read(file: &[u8]) -> Result<Self> {
        if SketchPicture::is_one(file) {
            return SketchPicture::read(file).map(Self::Picture);
        }
        let text = decode_text(file);
        if !text.trim_start().starts_with(['{', '[']) {
            bail!(
                "it is not a drawing (JSON), an SVG, or a JPEG, PNG, WebP, GIF, BMP or TIFF picture"
            );
        }
        Ok(Self::Drawing(Drawing::from_json(&text)?))
    }

    pub fn into_drawing(self, framing: Framing) -> Result<Drawing> {
        match self {
            Self::Drawing(drawing) => Ok(drawing),
            Self::Picture(picture) => picture.traced(framing),
        }
    }

    pub fn into_model_input(self, format: InputFormat, framing: Framing) -> Result<ModelInput> {
        match (self, framing) {
            (Self::Picture(picture), Framing::Photo) => picture.as_page()?.finished_input(format),
            (file, _) => Ok(ModelInput::of_drawing(&file.into_drawing(framing)?, format)),
        }
    }
}

impl SketchPicture {
    /// Whether the file begins as a picture or an SVG does.
    fn is_one(file: &[u8]) -> bool {
        image::guess_format(file).is_ok() || decode_text(file).trim_start().starts_with('<')
    }

    fn read(file: &[u8]) -> Result<Self> {
        let picture = match image::guess_format(file) {
            Ok(_) => photo::decode(file, PICTURE_SIDE),
            Err(_) => svg::render(&decode_text(file), PICTURE_SIDE),
        };
        Ok(Self(scan::on_paper(picture?)))
    }

    /// A head fills the canvas, wherever it lies on its paper. With whole photos, the page stands
    /// for the photo.
    fn traced(&self, framing: Framing) -> Result<Drawing> {
        if framing == Framing::Photo {
            return trace_sketch(&self.0);
        }
        scan::strokes(&self.0)
            .context("no lines were found in it; a sketch needs lines on plain paper")
    }

    /// The whole page, taken as the canvas.
    fn as_page(&self) -> Result<PencilEpisode> {
        let sketch = Sketch::of(&self.0)?;
        Ok(PencilEpisode::generate(
            sketch,
            Path::new(""),
            StrokeOrder::OutlineFirst,
        ))
    }
}
