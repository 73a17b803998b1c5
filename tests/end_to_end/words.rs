//! Searching by words, with the built-in model, the large one, and one that has none.

use serde_json::{Value, json};
use sketchless_core::protocol::ServerMessage;
use tungstenite::Message;

use crate::stream::{greeted, receive};
use crate::support::server::{Server, outcome};
use crate::support::{JsonExt, Portraits, assert_contains, fail, json_of, photo_names, stderr_of};

const PORTRAITS: usize = 200;

fn count_among(response: &Value, having: &[String]) -> usize {
    let names = photo_names(response).into_iter();
    names
        .filter(|name| having.iter().any(|it| it == name))
        .count()
}

#[test]
fn matches_have_what_the_words_say_and_lack_what_they_deny() {
    let (portraits, server) = (Portraits::new(0, PORTRAITS), Server::of_sample(PORTRAITS));
    for (words, column, value, expected) in [
        ("glasses", "glasses", "true", 9..=10),
        ("Wearing GLASES", "glasses", "true", 9..=10),
        ("no glasses", "glasses", "true", 0..=0),
        ("a man with a beard", "beard", "true", 8..=10),
        ("old man without a beard", "beard", "true", 0..=2),
        ("long hair", "hair", "long", 8..=10),
        ("blonde hair", "shade", "light", 8..=10),
        ("bald", "hair", "bald", 7..=10),
    ] {
        let response = server.search(&json!({"words": words}));
        let count = count_among(&response, &portraits.having(column, value));
        assert!(expected.contains(&count), "{words}: {count} of 10");
        assert_eq!(response["ignored_words"], json!([]));
    }
}

fn assert_insults_change_nothing(server: &Server, drawing: &Value) {
    let insulted = server.search(&json!({"words": "Ugly, fat pig"}));
    assert_eq!(insulted["matches"], json!([]));
    assert_eq!(insulted["ignored_words"], json!(["Ugly", "fat", "pig"]));
    let with_words = |words: &str| {
        let mut request = drawing.clone();
        request["words"] = json!(words);
        server.search(&request)["matches"].take()
    };
    assert_eq!(
        with_words("stupid <b>monkey"),
        server.search(drawing)["matches"]
    );
    assert_eq!(with_words("poor old muslim man"), with_words("old man"));
    assert_ne!(with_words("old man"), with_words(""));
}

#[test]
fn what_cannot_be_seen_finds_nobody_and_too_many_words_are_refused() {
    let server = Server::of_sample(20);
    assert_insults_change_nothing(&server, &Portraits::new(0, 1).drawings()[0]);
    let refusal = |request: Value| {
        let (status, body) = server.post_search(&request.to_string());
        (status, body["code"].clone())
    };
    assert_eq!(
        refusal(json!({"words": "é".repeat(500)})),
        (200, Value::Null)
    );
    assert_eq!(
        refusal(json!({"words": "é".repeat(501)})),
        (422, json!("too_many_words"))
    );
    assert_eq!(refusal(json!({"words": " "})), (422, json!("wrong_shape")));
    assert_eq!(
        refusal(json!({"words": ["hat"]})),
        (422, json!("wrong_shape"))
    );
    assert_eq!(
        refusal(json!({"size": 8, "drawing": [], "words": "hat"})),
        (200, Value::Null)
    );
}

#[test]
fn the_stream_and_the_command_line_give_what_the_api_gives() {
    let portraits = Portraits::new(0, 12);
    let server = Server::of_folder(&portraits.path("photos"));
    let (mut socket, _) = greeted(&server);
    portraits.write("drawing.json", portraits.drawings()[0].to_string());
    for (mut request, sketch) in [
        (json!({}), ""),
        (portraits.drawings().remove(0), "drawing.json"),
    ] {
        request["words"] = json!("grey hair, zorblax");
        let expected = server.search(&request);
        let mut search = portraits.run(&format!("search {sketch} photos --words"));
        assert_contains(
            &stderr_of(search.arg("grey hair, zorblax")),
            &["not used: zorblax"],
        );
        assert_eq!(photo_names(&json_of(&mut search)), photo_names(&expected));

        request["sequence"] = json!(1);
        socket.send(Message::text(request.to_string())).unwrap();
        let ServerMessage::Answer(answer) = receive(&mut socket) else {
            panic!("no answer")
        };
        assert_eq!(photo_names(&json!(answer)), photo_names(&expected));
        assert_eq!(answer.ignored_words, ["zorblax"]);
    }
    assert_contains(
        &portraits.fail("search drawing.json --words hat"),
        &["folder of photos"],
    );
}

#[test]
fn a_model_without_words_says_so() {
    let portraits = Portraits::new(0, 3);
    let server = portraits.start("serve photos --model hog");
    assert_eq!(outcome(server.get("/api/v1/gallery")).1["words"], false);
    let (status, refusal) = server.post_search(r#"{"words": "hat"}"#);
    assert_eq!((status, refusal["code"].text()), (422, "no_words"));
    assert_contains(
        &portraits.fail("search photos --model hog --words hat"),
        &["understands no words"],
    );
}

#[test]
fn a_tuned_model_answers_words_as_before() {
    let portraits = Portraits::new(21, 12);
    portraits.succeed("train --photos photos --device cpu --batch 8 --steps 10 --out tuned");
    let search = |model: &str| {
        portraits.json(&format!(
            "search photos --words glasses,smiling --model {model}"
        ))
    };
    assert_eq!(
        photo_names(&search("tuned")),
        photo_names(&search("default"))
    );
}

#[test]
fn the_large_model_searches_by_ink_and_by_the_same_words() {
    let portraits = Portraits::new(0, 12);
    let server = portraits.start("serve photos --model large");
    let (drawing, glasses) = (
        &portraits.drawings()[0],
        portraits.having("glasses", "true"),
    );
    assert_eq!(photo_names(&server.search(drawing))[0], Portraits::name(0));
    let words = json!({"words": "glasses", "k": glasses.len()});
    let found = server.search(&words);
    assert!(
        glasses.len() > 1 && count_among(&found, &glasses) == glasses.len(),
        "{found}"
    );
    assert_ne!(
        found["embedding"],
        Server::of_sample(1).search(&words)["embedding"]
    );
    assert_insults_change_nothing(&server, drawing);
    assert_contains(
        &portraits.fail("search photos --words hat --model large --teacher photos"),
        &["tokenizer.json", "--teacher"],
    );
}

#[test]
fn a_distilled_model_passes_its_words_on_and_the_teacher_is_asked_only_once() {
    let portraits = Portraits::new(21, 10);
    let distil =
        "distil photos --device cpu --descriptions 8 --steps 2 --batch 4 --cache cache --out";
    portraits.succeed(&format!("{distil} first"));
    // There is no teacher in that folder.
    portraits.succeed(&format!("{distil} second --teacher photos"));
    let weights =
        |model: &str| std::fs::read(portraits.path(model).join("weights.safetensors")).unwrap();
    assert!(weights("first") == weights("second"));
    assert_contains(&portraits.fail(&format!("{distil} first")), &["not empty"]);

    let others = Portraits::new(22, 10);
    let doodle = json!({"size": 9, "parts": ["outline", "eye", "eye", "mouth"], "drawing":
        [[[1, 8, 8, 1, 1], [1, 1, 8, 8, 1]], [[3], [3]], [[6], [3]], [[3, 4, 6], [6, 7, 6]]]});
    portraits.write("doodles.ndjson", doodle.to_string());
    let train = "train pairs.csv --device cpu --steps 4 --batch 8 --meaning first --doodles doodles.ndjson --out model";
    assert_contains(
        &fail(&mut portraits.run(train)),
        &["already learned from these photos"],
    );
    json_of(
        portraits
            .run(train)
            .arg("--validation")
            .arg(others.path("drawings.ndjson")),
    );
    let search = |model: &str| {
        portraits.json(&format!(
            "search photos --words woman,man,hat,glasses --model {model}"
        ))["embedding"]
            .take()
    };
    assert_eq!(search("model"), search("first"));
}
