//! Makes a fresh training sample of a photo each time it is used.

use image::{Rgb, RgbImage};
use rand::RngExt;
use rand::seq::IndexedRandom;
use sketchless_core::drawing::Drawing;
use sketchless_core::model_input::PhotoPixels;
use sketchless_core::prepass::rasterise;
use sketchless_core::random::{Random, roughly_normal};
use sketchless_faces::{PADDING, SILHOUETTE_CHANNEL};
use sketchless_model::dual_encoder::{Alignment, DualEncoderConfig, Example};
use sketchless_pictures::stroke_order::StrokeOrder;
use sketchless_portraits::doodle::DrawnAccessories;
use sketchless_portraits::{doodle, unskilled};

use super::freehand;
use super::subject::{Cutouts, Subject};
use super::view::View;

/// How often a photo that has a sketch is drawn without it.
const FROM_PHOTO_SHARE: f64 = 0.2;
/// How often a drawing that is made from a photo uses a beginner's symbols, and not its lines.
pub const SYMBOLS_SHARE: f64 = 0.55;
const FINISHED_SHARE: f64 = 0.1;
/// How often a photo without a face is drawn from its edges, to add to a user's few sketches.
const EDGES_SHARE: f64 = 0.25;
/// How often a thing is shown finished. A user has few sketches, and whole ones teach the most.
const FINISHED_THINGS_SHARE: f64 = 0.7;

/// A changed photo, and the start of a drawing of that changed photo.
pub fn sample(
    subject: &Subject,
    cutouts: &Cutouts,
    config: &DualEncoderConfig,
    symbols_share: f64,
    random: &mut Random,
) -> Example {
    let drawn = subject.sketches.iter().chain(&subject.drawings);
    let drawn: Vec<_> = drawn.enumerate().collect();
    let (place, sketch) = drawn.choose(random).copied().unzip();
    let is_thing = cutouts.head.is_none();
    let sketch = sketch
        .filter(|_| !is_thing || subject.edges.is_empty() || !random.random_bool(EDGES_SHARE));
    let from_photo = sketch.map_or(1.0, |_| FROM_PHOTO_SHARE);
    let likeness = (subject.likeness.as_ref()).filter(|_| random.random_bool(from_photo));
    let is_symbols = likeness.is_some() && random.random_bool(symbols_share);
    // What a person drew has its own order and its own mistakes already, as symbols do.
    let is_by_hand =
        likeness.is_none() && sketch.is_some() && place >= Some(subject.sketches.len());
    let is_rough = is_symbols || is_by_hand;
    let drawn =
        (likeness.filter(|_| is_symbols)).map(|likeness| DrawnAccessories::added(likeness, random));
    let mut drawing = match (likeness, &drawn) {
        (Some(likeness), Some(drawn)) => doodle::in_symbols(likeness, drawn, random),
        (Some(likeness), None) => doodle::in_lines(likeness, random),
        (None, _) => sketch.unwrap_or(&subject.edges).clone(),
    };

    // A tracing has the whole photo under it, and a freehand drawing at most the guide.
    let is_tracing =
        !is_rough && !subject.is_freehand && random.random_bool(if is_thing { 0.45 } else { 0.25 });
    let head = (cutouts.head.as_ref())
        .filter(|_| cutouts.whole.is_none() || !is_tracing && random.random_bool(0.95));
    let view = match (head, &cutouts.whole) {
        (Some(head), _) => View::of_head(head, random),
        (None, whole) => View::of_whole(whole.as_ref().expect("a subject has a cutout"), random),
    };
    let mut pixels = view.photo(config.photo_side as u32);
    let added = drawn.as_ref().map_or([false; 3], DrawnAccessories::present);
    let unpainted = pixels.clone();
    if let Some((likeness, drawn)) = likeness.zip(drawn) {
        let place = |point| view.place(likeness.place(point));
        drawn.paint(&mut pixels, place, random);
    }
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
            if likeness.is_some() || random.random_bool(0.4) {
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
        traits: subject.likeness.as_ref().map(|face| face.traits(added)),
    }
}

/// A whole drawing of the photo as it is, on the canvas, as training would derive one.
pub fn derived(subject: &Subject, random: &mut Random) -> Option<Drawing> {
    let is_symbols = subject.likeness.is_some() && random.random_bool(SYMBOLS_SHARE);
    let mut drawing = match &subject.likeness {
        Some(likeness) if is_symbols => {
            doodle::in_symbols(likeness, &DrawnAccessories::default(), random)
        }
        Some(likeness) => doodle::in_lines(likeness, random),
        None => subject.edges.clone(),
    };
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
