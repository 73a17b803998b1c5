//! Illustrated portraits of no real person, each with a line drawing, made from a seed.

mod body;
mod features;
mod hair;
mod head;
mod paint;
mod scene;
mod traits;

use image::RgbImage;
use sketchless_core::drawing::Drawing;
use sketchless_core::random::random;

use scene::{Colour, Mark, line, moved};
use traits::Traits;

/// The gallery that `serve` shows when it is given no photos. Training never sees this seed.
pub const GALLERY_SEED: u64 = 0;
pub const GALLERY_SIZE: usize = 200;

pub struct SamplePortrait {
    marks: Vec<Mark>,
    traits: Traits,
}

impl SamplePortrait {
    /// The columns of [`Self::described`].
    pub const TRAITS: &str = Traits::HEADER;

    pub fn new(seed: u64, index: usize) -> Self {
        let mut random = random(seed, index as u64);
        let traits = Traits::any(&mut random);
        let [back_hair, front_hair] = hair::marks(&traits, &mut random);
        let posed = |marks| moved(marks, &|point| traits.place_on_head(point));
        let layers = [
            body::backdrop(&traits),
            posed(back_hair),
            body::marks(&traits),
            posed(head::marks(&traits, &mut random)),
            posed(features::marks(&traits)),
            posed(front_hair),
            posed(features::glasses(&traits)),
        ];
        let marks = layers.into_iter().flatten().collect();
        Self { marks, traits }
    }

    pub fn name(index: usize) -> String {
        format!("portrait-{:03}", index + 1)
    }

    /// The portrait's row of `traits.csv`, after the name.
    pub fn described(&self) -> String {
        self.traits.described()
    }

    pub fn photo(&self) -> RgbImage {
        paint::picture(&self.marks)
    }

    /// The drawing as a picture.
    pub fn sketch(&self) -> RgbImage {
        let strokes = self.drawing().strokes.into_iter();
        let lines: Vec<_> = strokes.map(|it| line(&it, 0.005, Colour::DARK)).collect();
        paint::picture(&lines)
    }

    /// The lines that show, outline first.
    pub fn drawing(&self) -> Drawing {
        scene::visible_ink(&self.marks)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_seed_and_an_index_fix_a_portrait() {
        let portrait = SamplePortrait::new(1, 5);
        assert!(portrait.photo() == SamplePortrait::new(1, 5).photo());
        assert_eq!(portrait.drawing(), SamplePortrait::new(1, 5).drawing());
        assert_ne!(portrait.drawing(), SamplePortrait::new(1, 6).drawing());
        assert_ne!(portrait.drawing(), SamplePortrait::new(2, 5).drawing());
    }

    #[test]
    fn every_drawing_of_the_gallery_is_a_whole_face_on_the_canvas() {
        for index in 0..GALLERY_SIZE {
            let drawing = SamplePortrait::new(GALLERY_SEED, index).drawing();
            assert!(drawing.strokes.len() >= 12, "portrait {index}");
            let mut values = drawing.points().flatten();
            assert!(values.all(|value| (0.0..=1.0).contains(&value)));
        }
    }
}
