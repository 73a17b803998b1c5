use serde_json::{Value, json};

use crate::page::{open, settled_matches, shown_photos};
use crate::support::browser::WebGpu;
use crate::support::server::{Server, serve_sample};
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
fn the_page_steers_and_takes_verdicts_back() {
    let server = Server::of_sample(40);
    let browser = open(&server, WebGpu::NoAdapter);
    assert!(browser.texts("#photos .more").is_empty());
    browser.draw(&vec![
        [0.3, 0.3],
        [0.32, 0.6],
        [0.5, 0.77],
        [0.68, 0.6],
        [0.7, 0.3],
    ]);
    let plain = settled_matches(&browser);
    let not_the_best = format!("#photos li[data-photo='{}'] .less", plain[0]);

    browser.click(&not_the_best);
    let without_first = settled_matches(&browser);
    assert!(!without_first.contains(&plain[0]));
    assert!(browser.has("#photos .less:focus"));
    let last = shown_photos(&browser).remove(9);
    browser.click("#photos li:last-child .more");
    let with_both = settled_matches(&browser);
    assert_eq!(with_both[0], last);
    browser.screenshot("steered");

    browser.click("#verdicts .more");
    assert_eq!(settled_matches(&browser), without_first);
    for expected in [&with_both, &without_first, &plain] {
        browser.click("#undo");
        assert_eq!(&settled_matches(&browser), expected);
    }
    assert!(!browser.has("#verdicts button"));

    // The next drawing starts with no verdicts, and undoing the clearing brings them back.
    browser.click(&not_the_best);
    browser.click("#clear");
    browser.wait_for("#verdicts:empty");
    browser.click("#undo");
    assert_eq!(settled_matches(&browser), without_first);
}

#[test]
fn verdicts_on_photos_that_have_gone_are_dropped() {
    let data = tempfile::tempdir().unwrap();
    let server = Server::start(serve_sample(9).arg("--data").arg(data.path()));
    let port = server.port().to_owned();
    let browser = open(&server, WebGpu::NoAdapter);
    browser.draw(&vec![[0.3, 0.3], [0.5, 0.77]]);
    settled_matches(&browser);
    browser.click("#photos li[data-photo='portrait-009.png'] .more");
    browser.wait_for("#verdicts button");
    drop(server);
    let _server = Server::start(
        serve_sample(3)
            .args(["--port", &port, "--data"])
            .arg(data.path()),
    );
    browser.wait_for("#verdicts:empty");
    assert_eq!(settled_matches(&browser).len(), 3);
}
