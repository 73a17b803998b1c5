//! Glasses, facial hair, jewellery and the lines of age.

use rand::RngExt;
use sketchless_core::drawing::Stroke;
use sketchless_core::geometry::{Bounds, Point, between, distance};
use sketchless_core::random::{Random, roughly_normal};

use super::head::Head;
use crate::shapes::{Strip, arc, joined, oval, scaled, shifted};

/// `clumsiness` is from 0, for glasses that fit the eyes, to 1.
pub fn glasses(head: &Head, are_dark: bool, clumsiness: f32, random: &mut Random) -> Vec<Stroke> {
    let [x, y] = head
        .between_eyes()
        .map(|at| at + roughly_normal(random, 0.03 * clumsiness));
    let own_gap = distance(head.eyes[0], head.eyes[1]) / 2.0;
    let usual_gap = head.half_width * random.random_range(0.35..0.58);
    let gap = own_gap + (usual_gap - own_gap) * clumsiness * random.random::<f32>();
    let radius = gap * random.random_range(0.66..0.94);
    let squareness = if random.random() {
        1.0
    } else {
        random.random_range(0.25..0.7)
    };
    let aspect = random.random_range(0.58 - 0.15 * clumsiness..1.0 + 0.25 * clumsiness);
    let mut strokes = Vec::new();
    for out in [-1.0, 1.0] {
        let size = radius * (1.0 + roughly_normal(random, 0.1 * clumsiness));
        let ring = oval([0.0; 2], [0.3; 2], random).into_iter();
        let rim: Stroke = ring
            .map(|point| point.map(|value| (value / 0.3).abs().powf(squareness).copysign(value)))
            .map(|[across, down]| {
                [
                    x + out * gap + across * size,
                    y + 0.01 + down * size * aspect,
                ]
            })
            .collect();
        let Bounds { min, max } = Bounds::around(rim.iter().copied());
        strokes.push(rim);
        if are_dark {
            let [upper, lower] =
                [min[1] + 0.02, max[1] - 0.02].map(|y| [[min[0] + 0.03, y], [max[0] - 0.03, y]]);
            strokes.push(Strip(&upper, &lower).zigzag(random.random_range(0.02..0.05), random));
        }
    }
    let (level, arch) = (
        y - radius * aspect * random.random_range(0.0..0.8),
        random.random_range(0.0..0.04),
    );
    strokes.push(vec![
        [x - gap + radius, level],
        [x, level - arch],
        [x + gap - radius, level],
    ]);
    if random.random_bool(0.8) {
        let rise = random.random_range(0.0..0.05 + 0.3 * clumsiness) * random.random::<f32>();
        let (reach, hook) = (
            1.0 + random.random_range(0.0..0.3) * clumsiness,
            random.random_bool(0.4),
        );
        for out in [-1.0, 1.0] {
            let end = head.at(out * reach, level - rise);
            let hook = (hook && clumsiness > 0.5).then_some([end[0] + out * 0.07, end[1] + 0.09]);
            strokes.push(
                [[x + out * (gap + radius), level], end]
                    .into_iter()
                    .chain(hook)
                    .collect(),
            );
        }
    }
    strokes
}

pub fn moustache(head: &Head, random: &mut Random) -> Vec<Stroke> {
    let [left, right] = head.mouth_corners;
    let lip = [head.under_nose[0], left[1].min(right[1]) - 0.025];
    let lower = [
        left,
        between(left, lip, 0.6),
        lip,
        between(right, lip, 0.6),
        right,
    ];
    let lower = scaled(&lower, lip, [random.random_range(0.9..1.4), 1.0]);
    let raised = shifted(
        &lower,
        [0.0, (head.under_nose[1] - lip[1]).clamp(-0.12, -0.05)],
    );
    bristles(
        Strip(&scaled(&raised, lip, [0.85, 1.0]), &lower),
        0.5,
        random,
    )
}

pub fn beard(head: &Head, clumsiness: f32, random: &mut Random) -> Vec<Stroke> {
    let from = random.random_range(1..9);
    let (jaw, mouth) = (&head.jaw[from..head.jaw.len() - from], head.under_mouth);
    let reach = [0.98..1.08, 1.0..1.6].map(|range| random.random_range(range));
    let inner = [0.45..0.8, 0.1..0.55].map(|range| random.random_range(range));
    let [mut upper, mut lower] = [inner, reach].map(|scale| scaled(jaw, mouth, scale));
    if random.random::<f32>() < 0.1 + 0.5 * clumsiness {
        // It hangs from the chin, and narrows towards its tip.
        let tip = [
            head.chin()[0] + roughly_normal(random, 0.06),
            head.chin()[1] + random.random_range(0.2..1.0),
        ];
        let pointedness = random.random_range(0.4..0.95);
        lower
            .iter_mut()
            .for_each(|point| *point = between(*point, tip, pointedness));
        if random.random() {
            upper = jaw.into();
        }
    }
    bristles(Strip(&upper, &lower), random.random_range(0.4..1.1), random)
}

fn bristles(strip: Strip, coarseness: f32, random: &mut Random) -> Vec<Stroke> {
    let spacing = coarseness * random.random_range(0.04..0.09);
    let outline = joined(strip.0, strip.1);
    match random.random_range(0..9) {
        0..=2 => vec![strip.zigzag(spacing, random)],
        3 => strip.hatching(spacing * 1.3, random),
        4 => vec![outline, strip.zigzag(spacing, random)],
        5 => [vec![outline], strip.hatching(spacing * 2.0, random)].concat(),
        6 => {
            let dot = |_| {
                let [x, y] = strip.at(random.random(), random.random());
                vec![[x, y], [x, y + 0.02]]
            };
            (0..(coarseness * 24.0) as usize).map(dot).collect()
        }
        7 => vec![strip.loops(coarseness * 0.05)],
        _ => vec![outline],
    }
}

pub fn earrings(head: &Head, random: &mut Random) -> Vec<Stroke> {
    let radius = random.random_range(0.02..0.08);
    let radii = [radius, radius * random.random_range(1.0..1.8)];
    [-1.04, 1.04]
        .map(|out| oval(head.at(out, 0.28 + radii[1]), radii, random))
        .into()
}

pub fn necklace(head: &Head, random: &mut Random) -> Vec<Stroke> {
    let radii = [
        random.random_range(0.2..0.3),
        random.random_range(0.12..0.3),
    ];
    let chain = arc(head.at(0.0, head.chin()[1] + 0.06), radii, [0.25, 0.75]);
    match random.random() {
        true => vec![Strip(&chain, &chain).loops(0.03)],
        false => vec![oval(chain[chain.len() / 2], [0.04; 2], random), chain],
    }
}

pub fn hood(head: &Head, random: &mut Random) -> Vec<Stroke> {
    let radii = [
        head.half_width * random.random_range(1.3..1.7),
        random.random_range(0.25..0.45),
    ];
    vec![arc(
        head.at(0.0, head.chin()[1] - 0.12),
        radii,
        [0.15, 0.85],
    )]
}

pub fn wrinkles(head: &Head, random: &mut Random) -> Vec<Stroke> {
    let [x, y] = head.between_eyes();
    let furrow = |row: u8| {
        arc(
            [x, y - 0.2 - 0.065 * f32::from(row)],
            [0.2, 0.02],
            [0.75, 1.25],
        )
    };
    let mut strokes: Vec<_> = (0..random.random_range(0..4)).map(furrow).collect();
    let [has_bags, has_folds] = [0.4, 0.6].map(|chance| random.random_bool(chance));
    for (side, out) in [(0, -1.0), (1, 1.0)] {
        let ([x, y], corner): (Point, Point) = (head.eyes[side], head.mouth_corners[side]);
        let fold = vec![
            [head.under_nose[0] + out * 0.13, head.under_nose[1] - 0.04],
            [corner[0] + out * 0.06, corner[1]],
        ];
        strokes.extend(has_bags.then(|| arc([x, y + 0.06], [0.08, 0.04], [0.25, 0.75])));
        strokes.extend(has_folds.then_some(fold));
    }
    strokes
}
