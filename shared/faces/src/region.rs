//! A square on a photo, and the pixels in it.

use image::imageops::{self, FilterType};
use image::{Rgb, RgbImage};
use sketchless_core::geometry::{Bounds, Point, between, rotated};

/// The colour of a square where the photo does not reach.
pub const PADDING: Rgb<u8> = Rgb([128; 3]);

/// Measured on the square that the whole photo is centred in, which runs from 0 to 1.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Region {
    pub centre: Point,
    pub side: f32,
}

/// The part of a region that the photo covers.
pub struct Cutout {
    pub region: Region,
    pub picture: RgbImage,
    /// Where that lies in the region, which runs from 0 to 1.
    pub place: Bounds,
}

impl Region {
    pub const WHOLE: Self = Self {
        centre: [0.5; 2],
        side: 1.0,
    };

    /// From the photo's square to this region's own.
    pub fn to_region(&self, point: Point) -> Point {
        [0, 1].map(|axis| 0.5 + (point[axis] - self.centre[axis]) / self.side)
    }

    pub fn to_photo(&self, point: Point) -> Point {
        [0, 1].map(|axis| self.centre[axis] + (point[axis] - 0.5) * self.side)
    }

    /// Crops the region with `margin` of its side all round, and shrinks that side to `most_pixels`.
    pub fn cut(&self, photo: &RgbImage, margin: f32, most_pixels: u32) -> Cutout {
        let size = [photo.width(), photo.height()].map(|extent| extent as f32);
        let longer = size[0].max(size[1]);
        let pixel = |corner: f32, axis: usize| {
            ((self.to_photo([corner; 2])[axis] - 0.5) * longer + size[axis] / 2.0).round()
        };
        let first = [0, 1].map(|axis| pixel(-margin, axis).clamp(0.0, size[axis] - 1.0));
        let end = [0, 1].map(|axis| pixel(1.0 + margin, axis).clamp(first[axis] + 1.0, size[axis]));
        let [width, height] = [0, 1].map(|axis| end[axis] - first[axis]);
        let [left, top] = first.map(|pixel| pixel as u32);
        let part = imageops::crop_imm(photo, left, top, width as u32, height as u32).to_image();
        let scale = (most_pixels as f32 / (self.side * longer)).min(1.0);
        let [width, height] =
            [width, height].map(|extent| ((extent * scale).round() as u32).max(1));
        let [min, max] = [first, end].map(|pixel| {
            self.to_region([0, 1].map(|axis| 0.5 + (pixel[axis] - size[axis] / 2.0) / longer))
        });
        Cutout {
            region: *self,
            picture: imageops::resize(&part, width, height, FilterType::Triangle),
            place: Bounds { min, max },
        }
    }

    /// As [`Self::cut`] with no margin, but what the region shows is turned back by `tilt`.
    pub fn cut_level(&self, photo: &RgbImage, tilt: f32, most_pixels: u32) -> Cutout {
        /// Holds the corners at any tilt.
        const MARGIN: f32 = 0.21;
        let mut cutout = self.cut(photo, 0.0, most_pixels);
        if tilt == 0.0 {
            return cutout;
        }
        let wide = self.cut(photo, MARGIN, most_pixels);
        let (Bounds { min, max }, (width, height)) = (cutout.place, cutout.picture.dimensions());
        for (x, y, pixel) in cutout.picture.enumerate_pixels_mut() {
            let across = between(min, max, (x as f32 + 0.5) / width as f32)[0];
            let down = between(min, max, (y as f32 + 0.5) / height as f32)[1];
            let source = rotated([across - 0.5, down - 0.5], tilt).map(|at| at + 0.5);
            *pixel = Rgb(wide.colour(source).map(|shade| (shade + 0.5) as u8));
        }
        cutout
    }
}

impl Cutout {
    /// The region, padded where the photo ends.
    pub fn square(&self, side: u32) -> RgbImage {
        let [min, max] = [self.place.min, self.place.max]
            .map(|corner| corner.map(|share| (share * side as f32).round() as i64));
        let [width, height] = [0, 1].map(|axis| (max[axis] - min[axis]).max(1) as u32);
        let resized = imageops::resize(&self.picture, width, height, FilterType::Triangle);
        let mut square = RgbImage::from_pixel(side, side, PADDING);
        imageops::replace(&mut square, &resized, min[0], min[1]);
        square
    }

    /// The colour at a point of the region, with the photo's edge drawn out beyond it.
    pub fn colour(&self, point: Point) -> [f32; 3] {
        let Bounds { min, max } = self.place;
        let size = [self.picture.width(), self.picture.height()];
        let [(left, right, across), (top, bottom, down)] = [0, 1].map(|axis| {
            let share = (point[axis] - min[axis]) / (max[axis] - min[axis]);
            let at = (share * size[axis] as f32 - 0.5).max(0.0);
            let (before, last) = (at as u32, size[axis] - 1);
            let after = before.saturating_add(1);
            (before.min(last), after.min(last), at - before as f32)
        });
        let blend = |a: [f32; 3], b: [f32; 3], share: f32| {
            std::array::from_fn(|part| a[part] + (b[part] - a[part]) * share)
        };
        let pixel = |x: u32, y: u32| self.picture[(x, y)].0.map(f32::from);
        let row = |y: u32| blend(pixel(left, y), pixel(right, y), across);
        blend(row(top), row(bottom), down)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_region_that_overhangs_the_photo_is_padded_there() {
        let photo = RgbImage::from_fn(200, 100, |x, _| Rgb([if x < 20 { 0 } else { 250 }; 3]));
        let region = Region {
            centre: [0.1, 0.5],
            side: 0.4,
        };
        let cutout = region.cut(&photo, 0.0, 100);
        assert_eq!(cutout.picture.dimensions(), (60, 80));
        let square = cutout.square(16);
        assert_eq!([3, 5, 9, 15].map(|x| square[(x, 8)][0]), [128, 0, 250, 250]);
        let reds = [0.0, 0.45, 0.55].map(|x| cutout.colour([x, 0.5])[0]);
        assert_eq!(reds, [0.0, 0.0, 250.0]);
    }
}
