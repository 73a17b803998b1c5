//! Hair is the area between two lines that run left to right: its silhouette and its hairline.

use std::f32::consts::{FRAC_PI_2, PI};

use rand::RngExt;
use sketchless_core::geometry::{Point, between};
use sketchless_core::random::Random;
use sketchless_lines::curves::{along, curve, ellipse, enclosed};

use super::scene::{Colour, Mark, Stage, area, fill, glow, ink, line};
use super::traits::{HairStyle, Traits, one_of};
use crate::shapes::Strip;

/// Returns the marks that lie behind the body and the head, and those in front of them.
pub fn marks(traits: &Traits, random: &mut Random) -> [Vec<Mark>; 2] {
    let mut behind = tufts(traits, random);
    if traits.hair_style == HairStyle::Bald {
        return [behind, Vec::new()];
    }
    let mut silhouette = top_silhouette(traits, random);
    let mut hairline = fringe(traits, random);
    let length = match traits.hair_style {
        HairStyle::Bob => Some(traits.chin * random.random_range(0.6..1.05)),
        HairStyle::Long | HairStyle::Wavy => Some(random.random_range(0.36..0.52)),
        _ => None,
    };
    if let Some(length) = length {
        let [outer, inner] =
            hanging_edges(traits, silhouette[silhouette.len() - 1], length, random);
        silhouette = with_sides(&silhouette, &outer);
        hairline = with_sides(&hairline, &inner);
        let nape = [
            [-traits.half_width, 0.0],
            [traits.half_width, 0.0],
            [traits.half_width * 0.9, length - 0.03],
            [-traits.half_width * 0.9, length - 0.03],
        ];
        behind.push(fill(&nape, traits.hair.shaded(0.45)));
    } else {
        let sideburn = [[traits.half_width * 0.985, 0.012]];
        silhouette = with_sides(&silhouette, &sideburn);
        hairline = with_sides(&hairline, &sideburn);
    }

    let sweep = random.random_range(-0.09..0.09);
    let strip = Strip(&hairline, &silhouette);
    let mut strand = |share: f32| match traits.hair_style {
        HairStyle::Curly => curl(&strip, share, random),
        _ if length.is_some() => falling_strand(&strip, share, random),
        _ => rising_strand(&strip, share, sweep),
    };
    let sheen = traits.hair.mixed(Colour::WHITE, 0.35);
    let (shine, shadow) = (sheen.faded(0.4), Colour::DARK.faded(0.35));
    let mut texture = vec![
        glow([traits.light * 0.09, -traits.crown], [0.15, 0.09], shine),
        glow([-traits.light * 0.27, 0.03], [0.17, 0.42], shadow),
    ];
    let colours = [sheen.faded(0.25), traits.hair.shaded(0.55).faded(0.35)];
    for step in 0..90 {
        texture.push(line(&strand(step as f32 / 89.0), 0.0035, colours[step % 2]));
    }
    let mut in_front = vec![
        area(&enclosed(&silhouette, &hairline), traits.hair, texture),
        ink(&silhouette, Stage::Hair),
        ink(&hairline, Stage::Hair),
    ];
    // People draw dark hair with more lines.
    let lines = 3 + (8.0 * (1.0 - traits.hair.0[0]).powi(2)) as u8;
    let shares = (1..=lines).map(|step| f32::from(step) / f32::from(lines + 1));
    in_front.extend(shares.map(|share| ink(&strand(share), Stage::Texture)));
    [behind, in_front]
}

/// What sticks out from behind the head: a bun, bunches, or what a bald head has left.
fn tufts(traits: &Traits, random: &mut Random) -> Vec<Mark> {
    let size = random.random_range(0.06..0.085);
    let pair = |[x, y]: Point, radii: Point| vec![([-x, y], radii), ([x, y], radii)];
    let shapes = match traits.hair_style {
        HairStyle::Bun => vec![([0.0, -traits.crown - 0.05], [size * 1.2, size])],
        HairStyle::Bunches => pair(
            [traits.half_width + 0.05, random.random_range(-0.17..0.12)],
            [size * 0.9, size * 1.4],
        ),
        HairStyle::Bald if random.random_bool(0.6) => {
            pair([traits.half_width - 0.02, -0.06], [0.042, size])
        }
        _ => Vec::new(),
    };
    let tuft = |(centre, radii): (Point, Point)| {
        let ring = |share: f32| ellipse(centre, radii.map(|radius| radius * share));
        let colour = traits.hair.shaded(0.5).faded(0.4);
        let rings = [0.35, 0.6, 0.8].map(|share| line(&ring(share), 0.003, colour));
        let outline = ellipse(centre, radii);
        [
            area(&outline, traits.hair.shaded(0.1), rings.into()),
            ink(&outline, Stage::Hair),
        ]
    };
    shapes.into_iter().flat_map(tuft).collect()
}

/// The silhouette from ear to ear.
fn top_silhouette(traits: &Traits, random: &mut Random) -> Vec<Point> {
    let (top, side_share) = match traits.hair_style {
        HairStyle::Cropped => (0.012, 0.6),
        HairStyle::Short | HairStyle::Spiky => (random.random_range(0.03..0.075), 0.3),
        HairStyle::Curly => (random.random_range(0.04..0.11), 0.8),
        HairStyle::Bun | HairStyle::Bunches => (0.022, 0.6),
        _ => (random.random_range(0.03..0.055), 0.9),
    };
    let lean = random.random_range(-0.35..0.35);
    let point = |step: i8| {
        let angle = f32::from(step) / 42.0 * FRAC_PI_2;
        let ripple = match traits.hair_style {
            HairStyle::Curly => 0.016 * (f32::from(step) * PI / 7.0).sin().abs(),
            HairStyle::Spiky => 0.014 * f32::from((step.rem_euclid(6) - 3).abs()) * angle.cos(),
            _ => 0.0,
        };
        let fullness =
            side_share + (1.0 - side_share) * angle.cos() * (1.0 + lean * (2.0 * angle).sin());
        traits.over_skull(angle, top * fullness + ripple)
    };
    (-42..=42).map(point).collect()
}

/// The hairline from temple to temple.
fn fringe(traits: &Traits, random: &mut Random) -> Vec<Point> {
    // Across in half-widths of the head, and up in heights of the forehead.
    const ROUND: &[Point] = &[
        [-0.9, 0.3],
        [-0.76, 0.72],
        [-0.42, 0.97],
        [0.0, 1.03],
        [0.42, 0.97],
        [0.76, 0.72],
        [0.9, 0.3],
    ];
    const RECEDING: &[Point] = &[
        [-0.92, 0.3],
        [-0.78, 0.7],
        [-0.6, 1.12],
        [0.0, 1.02],
        [0.6, 1.12],
        [0.78, 0.7],
        [0.92, 0.3],
    ];
    const SWEPT: &[Point] = &[
        [-0.92, 0.25],
        [-0.6, 0.5],
        [0.0, 0.7],
        [0.45, 1.05],
        [0.45, 1.05],
        [0.74, 0.7],
        [0.92, 0.28],
    ];
    const PARTED: &[Point] = &[
        [-0.92, 0.22],
        [-0.5, 0.72],
        [0.0, 1.08],
        [0.0, 1.08],
        [0.5, 0.72],
        [0.92, 0.22],
    ];
    const BANGS: &[Point] = &[
        [-0.92, 0.25],
        [-0.8, 0.5],
        [-0.8, 0.5],
        [0.0, 0.55],
        [0.8, 0.5],
        [0.8, 0.5],
        [0.92, 0.25],
    ];
    let choices: &[&[Point]] = match traits.hair_style {
        HairStyle::Cropped | HairStyle::Spiky => &[ROUND, RECEDING],
        HairStyle::Curly => &[ROUND],
        HairStyle::Short => &[ROUND, RECEDING, SWEPT, SWEPT, BANGS],
        _ => &[ROUND, SWEPT, PARTED, BANGS],
    };
    let forehead = traits.crown * random.random_range(0.6..0.72);
    let place = |[x, y]: &Point| [x * traits.half_width, -y * forehead];
    let mut points: Vec<_> = one_of(choices, random).iter().map(place).collect();
    if random.random() {
        points = mirrored(&points);
    }
    curve(&points)
}

/// The outer and the inner edge of the hair that falls on the right, from `root` down to one tip.
fn hanging_edges(
    traits: &Traits,
    root: Point,
    length: f32,
    random: &mut Random,
) -> [Vec<Point>; 2] {
    let (width, flare) = (traits.half_width, random.random_range(0.0..0.05));
    let is_wavy = traits.hair_style == HairStyle::Wavy;
    let wave = if is_wavy { 0.045 } else { 0.0 };
    let waved = |[x, y]: Point| [x + wave * y.max(0.0).sqrt() * (y * 38.0).sin() * 0.7, y];
    let tip = [width * 0.92, length];
    let outer = [
        root,
        [root[0] + flare * 0.5, length * 0.25],
        [root[0] + flare, length * 0.6],
        [root[0] + flare * 0.5, length * 0.9],
        tip,
    ];
    let inner = [
        [width * 0.93, -0.03],
        [width * 0.94, length * 0.2],
        [width * 0.88, length * 0.5],
        [width * 0.8, length * 0.82],
        tip,
    ];
    [outer, inner].map(|edge| curve(&edge).into_iter().map(waved).collect())
}

fn mirrored(points: &[Point]) -> Vec<Point> {
    points.iter().rev().map(|&[x, y]| [-x, y]).collect()
}

fn with_sides(middle: &[Point], right: &[Point]) -> Vec<Point> {
    [&mirrored(right), middle, right].concat()
}

fn rising_strand(&Strip(hairline, silhouette): &Strip, share: f32, sweep: f32) -> Vec<Point> {
    let root = along(hairline, share);
    let at = |height: f32| between(root, along(silhouette, share + sweep * height), height);
    curve(&[at(0.08), at(0.5), at(0.9)])
}

/// Shares under a half fall on the left, and the further from a half, the further out.
fn falling_strand(hair: &Strip, share: f32, random: &mut Random) -> Vec<Point> {
    let (side, depth) = ((share - 0.5).signum(), (share - 0.5).abs() * 1.8 + 0.08);
    let [from, to] = [0.0f32..0.2, 0.38..0.5].map(|range| random.random_range(range));
    let place = |step: u8| 0.5 + side * (from + (to - from) * f32::from(step) / 7.0);
    let points: Vec<_> = (0..=7).map(|step| hair.at(place(step), depth)).collect();
    curve(&points)
}

fn curl(hair: &Strip, share: f32, random: &mut Random) -> Vec<Point> {
    let centre = hair.at(share, random.random_range(0.2..0.85));
    let start = random.random_range(0..9);
    ellipse(centre, [0.014; 2])[start..start + 16].to_vec()
}
