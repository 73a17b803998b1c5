//! The links that people are given: what they show, when they end, and opening one in a browser.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::process::{Command, Stdio};

use serde_json::{Value, json};
use sketchless_core::prepass::Frame;
use sketchless_core::protocol::ServerMessage;

use crate::stream::{message, receive};
use crate::support::server::{A_LINE, Running, Server, outcome};
use crate::support::{JsonExt, Portraits, sketchless, wait_until};

fn key_in(link: &str) -> String {
    link.split_once("key=").unwrap().1.into()
}

/// All that the routes of searching tell this key.
fn everything_told(server: &Server, key: &str, sketch: &[u8]) -> String {
    let gets = ["gallery", "portrait", "map"]
        .map(|route| outcome(server.get(&format!("/api/v1/{route}?key={key}"))));
    let posts =
        [A_LINE.as_bytes(), sketch].map(|body| server.search_with(&format!("key={key}"), body));
    assert!(gets.iter().chain(&posts).all(|(status, _)| *status == 200));
    let mut stream = server.open_stream_with(&format!("key={key}"));
    let ServerMessage::Hello { frame, .. } = receive(&mut stream) else {
        panic!("no hello")
    };
    stream
        .send(message(1, Frame(vec![9; frame.byte_count()])))
        .unwrap();
    let streamed = [(); 2].map(|()| receive(&mut stream));
    assert!(matches!(streamed[1], ServerMessage::Answer(_)));
    format!("{gets:?}{posts:?}{streamed:?}")
}

#[test]
fn a_link_shows_captions_and_ids_and_no_file_name_unless_names_are_asked_for() {
    let portraits = Portraits::new(0, 2);
    portraits.rename("portrait-001.png", "Ada Lovelace.png");
    let server = portraits.start("serve photos --data data");
    server.set_caption("portrait-002.png", "In blue");
    let sketch = fs::read(portraits.path("sketches/portrait-001.png")).unwrap();
    let gallery = |arguments: &str| portraits.json(&format!("gallery {arguments} --data data"));
    let by_command = |flag| {
        key_in(gallery(&format!("link default --public-url http://a.test {flag}"))["link"].text())
    };
    let by_page = |body: &str| {
        server.admin("POST /default/keys", body)["key"]
            .text()
            .to_owned()
    };
    for (key, has_names) in [
        (key_in(&server.link), false),
        (by_command(""), false),
        (by_page("{}"), false),
        (by_command("--names"), true),
        (by_page(r#"{"names": true}"#), true),
        (gallery("key default")["key"].text().into(), true),
    ] {
        let told = everything_told(&server, &key, &sketch);
        assert!(
            told.contains("In blue") && told.contains(".png") == has_names,
            "{told}"
        );
    }

    // An id serves wherever a name does, and outlasts the name. A name cannot be guessed at.
    let key = key_in(&server.link);
    let portrait =
        |photo: &str| outcome(server.get(&format!("/api/v1/portrait?key={key}&photo={photo}")));
    let id = server.portrait("Ada Lovelace.png")["id"].take();
    assert_eq!(portrait("Ada%20Lovelace.png").0, 422);
    portraits.rename("Ada Lovelace.png", "001.png");
    wait_until("it is renamed", || server.portrait("001.png")["id"] == id);
    assert_eq!(portrait(id.text()).1["photo"], id);
    let steered = |photo: &Value| {
        let mut request: Value = A_LINE.parse().unwrap();
        (request["more"], request["target"]) = (json!([{"photo": photo}]), json!({"photo": photo}));
        server.search_with(&format!("key={key}"), request.to_string())
    };
    assert!(steered(&id).1["rank"].is_u64());
    assert_eq!(steered(&json!("001.png")).0, 422);
}

#[test]
fn an_end_date_holds_for_the_link_that_was_handed_out_and_never_stops_the_server() {
    let portraits = Portraits::new(0, 1);
    let serve = |flags: &str| portraits.run(&format!("serve photos --data data {flags}"));
    let key = key_in(&Server::start(&mut serve("")).link);
    let server = Server::start(&mut serve("--until 2999-12-31"));
    assert_eq!(key_in(&server.link), key);
    assert_eq!(
        server.admin("GET /default/keys", "")[0]["until"],
        "2999-12-31"
    );
    drop(server);
    let server = Server::start(&mut serve(""));
    assert!(server.log().contains("printed earlier still works"));
    let key = key_in(&server.link);
    drop(server);

    let (_late, mut log) = Running::with_log(&mut serve("--until 2020-01-01 --port 0"));
    for words in ["The link ended on 2020-01-01", "Ready, with"] {
        assert!(log.any(|line| line.contains(words)), "{words}");
    }
    let keys = portraits.json("gallery keys default --data data");
    assert!(keys[1]["key"] == key && keys[1]["ended"] == true, "{keys}");
}

#[test]
fn a_link_works_through_its_last_day_and_no_longer() {
    let portraits = Portraits::new(0, 1);
    let server = portraits.start("serve photos --data data --until 2999-12-31");
    for day in ["2020-01-01", "2999-02-30", "31/12/2999", "now"] {
        let refusal = portraits.fail(&format!("gallery key default --data data --until {day}"));
        assert!(refusal.contains("YYYY-MM-DD"), "{refusal}");
    }
    let (key, store) = (key_in(&server.link), portraits.path("data/sketchless.db"));
    let answer_when_it_ends = |offset: &str| {
        let store = rusqlite::Connection::open(&store).unwrap();
        let sql = "UPDATE keys SET until = date('now', 'localtime', ?) WHERE until IS NOT NULL";
        store.execute(sql, [offset]).unwrap();
        outcome(server.get(&format!("/api/v1/gallery?key={key}")))
    };
    let mut stream = server.open_stream_with(&format!("key={key}"));
    assert_eq!(answer_when_it_ends("+0 days").0, 200);
    let (status, error) = answer_when_it_ends("-1 day");
    assert!(status == 401 && error["error"].text().contains("ended on"));
    assert!(
        std::iter::from_fn(|| stream.read().ok()).any(|it| it.to_string().contains("ended on"))
    );
}

#[test]
fn a_person_at_a_desktop_gets_the_link_in_a_browser_by_way_of_a_private_file() {
    let home = Portraits::new(0, 1);
    home.write(
        "browser",
        "#!/bin/sh\n{ echo \"$1\"; stat -c %a \"$1\"; cat \"$1\"; } > opening; mv opening opened",
    );
    fs::set_permissions(home.path("browser"), fs::Permissions::from_mode(0o755)).unwrap();
    let at_desktop = |command: &mut Command| {
        command
            .env("HOME", home.path(""))
            .env("BROWSER", home.path("browser"));
        command
            .env("DISPLAY", ":99")
            .env_remove("SSH_CONNECTION")
            .current_dir(home.path(""));
    };
    let mut piped = home.run("serve photos --data data");
    at_desktop(&mut piped);
    let key = key_in(&Server::start(&mut piped).link);
    assert!(!home.path("opened").exists());

    let serve = format!(
        "exec '{}' serve photos --data data --port 0",
        sketchless().get_program().display()
    );
    let mut terminal = Command::new("script");
    at_desktop(terminal.args(["--quiet", "--command", &serve, "/dev/null"]));
    let mut terminal = Running::spawn(terminal.stdin(Stdio::piped()).stdout(Stdio::null()));
    wait_until("the browser is started", || home.path("opened").exists());
    let opened = home.read("opened");
    let [file, mode, page] = Vec::from_iter(opened.lines())[..] else {
        panic!("{opened}")
    };
    assert!(
        !file.contains(&key) && mode == "600" && page.contains(&format!("/?key={key}\"")),
        "{opened}"
    );
    wait_until("it has started", || {
        home.succeed("doctor --data data --port 0")
            .contains("a server is using it")
    });
    std::io::Write::write_all(terminal.0.stdin.as_mut().unwrap(), b"\x03").unwrap();
    wait_until("Ctrl+C has removed the file", || !fs::exists(file).unwrap());
}
