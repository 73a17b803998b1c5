//! Finds and embeds faces and writes lessons, for the maker's workers.

use anyhow::{Context, Result};
use image::{DynamicImage, RgbaImage};
use serde::Deserialize;
use sketchless_core::ids::ThumbnailId;
use sketchless_encoders::{PhotoEncoder, PhotoWeights};
use sketchless_faces::{Framed, Framing, PhotoFormat, on_white};
use sketchless_lesson::{Form, Lesson, LessonFace, LessonPhoto, Settings};
use wasm_bindgen::prelude::*;

/// Room for the 48 megapixels of a phone's best setting.
const MOST_HEIC_PIXELS: u64 = 52_000_000;

#[wasm_bindgen]
pub struct FaceReader {
    encoder: PhotoEncoder,
    framing: Framing,
}

#[wasm_bindgen]
impl FaceReader {
    #[wasm_bindgen(constructor)]
    pub fn new(model: &str) -> Result<FaceReader, JsError> {
        let (weights, framing): (PhotoWeights, _) = serde_json::from_str(model)?;
        let encoder = PhotoEncoder::new(weights);
        Ok(Self { encoder, framing })
    }

    /// The longer side to which a photo is shrunk.
    #[wasm_bindgen(getter)]
    pub fn side(&self) -> u32 {
        self.framing.decoding_side()
    }

    /// Gives the faces as JSON, the largest first.
    #[wasm_bindgen(js_name = readPixels)]
    pub fn read_pixels(&self, rgba: Vec<u8>, width: u32, height: u32) -> Result<String, JsError> {
        self.faces(rgba, width, height).map_err(thrown)
    }

    #[wasm_bindgen(js_name = readHeic)]
    pub fn read_heic(&self, file: &[u8]) -> Result<String, JsError> {
        let options = heifer::Options {
            max_threads: 1,
            max_pixels: MOST_HEIC_PIXELS,
        };
        let picture = heifer::decode_rgba8(file, &options)?;
        self.read_pixels(picture.data, picture.width, picture.height)
    }

    fn faces(&self, rgba: Vec<u8>, width: u32, height: u32) -> Result<String> {
        let mut picture = DynamicImage::from(
            RgbaImage::from_raw(width, height, rgba).context("pixels are missing")?,
        );
        if width.max(height) > self.side() {
            picture = picture.thumbnail(self.side(), self.side());
        }
        let read = |framed: Framed| {
            let ((face, jpeg), thumbnail) = (framed.listed(0)?, framed.picture().clone());
            let pixels = framed.pixels(PhotoFormat::of(self.encoder.input, self.framing));
            LessonFace::new(
                face,
                self.encoder.embed(&[pixels])?.concat(),
                jpeg,
                &thumbnail,
                self.framing,
            )
        };
        let is_wanted = |framed: &Framed| {
            self.framing == Framing::Photo || matches!(framed, Framed::Head { .. })
        };
        let framed = self
            .framing
            .apply(on_white(picture))
            .into_iter()
            .filter(is_wanted);
        Ok(serde_json::to_string(
            &framed.map(read).collect::<Result<Vec<_>>>()?,
        )?)
    }
}

#[derive(Deserialize)]
struct Contents {
    settings: Settings,
    photos: Vec<LessonPhoto>,
    portraits: Vec<ThumbnailId>,
}

#[wasm_bindgen(js_name = writeLesson)]
pub fn write_lesson(
    runtime: &str,
    model: &str,
    contents: &str,
    #[wasm_bindgen(js_name = isPackage)] is_package: bool,
) -> Result<Vec<u8>, JsError> {
    let Contents {
        settings,
        photos,
        portraits,
    } = serde_json::from_str(contents)?;
    let model = serde_json::from_str(model)?;
    let form = if is_package {
        Form::Package
    } else {
        Form::OneFile
    };
    let files = Lesson {
        settings,
        model,
        photos,
        portraits,
    }
    .write(runtime, form);
    Ok(files.map_err(thrown)?.swap_remove(0).1)
}

fn thrown(error: anyhow::Error) -> JsError {
    JsError::new(&error.to_string())
}
