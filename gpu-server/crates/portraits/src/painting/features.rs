//! Eyes, brows, nose, mouth, moustache and glasses.

use sketchless_core::geometry::Point;
use sketchless_lines::curves::{curve, ellipse, enclosed, symmetric};

use super::scene::{Colour, Mark, Stage, area, fill, glow, ink, line, moved};
use super::traits::{Glasses, Traits};

pub fn marks(traits: &Traits) -> Vec<Mark> {
    let eyes = [-1.0, 1.0].map(|side| eye(traits, side));
    let others = [nose(traits), mouth(traits), moustache(traits)];
    eyes.into_iter().chain(others).flatten().collect()
}

fn eye(traits: &Traits, side: f32) -> Vec<Mark> {
    let ([wide, tall], slant) = (traits.eye_radii, traits.eye_slant);
    let (brow_height, brow_arch) = (traits.brow_height, traits.brow_arch);
    let brow_slant = traits.brow_slant;
    // x runs from -1 at the inner corner to 1 at the outer.
    let place = |&[x, y]: &Point| [side * (traits.eye_offset + x * wide), y];
    let across = |points: &[Point]| curve(&Vec::from_iter(points.iter().map(place)));
    let (inner, outer) = ([-1.0, 0.003], [1.0, -slant]);
    let upper = across(&[inner, [-0.45, -tall * 0.9], [0.35, -tall], outer]);
    let lower = across(&[inner, [-0.35, tall * 0.66], [0.45, tall * 0.62], outer]);
    let crease = across(&[
        [-0.8, -tall * 0.8],
        [0.0, -tall - 0.009],
        [0.9, -tall * 0.8 - slant],
    ]);
    let brow = |lift: f32| {
        across(&[
            [-1.1, -brow_height - lift * 0.7],
            [0.3, -brow_height - brow_arch - lift + brow_slant / 2.0],
            [1.35, -brow_height + brow_slant + 0.004 - lift * 0.2],
        ])
    };

    let centre = [side * traits.eye_offset, -0.002];
    let disc = |centre: Point, radius: f32, colour| fill(&ellipse(centre, [radius; 2]), colour);
    let glint = [centre[0] + traits.light * 0.006, -0.006];
    let eyeball = vec![
        disc(centre, 0.0175, traits.iris.shaded(0.5)),
        disc(centre, 0.015, traits.iris),
        disc(centre, 0.008, Colour::DARK),
        line(&upper, 0.013, Colour::DARK.faded(0.22)),
        disc(glint, 0.0036, Colour::WHITE),
    ];
    let outline = enclosed(&upper, &lower);
    let brow_outline = enclosed(&brow(traits.brow_width), &brow(0.0));
    let pupil = ellipse(centre, [0.011, 0.011f32.min(tall * 0.7)]);
    vec![
        area(&outline, Colour::hex(0xf5f0ea), eyeball),
        line(&lower, 0.002, traits.skin.shaded(0.5)),
        line(&upper, 0.0055, Colour::DARK),
        line(&crease, 0.0025, traits.skin.shaded(0.5).faded(0.5)),
        fill(&brow_outline, traits.hair.shaded(0.3)),
        ink(&outline, Stage::Features),
        ink(&pupil, Stage::Features),
        ink(&brow(traits.brow_width / 2.0), Stage::Features),
    ]
}

fn nose(traits: &Traits) -> Vec<Mark> {
    let (tip, wide) = (traits.nose_tip, traits.nose_half_width);
    let (skin, light, turn) = (traits.skin, traits.light, traits.turn);
    let shadow = skin.shaded(0.55);
    let base = symmetric(&[
        [0.0, tip + 0.01],
        [wide * 0.45, tip + 0.002],
        [wide * 0.88, tip + 0.002],
        [wide, tip - 0.012],
        [wide * 0.76, tip - 0.027],
    ]);
    let is_turned = turn.abs() > 0.2;
    let side = if is_turned { turn.signum() } else { -light };
    let bridge = curve(&[
        [side * 0.018, 0.0],
        [side * 0.018, tip * 0.4],
        [side * wide * 0.7, tip - 0.03],
    ]);
    let (beside, below) = (shadow.faded(0.4), shadow.faded(0.45));
    let (shine, nostril) = (Colour::WHITE.faded(0.25), skin.shaded(0.85));
    let marks = vec![
        glow(
            [-light * wide * 0.7, tip * 0.6],
            [0.024, tip * 0.72],
            beside,
        ),
        glow([-light * 0.006, tip + 0.012], [wide * 1.2, 0.016], below),
        glow([light * 0.004, tip * 0.62], [0.014, tip * 0.45], shine),
        line(&bridge, 0.003, shadow.faded(0.3)),
        line(&base, 0.004, shadow.faded(0.85)),
        ink(&bridge, Stage::Features),
        ink(&base, Stage::Features),
        glow([-0.52 * wide, tip], [0.012, 0.006], nostril),
        glow([0.52 * wide, tip], [0.012, 0.006], nostril),
    ];
    // The tip stands out from the face, so a turn moves it further.
    moved(marks, &|[x, y]| [x + turn * 0.014 * y / tip, y])
}

fn mouth(traits: &Traits) -> Vec<Mark> {
    let (level, wide) = (traits.mouth_level, traits.mouth_half_width);
    let (lip, smile, lips) = (traits.lip_height, traits.smile, traits.lips);
    let corner = [wide, level - smile * 0.02];
    let gap = if smile > 0.6 { smile * 0.025 } else { 0.0 };
    let arc = |drop: f32| {
        let bend = [wide * 0.55, level + drop * 0.78 - smile * 0.005];
        symmetric(&[[0.0, level + drop], bend, corner])
    };
    let top = symmetric(&[
        [0.0, level - lip * 0.62],
        [wide * 0.24, level - lip * 0.85],
        [wide * 0.65, level - lip * 0.4 - smile * 0.009],
        corner,
    ]);
    let (parting, bottom) = (arc(0.0), arc(gap + lip * 1.15));
    let gloss = glow(
        [traits.light * 0.008, level + gap + lip * 0.5],
        [wide * 0.45, lip * 0.4],
        Colour::WHITE.faded(0.25),
    );
    let shadow = traits.skin.shaded(0.55).faded(0.4);
    let mut marks = vec![
        glow([0.0, level + gap + lip * 1.6], [wide * 0.7, 0.014], shadow),
        area(&enclosed(&top, &bottom), lips, vec![gloss]),
        fill(&enclosed(&top, &parting), lips.shaded(0.16)),
    ];
    if gap > 0.0 {
        let teeth = fill(&enclosed(&parting, &arc(gap * 0.75)), Colour::hex(0xf7f3ec));
        let opening = enclosed(&parting, &arc(gap));
        marks.push(area(&opening, lips.shaded(0.75), vec![teeth]));
    }
    marks.extend([
        line(&parting, 0.0035, lips.shaded(0.6)),
        ink(&parting, Stage::Features),
        ink(&bottom, Stage::Features),
    ]);
    if lip > 0.015 {
        marks.push(ink(&top, Stage::Features));
    }
    marks
}

fn moustache(traits: &Traits) -> Vec<Mark> {
    if !traits.moustache {
        return Vec::new();
    }
    let (mouth, wide) = (traits.mouth_level, traits.mouth_half_width);
    let end = [wide * 1.22, mouth + 0.004];
    let top = symmetric(&[
        [0.0, traits.nose_tip + 0.022],
        [wide * 0.3, traits.nose_tip + 0.019],
        [wide * 0.9, mouth - 0.03],
        end,
    ]);
    let bottom = symmetric(&[[0.0, mouth - 0.015], [wide * 0.6, mouth - 0.011], end]);
    let (outline, colour) = (enclosed(&top, &bottom), traits.hair.shaded(0.1));
    vec![fill(&outline, colour), ink(&outline, Stage::Features)]
}

pub fn glasses(traits: &Traits) -> Vec<Mark> {
    let (squareness, aspect) = match traits.glasses {
        Glasses::None => return Vec::new(),
        Glasses::Round => (1.0, 0.88),
        Glasses::Square => (0.45, 0.64),
    };
    let radius = traits.eye_offset * 0.76;
    let bridge = symmetric(&[[0.0, -0.012], [traits.eye_offset - radius, -0.004]]);
    let mut wires = vec![bridge];
    let mut marks = Vec::new();
    for side in [-1.0, 1.0] {
        let rim: Vec<_> = ellipse([0.0; 2], [1.0; 2])
            .into_iter()
            .map(|point| point.map(|value| value.abs().powf(squareness).copysign(value) * radius))
            .map(|[x, y]| [side * traits.eye_offset + x, 0.004 + y * aspect])
            .collect();
        marks.push(fill(&rim, Colour::WHITE.faded(0.13)));
        let hinge = [side * (traits.eye_offset + radius), -0.008];
        wires.extend([rim, vec![hinge, [side * traits.half_width, -0.014]]]);
    }
    let frame = traits.clothes.mixed(Colour::DARK, 0.7);
    for wire in &wires {
        marks.push(line(wire, traits.brow_width * 0.4 + 0.003, frame));
        marks.push(ink(wire, Stage::Features));
    }
    marks
}
