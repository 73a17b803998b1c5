//! What someone would notice of a head in order to draw it, measured from a photo alone.
//!
//! Lengths are in faces, from the forehead to the chin. The origin is between the eyes, and the
//! line through them is level.

mod hair;
mod looks;
pub mod mesh;
mod study;

use image::RgbImage;
use sketchless_shared::drawing::Stroke;
use sketchless_shared::geometry::{Point, between, distance, rotated};
use sketchless_shared::model::TRAITS;

use super::tracing;
use crate::photo::face::{self, Face};
use study::Study;

pub use hair::Hair;
pub use looks::Looks;

/// Nobody draws the fainter ones, and a large gallery has to fit in memory.
const FACE_LINES: usize = 16;

pub struct Likeness {
    pub landmarks: Landmarks,
    pub hair: Hair,
    pub looks: Looks,
    /// The photo's edges, and its dark lines, which are more like strands and creases.
    pub tracings: [Tracing; 2],
    pose: Pose,
}

/// Lines within the face, and on the rest of the person, strongest first.
pub struct Tracing {
    pub face: Vec<Stroke>,
    pub rest: Vec<Stroke>,
}

pub struct Landmarks(Vec<Point>);

impl Landmarks {
    pub fn at(&self, number: usize) -> Point {
        self.0[number]
    }

    pub fn line(&self, numbers: &[usize]) -> Stroke {
        numbers.iter().map(|&number| self.0[number]).collect()
    }

    pub fn eye(&self, side: usize) -> Point {
        let lid = mesh::UPPER_LIDS[side];
        between(self.0[lid[0]], self.0[lid[lid.len() - 1]], 0.5)
    }

    /// The middle of the head, which a turned face is not in.
    pub fn middle(&self) -> f32 {
        let [left, right] = mesh::TEMPLES.map(|temple| self.0[temple]);
        between(left, right, 0.5)[0]
    }

    pub fn half_width(&self) -> f32 {
        self.0[mesh::TEMPLES[1]][0] - self.middle()
    }

    /// Under 1 within the face's oval.
    fn distance_out(&self, [x, y]: Point) -> f32 {
        let [top, bottom] = [mesh::FOREHEAD, mesh::CHIN].map(|end| self.0[end][1]);
        ((x - self.middle()) / self.half_width()).hypot((2.0 * y - top - bottom) / (bottom - top))
    }
}

/// Where a head lies on the square that its photo is centred in.
#[derive(Clone, Copy)]
struct Pose {
    origin: Point,
    tilt: f32,
    unit: f32,
}

impl Pose {
    fn level_with([left, right]: [Point; 2], origin: Point, unit: f32) -> Self {
        let tilt = (right[1] - left[1]).atan2(right[0] - left[0]);
        Self { origin, tilt, unit }
    }

    fn onto_photo(&self, point: Point) -> Point {
        let turned = rotated(point, self.tilt);
        [0, 1].map(|axis| self.origin[axis] + turned[axis] * self.unit)
    }

    fn off_photo(&self, point: Point) -> Point {
        let arm = [0, 1].map(|axis| (point[axis] - self.origin[axis]) / self.unit);
        rotated(arm, -self.tilt)
    }
}

impl Likeness {
    /// `None` where the face is too unclear, or turned too far, to be measured.
    pub fn of(photo: &RgbImage, face: &Face) -> Option<Self> {
        let head = face.head();
        let cutout = head.cut(photo, 0.3, study::SIDE);
        let colour = |point: Point| cutout.colour(head.inward(point));

        let around_face = Pose::level_with(face.eyes, face.centre, face.size * 1.5);
        let place = |point: Point| around_face.onto_photo(point.map(|share| share - 0.5));
        let points = face::landmarks(&study::picture(face::MESH_SIDE, |at| colour(place(at))))?;
        let found = Landmarks(points.into_iter().map(place).collect());
        let eyes = [0, 1].map(|side| found.eye(side));
        let unit = distance(found.at(mesh::FOREHEAD), found.at(mesh::CHIN));
        let pose = Pose::level_with(eyes, between(eyes[0], eyes[1], 0.5), unit);
        let landmarks = Landmarks(found.0.iter().map(|&at| pose.off_photo(at)).collect());
        if landmarks.half_width() < 0.25 {
            return None;
        }

        let study = Study::new(&landmarks, |point| colour(pose.onto_photo(point)));
        if !study.shows_a_head(&landmarks) {
            return None;
        }
        let tracings = [tracing::trace_edges, tracing::trace_lines].map(|trace| {
            let mut lines = study.lines(trace);
            lines.keep_where(|point| cutout.place.holds(head.inward(pose.onto_photo(point))));
            let lines = lines.strokes.into_iter().filter(|line| line.len() > 2);
            let (mut face, rest): (Vec<_>, _) =
                lines.partition(|line| landmarks.distance_out(line[line.len() / 2]) < 0.92);
            face.truncate(FACE_LINES);
            Tracing { face, rest }
        });
        Some(Self {
            hair: Hair::of(&study, &landmarks),
            looks: Looks::of(&study, &landmarks),
            landmarks,
            tracings,
            pose,
        })
    }

    /// The chances of glasses, a moustache and a beard.
    pub fn worn(&self) -> [f32; 3] {
        // Hanging hair shades the jaw as a beard would.
        let whiskers = f32::from(self.hair.length.is_none());
        [
            self.looks.glasses,
            self.looks.moustache * whiskers,
            self.looks.beard * whiskers,
        ]
    }

    /// In deviations from what is usual in training. `lent` adds to [`Self::worn`].
    pub fn traits(&self, lent: [bool; 3]) -> [f32; TRAITS] {
        const MEANS_AND_DEVIATIONS: [[f32; 2]; TRAITS] = [
            [0.18, 0.38],
            [0.12, 0.3],
            [0.07, 0.26],
            [0.1, 0.27],
            [0.2, 0.4],
            [0.72, 0.2],
        ];
        let [glasses, moustache, beard] =
            std::array::from_fn(|at| self.worn()[at].max(lent[at].into()));
        let depths = self.hair.depths();
        let on_top = study::mean(depths[depths.len() / 2 - 2..][..5].iter().copied());
        let bald = study::ramp(on_top, [0.09, 0.03]);
        let dark = self.hair.darkness + (MEANS_AND_DEVIATIONS[5][0] - self.hair.darkness) * bald;
        let plain = [
            glasses,
            moustache,
            beard,
            bald,
            self.hair.length.is_some().into(),
            dark,
        ];
        std::array::from_fn(|at| {
            (plain[at] - MEANS_AND_DEVIATIONS[at][0]) / MEANS_AND_DEVIATIONS[at][1]
        })
    }

    /// Where a point lies on the square that the photo is centred in.
    pub fn place(&self, point: Point) -> Point {
        self.pose.onto_photo(point)
    }
}

#[cfg(test)]
mod tests {
    use sketchless_shared::geometry::Bounds;

    use super::*;
    use crate::data::doodle::{self, Extras};
    use crate::data::random;
    use crate::data::sample::Portrait;

    #[test]
    fn a_likeness_has_its_portraits_traits_and_its_drawings_lie_over_the_head() {
        const PORTRAITS: usize = 60;
        // For each trait, how often it is seen in those who lack it and in those who have it.
        let mut seen = [[(0, 0); 2]; 5];
        for index in 0..PORTRAITS {
            let (portrait, mut random) = (Portrait::new(3, index), random(0, index as u64));
            let photo = portrait.photo();
            let face = face::find_faces(&photo)[0];
            let Some(likeness) = Likeness::of(&photo, &face) else {
                continue;
            };
            let described = portrait.described();
            let [hair, shade, glasses, moustache, _] = described.split(',').collect::<Vec<_>>()[..]
            else {
                panic!("{described}");
            };
            let depths = likeness.hair.depths();
            let traits = [
                (glasses == "true", likeness.looks.glasses > 0.5),
                (moustache == "true", likeness.looks.moustache > 0.5),
                (hair == "bald", depths[depths.len() / 2] < 0.03),
                (hair == "long", likeness.hair.length.is_some()),
                (
                    hair != "bald" && shade == "dark",
                    likeness.hair.darkness > 0.7,
                ),
            ];
            for (counts, (has, is_seen)) in seen.iter_mut().zip(traits) {
                let (times, of) = &mut counts[usize::from(has)];
                (*times, *of) = (*times + usize::from(is_seen), *of + 1);
            }

            let lent = Extras::lent(&likeness, &mut random);
            for drawing in [
                doodle::in_symbols(&likeness, &lent, &mut random),
                doodle::in_lines(&likeness, &mut random),
            ] {
                assert!(drawing.points().flatten().all(f32::is_finite));
                let ink = Bounds::around(drawing.points());
                assert!(face.eyes.iter().all(|&eye| ink.holds(eye)) && ink.longer_side() < 1.5);
            }
        }
        // A moustache shows only where it is darker than the skin.
        let least_percents = [90, 30, 75, 75, 90];
        for ([(wrongly, lacking), (rightly, having)], least) in seen.into_iter().zip(least_percents)
        {
            assert!(
                wrongly * 6 < lacking && rightly * 100 > having * least,
                "{seen:?}"
            );
        }
    }
}
