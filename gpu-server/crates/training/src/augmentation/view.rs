//! A flip, zoom, tilt and bend of both a photo and its drawing, so that they show a new face.

use image::{Rgb, RgbImage};
use rand::RngExt;
use sketchless_core::drawing::Drawing;
use sketchless_core::geometry::{Bounds, Point, between, rotated};
use sketchless_core::random::{Random, roughly_normal};
use sketchless_faces::{Cutout, PADDING};
use sketchless_portraits::hand::Warp;

/// The bend is worked out at every so many pixels of a row, and is straight between them.
const PIXELS_A_BEND: u32 = 8;

pub struct View<'a> {
    cutout: &'a Cutout,
    scale: Point,
    tilt: f32,
    shift: Point,
    warp: Warp,
    /// Where the photo seems to end. It stays upright, since a tilted border would give the
    /// change away.
    shown: Bounds,
}

impl<'a> View<'a> {
    /// The head stays about where the face detector would put it, and is turned back by `tilt`.
    pub fn of_head(cutout: &'a Cutout, tilt: f32, random: &mut Random) -> Self {
        let mut view = Self::new(cutout, 1.0 + roughly_normal(random, 0.04), 0.015, random);
        view.tilt -= tilt * view.scale[0].signum();
        if random.random_bool(0.3) {
            view.narrow_by(random.random_range(0.0..0.17));
            view.shown.max[1] = view.shown.max[1].min(random.random_range(0.82..1.1));
        }
        view
    }

    pub fn of_whole(cutout: &'a Cutout, random: &mut Random) -> Self {
        let mut view = Self::new(cutout, random.random_range(0.85..1.15), 0.03, random);
        // A whole photo fills the square along its longer side.
        view.shown = cutout.place;
        if random.random_bool(0.2) {
            view.narrow_by(random.random_range(0.05..0.16));
        }
        view
    }

    fn new(cutout: &'a Cutout, zoom: f32, shift: f32, random: &mut Random) -> Self {
        let stretch = 1.0 + roughly_normal(random, 0.05);
        let flip = if random.random() { -1.0 } else { 1.0 };
        let scale = [zoom * stretch * flip, zoom / stretch];
        let shift = [0, 1].map(|_| roughly_normal(random, shift));
        let corners = [cutout.place.min, cutout.place.max].map(|corner| {
            [0, 1].map(|axis| 0.5 + shift[axis] + (corner[axis] - 0.5) * scale[axis])
        });
        Self {
            cutout,
            scale,
            tilt: roughly_normal(random, 0.06),
            shift,
            warp: Warp::new(0.012, random),
            shown: Bounds::around(corners),
        }
    }

    fn narrow_by(&mut self, bar: f32) {
        self.shown.min[0] = self.shown.min[0].max(bar);
        self.shown.max[0] = self.shown.max[0].min(1.0 - bar);
    }

    /// Where in the cutout's region a point of the view comes from.
    fn source(&self, point: Point) -> Point {
        let bent = self.warp.apply(point);
        let centred = [0, 1].map(|axis| bent[axis] - 0.5 - self.shift[axis]);
        let upright = rotated(centred, -self.tilt);
        [0, 1].map(|axis| 0.5 + upright[axis] / self.scale[axis])
    }

    /// Where a point of the whole photo lands. It undoes [`Self::source`].
    pub fn place(&self, point: Point) -> Point {
        let point = self.cutout.region.to_region(point);
        let scaled = [0, 1].map(|axis| (point[axis] - 0.5) * self.scale[axis]);
        let tilted = rotated(scaled, self.tilt);
        let bent = [0, 1].map(|axis| 0.5 + self.shift[axis] + tilted[axis]);
        // The warp is gentle, so two rounds of correction undo it.
        (0..2).fold(bent, |guess, _| {
            let landed = self.warp.apply(guess);
            [0, 1].map(|axis| guess[axis] + bent[axis] - landed[axis])
        })
    }

    pub fn photo(&self, side: u32) -> RgbImage {
        let point = |x: u32, y: u32| [x, y].map(|pixel| (pixel as f32 + 0.5) / side as f32);
        let mut ends = [[0.0; 2]; 2];
        RgbImage::from_fn(side, side, |x, y| {
            if x == 0 {
                ends[1] = self.source(point(0, y));
            }
            if x % PIXELS_A_BEND == 0 {
                ends = [ends[1], self.source(point(x + PIXELS_A_BEND, y))];
            }
            if !self.shown.contains(point(x, y)) {
                return PADDING;
            }
            let share = (x % PIXELS_A_BEND) as f32 / PIXELS_A_BEND as f32;
            let colour = self.cutout.colour(between(ends[0], ends[1], share));
            Rgb(colour.map(|shade| (shade + 0.5) as u8))
        })
    }

    /// Flips a drawing if the photo is flipped, and changes nothing else.
    pub fn flip_alike(&self, drawing: &mut Drawing) {
        if self.scale[0] < 0.0 {
            drawing.map_points(|[x, y]| [1.0 - x, y]);
        }
    }

    /// Changes a drawing that lies over the whole photo, and erases it where the photo ends.
    pub fn redraw(&self, drawing: &mut Drawing) {
        drawing.map_points(|point| self.place(point));
        // A cutout's own edge is not the photo's, where it lies beyond the view.
        let mut kept = self.shown;
        for axis in [0, 1] {
            if kept.min[axis] < -0.03 {
                kept.min[axis] = f32::MIN;
            }
            if kept.max[axis] > 1.03 {
                kept.max[axis] = f32::MAX;
            }
        }
        drawing.keep_where(|point| kept.contains(point));
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use sketchless_core::random::random;
    use sketchless_faces::Region;

    #[test]
    fn a_drawing_stays_over_its_photo_in_every_view() {
        let spot = RgbImage::from_fn(100, 100, |x, y| {
            Rgb([255 * u8::from(x.abs_diff(35) < 3 && y.abs_diff(60) < 3); 3])
        });
        let head = Region {
            centre: [0.4, 0.5],
            side: 0.7,
        };
        let [head, whole] = [head, Region::WHOLE].map(|region| region.cut(&spot, 0.1, 100));
        for stream in 0..30 {
            let mut random = random(0, stream);
            for view in [
                View::of_head(&head, 0.3, &mut random),
                View::of_whole(&whole, &mut random),
            ] {
                let mut dot = Drawing {
                    strokes: vec![vec![[0.355, 0.605]]],
                };
                view.redraw(&mut dot);
                let [x, y] = dot.strokes[0][0].map(|value| (value * 100.0) as u32);
                assert_eq!(view.photo(100)[(x, y)][0], 255, "view {stream}");
            }
        }
    }
}
