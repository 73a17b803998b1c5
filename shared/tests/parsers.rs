//! Seeded property tests of everything that reads a stranger's bytes.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use sketchless_shared::drawing::Drawing;
use sketchless_shared::ink::Ink;
use sketchless_shared::lesson::Lesson;
use sketchless_shared::prepass::{Frame, FrameFormat, rasterise};
use sketchless_shared::protocol::{FrameRequest, MAX_MATCHES, SearchRequest, StrokesRequest};
use sketchless_shared::steering::{FaceName, Steering};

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

fn request() -> impl Strategy<Value = FrameRequest> {
    let face = || (".{0,8}", 0..9usize).prop_map(|(photo, face)| FaceName { photo, face });
    let parts = (
        any::<u32>(),
        1..=MAX_MATCHES,
        vec(1..=255u8, FORMAT.byte_count()),
        vec(face(), 0..3),
        prop::option::of(face()),
        any::<bool>(),
    );
    parts.prop_map(|(sequence, k, pixels, more, target, map)| FrameRequest {
        sequence,
        k,
        frame: Frame(pixels),
        steering: Steering {
            more,
            less: Vec::new(),
        },
        lesson: Lesson { target, map },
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
        let (search, ink) = (SearchRequest::from_json(&text), Ink::from_json(&text));
        if let Ok(streamed) = StrokesRequest::from_json(&text) {
            prop_assert_eq!(Ok(&streamed.search), search.as_ref());
        }
        if let Ok(SearchRequest { drawing, k, .. }) = search {
            prop_assert!((1..=MAX_MATCHES).contains(&k) && !drawing.is_empty());
            prop_assert!(drawing.points().flatten().all(|value| (-8.0..=9.0).contains(&value)));
            prop_assert_eq!(rasterise(&drawing, FORMAT).0.len(), FORMAT.byte_count());
            let mut ink = ink.unwrap();
            prop_assert_eq!(&ink.drawing(), &drawing);
            prop_assert_eq!(Drawing::from_json(&ink.to_json()).unwrap().points().count(), drawing.points().count());
            ink.erase([0.5, 0.5], 0.3);
            prop_assert!(ink.strokes.iter().all(|stroke| !stroke.is_empty()) && Ink::from_json(&ink.to_json()).is_ok());
        }
    }

    #[test]
    fn a_frame_reads_back_whether_or_not_it_is_deflated(request in request()) {
        let readings = [FrameRequest::from_bytes(&request.to_bytes(), FORMAT), FrameRequest::from_deflated(&request.deflated(), FORMAT)];
        prop_assert_eq!(readings, [Ok(request.clone()), Ok(request)]);
    }

    #[test]
    fn a_damaged_frame_is_refused_or_still_fits_the_model(request in request(), changes in vec(any::<(usize, Option<u8>)>(), 1..4)) {
        let [plain, deflated] = [request.to_bytes(), request.deflated()].map(|bytes| damaged(bytes, &changes));
        for read in [FrameRequest::from_bytes(&plain, FORMAT), FrameRequest::from_deflated(&deflated, FORMAT)].into_iter().flatten() {
            prop_assert!(read.frame.0.len() == FORMAT.byte_count() && (1..=MAX_MATCHES).contains(&read.k));
        }
    }
}
