//! Faces that real people doodled, with a circle, two dots and an arc. They depict nobody, so
//! training borrows their lines and adds what a photo shows.

use rand::RngExt;
use sketchless_core::drawing::{Drawing, Stroke};
use sketchless_core::geometry::{Bounds, Point, between};
use sketchless_core::random::Random;

use super::head::{Head, USUAL_TOP};
use crate::shapes::arc;

const CHIN: f32 = 0.7;
/// How far the middle of a smiling mouth lies below its corners, as a share of its width.
const LEAST_SMILE: f32 = 0.1;

pub struct RealFace {
    pub(super) head: Head,
    pub(super) outline: Vec<Stroke>,
    /// The eyes, the nose and the ears.
    pub(super) features: Vec<Stroke>,
    pub(super) hair: Vec<Stroke>,
    mouth: Vec<Stroke>,
}

impl RealFace {
    /// `parts` names the part that each stroke draws. A face needs an outline, eyes and a mouth.
    pub fn new(mut drawing: Drawing, parts: &[String]) -> Option<Self> {
        let of = |drawing: &Drawing, names: &[&str]| -> Vec<Stroke> {
            let strokes = drawing.strokes.iter().zip(parts);
            strokes
                .filter(|(_, part)| names.contains(&part.as_str()))
                .map(|it| it.0.clone())
                .collect()
        };
        let bounds =
            |strokes: &[Stroke]| (!strokes.is_empty()).then(|| Bounds::around(strokes.concat()));
        let drawn =
            bounds(&of(&drawing, &["outline"])).filter(|it| it.max[1] - it.min[1] > 0.05)?;
        let scale = (CHIN - USUAL_TOP) / (drawn.max[1] - drawn.min[1]);
        drawing.map_points(|[x, y]| {
            [
                (x - drawn.centre()[0]) * scale,
                USUAL_TOP + (y - drawn.min[1]) * scale,
            ]
        });
        let mouth = of(&drawing, &["mouth"]);
        let (eyes, lips) = (bounds(&of(&drawing, &["eye"]))?, bounds(&mouth)?);
        let half_width = (drawn.max[0] - drawn.min[0]) / 2.0 * scale;
        let turns = (0..23u8).map(|step| 0.75 - f32::from(step) / 44.0);
        let centre = [0.0, (CHIN + USUAL_TOP) / 2.0];
        let head = Head {
            middle: 0.0,
            half_width,
            top: USUAL_TOP,
            eyes: [0.12, 0.88]
                .map(|share| [between(eyes.min, eyes.max, share)[0], eyes.centre()[1]]),
            under_nose: [lips.centre()[0], lips.min[1] - 0.08],
            mouth_corners: [lips.min, [lips.max[0], lips.min[1]]],
            under_mouth: [lips.centre()[0], lips.max[1].min(CHIN - 0.12)],
            jaw: turns
                .map(|turn| arc(centre, [half_width, CHIN - centre[1]], [turn; 2])[0])
                .collect(),
        };
        Some(Self {
            head,
            outline: of(&drawing, &["outline"]),
            features: of(&drawing, &["eye", "nose", "ear"]),
            hair: of(&drawing, &["hair"]),
            mouth,
        })
    }

    /// The doodle's own mouth, bent if it shows the other mood.
    pub(super) fn mouth(&self, smiles: bool, random: &mut Random) -> Vec<Stroke> {
        let points = self.mouth.concat();
        let lips = Bounds::around(points.iter().copied());
        let (width, centre) = ((lips.max[0] - lips.min[0]).max(0.02), lips.centre());
        let inwardness = |point: &Point| 1.0 - (2.0 * (point[0] - centre[0]) / width).powi(2);
        let mean_height = |is_wanted: &dyn Fn(f32) -> bool| {
            let heights: Vec<_> = points
                .iter()
                .filter(|it| is_wanted(inwardness(it)))
                .map(|it| it[1])
                .collect();
            if heights.is_empty() {
                centre[1]
            } else {
                heights.iter().sum::<f32>() / heights.len() as f32
            }
        };
        let sag = (mean_height(&|it| it > 0.75) - mean_height(&|it| it < 0.2)) / width;
        let (squash, added_sag) = match (smiles, sag > LEAST_SMILE) {
            (true, false) => (1.0, random.random_range(0.15..0.4)),
            (false, true) => (random.random_range(-0.4..0.15), 0.0),
            _ => (1.0, 0.0),
        };
        let bend = |point: &Point| {
            let drop = (inwardness(point) - 0.6) * added_sag * width;
            [point[0], centre[1] + (point[1] - centre[1]) * squash + drop]
        };
        self.mouth
            .iter()
            .map(|stroke| stroke.iter().map(bend).collect())
            .collect()
    }
}

/// The widths of the head and of the mouth, and the gap between the eyes, on a logarithmic scale.
pub(super) fn proportions(head: &Head) -> [f32; 3] {
    let gap = |[left, right]: [Point; 2]| (right[0] - left[0]).max(0.02) / head.half_width;
    [head.half_width, gap(head.mouth_corners), gap(head.eyes)].map(f32::ln)
}
