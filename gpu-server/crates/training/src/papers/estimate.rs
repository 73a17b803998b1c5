//! Estimates how long B1 and SLFIR will take. One real step of the paper's size could exhaust a
//! small machine, so this times a few pictures, and measures all the work in pictures embedded.

use std::time::{Duration, Instant};

use anyhow::Result;
use burn::tensor::Device;
use indicatif::HumanDuration;
use sketchless_core::model_input::{FRAMES, PhotoPixels};
use sketchless_model::papers::{Backbone, Inception, Picture};
use sketchless_model::read_rows;
use sketchless_terminal::note;

use crate::preset::Preset;
use crate::recipe::Recipe;

const TIMED_PICTURES: usize = 8;
/// A picture that is trained on costs as much as this many that are only embedded.
const TRAINED_PICTURE: f64 = 3.5;
/// What a frame costs the Bi-LSTM in training, in pixels of a picture that is embedded.
const TRAINED_FRAME_PIXELS: f64 = 1300.0;
const LONG: Duration = Duration::from_secs(24 * 3600);

/// The work of a run, in pictures embedded.
pub fn first_stage(recipe: &Recipe, photos: usize) -> f64 {
    TRAINED_PICTURE * (recipe.steps * 2 * recipe.batch.min(photos)) as f64
}

pub fn second_stage(recipe: &Recipe, photos: usize, preset: Preset) -> f64 {
    let settings = preset.settings();
    let length = FRAMES / settings.stride;
    let cached = photos * settings.views * (2 * length + 1);
    let trained = recipe.steps * recipe.batch.min(photos) * (length + 3) / 2;
    cached as f64 + trained as f64 * TRAINED_FRAME_PIXELS / settings.frame.side.pow(2) as f64
}

pub fn print_duration(pictures: f64, preset: Preset, device: &Device) -> Result<()> {
    let backbone = Backbone::new(Inception::blank(device), device);
    let photo = PhotoPixels(vec![0; 3 * preset.settings().frame.side.pow(2)]);
    let time = || {
        let began = Instant::now();
        read_rows(backbone.forward(&[Picture::Photo(&photo); TIMED_PICTURES], device))?;
        anyhow::Ok(began.elapsed())
    };
    // The first pass allocates, and on a GPU compiles.
    let fastest = time()?.min(time()?);
    let duration = fastest.mul_f64(pictures / TIMED_PICTURES as f64);
    note(duration_message(duration, preset));
    Ok(())
}

fn duration_message(duration: Duration, preset: Preset) -> String {
    let advice = match preset {
        Preset::Paper if duration >= LONG => {
            " The paper's schedule is meant for a GPU; --preset reduced is meant for a CPU."
        }
        _ => "",
    };
    let duration = HumanDuration(duration);
    format!("The whole run will take roughly {duration}.{advice}")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_reduced_preset_is_named_when_the_run_takes_days() {
        let told = |hours: u64| duration_message(Duration::from_secs(hours * 3600), Preset::Paper);
        assert_eq!(told(3), "The whole run will take roughly 3 hours.");
        assert!(told(96).contains("4 days") && told(96).contains("--preset reduced"));
    }
}
