//! How a person might draw a traced sketch: fewer lines, in some order, and not quite in place.

use std::f32::consts::TAU;

use rand::RngExt;
use sketchless_core::drawing::Drawing;
use sketchless_core::geometry::{Bounds, Point, between, centroid, rotated};
use sketchless_core::random::{Random, roughly_normal};
use sketchless_pictures::stroke_order::StrokeOrder;

const FREEHAND_SHARE: f64 = 0.55;
const HEAD_ONLY_SHARE: f64 = 0.3;

/// How someone might draw a traced sketch with a pen, whether over the photo or freehand.
/// `place` makes the change that the photo has had.
pub fn redraw(traced: &Drawing, place: impl FnOnce(&mut Drawing), random: &mut Random) -> Drawing {
    let mut drawing = traced.clone();
    let freehand = random.random_bool(FREEHAND_SHARE);
    let lines = random.random_range(if freehand { 18..60 } else { 40..200 });
    leave_out_faint_lines(&mut drawing, lines, random);
    place(&mut drawing);
    if freehand {
        if random.random_bool(HEAD_ONLY_SHARE) {
            leave_out_shoulders(&mut drawing, random.random_range(0.68..0.9));
        }
        draw_freehand(&mut drawing, random);
    } else {
        slip_strokes(&mut drawing, random.random_range(0.0..0.004), random);
    }
    StrokeOrder::any(random).reorder(&mut drawing, random);
    drawing
}

/// Keeps about `count` of a traced drawing's strokes, favouring the strong ones at its front.
pub fn leave_out_faint_lines(drawing: &mut Drawing, count: usize, random: &mut Random) {
    let mut place = 0.0;
    drawing.strokes.retain(|_| {
        place += 1.0;
        place == 1.0
            || (place * random.random_range(0.7..1.4) <= count as f32 && random.random_bool(0.94))
    });
}

/// Many people stop at the chin or the neck. `share` is how much of the ink's height is kept.
pub fn leave_out_shoulders(drawing: &mut Drawing, share: f32) {
    let ink = Bounds::around(drawing.points());
    let lowest = between(ink.min, ink.max, share)[1];
    drawing.keep_where(|[_, y]| y <= lowest);
}

/// Redraws without a photo underneath: centred and filling most of the canvas, with size, place,
/// tilt, proportions and each stroke somewhat wrong.
pub fn draw_freehand(drawing: &mut Drawing, random: &mut Random) {
    let ink = Bounds::around(drawing.points());
    let is_large = random.random_bool(0.85);
    let size = random.random_range(if is_large { 0.68..1.0 } else { 0.4..0.68 });
    let scale = size / ink.longer_side().max(0.1);
    let stretch = random.random_range(0.9..1.11);
    let tilt = roughly_normal(random, 0.06);
    let centre = [0, 1].map(|_| 0.5 + roughly_normal(random, 0.015 + (1.0 - size) * 0.14));
    let warp = Warp::new(random.random_range(0.004..0.022), random);
    drawing.map_points(|point| {
        let bent = warp.apply(point);
        let [x, y] = [0, 1].map(|axis| (bent[axis] - ink.centre()[axis]) * scale);
        let [x, y] = rotated([x * stretch, y / stretch], tilt);
        [centre[0] + x, centre[1] + y]
    });
    slip_strokes(drawing, size * random.random_range(0.002..0.01), random);
}

/// Moves, turns and resizes each stroke by itself. `slip` is the usual error of place.
pub fn slip_strokes(drawing: &mut Drawing, slip: f32, random: &mut Random) {
    for stroke in &mut drawing.strokes {
        let middle = centroid(stroke.iter().copied());
        let shift = [0, 1].map(|_| roughly_normal(random, slip));
        let turn = roughly_normal(random, slip * 5.0);
        let scale = 1.0 + roughly_normal(random, slip * 6.0);
        for point in stroke {
            let arm = rotated([point[0] - middle[0], point[1] - middle[1]], turn);
            *point = [0, 1].map(|axis| middle[axis] + shift[axis] + arm[axis] * scale);
        }
    }
}

/// A smooth, random bending of the canvas.
pub struct Warp {
    waves: [Wave; 4],
}

struct Wave {
    frequency: Point,
    phase: f32,
    push: Point,
}

impl Warp {
    /// `amount` is roughly how far a point moves along each axis.
    pub fn new(amount: f32, random: &mut Random) -> Self {
        let waves = std::array::from_fn(|_| Wave {
            frequency: rotated(
                [random.random_range(3.0..10.0), 0.0],
                random.random_range(0.0..TAU),
            ),
            phase: random.random_range(0.0..TAU),
            push: rotated([amount, 0.0], random.random_range(0.0..TAU)),
        });
        Self { waves }
    }

    pub fn apply(&self, point: Point) -> Point {
        self.waves.iter().fold(point, |[x, y], wave| {
            let swing =
                (point[0] * wave.frequency[0] + point[1] * wave.frequency[1] + wave.phase).sin();
            [x + wave.push[0] * swing, y + wave.push[1] * swing]
        })
    }
}
