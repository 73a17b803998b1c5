//! The file that `search` is given: a drawing, an SVG or a picture of a sketch.

use std::path::Path;

use anyhow::{Context, Result, anyhow};
use image::{DynamicImage, RgbImage, RgbaImage};
use resvg::tiny_skia::{Color, Pixmap, Transform};
use resvg::usvg;
use sketchless_shared::drawing::Drawing;

use super::decode_text;
use super::episode::PencilEpisode;
use super::hand::Habit;
use super::sketch::Sketch;
use crate::photo;

pub enum Query {
    Drawing(Drawing),
    Sketch(PencilEpisode),
}

pub fn read(path: &Path) -> Result<Query> {
    let named = || format!("cannot search with {}", path.display());
    let sketch = |picture| {
        let episode = PencilEpisode::generate(Sketch::of(&picture)?, path, Habit::OutlineFirst);
        Ok(Query::Sketch(episode))
    };
    let bytes = std::fs::read(path).with_context(named)?;
    if image::guess_format(&bytes).is_ok() {
        return photo::load(path).and_then(sketch).with_context(named);
    }
    let text = decode_text(&bytes);
    match text.trim_start().chars().next() {
        Some('<') => render_svg(&text).and_then(sketch),
        Some('{' | '[') => Drawing::from_json(&text)
            .map(Query::Drawing)
            .map_err(Into::into),
        _ => Err(anyhow!(
            "it is not a drawing (JSON), an SVG, or a JPEG, PNG, WebP, GIF, BMP or TIFF picture"
        )),
    }
    .with_context(named)
}

fn render_svg(text: &str) -> Result<RgbImage> {
    let tree = usvg::Tree::from_str(text, &usvg::Options::default(), &usvg::Resolvers::default())?;
    let size = tree.size();
    let scale = photo::WORKING_SIDE as f32 / size.width().max(size.height());
    let [width, height] =
        [size.width(), size.height()].map(|extent| (extent * scale).ceil() as u32);
    let mut pixmap = Pixmap::new(width, height).context("the SVG has no area")?;
    pixmap.fill(Color::WHITE);
    resvg::render(
        &tree,
        Transform::from_scale(scale, scale),
        &mut pixmap.as_mut(),
    );
    Ok(opaque_picture(pixmap))
}

pub(super) fn opaque_picture(pixmap: Pixmap) -> RgbImage {
    let picture = RgbaImage::from_raw(pixmap.width(), pixmap.height(), pixmap.take());
    DynamicImage::from(picture.expect("a pixmap has four bytes a pixel")).into_rgb8()
}
