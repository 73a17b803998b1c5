//! Damaged stores, and models that cannot be trusted.

use std::fs;
use std::path::Path;

use serde_json::{Value, json};

use crate::support::server::{A_LINE, ADMIN_KEY, Server, agent};
use crate::support::{JsonExt, Portraits, wait_until};
use crate::tuning::{download, unzipped, zip_of};

const SERVE: &str = "serve photos --data data --port 0";

/// The built-in model, as its card's text and its weights.
fn model_of(server: &Server) -> (String, Vec<u8>) {
    let archive = download(server, "model");
    let card = String::from_utf8(unzipped(&archive, "model.json")).unwrap();
    (card, unzipped(&archive, "weights.safetensors"))
}

/// The card with the checksum that the docs describe.
fn signed(card: &str, weights: &[u8]) -> String {
    let (_, rest) = card.split_once(r#""architecture":"#).unwrap();
    let mut values = serde_json::Deserializer::from_str(rest).into_iter::<Value>();
    values.next();
    let architecture: String = rest[..values.byte_offset()].split_whitespace().collect();
    let checksum = blake3::hash(&[architecture.as_bytes(), weights].concat());
    let old = card.parse::<Value>().unwrap()["blake3"].take();
    card.replace(old.text(), &checksum.to_hex())
}

fn with_nan(weights: &[u8], tensor: &str) -> Vec<u8> {
    let length = u64::from_le_bytes(*weights.first_chunk().unwrap()) as usize;
    let header: Value = serde_json::from_slice(&weights[8..8 + length]).unwrap();
    let at = 8 + length + header[tensor]["data_offsets"][0].as_u64().unwrap() as usize;
    [&weights[..at], &[0, 0x7e], &weights[at + 2..]].concat()
}

#[test]
fn a_model_with_a_wild_number_or_a_broken_encoder_is_refused() {
    let server = Server::of_sample(1);
    let ((card, weights), before) = (model_of(&server), server.post_search(A_LINE));
    let assert_refused = |card: &str, weights: &[u8], words: &str| {
        let (status, error) =
            server.administer("PUT /default/model", zip_of(card.as_bytes(), weights));
        assert!(
            status == 422 && error["error"].text().contains(words),
            "{words}: {error}"
        );
    };
    for (field, usual, wild, words) in [
        ("photo_side", "72", "1000000", "photo_side is 1000000"),
        ("photo_side", "72", "200", "do not fit"),
        ("side", "64", "0", "side is 0"),
        ("line_width", "1.2", "1e30", "line_width"),
        ("stride", "2", "0", "stride is 0"),
        ("channels", "32", "18446744073709551615", "channels"),
        ("embedding_size", "80", "0", "embedding_size is 0"),
        ("photo_side", "161", "160", "multiple of 32"),
        ("words_weight", "4.5", "-1", "words_weight"),
        ("damped_directions", "8", "0", "damped_directions"),
    ] {
        let changed = card.replacen(
            &format!(r#""{field}": {usual}"#),
            &format!(r#""{field}": {wild}"#),
            1,
        );
        assert_refused(&signed(&changed, &weights), &weights, words);
    }
    for cell_side in [0, 1, 48, 128] {
        let hog = json!({"kind": "hog", "hog": {"frame": {"side": 128, "line_width": 1.5}, "cell_side": cell_side}});
        let card = json!({"format": 3, "architecture": hog, "blake3": "none", "training": null});
        assert_refused(&signed(&card.to_string(), &[]), &[], "cell_side");
    }
    for tensor in [
        "photo.head.weight",
        "photo.blocks.0.conv.weight",
        "sketch.head.weight",
        "meaning.photo.output.bias",
        "meaning.photo.backbone.blocks.0.0.depthwise.conv.weight",
        "meaning.words",
        "damping",
    ] {
        let weights = with_nan(&weights, tensor);
        assert_refused(&signed(&card, &weights), &weights, "not finite");
    }
    assert_refused(&(card + &" ".repeat(17 << 20)), &weights, "over 16 MiB");
    assert_eq!(server.post_search(A_LINE), before);
}

#[test]
fn a_models_checksum_is_of_its_stored_text_whatever_this_release_would_write() {
    let portraits = Portraits::new(0, 1);
    let server = Server::of_folder(&portraits.path("photos"));
    let ((card, weights), expected) = (model_of(&server), server.post_search(A_LINE).1);
    let with_new_field = signed(
        &card.replace(r#""photo_side""#, r#""note": 1, "photo_side""#),
        &weights,
    );
    let sorted = card.parse::<Value>().unwrap().to_string();
    portraits.write("line.json", A_LINE);
    portraits.write("weights.safetensors", &weights);
    for card in [
        &with_new_field,
        &format!("\u{feff}{}", card.replace('\n', "\r\n")),
        &sorted,
    ] {
        portraits.write("model.json", card);
        assert_eq!(
            portraits.json("search line.json photos --model ."),
            expected
        );
    }
    server.admin(
        "PUT /default/model",
        zip_of(with_new_field.as_bytes(), &weights),
    );
    wait_until("it is stored as it came", || {
        model_of(&server).0 == with_new_field
    });
}

/// Flips one bit where the database has a piece from the middle of `file`.
fn flip_a_bit(database: &Path, file: &[u8]) {
    let mut bytes = fs::read(database).unwrap();
    let found = [0, 100].into_iter().find_map(|offset| {
        let piece = &file[file.len() / 2 + offset..][..32];
        bytes.windows(32).position(|window| window == piece)
    });
    bytes[found.unwrap()] ^= 1;
    fs::write(database, bytes).unwrap();
}

/// Ends the server with all of the store in one file.
fn stop(server: Server, portraits: &Portraits) -> std::path::PathBuf {
    drop(server);
    portraits.succeed("gallery list --data data");
    portraits.path("data/sketchless.db")
}

fn assert_told(portraits: &Portraits, words: &str) {
    let doctor = portraits
        .run("doctor --data data --port 0")
        .output()
        .unwrap();
    let backup = portraits.fail("gallery backup copy --data data");
    assert!(!doctor.status.success() && !portraits.path("copy/sketchless.db").exists());
    for said in [String::from_utf8(doctor.stdout).unwrap(), backup] {
        assert!(
            said.contains("data/sketchless.db") && said.contains(words),
            "{said}"
        );
    }
}

#[test]
fn a_damaged_copy_of_the_built_in_model_is_told_and_then_mended() {
    let portraits = Portraits::new(0, 2);
    let server = portraits.start(SERVE);
    let ((_, weights), before) = (model_of(&server), server.post_search(A_LINE));
    flip_a_bit(&stop(server, &portraits), &weights);
    assert_told(&portraits, "starting the server mends");
    assert_eq!(portraits.start(SERVE).post_search(A_LINE), before);
    crate::store::assert_sound(&portraits);
}

#[test]
fn a_gallery_whose_model_fails_falls_back_to_the_servers_and_says_so() {
    let portraits = Portraits::new(0, 2);
    let (card, weights) = model_of(&Server::of_sample(1));
    let serve = || portraits.start(&format!("{SERVE} --model hog"));
    let server = serve();
    let own = server.post_search(A_LINE);
    let upload = |server: &Server| {
        server.admin("PUT /default/model", zip_of(card.as_bytes(), &weights));
        wait_until("it has switched", || server.post_search(A_LINE) != own);
    };
    upload(&server);
    flip_a_bit(&stop(server, &portraits), &weights);
    let server = serve();
    assert_eq!(server.post_search(A_LINE), own);
    assert!(server.log().contains("falls back to the server's"));
    assert!(
        server.admin("GET", "")[0]["model_failure"]
            .text()
            .contains("damaged")
    );
    upload(&server);
    assert!(server.admin("GET", "")[0]["model_failure"].is_null());
}

#[test]
fn a_damaged_upload_or_database_is_told_and_a_damaged_crop_is_made_again() {
    let (portraits, upload) = (Portraits::new(0, 2), Portraits::new(1, 1).photo(0));
    let server = portraits.start(SERVE);
    server.admin("POST /default/photos?photo=up.png", &upload);
    let crop = server.thumbnail(&server.portrait("portrait-001.png"));
    let database = stop(server, &portraits);
    flip_a_bit(&database, &upload);
    flip_a_bit(&database, &crop);
    assert_told(&portraits, "up.png of photos");
    portraits.succeed("gallery remove default .uploads/up.png --data data");
    crate::store::assert_sound(&portraits);
    let server = portraits.start(SERVE);
    assert_eq!(server.thumbnail(&server.portrait("portrait-001.png")), crop);

    let whole = fs::read(stop(server, &portraits)).unwrap();
    for length in [whole.len() / 2, 1, 0] {
        fs::write(&database, &whole[..length]).unwrap();
        assert_told(&portraits, "restore a backup");
        assert!(portraits.fail(SERVE).contains("restore a backup"));
        assert_eq!(database.metadata().unwrap().len(), length as u64);
    }
}

#[test]
fn a_database_error_is_not_taken_for_a_wrong_key_or_an_unknown_gallery() {
    let portraits = Portraits::new(0, 1);
    let server = portraits.start(SERVE);
    let statuses = || {
        [server.key(), ADMIN_KEY].map(|key| {
            let request = agent().get(server.url("/api/v1/gallery?gallery=photos"));
            let request = request.header("authorization", format!("Bearer {key}"));
            request.call().unwrap().status().as_u16()
        })
    };
    assert_eq!(statuses(), [200, 200]);
    let database = rusqlite::Connection::open(portraits.path("data/sketchless.db")).unwrap();
    (database.execute_batch("ALTER TABLE galleries RENAME can_roll_back TO damaged")).unwrap();
    assert_eq!(statuses(), [500, 500]);
}
