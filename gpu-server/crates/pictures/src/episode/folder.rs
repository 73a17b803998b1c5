//! A folder of ready-made frames.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use image::{RgbImage, imageops};
use sketchless_core::model_input::FRAMES;

use crate::photo;
use crate::sketch::{Page, Sketch, paper_shade};

pub struct FrameFolder {
    files: Vec<PathBuf>,
    /// Whether the lines are light on a blackboard.
    inverted: bool,
}

impl FrameFolder {
    /// Returns the folder's last frame too, as the finished sketch.
    pub fn open(folder: &Path) -> Result<(Self, Sketch)> {
        let mut files = photo::list_folder(folder)?;
        files.retain(|file| image::ImageFormat::from_path(&file.path).is_ok());
        files.sort_by_cached_key(|file| numbers_in(&file.name));
        let files: Vec<_> = files.into_iter().map(|file| file.path).collect();
        let (last, earlier) = files
            .split_last()
            .with_context(|| format!("{} holds no frames", folder.display()))?;
        // A bad frame should show now, and not hours into a run.
        earlier.iter().try_for_each(|file| load(file).map(drop))?;
        let last = load(last)?;
        let inverted = paper_shade(&imageops::grayscale(&last)) < 64;
        let frames = Self { files, inverted };
        let last = Sketch::of(&frames.dark_on_light(last))
            .with_context(|| format!("cannot use the last frame in {}", folder.display()))?;
        Ok((frames, last))
    }

    /// If the folder has more or fewer frames than an episode, they are spread evenly over it.
    pub fn frame(&self, number: usize) -> Result<Page> {
        Ok(Page::of(&self.dark_on_light(load(self.file(number))?)))
    }

    pub fn count(&self) -> usize {
        self.files.len()
    }

    pub fn file(&self, number: usize) -> &Path {
        &self.files[(number * self.files.len()).div_ceil(FRAMES) - 1]
    }

    fn dark_on_light(&self, mut picture: RgbImage) -> RgbImage {
        if self.inverted {
            imageops::invert(&mut picture);
        }
        picture
    }
}

fn load(path: &Path) -> Result<RgbImage> {
    photo::load(path).with_context(|| format!("cannot read {}", path.display()))
}

/// Puts `2.png` before `10.png`.
fn numbers_in(name: &str) -> Vec<u128> {
    name.split(|c: char| !c.is_ascii_digit())
        .filter_map(|digits| digits.parse().ok())
        .collect()
}

#[cfg(test)]
mod tests {
    use image::Rgb;

    use super::*;

    #[test]
    fn unpadded_frames_on_a_blackboard_read_in_order_as_dark_lines() {
        let folder = tempfile::tempdir().unwrap();
        for number in 1..=10 {
            let is_line = |x: u32, y: u32| y / 2 == 50 && x < 20 * number;
            RgbImage::from_fn(256, 256, |x, y| Rgb([255 * u8::from(is_line(x, y)); 3]))
                .save(folder.path().join(format!("face7_{number}.png")))
                .unwrap();
        }
        std::fs::write(folder.path().join("notes.txt"), "").unwrap();
        let (frames, _) = FrameFolder::open(folder.path()).unwrap();
        let drawn = |number| {
            let Page(page) = frames.frame(number).unwrap();
            (0..256).filter(|&x| page[(x, 100)][0] == 0).count()
        };
        assert_eq!([1, 7, 8, 70].map(drawn), [20, 20, 40, 200]);
    }
}
