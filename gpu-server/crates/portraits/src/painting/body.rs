//! The backdrop, the neck and the clothes.

use sketchless_lines::curves::{curve, enclosed, symmetric};

use super::scene::{Colour, Mark, Stage, area, fill, glow, ink, line, moved};
use super::traits::{Neckline, Traits};

pub fn backdrop(traits: &Traits) -> Vec<Mark> {
    let corners = [[0.0, 0.0], [1.0, 0.0], [1.0, 1.0], [0.0, 1.0]];
    let highlight = Colour::WHITE.faded(0.45);
    vec![
        fill(&corners, traits.backdrop.shaded(0.06)),
        glow([0.5 + traits.light * 0.15, 0.35], [0.65, 0.65], highlight),
    ]
}

pub fn marks(traits: &Traits) -> Vec<Mark> {
    let (skin, clothes, light) = (traits.skin, traits.clothes, traits.light);
    let (chin, shoulder) = (traits.chin, traits.shoulder_half_width);
    let neck = traits.half_width * (0.2 + traits.jaw_share * 0.38);
    let nape = chin + 0.05;
    let sides = [-1.0, 1.0];

    let neck_edge = [[neck, 0.1], [neck * 0.97, chin - 0.03], [neck * 1.1, nape]];
    let [left, right] = sides.map(|side| curve(&neck_edge.map(|[x, y]| [side * x, y])));
    let chest = enclosed(&[&left[..], &[[-neck, 0.7], [neck, 0.7]]].concat(), &right);
    let shadow = skin.shaded(0.6).faded(0.7);
    let under_chin = glow([-light * 0.02, chin - 0.02], [0.2, 0.11], shadow);
    let mut marks = vec![area(&chest, skin.shaded(0.07), vec![under_chin])];
    marks.extend([left, right].map(|edge| ink(&edge, Stage::Clothes)));

    let collar_point = [neck * 1.08, nape - 0.012];
    let (depth, [bend_share, bend_depth]) = match traits.neckline {
        Neckline::Crew => (0.075, [0.7, 0.052]),
        Neckline::Vee => (0.16, [0.15, 0.142]),
        Neckline::Collar | Neckline::Tie => (0.07, [0.15, 0.062]),
    };
    let bend = [neck * bend_share, nape + bend_depth];
    let opening = symmetric(&[[0.0, nape + depth], bend, collar_point]);
    let slope = [
        collar_point,
        [neck + 0.09, nape + 0.04],
        [shoulder - 0.07, nape + 0.1],
        [shoulder, nape + 0.19],
        [shoulder + 0.03, 0.66],
    ];
    let [left, right] = sides.map(|side| curve(&slope.map(|[x, y]| [side * x, y])));
    let (shadow, shine) = (Colour::DARK.faded(0.35), Colour::WHITE.faded(0.16));
    let folds = vec![
        glow([-light * shoulder, 0.58], [0.36, 0.3], shadow),
        glow([light * shoulder * 0.55, nape + 0.1], [0.2, 0.12], shine),
        line(&opening, 0.026, clothes.shaded(0.25)),
    ];
    let torso = enclosed(&[&opening[..], &right].concat(), &left);
    marks.push(area(&torso, clothes, folds));
    marks.extend([left, right, opening].map(|edge| ink(&edge, Stage::Clothes)));

    let mut garment = |outline: &[[f32; 2]], colour: Colour| {
        let corners = outline.iter().chain(&outline[..1]);
        let edge = curve(&Vec::from_iter(corners.flat_map(|&corner| [corner; 2])));
        marks.extend([
            fill(&edge, colour),
            line(&edge, 0.003, colour.shaded(0.35)),
            ink(&edge, Stage::Clothes),
        ]);
    };
    if traits.neckline == Neckline::Tie {
        let tie = [
            [-0.032, nape + 0.068],
            [0.032, nape + 0.068],
            [0.016, nape + 0.13],
            [0.045, 0.66],
            [-0.045, 0.66],
            [-0.016, nape + 0.13],
        ];
        garment(&tie, traits.lips.mixed(traits.iris, 0.6));
    }
    if matches!(traits.neckline, Neckline::Collar | Neckline::Tie) {
        for side in sides {
            let flap = [
                [0.0, nape + 0.068],
                [neck * 1.04, nape - 0.03],
                [neck * 1.32, nape + 0.015],
                [neck * 0.75, nape + 0.125],
            ];
            let colour = clothes.mixed(Colour::WHITE, 0.85);
            garment(&flap.map(|[x, y]| [side * x, y]), colour);
        }
    }
    moved(marks, &|point| traits.place_on_body(point))
}
