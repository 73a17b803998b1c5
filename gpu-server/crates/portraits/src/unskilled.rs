//! Drawing mistakes to train the built-in model on, larger and more varied than [`super::hand`]'s.

use rand::RngExt;
use sketchless_core::drawing::Drawing;
use sketchless_core::geometry::{Bounds, Point, rotated};
use sketchless_core::random::{Random, roughly_normal};

use crate::hand::{Warp, leave_out_faint_lines, leave_out_shoulders, slip_strokes};

/// Goes over most of the lines, nearly in place.
pub fn trace(drawing: &mut Drawing, random: &mut Random) {
    leave_out_faint_lines(drawing, random.random_range(40..200), random);
    slip_strokes(drawing, random.random_range(0.0..0.004), random);
}

/// Keeps the lines that someone would draw without a photo underneath.
pub fn simplify(drawing: &mut Drawing, random: &mut Random) {
    let most = if random.random_bool(0.85) { 70 } else { 200 };
    leave_out_faint_lines(drawing, random.random_range(25..most), random);
    if random.random_bool(0.15) {
        leave_out_shoulders(drawing, random.random_range(0.68..0.9));
    }
}

/// Now and then goes over a line again, or leaves a mark that means nothing.
pub fn add_stray_lines(drawing: &mut Drawing, random: &mut Random) {
    let size = Bounds::around(drawing.points()).longer_side();
    let repeat_chance = random.random_range(-0.4f64..0.25).max(0.0);
    for stroke in std::mem::take(&mut drawing.strokes) {
        let mut extra = Drawing::default();
        if random.random_bool(repeat_chance) {
            let start = random.random_range(0..stroke.len()) / 2;
            extra.strokes.push(stroke[start..].to_vec());
            slip_strokes(&mut extra, size * 0.008, random);
        }
        if random.random_bool(0.02) {
            let mut wander =
                |point: Point, by: f32| point.map(|at| at + roughly_normal(random, size * by));
            let start = wander(stroke[0], 0.12);
            extra.strokes.push(vec![start, wander(start, 0.05)]);
        }
        drawing.strokes.push(stroke);
        drawing.strokes.extend(extra.strokes);
    }
}

/// Redraws without a photo underneath: mostly filling the canvas, and sometimes small and anywhere
/// on it, with tilt, proportions and each stroke wrong. At a `worst` of 1, a line may be out by a
/// fiftieth of the drawing. Returns the function that moved the points.
pub fn distort(
    drawing: &mut Drawing,
    worst: f32,
    random: &mut Random,
) -> impl Fn(Point) -> Point + use<> {
    let ink = Bounds::around(drawing.points());
    let is_small = random.random_bool(0.15);
    let size = random.random_range(if is_small { 0.3..0.72 } else { 0.74..1.0 });
    let scale = size / ink.longer_side().max(0.1);
    let clumsiness = random.random_range(0.25..1.0) * worst;
    let stretch = roughly_normal(random, 0.06 * clumsiness).exp();
    // The copy of a tilted head is tilted too, though the photo is levelled.
    let usual_tilt = if random.random_bool(0.08) { 0.3 } else { 0.08 };
    let [tilt, shear] = [usual_tilt, 0.06].map(|usual| roughly_normal(random, usual * clumsiness));
    let centre = [0, 1].map(|_| match is_small {
        true => 0.5 + random.random_range(-0.55..0.55) * (1.0 - size),
        false => 0.5 + roughly_normal(random, 0.04),
    });
    let warp = Warp::new(0.02 * clumsiness * ink.longer_side(), random);
    let moved = move |point: Point| {
        let bent = warp.apply(point);
        let [x, y] = [0, 1].map(|axis| (bent[axis] - ink.centre()[axis]) * scale);
        let [x, y] = rotated([x * stretch + y * shear, y / stretch], tilt);
        [centre[0] + x, centre[1] + y]
    };
    drawing.map_points(&moved);
    slip_strokes(drawing, size * random.random_range(0.002..0.01), random);
    moved
}
