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

use scene::{Colour, Mark, line};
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
        let hair = hair::marks(&traits, &mut random);
        let posed = |mut marks: Vec<Mark>| {
            marks
                .iter_mut()
                .for_each(|mark| mark.map_points(&|point| traits.place_on_head(point)));
            marks
        };
        let layers = [
            body::backdrop(&traits),
            posed(hair.behind),
            body::marks(&traits),
            posed(head::marks(&traits, &mut random)),
            posed(features::marks(&traits)),
            posed(hair.in_front),
            posed(features::glasses(&traits)),
        ];
        Self {
            marks: layers.into_iter().flatten().collect(),
            traits,
        }
    }

    pub fn name(index: usize) -> String {
        format!("portrait-{:03}", index + 1)
    }

    /// Its row of `traits.csv`, after the name.
    pub fn described(&self) -> String {
        self.traits.described()
    }

    pub fn photo(&self) -> RgbImage {
        paint::picture(&self.marks)
    }

    /// The drawing as a picture.
    pub fn sketch(&self) -> RgbImage {
        let strokes = self.drawing().strokes;
        let lines = strokes
            .iter()
            .map(|stroke| line(stroke, 0.005, Colour::DARK));
        paint::picture(&Vec::from_iter(lines))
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
            assert!(
                drawing
                    .points()
                    .flatten()
                    .all(|value| (0.0..=1.0).contains(&value))
            );
        }
    }
}
