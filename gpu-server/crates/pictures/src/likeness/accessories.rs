//! Detects glasses and facial hair by the shades at the places where they would be.

use sketchless_core::geometry::{Point, between};

use super::head_picture::{HeadPicture, STEP, mean, patch, ramp};
use super::landmarks::Landmarks;
use super::mesh;

/// Each field is a probability from 0 to 1, since the shades can mislead.
pub struct Accessories {
    pub glasses: f32,
    pub moustache: f32,
    pub beard: f32,
}

impl Accessories {
    pub(super) fn of(upright: &HeadPicture, face: &Landmarks) -> Self {
        let shade = |centre: Point, half_size: Point| {
            mean(patch(centre, half_size).map(|point| upright.shade(point))) + 0.05
        };

        let cheeks = [0, 1].map(|side| {
            let cheek = between(face.at(mesh::CHEEKS[side]), face.eye(side), 0.25);
            shade(cheek, [0.04; 2])
        });
        // The strongest level line between two heights, as a share of the shade about it.
        let line = |x: f32, half_width: f32, [top, bottom]: [f32; 2]| {
            let heights = patch([x, (top + bottom) / 2.0], [0.0, (bottom - top) / 2.0]);
            let rows: Vec<_> = heights.map(|at| shade(at, [half_width, 0.0])).collect();
            let bends = (rows.windows(5)).map(|row| (row[0] + row[4] - 2.0 * row[2]).abs());
            bends.fold(0.0, f32::max) / mean(rows.iter().copied())
        };
        let bridge = line(face.at(mesh::NOSE_ROOT)[0], 2.5 * STEP, [-0.08, 0.08]);
        let rims = [0, 1].map(|side| line(face.eye(side)[0], 3.5 * STEP, [0.09, 0.22]));

        // Light from one side darkens the other, so the lighter side decides.
        let darker_than_cheeks = |places: [Point; 2], half_size: Point| {
            let [left, right] = [0, 1].map(|side| shade(places[side], half_size) / cheeks[side]);
            1.0 - left.max(right)
        };
        let lip = face.line(mesh::UPPER_LIP);
        let over_lip = [(0, 1), (1, 5)].map(|(side, along)| {
            let wing = face.at(mesh::NOSE_WINGS[side]);
            between(lip[along], [wing[0], face.at(mesh::UNDER_NOSE)[1]], 0.4)
        });
        let (jaw, lower_lip) = (face.line(mesh::JAW), face.line(mesh::LOWER_LIP));
        let on_chin = [(10, 2), (12, 4)].map(|(at, along)| between(jaw[at], lower_lip[along], 0.3));
        let on_jaw = [(0, 6), (1, 16)]
            .map(|(side, at)| between(jaw[at], face.at(mesh::MOUTH_CORNERS[side]), 0.35));
        let moustache = darker_than_cheeks(over_lip, [0.03, 0.015]);
        let chin = darker_than_cheeks(on_chin, [0.04; 2]);
        let jaw = darker_than_cheeks(on_jaw, [0.03; 2]);
        let glasses = (bridge * bridge * rims[0] * rims[1]).powf(0.25);
        let beard = (chin + jaw + moustache) / 3.0;
        Self {
            glasses: ramp(glasses, [0.17, 0.3]),
            moustache: ramp(moustache, [0.26, 0.38]),
            beard: ramp(beard.min(chin), [0.28, 0.4]),
        }
    }
}
