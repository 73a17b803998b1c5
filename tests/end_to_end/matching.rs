//! What the default model must do on the generated portraits, whose traits are known. Each test
//! prints its figures, which `--nocapture` shows.

use std::f32::consts::TAU;

use serde_json::json;
use sketchless_core::drawing::{Drawing, DrawingJson, Stroke};

use crate::support::server::Server;
use crate::support::{Portraits, parse_drawing, photo_names, sketchless};

const PORTRAITS: usize = 200;

/// Around the point between the eyes, with angles in turns from straight up.
fn arc(centre: [f32; 2], radii: [f32; 2], from: f32, to: f32) -> Stroke {
    let point = |step: u8| {
        let (sin, cos) = ((from + (to - from) * f32::from(step) / 24.0) * TAU).sin_cos();
        [centre[0] + radii[0] * sin, centre[1] - radii[1] * cos]
    };
    (0..=24).map(point).collect()
}

fn zigzag(one: Stroke, other: Stroke, stride: usize) -> Stroke {
    let turns = one.into_iter().zip(other).step_by(stride).enumerate();
    turns
        .map(|(turn, (one, other))| [one, other][turn % 2])
        .collect()
}

/// The lines of one trait, on a face that is an oval with two ovals for eyes.
fn doodle(marks: &str) -> Vec<Stroke> {
    let head = |radii, from, to| arc([0.0, 0.0], radii, from, to);
    let cap = || {
        vec![
            head([0.25, 0.36], -0.24, 0.24),
            head([0.22, 0.2], -0.24, 0.24),
        ]
    };
    let pair = |stroke: Stroke| vec![stroke.iter().map(|[x, y]| [-x, *y]).collect(), stroke];
    let scribble = |from, to| zigzag(head([0.25, 0.35], from, to), head([0.22, 0.2], from, to), 1);
    let mut strokes = vec![head([0.23, 0.32], 0.0, 1.0)];
    strokes.extend(pair(arc([0.09, 0.0], [0.04, 0.02], 0.0, 1.0)));
    strokes.push(vec![[0.0, 0.02], [-0.03, 0.11], [0.02, 0.11]]);
    strokes.push(arc([0.0, 0.16], [0.08, 0.04], 0.3, 0.7));
    for mark in marks.split_whitespace() {
        strokes.extend(match mark {
            "ears" => pair(arc([0.23, 0.04], [0.035, 0.06], 0.0, 0.5)),
            "cap" => cap(),
            "scribble" => vec![scribble(-0.24, 0.0), scribble(0.0, 0.24)],
            "long" => [
                pair(arc([0.0, 0.12], [0.33, 0.48], 0.0, 0.41)),
                pair(arc([0.0, 0.12], [0.22, 0.34], 0.0, 0.3)),
            ]
            .concat(),
            "glasses" => [
                pair(arc([0.095, 0.0], [0.075, 0.06], 0.0, 1.0)),
                vec![vec![[-0.02, 0.0], [0.02, 0.0]]],
            ]
            .concat(),
            "moustache" => vec![zigzag(
                arc([0.0, 0.17], [0.09, 0.045], -0.2, 0.2),
                arc([0.0, 0.19], [0.1, 0.025], -0.2, 0.2),
                2,
            )],
            "beard" => vec![zigzag(
                head([0.24, 0.39], 0.3, 0.7),
                head([0.18, 0.24], 0.3, 0.7),
                1,
            )],
            _ => unreachable!(),
        });
    }
    strokes
}

fn best_ten(server: &Server, drawing: &Drawing) -> Vec<String> {
    let response = server.search(&json!(DrawingJson::from(drawing)));
    photo_names(&response)
        .into_iter()
        .map(String::from)
        .collect()
}

#[test]
fn matches_have_the_trait_that_was_drawn() {
    let portraits = Portraits::new(0, PORTRAITS);
    let server = Server::of_folder(&portraits.path("photos"));
    // The percentage of the best ten matches that have the trait, over nine shapes of face.
    let share = |marks: &str, having: &[String]| {
        let shapes = [0.9, 1.0, 1.1].map(|wide| [-0.06, 0.0, 0.06].map(|lean| (wide, lean)));
        let count = |&(wide, lean): &(f32, f32)| {
            let mut drawing = Drawing {
                strokes: doodle(marks),
            };
            drawing.map_points(|[x, y]| [0.5 + x * wide + y * lean, 0.45 + y]);
            let found = best_ten(&server, &drawing);
            found.iter().filter(|name| having.contains(name)).count()
        };
        shapes.as_flattened().iter().map(count).sum::<usize>() * 100 / 90
    };
    let mut failures = Vec::new();
    for (column, value, with, without) in [
        ("glasses", "true", "ears cap glasses", "ears cap"),
        ("beard", "true", "ears cap beard", "ears cap"),
        ("moustache", "true", "ears cap moustache", "ears cap"),
        ("hair", "bald", "ears", "ears cap"),
        ("hair", "long", "long", "ears cap"),
        ("shade", "dark", "ears cap scribble", "ears cap"),
    ] {
        let having = portraits.having(column, value);
        let (drawn, not_drawn) = (share(with, &having), share(without, &having));
        let of_all = having.len() * 100 / PORTRAITS;
        println!("{column} {value}: {drawn}% when drawn, {not_drawn}% when not, {of_all}% of all");
        // Only a dozen of the portraits are bald, and many people leave the hair out of a doodle.
        if drawn < 70.min(of_all * 5) || drawn < not_drawn + 20 {
            failures.push((column, value));
        }
    }
    assert_eq!(failures, []);
}

#[test]
fn no_photo_matches_everything_and_a_small_drawing_in_a_corner_does_as_well() {
    let server = Server::start(sketchless().arg("serve"));
    let drawings = Portraits::new(0, PORTRAITS).drawings();
    let (mut places, mut found) = (std::collections::BTreeMap::new(), [0; 2]);
    for (index, json) in drawings.iter().enumerate() {
        let mut drawing = parse_drawing(json);
        for name in best_ten(&server, &drawing.prefix(0.5)) {
            *places.entry(name).or_insert(0) += 1;
        }
        for count in &mut found {
            *count += usize::from(best_ten(&server, &drawing).contains(&Portraits::name(index)));
            let corner = [index % 2, index / 2 % 2].map(|half| half as f32 / 2.0);
            drawing.map_points(|[x, y]| [corner[0] + x / 2.0, corner[1] + y / 2.0]);
        }
    }
    let mut places: Vec<usize> = places.into_values().collect();
    places.sort();
    let of_the_commonest: usize = places.iter().rev().take(PORTRAITS / 40).sum();
    println!("{of_the_commonest} places of 2000; found at full and half size: {found:?}");
    assert!(of_the_commonest < 200);
    assert!(found[0] > 190 && found[1] + 10 >= found[0]);
}
