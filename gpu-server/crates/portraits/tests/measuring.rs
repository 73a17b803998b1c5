//! The face networks, and what is measured with them, on portraits whose traits are known.

use image::RgbImage;
use sketchless_core::geometry::{Bounds, distance};
use sketchless_core::random::random;
use sketchless_faces::find_faces;
use sketchless_faces::networks::{blaze_face, face_mesh, selfie_segmenter};
use sketchless_lines::likeness::Likeness;
use sketchless_portraits::SamplePortrait;
use sketchless_portraits::doodle::{self, Appearance, Feature, Recall};

/// The expected figures are the mean and the maximum of each output in LiteRT.
#[test]
fn the_networks_give_what_tensorflow_lite_gives() {
    let portrait = SamplePortrait::new(1, 0).photo();
    let resized = |side| {
        let pixel = |x, y| portrait[(x * 384 / side, y * 384 / side)];
        RgbImage::from_fn(side, side, pixel)
    };
    for (outputs, expected) in [
        (
            blaze_face(&resized(192)).to_vec(),
            &[[2.391, 90.5338], [-6.4254, 1.589]][..],
        ),
        (
            face_mesh(&resized(192)).to_vec(),
            &[[67.5439, 153.3858], [12.8607, 12.8607]],
        ),
        (vec![selfie_segmenter(&resized(256))], &[[0.3687, 1.0]]),
    ] {
        assert_eq!(outputs.len(), expected.len());
        for (output, [mean, most]) in outputs.iter().zip(expected) {
            let found = output.iter().sum::<f32>() / output.len() as f32;
            assert!((found - mean).abs() < 0.002, "{found} for {mean}");
            let found = output.iter().copied().fold(f32::MIN, f32::max);
            assert!((found - most).abs() < 0.002, "{found} for {most}");
        }
    }
}

#[test]
fn a_head_is_framed_with_its_eyes_on_the_pages_guide() {
    assert!(include_str!("../../../../www/public/canvas/paper.js").contains("M36 43h8m12 0h8"));
    for index in 0..8 {
        let faces = find_faces(&SamplePortrait::new(1, index).photo());
        assert_eq!(faces.len(), 1);
        for (eye, guide) in faces[0].eyes.into_iter().zip([[0.4, 0.43], [0.6, 0.43]]) {
            let eye = faces[0].head().to_region(eye);
            assert!(distance(eye, guide) < 0.06, "{eye:?}");
        }
    }
}

#[test]
fn a_likeness_has_its_portraits_traits_and_its_drawings_lie_over_the_head() {
    const PORTRAITS: usize = 60;
    // For each trait, how often it is seen in those who lack it and in those who have it.
    let mut seen = [[(0, 0); 2]; 3];
    for index in 0..PORTRAITS {
        let (portrait, mut random) = (SamplePortrait::new(3, index), random(0, index as u64));
        let photo = portrait.photo();
        let face = find_faces(&photo)[0];
        let Some(likeness) = Likeness::of(&photo, &face) else {
            continue;
        };
        let described = portrait.described();
        let [hair, shade, ..] = described.split(',').collect::<Vec<_>>()[..] else {
            panic!("{described}");
        };
        let (depths, darkness) = (likeness.hair.depths(), likeness.hair.darkness);
        let traits = [
            (hair == "bald", depths[depths.len() / 2] < 0.03),
            (hair == "long", likeness.hair.length.is_some()),
            (hair != "bald" && shade == "dark", darkness > 0.7),
        ];
        for (counts, (has, is_seen)) in seen.iter_mut().zip(traits) {
            let (times, of) = &mut counts[usize::from(has)];
            (*times, *of) = (*times + usize::from(is_seen), *of + 1);
        }

        let seen = Appearance(vec![Feature::Glasses, Feature::Waves, Feature::Smile]);
        for drawing in [
            doodle::in_symbols(&likeness, &seen, Recall::Copy, &mut random),
            doodle::in_symbols(&likeness, &seen, Recall::Memory, &mut random),
            doodle::in_lines(&likeness, &seen, &mut random),
        ] {
            assert!(drawing.points().flatten().all(f32::is_finite));
            let ink = Bounds::around(drawing.points());
            assert!(face.eyes.iter().all(|&eye| ink.contains(eye)) && ink.longer_side() < 1.5);
        }
    }
    let least_percents = [75, 75, 90];
    for ([(wrongly, lacking), (rightly, having)], least) in seen.into_iter().zip(least_percents) {
        let is_reliable = wrongly * 6 < lacking && rightly * 100 > having * least;
        assert!(is_reliable, "{seen:?}");
    }
}
