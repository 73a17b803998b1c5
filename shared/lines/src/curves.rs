//! Lines through points, for generated portraits and generated drawings.

use std::f32::consts::TAU;

use sketchless_core::geometry::{Point, between};

/// A Catmull-Rom spline. A point given twice makes a corner.
pub fn curve(through: &[Point]) -> Vec<Point> {
    const STEPS: usize = 6;
    let at = |index: usize| through[index.min(through.len() - 1)];
    let mut points = vec![through[0]];
    for index in (0..through.len() - 1).filter(|&index| at(index) != at(index + 1)) {
        let [a, b, c, d] = [index.saturating_sub(1), index, index + 1, index + 2].map(at);
        points.extend((1..=STEPS).map(|step| {
            let t = step as f32 / STEPS as f32;
            let middle = between(b, c, t);
            let from_left = between(between(a, b, t + 1.0), middle, (t + 1.0) / 2.0);
            let from_right = between(middle, between(c, d, t - 1.0), t / 2.0);
            between(from_left, from_right, t)
        }));
    }
    points
}

/// A curve from left to right, given its right half from the middle outward.
pub fn symmetric(right: &[Point]) -> Vec<Point> {
    let off_centre = right.iter().rev().filter(|point| point[0] != 0.0);
    let left: Vec<_> = off_centre.map(|&[x, y]| [-x, y]).collect();
    curve(&[&left, right].concat())
}

pub fn ellipse(centre: Point, radii: Point) -> Vec<Point> {
    let around = (0..=24u8).map(|step| (f32::from(step) / 24.0 * TAU).sin_cos());
    let point = |(sin, cos): (f32, f32)| [centre[0] + radii[0] * sin, centre[1] - radii[1] * cos];
    around.map(point).collect()
}

/// The closed outline between two lines that run the same way.
pub fn enclosed(first: &[Point], second: &[Point]) -> Vec<Point> {
    let outline = first.iter().chain(second.iter().rev()).chain(&first[..1]);
    outline.copied().collect()
}

/// The point `share` of the way through the points of a line.
pub fn along(points: &[Point], share: f32) -> Point {
    let place = share.clamp(0.0, 1.0) * (points.len() - 1) as f32;
    let (before, after) = (points[place as usize], points[place.ceil() as usize]);
    between(before, after, place.fract())
}

/// Rounds off the corners, more with each round, and keeps the ends.
pub fn smoothed(mut line: Vec<Point>, rounds: usize) -> Vec<Point> {
    for _ in 0..rounds {
        let before = line.clone();
        for (point, near) in line.iter_mut().skip(1).zip(before.windows(3)) {
            *point = between(near[1], between(near[0], near[2], 0.5), 0.5);
        }
    }
    line
}
