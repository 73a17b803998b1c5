//! Turns a picture into strokes.

mod field;
mod follow;

use anyhow::{Context, Result};
use image::imageops::{self, FilterType};
use image::{GrayImage, RgbImage};
use sketchless_core::drawing::{Drawing, Stroke};

/// Lines are looked for with the longer side at this many pixels.
const SIDE: u32 = 256;
const MOST_SKETCH_STROKES: usize = 200;
/// Past this many, a photo's edges are shading and backdrop that nobody would draw.
const MOST_PHOTO_STROKES: usize = 45;
const PHOTO_BLUR: f32 = 2.0;
const HEAD_BLUR: f32 = 1.5;
const FINE_BLUR: f32 = 1.0;

/// The sketch's lines, strongest first, placed as if it were centred on the canvas.
pub fn trace_sketch(sketch: &RgbImage) -> Result<Drawing> {
    trace_lines(&imageops::grayscale(sketch))
        .context("no lines were found in it; a sketch needs dark lines on light paper")
}

pub fn trace_lines(sketch: &GrayImage) -> Option<Drawing> {
    trace(sketch, field::dark_lines, MOST_SKETCH_STROKES)
}

/// Canny's edges, in pixels: the crests of the smoothed gradient, linked with hysteresis.
pub fn canny_edges(picture: &GrayImage) -> Vec<Stroke> {
    follow::lines(&field::edges(picture, FINE_BLUR))
}

/// The photo's edges, strongest first, placed as if it were centred on the canvas.
pub fn trace_photo(photo: &RgbImage) -> Result<Drawing> {
    let edges = |photo: &GrayImage| field::edges(photo, PHOTO_BLUR);
    trace(&imageops::grayscale(photo), edges, MOST_PHOTO_STROKES)
        .context("no edges were found in it")
}

/// Many of a picture's edges, for a caller that chooses among them.
pub fn trace_edges(picture: &GrayImage) -> Option<Drawing> {
    let edges = |picture: &GrayImage| field::edges(picture, HEAD_BLUR);
    trace(picture, edges, MOST_SKETCH_STROKES)
}

fn trace(
    picture: &GrayImage,
    find_lines: fn(&GrayImage) -> field::LineField,
    most_strokes: usize,
) -> Option<Drawing> {
    let scale = SIDE as f32 / picture.width().max(picture.height()) as f32;
    let [width, height] = [picture.width(), picture.height()]
        .map(|extent| ((extent as f32 * scale).round() as u32).max(1));
    let grey = imageops::resize(picture, width, height, FilterType::Triangle);

    let mut drawing = Drawing::new(follow::lines(&find_lines(&grey)));
    drawing.strokes.truncate(most_strokes);
    let corner = [width, height].map(|extent| (SIDE - extent) as f32 / 2.0);
    drawing.map_points(|point| [0, 1].map(|axis| (corner[axis] + point[axis] + 0.5) / SIDE as f32));
    (!drawing.is_empty()).then_some(drawing)
}

#[cfg(test)]
mod tests {
    use image::Rgb;

    use super::*;
    use sketchless_core::geometry::distance;
    fn assert_one_centred_circle(drawing: &Drawing) {
        assert_eq!(drawing.strokes.len(), 1);
        let mut radii = drawing.points().map(|point| distance(point, [0.5; 2]));
        assert!(radii.all(|radius| (radius - 0.25).abs() < 0.005));
    }

    #[test]
    fn a_faint_ring_on_shadowed_paper_becomes_one_centred_stroke() {
        let sketch = RgbImage::from_fn(300, 400, |x, y| {
            let on_ring = (distance([x as f32, y as f32], [149.5, 199.5]) - 100.0).abs() < 1.5;
            Rgb([(230 - y / 5 - 70 * u32::from(on_ring)) as u8; 3])
        });
        let drawing = trace_sketch(&sketch).unwrap();
        assert_one_centred_circle(&drawing);
        let turns = drawing.ink_length() / std::f32::consts::FRAC_PI_2;
        assert!((turns - 1.0).abs() < 0.1, "{turns}");
    }

    #[test]
    fn a_dark_disc_in_a_photo_becomes_its_outline() {
        let photo = RgbImage::from_fn(256, 256, |x, y| {
            let is_in_disc = distance([x as f32, y as f32], [127.5; 2]) < 64.0;
            Rgb([if is_in_disc { 40 } else { 160 }; 3])
        });
        assert_one_centred_circle(&trace_photo(&photo).unwrap());
    }

    #[test]
    fn blank_paper_is_refused() {
        for (width, height) in [(80, 80), (300, 1)] {
            let error =
                trace_sketch(&RgbImage::from_pixel(width, height, Rgb([240; 3]))).unwrap_err();
            assert!(error.to_string().contains("no lines"));
        }
    }
}
