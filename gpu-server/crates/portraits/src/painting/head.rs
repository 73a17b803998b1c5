//! The ears, the shaded face and the beard.

use std::f32::consts::FRAC_PI_2;

use rand::RngExt;
use sketchless_core::geometry::{Point, between};
use sketchless_core::random::Random;
use sketchless_lines::curves::{along, curve, enclosed, symmetric};

use super::scene::{Colour, Mark, Stage, area, fill, glow, ink, line};
use super::traits::{Beard, Traits};

pub fn marks(traits: &Traits, random: &mut Random) -> Vec<Mark> {
    let skull: Vec<_> = (-16..=16i8)
        .map(|step| traits.over_skull(f32::from(step) / 16.0 * FRAC_PI_2, 0.0))
        .collect();
    let jaw = jaw(traits, -0.05, 0.0);
    let outline = enclosed(&skull, &jaw);

    let ears = [-1.0, 1.0].map(|side| ear(traits, side));
    let mut marks: Vec<_> = ears.into_iter().flatten().collect();
    marks.extend([
        area(&outline, traits.skin, shading(traits)),
        line(&outline, 0.003, traits.skin.shaded(0.5).faded(0.5)),
        ink(&jaw, Stage::Face),
        ink(&skull, Stage::Face),
    ]);
    marks.extend(beard(traits, random));
    marks
}

/// From the left of the face at height `top`, round the chin, to the right. `bulk` swells it.
fn jaw(traits: &Traits, top: f32, bulk: f32) -> Vec<Point> {
    let (width, chin) = (traits.half_width, traits.chin);
    let (jaw_share, chin_share) = (traits.jaw_share, traits.chin_share);
    symmetric(&[
        [0.0, chin + bulk],
        [width * chin_share + bulk * 0.4, chin * 0.945 + bulk],
        [width * jaw_share + bulk * 0.3, chin * 0.66 + bulk * 0.5],
        [width * (0.78 + jaw_share * 0.21) + bulk * 0.1, chin * 0.28],
        [width, top],
    ])
}

fn ear(traits: &Traits, side: f32) -> [Mark; 2] {
    // The ear that the head turns towards slips behind it.
    let size = traits.ear_size * (1.0 - 0.7 * side * traits.turn).min(1.2);
    let rim = |reach: f32| {
        let shape = [
            [-0.4, 0.0],
            [0.45, -0.018],
            [1.0, 0.008],
            [0.7, 0.06],
            [0.0, 0.095],
            [-0.9, 0.09],
        ];
        let x = |out: f32| side * (traits.half_width + out * size * reach);
        curve(&shape.map(|[out, y]| [x(out), 0.035 + (y - 0.035) * reach]))
    };
    let fold = line(&rim(0.58), 0.006, traits.skin.shaded(0.4).faded(0.6));
    [
        area(&rim(1.0), traits.skin.shaded(0.12), vec![fold]),
        ink(&rim(1.0), Stage::Features),
    ]
}

fn shading(traits: &Traits) -> Vec<Mark> {
    let (width, chin) = (traits.half_width, traits.chin);
    let (light, skin) = (traits.light, traits.skin);
    let (shadow, shine) = (skin.shaded(0.55), skin.mixed(Colour::WHITE, 0.5));
    let (unlit, lit) = (shadow.faded(0.6), shadow.faded(0.28));
    let mut marks = vec![
        glow([-light * width * 1.15, 0.06], [width * 0.85, 0.46], unlit),
        glow([light * width * 1.2, 0.08], [width * 0.45, 0.4], lit),
        glow([0.0, chin + 0.03], [width, 0.08], shadow.faded(0.3)),
        glow([light * 0.04, -0.14], [0.12, 0.08], shine.faded(0.45)),
        glow([light * 0.01, chin * 0.87], [0.04, 0.025], shine.faded(0.3)),
    ];
    let blush = Colour::hex(0xd9534f).faded(0.17);
    for side in [-1.0, 1.0] {
        let socket = [side * traits.eye_offset * 0.9, -0.01];
        marks.push(glow(socket, [0.066, 0.04], shadow.faded(0.32)));
        marks.push(glow([side * width * 0.58, 0.09], [0.066, 0.052], blush));
    }
    marks
}

fn beard(traits: &Traits, random: &mut Random) -> Vec<Mark> {
    let (width, chin, hair) = (traits.half_width, traits.chin, traits.hair);
    let (mouth, lips) = (traits.mouth_level, traits.mouth_half_width);
    let under_lip = [0.0, mouth + 0.05];
    let cheeks = symmetric(&[
        under_lip,
        [lips * 0.9, mouth + 0.03],
        [lips * 1.35, mouth - 0.025],
        [width * 0.8, 0.095],
        [width, 0.01],
    ]);
    let (upper, lower) = match traits.beard {
        Beard::None => return Vec::new(),
        Beard::Stubble => {
            let outline = enclosed(&cheeks, &jaw(traits, 0.01, 0.0));
            return vec![fill(&outline, hair.shaded(0.3).faded(0.28))];
        }
        Beard::Goatee => {
            let corner = [lips * 1.15, mouth];
            (
                symmetric(&[under_lip, [lips * 0.75, mouth + 0.036], corner]),
                symmetric(&[[0.0, chin + 0.02], [lips * 0.85, chin - 0.02], corner]),
            )
        }
        Beard::Full => (cheeks, jaw(traits, 0.01, random.random_range(0.02..0.085))),
    };
    let mut bristle = |share: f32| {
        let [top, bottom] = [&upper, &lower].map(|edge| along(edge, share));
        let start = between(top, bottom, random.random_range(0.1..0.55));
        vec![start, [start[0] * 0.96, start[1] + 0.035]]
    };
    let sheen = hair.mixed(Colour::WHITE, 0.25).faded(0.4);
    let texture = (0..60u8)
        .map(|step| line(&bristle(f32::from(step) / 60.0), 0.003, sheen))
        .collect();
    let mut marks = vec![
        area(&enclosed(&upper, &lower), hair, texture),
        ink(&lower, Stage::Face),
        ink(&upper, Stage::Features),
    ];
    marks.extend((2..=10u8).map(|step| ink(&bristle(f32::from(step) / 12.0), Stage::Texture)));
    marks
}
