use std::collections::BTreeSet;

use serde_json::{Value, json};

use crate::support::server::Server;
use crate::support::{JsonExt, Portraits, photo_names};

fn outline(steering: Value) -> Value {
    let mut request = json!({"size": 100, "k": 20, "drawing": [[[50, 29, 30, 50, 70, 71, 50], [13, 28, 60, 77, 60, 28, 13]]]});
    let fields = request.as_object_mut().unwrap();
    fields.extend(steering.as_object().unwrap().clone());
    request
}

#[test]
fn verdicts_move_the_photos_that_are_like_the_judged_ones() {
    let portraits = Portraits::new(0, 120);
    let long_haired = portraits.having("hair", "long");
    let server = Server::of_folder(&portraits.path("photos"));
    let judged: Vec<_> = long_haired[..3]
        .iter()
        .map(|photo| json!({"photo": photo}))
        .collect();
    let others_in_the_first_half = |mut request: Value| {
        request["k"] = json!(60);
        let response = server.search(&request);
        let is_other = |name: &&str| long_haired[3..].iter().any(|other| other == name);
        photo_names(&response).into_iter().filter(is_other).count()
    };
    let [more, plain, less] = [json!({"more": judged}), json!({}), json!({"less": judged})]
        .map(|steering| others_in_the_first_half(outline(steering)));
    assert!(more > plain && plain > less, "{more} {plain} {less}");

    let before = server.search(&outline(json!({})));
    let after = server.search(&outline(json!({"less": [before["matches"][0]], "k": 1000})));
    assert_eq!(photo_names(&after).len(), 119);
    assert!(!photo_names(&after).contains(&photo_names(&before)[0]));
    assert_eq!(
        server.search(&outline(json!({"more": [], "less": null}))),
        before
    );
}

#[test]
fn steering_that_cannot_be_followed_is_refused_with_its_cause() {
    let server = Server::of_sample(2);
    let first = json!({"photo": Portraits::name(0)});
    for (steering, words) in [
        (json!({"more": [{"photo": "gone.png"}]}), "gone.png"),
        (
            json!({"less": [{"photo": first["photo"], "face": 1}]}),
            "no face 1",
        ),
        (json!({"more": [first], "less": [first]}), "in both"),
        (json!({"more": vec![&first; 101]}), "100 faces"),
    ] {
        let (status, error) = server.post_search(&outline(steering).to_string());
        assert_eq!((status, &error["code"]), (422, &json!("bad_steering")));
        assert!(error["error"].text().contains(words), "{error}");
    }
}

#[test]
fn rounds_show_every_face_once_and_then_none() {
    let server = Server::of_sample(30);
    let (mut choices, mut seen) = (Vec::new(), BTreeSet::new());
    for expected in [12, 12, 6, 0] {
        let answer = server.search(&json!({"k": 12, "choices": choices}));
        let names = photo_names(&answer);
        assert_eq!(names.len(), expected);
        assert!(names.into_iter().all(|name| seen.insert(name.to_owned())));
        let closest = &answer["matches"][if expected == 6 { 99 } else { 3 }];
        choices.push(json!({"closest": closest, "among": answer["matches"]}));
    }
}

#[test]
fn choosing_by_one_trait_brings_faces_that_have_it_despite_a_slip() {
    let portraits = Portraits::new(0, 300);
    let long_haired = portraits.having("hair", "long");
    let server = Server::of_folder(&portraits.path("photos"));
    let is_long = |face: &&Value| long_haired.iter().any(|it| face["photo"] == *it);
    let (mut choices, mut counts) = (Vec::new(), Vec::new());
    for round in 0..6 {
        let answer = server.search(&json!({"k": 12, "choices": choices}));
        let shown = answer["matches"].as_array().unwrap();
        counts.push(shown.iter().filter(is_long).count());
        let closest = shown.iter().find(|face| is_long(face) != (round == 0));
        choices.push(json!({"closest": closest, "among": shown}));
    }
    assert!(
        (1..=6).contains(&counts[0]) && counts[3..].iter().sum::<usize>() >= 27,
        "{counts:?}"
    );
}

#[test]
fn a_face_that_has_left_is_dropped_from_its_round_and_the_rest_stay() {
    let server = Server::of_sample(40);
    let face = |index| json!({"photo": Portraits::name(index)});
    let gone = json!({"photo": "gone.png"});
    let search = |choices: Value| server.search(&outline(json!({"choices": choices})));
    let kept = json!({"closest": face(0), "among": [face(0), face(1)]});
    assert_eq!(
        search(json!([{"closest": face(0), "among": [gone, face(0), face(1)]}])),
        search(json!([kept]))
    );

    // Its round says nothing any more, which is not the same as "none of these".
    let without_pick = search(json!([kept, {"closest": gone, "among": [gone, face(2)]}]));
    assert_eq!(
        without_pick["embedding"],
        search(json!([kept]))["embedding"]
    );
    let none = search(json!([kept, {"closest": null, "among": [face(2)]}]));
    assert_ne!(without_pick["embedding"], none["embedding"]);
    assert!((0..3).all(|index| !photo_names(&without_pick).contains(&&*Portraits::name(index))));
}

#[test]
fn choices_are_taken_up_to_their_limits_and_refused_past_them() {
    let server = Server::of_sample(3);
    let [first, second] = [0, 1].map(|index| json!({"photo": Portraits::name(index)}));
    let round = |faces| json!({"closest": first, "among": vec![&first; faces]});
    let most = server.search(&json!({"choices": vec![round(100); 50]}));
    assert_eq!(photo_names(&most).len(), 2);
    for (choices, words) in [
        (json!(vec![round(1); 51]), "limit is 50"),
        (json!([round(101)]), "100 faces"),
        (
            json!([round(1), {"closest": first, "among": [second]}]),
            "round 2",
        ),
    ] {
        let (status, error) = server.post_search(&json!({"choices": choices}).to_string());
        assert_eq!((status, &error["code"]), (422, &json!("bad_choices")));
        assert!(error["error"].text().contains(words), "{error}");
    }
}

#[test]
fn each_face_of_a_group_photo_is_offered_and_a_target_has_its_rank() {
    let portraits = Portraits::new(0, 3);
    portraits.write("photos/class.png", portraits.side_by_side(&[0, 1, 2]));
    let server = Server::of_folder(&portraits.path("photos"));
    assert_eq!(
        photo_names(&server.search(&json!({"choices": []}))).len(),
        6
    );

    let mut request = outline(json!({"more": [{"photo": Portraits::name(1)}]}));
    let answer = server.search(&request);
    assert_eq!(photo_names(&answer).len(), 4);
    for (place, face) in answer["matches"].as_array().unwrap().iter().enumerate() {
        request["target"] = face.clone();
        assert_eq!(server.search(&request)["rank"], place + 1);
    }
}
