//! The silhouette of a head, and where its hair begins and ends.

use std::f32::consts::FRAC_PI_2;

use sketchless_core::drawing::Stroke;
use sketchless_core::geometry::{Point, between, distance};

use super::head_picture::{HeadPicture, STEP, mean, ramp};
use super::landmarks::Landmarks;
use super::mesh;

/// Rays fan out from the middle of the head, from one ear over the top to the other.
const RAYS: usize = 25;
/// The depth of skin and of hair that is compared across a hairline, in steps.
const BAND: usize = 6;
/// A hairline must show this much contrast, or the head is bare along that ray.
const FAINTEST_HAIRLINE: f32 = 0.16;
/// The cost of a hairline's moving one step between neighbouring rays.
const STIFFNESS: f32 = 0.006;
const SHOULDER_LEVEL: f32 = 1.4;

pub struct Hair {
    /// From left to right, with a point on each ray. Where the head is bare, the two meet.
    pub silhouette: Stroke,
    pub hairline: Stroke,
    /// The silhouette from each ear down to the shoulder.
    pub sides: [Stroke; 2],
    /// How far down the hair hangs, or `None` if it is too short to hide an ear.
    pub length: Option<f32>,
    /// From 0 for white hair to 1 for black.
    pub darkness: f32,
}

impl Hair {
    pub(super) fn of(upright: &HeadPicture, face: &Landmarks) -> Self {
        let centre = [face.middle(), 0.0];
        let rays: Vec<_> = (0..RAYS)
            .map(|ray| {
                let angle = (2.0 * ray as f32 / (RAYS - 1) as f32 - 1.0) * FRAC_PI_2;
                ray_through_hair(upright, face, centre, angle)
            })
            .collect();
        let places = hairline(upright, &rays);
        let hair = rays.iter().zip(&places).flat_map(|(ray, &at)| {
            let shades = ray.points[at..].iter().map(|&point| upright.shade(point));
            shades.rev().skip(2)
        });
        let covers_an_ear = [0, RAYS - 1]
            .iter()
            .any(|&ray| rays[ray].end() - places[ray] > 10);
        let sides = [-1.0, 1.0].map(|direction| side(upright, face, direction));
        Self {
            silhouette: rays.iter().map(|ray| ray.points[ray.end()]).collect(),
            hairline: (rays.iter().zip(&places).map(|(ray, &at)| ray.points[at])).collect(),
            length: length(face, &sides).filter(|_| covers_an_ear),
            sides,
            darkness: 1.0 - ramp(mean(hair), upright.range()),
        }
    }
    /// The whole silhouette, from the left shoulder over the head to the right one.
    pub fn outline(&self) -> Stroke {
        let left: Stroke = self.sides[0].iter().rev().copied().collect();
        [&left[..], &self.silhouette, &self.sides[1]].concat()
    }

    /// The depth of the hair on each ray.
    pub fn depths(&self) -> Vec<f32> {
        let pairs = self.hairline.iter().zip(&self.silhouette);
        pairs.map(|(&a, &b)| distance(a, b)).collect()
    }
}

struct Ray {
    /// A step apart, from the middle of the head to the silhouette.
    points: Vec<Point>,
    /// The index of the first point that is clear of the eyes and the brows.
    first: usize,
}

impl Ray {
    fn end(&self) -> usize {
        self.points.len() - 1
    }
}

fn ray_through_hair(upright: &HeadPicture, face: &Landmarks, centre: Point, angle: f32) -> Ray {
    let (sin, cos) = angle.sin_cos();
    let steps_to_oval =
        |radii: Point| (1.0 / (sin / radii[0]).hypot(cos / radii[1]) / STEP) as usize;
    let least = steps_to_oval([face.half_width(), 0.42]);
    let at = |step: usize| between(centre, [centre[0] + sin, -cos], step as f32 * STEP);
    let points: Vec<_> = (0..)
        .take_while(|&step| step <= least || upright.is_person(at(step)))
        .map(at)
        .collect();
    let brows = mesh::BROWS.map(|brow| face.line(brow)).concat();
    let is_clear = |&[x, y]: &Point| {
        let is_beside = brows.iter().all(|brow| (brow[0] - x).abs() > 0.04) && x.abs() > 0.2;
        is_beside || brows.iter().all(|brow| y < brow[1] - 0.06)
    };
    let first = points.iter().position(is_clear).unwrap_or(least).min(least);
    Ray { points, first }
}

/// The path across the rays that best parts skin from what is darker, greyer or rougher.
fn hairline(upright: &HeadPicture, rays: &[Ray]) -> Vec<usize> {
    let contrasts = |ray: &Ray| -> Vec<f32> {
        let along = |measure: fn(&HeadPicture, Point) -> f32| -> Vec<f32> {
            ray.points.iter().map(|&at| measure(upright, at)).collect()
        };
        let measures = [
            HeadPicture::shade,
            HeadPicture::warmth,
            HeadPicture::roughness,
        ]
        .map(along);
        let contrast = |at: usize| {
            if at == ray.end() {
                return FAINTEST_HAIRLINE;
            } else if at < ray.first.max(BAND) || at + BAND > ray.end() {
                return -1.0;
            }
            let [skin, hair] = [at - BAND..at, at..at + BAND].map(|band| {
                (measures.each_ref()).map(|values| mean(values[band.clone()].iter().copied()))
            });
            let darker = skin[0] - hair[0];
            let signs = darker.max(-0.5 * darker) + (skin[1] - hair[1]).max(0.0);
            ((signs + (hair[2] - skin[2])) / (skin[0] + 0.15)).min(0.5)
        };
        (0..=ray.end()).map(contrast).collect()
    };
    let mut paths = vec![(0.0, Vec::<usize>::new())];
    for ray in rays {
        let extend = |(at, contrast): (usize, f32)| {
            let scored = paths.iter().map(|(score, path)| {
                let moved = path.last().map_or(0, |last| last.abs_diff(at));
                (score + contrast - STIFFNESS * moved as f32, path)
            });
            let (score, path) = scored.max_by(|a, b| a.0.total_cmp(&b.0))?;
            Some((score, [&path[..], &[at]].concat()))
        };
        let places = contrasts(ray).into_iter().enumerate();
        paths = places.filter_map(extend).collect();
    }
    let best = paths.into_iter().max_by(|a, b| a.0.total_cmp(&b.0));
    best.unwrap_or_default().1
}

fn side(upright: &HeadPicture, face: &Landmarks, direction: f32) -> Stroke {
    let edge = |y: f32| {
        let out = (20..).map(|step| [face.middle() + direction * step as f32 * STEP, y]);
        let within = out.take_while(|&point| upright.is_person(point)).last();
        within.unwrap_or([face.middle() + direction * 0.2, y])
    };
    let heights = (1u8..).map(|row| f32::from(row) * 0.06);
    heights
        .take_while(|&y| y < SHOULDER_LEVEL)
        .map(edge)
        .collect()
}

/// Long hair leaves the silhouette wider than the jaw. It ends where the silhouette
/// draws in, or else over the shoulders.
fn length(face: &Landmarks, sides: &[Stroke; 2]) -> Option<f32> {
    let mouth = face.at(mesh::MOUTH_CORNERS[0])[1];
    let jaw = face.line(mesh::JAW);
    let beyond_jaw = |side: &Stroke, jaw: Point| {
        let level = side.iter().filter(|point| (point[1] - mouth).abs() < 0.07);
        mean(level.map(|point| (point[0] - face.middle()).abs() - (jaw[0] - face.middle()).abs()))
    };
    let left = beyond_jaw(&sides[0], jaw[4]);
    let right = beyond_jaw(&sides[1], jaw[18]);
    if left.min(right) < 0.09 && left + right < 0.42 {
        return None;
    }
    let widths =
        (sides[0].iter().zip(&sides[1])).map(|(left, right)| (right[0] - left[0], left[1]));
    let mut below = widths.filter(|&(_, y)| y > mouth - 0.1);
    let (at_mouth, _) = below.next()?;
    // High shoulders are wide there too, and much wider than the head.
    if at_mouth > (sides[1][0][0] - sides[0][0][0]) * 1.22 {
        return None;
    }
    let (narrowest, y) = below.min_by(|a, b| a.0.total_cmp(&b.0))?;
    Some(if narrowest < at_mouth * 0.88 { y } else { 1.05 })
}
