//! Links the pixels of a line field into strokes.

use sketchless_core::drawing::Stroke;
use sketchless_core::geometry::{Point, dot};

use super::field::LineField;

/// Paper grain and JPEG noise stay under this strength.
const FAINTEST_START: f32 = 0.006;
/// A line starts at this share of the sketch's strong ink, and goes on down to half of that.
const START_SHARE: f32 = 0.25;
const FEWEST_PIXELS: usize = 7;
const PIXELS_A_POINT: usize = 3;

/// Lines in pixel coordinates, those with the most ink first.
pub fn lines(field: &LineField) -> Vec<Stroke> {
    let strength = |at: usize| field.pixels[at].strength;
    let mut starts: Vec<usize> = (0..field.pixels.len())
        .filter(|&at| strength(at) > FAINTEST_START)
        .collect();
    starts.sort_by(|&a, &b| strength(b).total_cmp(&strength(a)));
    let Some(&strong) = starts.get(starts.len() / 10) else {
        return Vec::new();
    };
    let weakest_start = (strength(strong) * START_SHARE).max(FAINTEST_START);
    let is_line = field
        .pixels
        .iter()
        .map(|pixel| pixel.strength > weakest_start / 2.0);
    let free = is_line.collect();
    let mut walker = Walker { field, free };

    let mut lines = Vec::new();
    starts.retain(|&at| strength(at) >= weakest_start);
    for start in starts {
        let line = walker.line_through(start);
        if line.len() >= FEWEST_PIXELS {
            let ink: f32 = line.iter().map(|&at| strength(at).sqrt()).sum();
            lines.push((ink, smoothed(&line, field.width)));
        }
    }
    lines.sort_by(|a, b| b.0.total_cmp(&a.0));
    lines.into_iter().map(|(_, stroke)| stroke).collect()
}

struct Walker<'a> {
    field: &'a LineField,
    /// The pixels that no stroke has taken.
    free: Vec<bool>,
}

impl Walker<'_> {
    fn line_through(&mut self, start: usize) -> Vec<usize> {
        if !std::mem::take(&mut self.free[start]) {
            return Vec::new();
        }
        let along = self.field.pixels[start].along;
        let mut line = self.walk(start, along.map(|part| -part));
        line.reverse();
        line.push(start);
        line.extend(self.walk(start, along));
        // Where a crest is two pixels wide, its other half is not a second line.
        for &at in &line {
            for beside in [at - 1, at + 1, at - self.field.width, at + self.field.width] {
                self.free[beside] = false;
            }
        }
        line
    }

    fn walk(&mut self, mut at: usize, mut heading: Point) -> Vec<usize> {
        let mut line = Vec::new();
        // Reaching two pixels bridges the gap that a crossing line leaves.
        while let Some(next) = (1..=2).find_map(|reach| self.step(at, heading, reach)) {
            let along = self.field.pixels[next].along;
            heading = along.map(|part| part * dot(along, heading).signum());
            self.free[next] = false;
            line.push(next);
            at = next;
        }
        line
    }

    /// The free pixel within `reach` that best carries on in `heading`.
    fn step(&self, at: usize, heading: Point, reach: isize) -> Option<usize> {
        let offsets = (-reach..=reach).flat_map(|dy| (-reach..=reach).map(move |dx| (dx, dy)));
        offsets
            .filter_map(|(dx, dy)| {
                let next = at.checked_add_signed(dy * self.field.width as isize + dx)?;
                let pixel = self.free.get(next)?.then(|| self.field.pixels[next])?;
                let ahead = dot([dx as f32, dy as f32], heading) / (dx as f32).hypot(dy as f32);
                let parallel = dot(pixel.along, heading).abs();
                (ahead > 0.5 && parallel > 0.5).then_some((next, ahead * parallel * pixel.strength))
            })
            .max_by(|a, b| a.1.total_cmp(&b.1))
            .map(|(next, _)| next)
    }
}

/// Averages away the staircase of the pixel grid, and keeps both ends.
fn smoothed(line: &[usize], width: usize) -> Stroke {
    let mean = |pixels: &[usize]| {
        let add = |[x, y]: [usize; 2], at: &usize| [x + at % width, y + at / width];
        let sums = pixels.iter().fold([0, 0], add);
        sums.map(|sum| sum as f32 / pixels.len() as f32)
    };
    let (first, rest) = line.split_at(1);
    let (middle, last) = rest.split_at(rest.len() - 1);
    let runs = [first].into_iter().chain(middle.chunks(PIXELS_A_POINT));
    runs.chain([last]).map(mean).collect()
}
