//! How a person might draw a traced sketch: fewer lines, in some order, and not quite in place.

use std::f32::consts::TAU;

use rand::RngExt;
use rand::seq::IndexedRandom;
use sketchless_shared::drawing::{Drawing, Stroke};
use sketchless_shared::geometry::{Bounds, Point, between, distance, length, rotated};

use super::Random;

const FREEHAND_SHARE: f64 = 0.55;
const HEAD_ONLY_SHARE: f64 = 0.3;

/// How someone might draw a traced sketch with a pen, whether over the photo or freehand.
/// `place` makes the change that the photo has had.
pub fn redraw(traced: &Drawing, place: impl FnOnce(&mut Drawing), random: &mut Random) -> Drawing {
    let mut drawing = traced.clone();
    let freehand = random.random_bool(FREEHAND_SHARE);
    let lines = if freehand {
        random.random_range(18..60)
    } else {
        random.random_range(40..200)
    };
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
    Habit::any(random).reorder(&mut drawing, random);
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

/// The order in which strokes are drawn.
#[derive(Debug, Clone, Copy, clap::ValueEnum)]
pub enum Habit {
    /// From the outside in
    OutlineFirst,
    /// From the middle out
    FeaturesFirst,
    TopDown,
    LongFirst,
}

impl Habit {
    pub fn any(random: &mut Random) -> Self {
        let habits = [
            Self::OutlineFirst,
            Self::OutlineFirst,
            Self::FeaturesFirst,
            Self::TopDown,
            Self::LongFirst,
        ];
        *habits.choose(random).expect("there are habits")
    }

    /// Puts the strokes roughly in this habit's order, each drawn from either end. Most hands are
    /// also reluctant to move far between one stroke and the next.
    pub fn reorder(self, drawing: &mut Drawing, random: &mut Random) {
        let centre = mean(drawing.points());
        let looseness = random.random_range(0.01..0.12);
        let mut keyed: Vec<(f32, Stroke)> = drawing
            .strokes
            .drain(..)
            .map(|mut stroke| {
                let middle = mean(stroke.iter().copied());
                let out = stroke
                    .iter()
                    .map(|&point| distance(point, centre))
                    .sum::<f32>()
                    / stroke.len() as f32;
                let key = match self {
                    Self::OutlineFirst => -out,
                    Self::FeaturesFirst => out,
                    Self::TopDown => middle[1],
                    Self::LongFirst => -length(&stroke),
                };
                if random.random() {
                    stroke.reverse();
                }
                (key + random.random_range(-looseness..looseness), stroke)
            })
            .collect();
        let reluctance = random.random_range(-0.3f32..1.2).max(0.0);
        loop {
            let pen = drawing.strokes.last().and_then(|stroke| stroke.last());
            let costs = keyed.iter().map(|(key, stroke)| {
                key + pen.map_or(0.0, |&pen| reluctance * distance(pen, stroke[0]))
            });
            let Some((next, _)) = costs.enumerate().min_by(|a, b| a.1.total_cmp(&b.1)) else {
                return;
            };
            drawing.strokes.push(keyed.swap_remove(next).1);
        }
    }
}

/// Redraws without a photo underneath: centred and filling most of the canvas, with size, place,
/// tilt, proportions and each stroke somewhat wrong.
pub fn draw_freehand(drawing: &mut Drawing, random: &mut Random) {
    let ink = Bounds::around(drawing.points());
    let size = if random.random_bool(0.85) {
        random.random_range(0.68..1.0)
    } else {
        random.random_range(0.4..0.68)
    };
    let scale = size / ink.longer_side().max(0.1);
    let stretch = random.random_range(0.9..1.11);
    let tilt = bell(random, 0.06);
    let centre = [0, 1].map(|_| 0.5 + bell(random, 0.015 + (1.0 - size) * 0.14));
    let warp = Warp::new(random.random_range(0.004..0.022), random);
    drawing.map_points(|point| {
        let [x, y] = warp.apply(point);
        let [x, y] = rotated(
            [
                (x - ink.centre()[0]) * scale * stretch,
                (y - ink.centre()[1]) * scale / stretch,
            ],
            tilt,
        );
        [centre[0] + x, centre[1] + y]
    });
    slip_strokes(drawing, size * random.random_range(0.002..0.01), random);
}

/// Moves, turns and resizes each stroke by itself. `slip` is the usual error of place.
pub fn slip_strokes(drawing: &mut Drawing, slip: f32, random: &mut Random) {
    for stroke in &mut drawing.strokes {
        let middle = mean(stroke.iter().copied());
        let shift = [0, 1].map(|_| bell(random, slip));
        let (turn, scale) = (bell(random, slip * 5.0), 1.0 + bell(random, slip * 6.0));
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

/// Close to a normal distribution of this deviation, but never beyond three times it.
pub fn bell(random: &mut Random, deviation: f32) -> f32 {
    (0..3).map(|_| random.random_range(-1.0..1.0)).sum::<f32>() * deviation
}

fn mean(points: impl Iterator<Item = Point>) -> Point {
    let (count, sum) = points.fold((0.0f32, [0.0; 2]), |(count, [x, y]), point| {
        (count + 1.0, [x + point[0], y + point[1]])
    });
    sum.map(|sum| sum / count.max(1.0))
}
