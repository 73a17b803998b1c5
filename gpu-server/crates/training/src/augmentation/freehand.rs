//! Sketches of things that were drawn freehand, and not traced.
//! A user has only a few, so many varied examples are made from each.

use image::{Rgb, RgbImage};
use rand::RngExt;
use rand::seq::SliceRandom;
use sketchless_core::drawing::Drawing;
use sketchless_core::geometry::{Bounds, distance};
use sketchless_core::random::{Random, roughly_normal};
use sketchless_faces::{PADDING, Region};
use sketchless_portraits::hand::Warp;

use super::subject::Subject;

/// The largest mean distance from a tracing to its photo's edges, as a share of the photo's side.
/// Artists' tracings of faces average 0.014 to 0.020, and freehand shoes 0.032.
const TRACING_GAP: f32 = 0.025;
/// A shade that is lighter than this share of white is taken for the backdrop.
const BACKDROP: f32 = 0.93;

/// Marks the subjects without a face as freehand, if their sketches lie far from their photos'
/// edges. One photo says too little, so all are judged together.
pub fn mark<'a>(subjects: impl Iterator<Item = &'a mut Subject>) {
    let things: Vec<_> = subjects.filter(|it| !it.edges.is_empty()).collect();
    let gaps: Vec<_> = (things.iter())
        .flat_map(|it| it.sketches.iter().map(|sketch| mean_gap(sketch, &it.edges)))
        .collect();
    if gaps.iter().sum::<f32>() <= TRACING_GAP * gaps.len() as f32 {
        return;
    }
    for thing in things.into_iter().filter(|it| !it.sketches.is_empty()) {
        thing.is_freehand = true;
        // People draw a thing at any size, and the aligner needs one that is right.
        let to = around(&thing.edges);
        for sketch in &mut thing.sketches {
            let from = around(sketch);
            sketch.map_points(|point| to.to_photo(from.to_region(point)));
        }
    }
}

/// Varies a sketch as another person might draw it, with other proportions and fewer lines.
pub fn vary(drawing: &mut Drawing, random: &mut Random) {
    let mut is_first = true;
    (drawing.strokes).retain(|_| std::mem::take(&mut is_first) || !random.random_bool(0.15));
    let (warp, stretch) = (Warp::new(0.03, random), roughly_normal(random, 0.09).exp());
    drawing.map_points(|point| {
        let [x, y] = warp.apply(point);
        [0.5 + (x - 0.5) * stretch, 0.5 + (y - 0.5) / stretch]
    });
}

/// Gives the thing other colours. Otherwise each of a few photos is soon known by its colour alone.
pub fn randomise_colours(photo: &mut RgbImage, random: &mut Random) {
    let mut channels = [0, 1, 2];
    channels.shuffle(random);
    let (gamma, is_negative) = (roughly_normal(random, 0.45).exp(), random.random_bool(0.3));
    let shades: [u8; 256] = std::array::from_fn(|shade| {
        let mut light = shade as f32 / 255.0;
        if is_negative && light < BACKDROP {
            light = 0.8 * (BACKDROP - light);
        }
        (light.powf(gamma) * 255.0) as u8
    });
    for pixel in photo.pixels_mut().filter(|pixel| **pixel != PADDING) {
        *pixel = Rgb(channels.map(|channel| shades[usize::from(pixel[channel])]));
    }
}

fn around(drawing: &Drawing) -> Region {
    let ink = Bounds::around(drawing.points());
    Region {
        centre: ink.centre(),
        side: ink.longer_side().max(0.05),
    }
}

/// The mean distance from about 100 points of `from` to the nearest point of `to`.
fn mean_gap(from: &Drawing, to: &Drawing) -> f32 {
    let gap = |point| (to.points().map(|other| distance(point, other))).fold(f32::MAX, f32::min);
    let some = from.points().step_by(from.points().count() / 100 + 1);
    let gaps: Vec<_> = some.map(gap).collect();
    gaps.iter().sum::<f32>() / gaps.len().max(1) as f32
}

#[cfg(test)]
mod tests {
    use super::*;
    use sketchless_lines::tracing::trace_photo;
    use sketchless_portraits::SamplePortrait;

    #[test]
    fn a_small_sketch_of_a_thing_is_fitted_to_its_edges_and_a_tracing_of_a_part_is_left() {
        let portrait = SamplePortrait::new(1, 0);
        let marked = |sketch: Drawing| {
            let mut thing = Subject {
                canvas: Region::WHOLE,
                tilt: 0.0,
                reading: None,
                likeness: None,
                sketches: vec![sketch],
                is_freehand: false,
                drawings: Vec::new(),
                edges: trace_photo(&portrait.photo()).unwrap(),
            };
            mark(std::iter::once(&mut thing));
            thing
        };
        let mut small = portrait.drawing();
        small.map_points(|point| point.map(|at| at / 4.0));
        let thing = marked(small);
        let [sketch, edges] = [&thing.sketches[0], &thing.edges].map(around);
        assert!(thing.is_freehand && (sketch.side - edges.side).abs() < 1e-4);

        let mut part = portrait.drawing();
        part.keep_where(|point| point[1] < 0.75);
        let thing = marked(part.clone());
        assert!(!thing.is_freehand && thing.sketches == [part]);
    }
}
