//! Simple shapes that generated drawings are made of: ovals, zigzags, loops and hatching.

use std::f32::consts::TAU;

use rand::RngExt;
use sketchless_core::drawing::{Drawing, Stroke};
use sketchless_core::geometry::{Point, between, distance, length};
use sketchless_core::random::Random;
use sketchless_lines::curves::{along, smoothed};

/// Clockwise, with angles in turns from straight up.
pub fn arc(centre: Point, radii: Point, [from, to]: [f32; 2]) -> Stroke {
    let steps = 4 + ((radii[0] + radii[1]) * (to - from).abs() * 36.0) as usize + 4;
    let point = |step: usize| {
        let (sin, cos) = ((from + (to - from) * step as f32 / steps as f32) * TAU).sin_cos();
        [centre[0] + radii[0] * sin, centre[1] - radii[1] * cos]
    };
    (0..=steps).map(point).collect()
}

/// An oval whose ends seldom meet.
pub fn oval(centre: Point, radii: Point, random: &mut Random) -> Stroke {
    let from = random.random_range(-0.15..0.15);
    arc(centre, radii, [from, from + random.random_range(0.95..1.1)])
}

/// The same line with its points `spacing` apart.
pub fn evenly(line: &[Point], spacing: f32) -> Stroke {
    let (mut points, mut to_next) = (vec![line[0]], spacing);
    for ends in line.windows(2) {
        let step = distance(ends[0], ends[1]);
        while to_next < step {
            points.push(between(ends[0], ends[1], to_next / step));
            to_next += spacing;
        }
        to_next -= step;
    }
    points.extend(line.last());
    points
}

/// Long straight strokes need points along them, to be bent and cut. Lengths are in face heights.
pub fn with_even_points(mut drawing: Drawing) -> Drawing {
    for stroke in &mut drawing.strokes {
        let pieces = stroke.windows(2).flat_map(|ends| {
            let mut piece = evenly(ends, 0.08);
            piece.pop();
            piece
        });
        *stroke = pieces.chain(stroke.last().copied()).collect();
    }
    drawing
}

/// Sways the part of a line that hangs below the eyes.
pub fn wavy(line: &[Point], height: f32, wavelength: f32) -> Stroke {
    let sway = |[x, y]: Point| {
        let share = (y * 4.0 + 1.0).clamp(0.0, 1.0);
        [
            x + height * share * (y / wavelength * TAU + x * 3.0).sin(),
            y,
        ]
    };
    evenly(line, wavelength / 6.0)
        .into_iter()
        .map(sway)
        .collect()
}

/// Two lines that run the same way, and the strip between them.
pub struct Strip<'a>(pub &'a [Point], pub &'a [Point]);

impl Strip<'_> {
    /// The point `share` of the way along the strip, and `depth` of the way across it.
    pub fn at(&self, share: f32, depth: f32) -> Point {
        between(along(self.0, share), along(self.1, share), depth)
    }

    fn shares(&self, spacing: f32) -> impl Iterator<Item = f32> + use<> {
        let count = ((length(self.0) + length(self.1)) / 2.0 / spacing) as usize + 2;
        (0..=count).map(move |step| step as f32 / count as f32)
    }

    pub fn zigzag(&self, spacing: f32, random: &mut Random) -> Stroke {
        let turns = self.shares(spacing).enumerate();
        let turn = |(step, share): (usize, f32)| {
            self.at(share, (step % 2) as f32 + random.random_range(-0.12..0.12))
        };
        turns.map(turn).collect()
    }

    pub fn loops(&self, radius: f32) -> Stroke {
        let curl = |(step, share): (usize, f32)| {
            let ([x, y], (sin, cos)) = (self.at(share, 0.6), (step as f32 * TAU / 7.0).sin_cos());
            [x + radius * sin, y + radius * cos]
        };
        self.shares(radius * 0.33).enumerate().map(curl).collect()
    }

    /// Short strokes across the strip.
    pub fn hatching(&self, spacing: f32, random: &mut Random) -> Vec<Stroke> {
        let slant = random.random_range(-0.07..0.07);
        let hatch = |share: f32| {
            let [from, to] = [0.1, 0.9].map(|depth| depth + random.random_range(-0.2..0.2));
            vec![self.at(share, from), self.at(share + slant, to)]
        };
        self.shares(spacing).map(hatch).collect()
    }

    /// A long stroke along the strip, between two shares of its length.
    pub fn strand(&self, [from, to]: [f32; 2], random: &mut Random) -> Stroke {
        let [start, drift] = [0.1..0.9, -0.3..0.3].map(|range| random.random_range(range));
        let point = |step: u8| {
            let done = f32::from(step) / 12.0;
            self.at(from + (to - from) * done, start + drift * done)
        };
        smoothed((0..=12).map(point).collect(), 1)
    }
}

pub fn shifted(line: &[Point], [dx, dy]: Point) -> Stroke {
    line.iter().map(|[x, y]| [x + dx, y + dy]).collect()
}

pub fn scaled(line: &[Point], centre: Point, scale: Point) -> Stroke {
    let point = |point: &Point| {
        [0, 1].map(|axis| centre[axis] + (point[axis] - centre[axis]) * scale[axis])
    };
    line.iter().map(point).collect()
}

/// Out along one line and back along the other.
pub fn joined(out: &[Point], back: &[Point]) -> Stroke {
    out.iter().chain(back.iter().rev()).copied().collect()
}
