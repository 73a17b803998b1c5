//! Seeded property tests of everything that reads a stranger's bytes.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use sketchless_core::drawing::as_saved;
use sketchless_core::ink::Ink;
use sketchless_core::limits::MAX_MATCHES;
use sketchless_core::prepass::{Frame, FrameFormat, rasterise};
use sketchless_core::protocol::{FaceName, Query, QueryInk};

const FORMAT: FrameFormat = FrameFormat {
    side: 4,
    line_width: 1.2,
};

fn number() -> impl Strategy<Value = String> {
    let odd = prop::sample::select(vec![
        "0", "-0", "1e-45", "3e38", "-3e38", "1e39", "null", "NaN", "\"1\"",
    ]);
    prop_oneof![30 => (-20.0..120.0f32).prop_map(|it| it.to_string()), 1 => odd.prop_map(String::from)]
}

/// Mostly well formed.
fn search_json() -> impl Strategy<Value = String> {
    let stroke =
        (2..5usize, 0..5usize).prop_flat_map(|(arrays, points)| vec(vec(number(), points), arrays));
    (number(), vec(stroke, 0..4), 0..1100).prop_map(|(size, strokes, k)| {
        let list = |items: Vec<String>| format!("[{}]", items.join(","));
        let drawing = list(
            strokes
                .into_iter()
                .map(|stroke| list(stroke.into_iter().map(list).collect()))
                .collect(),
        );
        format!(r#"{{"sequence":1,"size":{size},"drawing":{drawing},"k":{k}}}"#)
    })
}

fn query() -> impl Strategy<Value = (Query, Frame)> {
    let face = || (".{0,8}", 0..9usize).prop_map(|(photo, face)| FaceName { photo, face });
    let parts = (
        any::<u32>(),
        1..=MAX_MATCHES,
        vec(1..=255u8, FORMAT.byte_count()),
        vec(face(), 0..3),
        prop::option::of(face()),
        any::<bool>(),
    );
    parts.prop_map(|(sequence, k, pixels, more, target, map)| {
        let ink = Some(QueryInk::Frames(Frame(pixels.clone()).into()));
        (
            Query {
                sequence: Some(sequence),
                k: Some(k as f64),
                ink,
                more,
                target,
                map,
                ..Query::default()
            },
            Frame(pixels),
        )
    })
}

fn damaged(mut bytes: Vec<u8>, changes: &[(usize, Option<u8>)]) -> Vec<u8> {
    for &(place, byte) in changes {
        match (place.checked_rem(bytes.len()), byte) {
            (Some(place), Some(byte)) => bytes[place] = byte,
            (Some(place), None) => bytes.truncate(place),
            (None, _) => {}
        }
    }
    bytes
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, cases: 1000, ..Default::default() })]

    #[test]
    fn a_drawing_is_refused_or_can_be_used(json in search_json(), changes in vec(any::<(usize, Option<u8>)>(), 0..2)) {
        let text = String::from_utf8_lossy(&damaged(json.into(), &changes)).into_owned();
        let ink = Ink::from_json(&text);
        if let Ok(query) = Query::from_json(&text) {
            let (drawing, k) = (query.drawing().unwrap().clone(), query.match_count().unwrap());
            prop_assert!((1..=MAX_MATCHES).contains(&k) && !drawing.is_empty());
            prop_assert!(drawing.points().flatten().all(|value| (-8.0..=9.0).contains(&value)));
            prop_assert_eq!(rasterise(&drawing, FORMAT).0.len(), FORMAT.byte_count());
            let mut ink = ink.unwrap();
            let mut rounded = drawing;
            rounded.map_points(as_saved);
            prop_assert_eq!(&ink.drawing(), &rounded);
            prop_assert_eq!(Ink::from_json(&ink.to_json()).unwrap().drawing(), rounded);
            ink.erase([0.5, 0.5], 0.3);
            prop_assert!(ink.strokes.iter().all(|stroke| !stroke.is_empty()) && Ink::from_json(&ink.to_json()).is_ok());
        }
    }

    #[test]
    fn a_frame_reads_back_whether_or_not_it_is_deflated((query, frame) in query()) {
        let readings = [Query::from_binary(&query.clone().into_binary(&frame), FORMAT), Query::from_deflated(&query.clone().into_deflated(&frame), FORMAT)];
        prop_assert_eq!(readings, [Ok(query.clone()), Ok(query)]);
    }

    #[test]
    fn a_damaged_frame_is_refused_or_still_fits_the_model((query, frame) in query(), changes in vec(any::<(usize, Option<u8>)>(), 1..4)) {
        let [plain, deflated] = [query.clone().into_binary(&frame), query.into_deflated(&frame)].map(|bytes| damaged(bytes, &changes));
        for read in [Query::from_binary(&plain, FORMAT), Query::from_deflated(&deflated, FORMAT)].into_iter().flatten() {
            let fits = matches!(&read.ink, Some(QueryInk::Frames(it)) if it.moments[0].frame.0.len() == FORMAT.byte_count());
            prop_assert!(fits && read.match_count().is_ok());
        }
    }
}
