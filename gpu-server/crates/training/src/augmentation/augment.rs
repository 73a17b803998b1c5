//! Makes a fresh training sample of a photo each time it is used.

use image::{Rgb, RgbImage};
use rand::RngExt;
use rand::seq::IndexedRandom;
use sketchless_core::drawing::Drawing;
use sketchless_core::geometry::rotated;
use sketchless_core::model_input::PhotoPixels;
use sketchless_core::prepass::rasterise;
use sketchless_core::random::{Random, roughly_normal};
use sketchless_faces::{PADDING, SILHOUETTE_CHANNEL};
use sketchless_model::dual_encoder::{Alignment, DualEncoderConfig, Example};
use sketchless_pictures::stroke_order::StrokeOrder;
use sketchless_portraits::doodle::{Appearance, RealFace, Recall};
use sketchless_portraits::{doodle, unskilled};

use super::freehand;
use super::subject::{Cutouts, Subject};
use super::view::View;

/// How often a photo that has a sketch is drawn without it.
const FROM_PHOTO_SHARE: f64 = 0.2;
/// How often a drawing that is made from a photo uses a beginner's symbols, and not its lines.
pub const SYMBOLS_SHARE: f64 = 0.68;
/// Of the drawings in symbols, how many are crude doodles, and how many of the rest are from memory.
const CRUDE_SHARE: f64 = 0.22;
const MEMORY_SHARE: f64 = 0.45;
const FINISHED_SHARE: f64 = 0.2;
/// How often a photo without a face is drawn from its edges, to add to a user's few sketches.
const EDGES_SHARE: f64 = 0.25;
/// How often a thing is shown finished. A user has few sketches, and whole ones teach the most.
const FINISHED_THINGS_SHARE: f64 = 0.7;

/// How drawings are made of photos.
pub struct DrawingStyles {
    pub symbols_share: f64,
    /// Without any, there are no crude doodles.
    pub real_faces: Vec<RealFace>,
}

/// A changed photo, and the start of a drawing of that changed photo.
pub fn sample(
    subject: &Subject,
    cutouts: &Cutouts,
    config: &DualEncoderConfig,
    styles: &DrawingStyles,
    random: &mut Random,
) -> Example {
    let drawn = subject.sketches.iter().chain(&subject.drawings);
    let drawn: Vec<_> = drawn.enumerate().collect();
    let (place, sketch) = drawn.choose(random).copied().unzip();
    let is_thing = cutouts.head.is_none();
    let sketch = sketch
        .filter(|_| !is_thing || subject.edges.is_empty() || !random.random_bool(EDGES_SHARE));
    let from_photo = sketch.map_or(1.0, |_| FROM_PHOTO_SHARE);
    let made = (!is_thing && random.random_bool(from_photo)).then(|| draw(subject, styles, random));
    let (made, is_symbols) = made
        .flatten()
        .map_or((None, false), |(it, is_symbols)| (Some(it), is_symbols));
    let is_made = made.is_some();
    // What a person drew has its own order and its own mistakes already, as symbols do.
    let is_by_hand = !is_made && sketch.is_some() && place >= Some(subject.sketches.len());
    let is_rough = is_symbols || is_by_hand;
    let mut drawing = made.unwrap_or_else(|| sketch.unwrap_or(&subject.edges).clone());

    // A tracing has the whole photo under it, and a freehand drawing at most the guide.
    let is_tracing =
        !is_rough && !subject.is_freehand && random.random_bool(if is_thing { 0.45 } else { 0.25 });
    let head = (cutouts.head.as_ref())
        .filter(|_| cutouts.whole.is_none() || !is_tracing && random.random_bool(0.95));
    let view = match (head, &cutouts.whole) {
        (Some(head), _) => View::of_head(head, subject.tilt, random),
        (None, whole) => View::of_whole(whole.as_ref().expect("a subject has a cutout"), random),
    };
    let mut pixels = view.photo(config.photo_side as u32);
    let unpainted = pixels.clone();
    if subject.is_freehand {
        freehand::randomise_colours(&mut pixels, random);
    }
    recolour(&mut pixels, config.silhouette, random);
    if config.silhouette {
        for (pixel, before) in pixels.pixels_mut().zip(unpainted.pixels()) {
            pixel[SILHOUETTE_CHANNEL] = before[SILHOUETTE_CHANNEL];
        }
    }

    // A freehand sketch is only flipped, or the model would learn the shared tilt and bend instead.
    if subject.is_freehand && sketch.is_some() {
        view.flip_alike(&mut drawing);
    } else {
        view.redraw(&mut drawing);
    }
    let alignment = if is_tracing {
        unskilled::trace(&mut drawing, random);
        Alignment::IN_PLACE
    } else {
        if !is_rough {
            // A sketch that shows more of the sitter than the crop does is still of that sitter.
            if is_made || random.random_bool(0.4) {
                let margin = random.random_range(-0.06..0.08);
                drawing.keep_where(|point| point.iter().all(|at| (at - 0.5).abs() < 0.5 + margin));
            }
            unskilled::simplify(&mut drawing, random);
            if subject.is_freehand {
                freehand::vary(&mut drawing, random);
            }
        }
        let worst = if is_rough { 0.8 } else { 1.3 };
        Alignment::fitted_to(unskilled::distort(&mut drawing, worst, random))
    };
    if !is_rough || random.random_bool(0.15) {
        StrokeOrder::any(random).reorder(&mut drawing, random);
    }
    let finished_share = match is_thing {
        true => FINISHED_THINGS_SHARE,
        false => FINISHED_SHARE,
    };
    let share = match random.random_bool(finished_share) {
        true => 1.0,
        false => random.random_range(0.04..1.0),
    };
    Example {
        frame: rasterise(&drawing.prefix(share), config.frame),
        alignment,
        photo: PhotoPixels(pixels.into_raw()),
        meaning: subject.reading.as_ref().map(|it| it.meaning.clone()),
    }
}

/// A drawing that lies over the photo of a head, and whether it is in symbols. It gives `None` where
/// the head could not be measured, unless it makes a crude doodle, which needs no measures.
fn draw(subject: &Subject, styles: &DrawingStyles, random: &mut Random) -> Option<(Drawing, bool)> {
    let seen = (subject.reading.as_ref()).map_or_else(Appearance::default, |it| it.noticed(random));
    let likeness = subject.likeness.as_ref();
    if !random.random_bool(styles.symbols_share) {
        return Some((doodle::in_lines(likeness?, &seen, random), false));
    }
    if (likeness.is_none() || random.random_bool(CRUDE_SHARE))
        && let Some(mut crude) =
            doodle::crudely(&styles.real_faces, likeness, subject.canvas, &seen, random)
    {
        let centre = subject.canvas.centre;
        crude.map_points(|[x, y]| {
            let [x, y] = rotated([x - centre[0], y - centre[1]], subject.tilt);
            [centre[0] + x, centre[1] + y]
        });
        return Some((crude, true));
    }
    let recall = if random.random_bool(MEMORY_SHARE) {
        Recall::Memory
    } else {
        Recall::Copy
    };
    Some((doodle::in_symbols(likeness?, &seen, recall, random), true))
}

/// A whole drawing of the photo as it is, on the canvas, as training would derive one.
pub fn derived(subject: &Subject, random: &mut Random) -> Option<Drawing> {
    let styles = DrawingStyles {
        symbols_share: SYMBOLS_SHARE,
        real_faces: Vec::new(),
    };
    let (mut drawing, is_symbols) =
        draw(subject, &styles, random).unwrap_or_else(|| (subject.edges.clone(), false));
    drawing.map_points(|point| subject.canvas.to_region(point));
    drawing.keep_where(|point| point.iter().all(|at| (0.0..=1.0).contains(at)));
    if drawing.is_empty() {
        return None;
    }
    if !is_symbols {
        unskilled::simplify(&mut drawing, random);
        StrokeOrder::any(random).reorder(&mut drawing, random);
    }
    let _ = unskilled::distort(&mut drawing, if is_symbols { 0.8 } else { 1.3 }, random);
    Some(drawing)
}

fn recolour(photo: &mut RgbImage, lacks_green: bool, random: &mut Random) {
    let grey = random.random_bool(0.35);
    let saturation = match grey {
        true => 0.0,
        false => random.random_range(0.5..1.3),
    };
    let (contrast, brightness) = (random.random_range(0.7..1.25), roughly_normal(random, 18.0));
    let tint = match grey {
        true => [0.0; 3],
        false => [0; 3].map(|_| roughly_normal(random, 7.0)),
    };
    for pixel in photo.pixels_mut().filter(|pixel| **pixel != PADDING) {
        let mut colour = pixel.0.map(f32::from);
        if lacks_green {
            colour[1] = (colour[0] + colour[2]) / 2.0;
        }
        let luma = 0.3 * colour[0] + 0.59 * colour[1] + 0.11 * colour[2];
        *pixel = Rgb(std::array::from_fn(|channel| {
            let value = luma + (colour[channel] - luma) * saturation;
            (128.0 + (value - 128.0) * contrast + brightness + tint[channel]) as u8
        }));
    }
}
