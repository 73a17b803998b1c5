//! Tells sketches of things that were drawn freehand from those that were traced over their photos.

use sketchless_shared::drawing::Drawing;
use sketchless_shared::geometry::{Bounds, distance};

use super::subject::Subject;
use crate::photo::Region;

/// Of a photo's side. Artists' tracings of faces average 0.014 to 0.020, and freehand shoes 0.032.
const TRACING_GAP: f32 = 0.025;

/// Marks the subjects without a face, if their sketches lie far from their photos' edges. One photo
/// says too little, so they are judged together.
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
            sketch.map_points(|point| to.outward(from.inward(point)));
        }
    }
}

fn around(drawing: &Drawing) -> Region {
    let ink = Bounds::around(drawing.points());
    Region {
        centre: ink.centre(),
        side: ink.longer_side().max(0.05),
    }
}

/// From some points of one drawing to the nearest of the other.
fn mean_gap(from: &Drawing, to: &Drawing) -> f32 {
    let gap = |point| (to.points().map(|other| distance(point, other))).fold(f32::MAX, f32::min);
    let some = from.points().step_by(from.points().count() / 100 + 1);
    let gaps: Vec<_> = some.map(gap).collect();
    gaps.iter().sum::<f32>() / gaps.len().max(1) as f32
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::data::sample::Portrait;
    use crate::data::tracing::trace_photo;

    #[test]
    fn a_small_sketch_of_a_thing_is_fitted_to_its_edges_and_a_tracing_of_a_part_is_left() {
        let portrait = Portrait::new(1, 0);
        let marked = |sketch: Drawing| {
            let mut thing = Subject {
                canvas: Region::WHOLE,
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
