//! The backdrop, the neck and the clothes.

use sketchless_pictures::curves::{curve, enclosed, symmetric};

use super::scene::{Colour, Mark, Stage, area, glow, ink, line};
use super::traits::{Neckline, Traits};

pub fn backdrop(traits: &Traits) -> Vec<Mark> {
    vec![
        area(
            &[[0.0, 0.0], [1.0, 0.0], [1.0, 1.0], [0.0, 1.0]],
            traits.backdrop.shaded(0.06),
            vec![],
        ),
        glow(
            [0.5 + traits.light * 0.15, 0.35],
            [0.65, 0.65],
            Colour::WHITE.faded(0.45),
        ),
    ]
}

pub fn marks(traits: &Traits) -> Vec<Mark> {
    let Traits {
        skin,
        clothes,
        chin,
        light,
        shoulder_half_width: shoulder,
        ..
    } = *traits;
    let neck = traits.half_width * (0.2 + traits.jaw_share * 0.38);
    let nape = chin + 0.05;
    let sides = [-1.0, 1.0];

    let [left, right] = sides.map(|side| {
        curve(&[
            [side * neck, 0.1],
            [side * neck * 0.97, chin - 0.03],
            [side * neck * 1.1, nape],
        ])
    });
    let chest = [&left[..], &[[-neck, 0.7], [neck, 0.7]]].concat();
    let under_chin = glow(
        [-light * 0.02, chin - 0.02],
        [0.2, 0.11],
        skin.shaded(0.6).faded(0.7),
    );
    let mut marks = vec![
        area(
            &enclosed(&chest, &right),
            skin.shaded(0.07),
            vec![under_chin],
        ),
        ink(&left, Stage::Clothes),
        ink(&right, Stage::Clothes),
    ];

    let collar_point = [neck * 1.08, nape - 0.012];
    let opening = match traits.neckline {
        Neckline::Crew => symmetric(&[
            [0.0, nape + 0.075],
            [neck * 0.7, nape + 0.052],
            collar_point,
        ]),
        Neckline::Vee => symmetric(&[
            [0.0, nape + 0.16],
            [neck * 0.15, nape + 0.142],
            collar_point,
        ]),
        Neckline::Collar | Neckline::Tie => symmetric(&[
            [0.0, nape + 0.07],
            [neck * 0.15, nape + 0.062],
            collar_point,
        ]),
    };
    let [left, right] = sides.map(|side| {
        let slope = [
            collar_point,
            [neck + 0.09, nape + 0.04],
            [shoulder - 0.07, nape + 0.1],
            [shoulder, nape + 0.19],
            [shoulder + 0.03, 0.66],
        ];
        curve(&slope.map(|[x, y]| [side * x, y]))
    });
    let folds = vec![
        glow(
            [-light * shoulder, 0.58],
            [0.36, 0.3],
            Colour::DARK.faded(0.35),
        ),
        glow(
            [light * shoulder * 0.55, nape + 0.1],
            [0.2, 0.12],
            Colour::WHITE.faded(0.16),
        ),
        line(&opening, 0.026, clothes.shaded(0.25)),
    ];
    marks.push(area(
        &enclosed(&[&opening[..], &right].concat(), &left),
        clothes,
        folds,
    ));
    marks.extend([left, right, opening].map(|edge| ink(&edge, Stage::Clothes)));

    let mut garment = |outline: &[[f32; 2]], colour: Colour| {
        let edge = curve(
            &outline
                .iter()
                .chain(&outline[..1])
                .flat_map(|&corner| [corner; 2])
                .collect::<Vec<_>>(),
        );
        marks.extend([
            area(&edge, colour, vec![]),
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
            garment(
                &flap.map(|[x, y]| [side * x, y]),
                clothes.mixed(Colour::WHITE, 0.85),
            );
        }
    }
    marks
        .iter_mut()
        .for_each(|mark| mark.map_points(&|point| traits.place_on_body(point)));
    marks
}
