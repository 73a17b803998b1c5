//! A file to search with: a drawing, an SVG or a picture of a sketch.

mod scan;
mod svg;

use std::path::Path;

use anyhow::{Context, Result, bail};
use image::RgbImage;
use sketchless_core::drawing::Drawing;
use sketchless_core::ink::Ink;
use sketchless_core::model_input::{InputFormat, ModelInput};
use sketchless_faces::Framing;
use sketchless_lines::tracing::trace_sketch;

use crate::episode::PencilEpisode;
use crate::photo;
use crate::sketch::Sketch;
use crate::stroke_order::StrokeOrder;
use crate::text::decode_text;

/// Keeps the lines of a sketch that takes up a small part of a phone's picture.
const PICTURE_SIDE: u32 = 1024;

pub enum SketchFile {
    Drawing(Drawing),
    Picture(RgbImage),
}

impl SketchFile {
    /// Whether it is text that could be JSON, however broken.
    pub fn may_be_json(file: &[u8]) -> bool {
        let text = decode_text(file);
        !is_picture_or_svg(file) && !text.starts_with("%PDF") && !text.contains('\0')
    }

    pub fn read(file: &[u8]) -> Result<Self> {
        if let Some(drawing) = Ink::of_saved_file(file)
            .map(|ink| ink.drawing())
            .filter(|it| !it.is_empty())
        {
            return Ok(Self::Drawing(drawing));
        }
        if is_picture_or_svg(file) {
            let picture = match image::guess_format(file) {
                Ok(_) => photo::decode(file, PICTURE_SIDE),
                Err(_) => svg::render(&decode_text(file), PICTURE_SIDE),
            };
            return Ok(Self::Picture(scan::on_paper(picture?)));
        }
        let text = decode_text(file);
        if !text.trim_start().starts_with(['{', '[']) {
            bail!(
                "it is not a drawing (JSON), an SVG, or a JPEG, PNG, WebP, GIF, BMP or TIFF picture"
            );
        }
        Ok(Self::Drawing(Drawing::from_json(&text)?))
    }

    /// A sketch of a head is scaled to fill the canvas, wherever it lies on its paper. When whole
    /// photos are searched, the whole page is the canvas.
    pub fn into_drawing(self, framing: Framing) -> Result<Drawing> {
        match (self, framing) {
            (Self::Drawing(drawing), _) => Ok(drawing),
            (Self::Picture(picture), Framing::Photo) => trace_sketch(&picture),
            (Self::Picture(picture), Framing::Face) => scan::strokes(&picture)
                .context("no lines were found in it; a sketch needs lines on plain paper"),
        }
    }

    pub fn into_model_input(self, format: InputFormat, framing: Framing) -> Result<ModelInput> {
        if let (Self::Picture(picture), Framing::Photo) = (&self, framing) {
            let (sketch, order) = (Sketch::of(picture)?, StrokeOrder::OutlineFirst);
            return PencilEpisode::generate(sketch, Path::new(""), order).finished_input(format);
        }
        Ok(ModelInput::of_drawing(&self.into_drawing(framing)?, format))
    }
}

fn is_picture_or_svg(file: &[u8]) -> bool {
    image::guess_format(file).is_ok() || decode_text(file).trim_start().starts_with('<')
}
