//! Captions, deletions and recordings stay with their photo, whatever happens to files and folders.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::process::Command;

use rand::rngs::ChaCha8Rng;
use rand::seq::{IteratorRandom, SliceRandom};
use rand::{RngExt, SeedableRng};
use serde_json::Value;

use crate::support::disk::holds;
use crate::support::server::Server;
use crate::support::{JsonExt, Portraits, edited, retagged, succeed, wait_until};
use crate::tuning::{download, unzipped};

/// The mark of each exported recording, with the name of its photo's file.
pub fn exported(server: &Server) -> Vec<(usize, String)> {
    let archive = download(server, "recordings.zip");
    let lines = String::from_utf8(unzipped(&archive, "drawings.ndjson")).unwrap();
    let read = |line: Value| {
        let mark = line["drawing"][0][0][0].number().round() as usize;
        (mark, line["source"].text().into())
    };
    lines
        .lines()
        .map(|line| read(line.parse().unwrap()))
        .collect()
}

/// Each shown photo's name and caption.
fn captions(server: &Server) -> BTreeMap<String, Option<String>> {
    let listed = server.admin("GET /default/photos", "");
    let pair = |photo: &Value| {
        (
            photo["photo"].text().into(),
            photo["caption"].as_str().map(Into::into),
        )
    };
    listed.items().map(pair).collect()
}

/// A folder, and what is true of the people in it.
struct Class {
    portraits: Portraits,
    random: ChaCha8Rng,
    /// By file name.
    people: BTreeMap<String, usize>,
    /// The people who are not in the folder now.
    outside: BTreeSet<usize>,
    captioned: BTreeSet<usize>,
    deleted: BTreeSet<usize>,
    recorded: BTreeSet<usize>,
}

impl Class {
    const PEOPLE: usize = 14;

    fn new(seed: u64) -> Self {
        let mut class = Self {
            portraits: Portraits::new(30 + seed, Self::PEOPLE),
            random: ChaCha8Rng::seed_from_u64(seed),
            people: BTreeMap::new(),
            outside: (0..Self::PEOPLE).collect(),
            captioned: BTreeSet::new(),
            deleted: BTreeSet::new(),
            recorded: BTreeSet::new(),
        };
        fs::create_dir(class.portraits.path("class")).unwrap();
        (0..8).for_each(|number| class.bring_in(format!("{number:03}.jpg")));
        class
    }

    fn path(&self, name: &str) -> std::path::PathBuf {
        self.portraits.path("class").join(name)
    }

    fn any_file(&mut self) -> (String, usize) {
        let (name, &person) = self.people.iter().choose(&mut self.random).unwrap();
        (name.clone(), person)
    }

    /// Someone else comes under this name, with the tags or without the edits that they last had.
    fn bring_in(&mut self, name: String) {
        let person = *self.outside.iter().choose(&mut self.random).unwrap();
        self.outside.remove(&person);
        let photo = retagged(
            &self.portraits.photo(person),
            self.random.random_range(0..2),
        );
        fs::write(self.path(&name), photo).unwrap();
        self.outside.extend(self.people.insert(name, person));
    }

    fn rename_all(&mut self, names: Vec<String>) {
        let before = std::mem::take(&mut self.people);
        for (name, person) in &before {
            fs::rename(self.path(name), self.path(&format!(".{person}"))).unwrap();
        }
        for (name, person) in names.into_iter().zip(before.into_values()) {
            fs::rename(self.path(&format!(".{person}")), self.path(&name)).unwrap();
            self.people.insert(name, person);
        }
    }

    fn change_files(&mut self) -> &'static str {
        let ((name, person), mut names) =
            (self.any_file(), Vec::from_iter(self.people.keys().cloned()));
        match self.random.random_range(0..6) {
            0 => {
                names.shuffle(&mut self.random);
                self.rename_all(names);
                "swap"
            }
            1 if names.len() > 5 => {
                fs::remove_file(self.path(&name)).unwrap();
                self.outside.extend(self.people.remove(&name));
                let renumbered = (1..names.len()).map(|number| format!("{number:03}.jpg"));
                self.rename_all(renumbered.collect());
                "take out and renumber"
            }
            2 => {
                let tag = self.random.random_range(2..1000);
                let photo = retagged(&fs::read(self.path(&name)).unwrap(), tag);
                fs::write(self.path(&name), photo).unwrap();
                "tag"
            }
            3 => {
                let amount = self.random.random_range(0..4);
                let photo = edited(&self.portraits.photo(person), amount);
                fs::write(self.path(&name), photo).unwrap();
                "edit"
            }
            4 => {
                self.bring_in(name);
                "replace"
            }
            _ => {
                self.rename_all(names.iter().map(|name| format!("x{name}")).collect());
                "rename"
            }
        }
    }

    fn decide(&mut self, server: &Server) {
        let (name, person) = self.any_file();
        if self.deleted.remove(&person) {
            server.admin(&format!("POST /default/restore?photo={name}"), "");
            wait_until("it is back", || server.portrait(&name)["id"].is_string());
        } else if self.random.random_ratio(1, 3) {
            server.admin(&format!("DELETE /default/photos?photo={name}"), "");
            self.deleted.insert(person);
            self.recorded.remove(&person);
        } else {
            server.set_caption(&name, &format!("person {person}"));
            self.captioned.insert(person);
            if self.recorded.insert(person) {
                server.record(&name, person);
            }
        }
    }

    /// Everyone who is not deleted is shown, with their own caption and recording and nobody else's.
    fn is_as(&self, server: &Server) -> bool {
        let shown = self
            .people
            .iter()
            .filter(|(_, person)| !self.deleted.contains(person));
        let caption = |person| {
            self.captioned
                .contains(person)
                .then(|| format!("person {person}"))
        };
        let expected: BTreeMap<_, _> = shown
            .clone()
            .map(|(name, person)| (name.clone(), caption(person)))
            .collect();
        let recordings = shown.filter(|(_, person)| self.recorded.contains(person));
        let recordings: BTreeSet<_> = recordings
            .map(|(name, &person)| (person, name.clone()))
            .collect();
        server.photos_in("default").iter().eq(expected.keys())
            && captions(server) == expected
            && BTreeSet::from_iter(exported(server)) == recordings
    }
}

fn follow_a_class(seed: u64) {
    let mut class = Class::new(seed);
    let start = |class: &Class| class.portraits.start("serve class --data data");
    let (mut server, mut history) = (start(&class), Vec::new());
    for turn in 0..14 {
        (0..2).for_each(|_| class.decide(&server));
        if turn % 4 == 3 {
            let rounds = server.log().matches("Ready, with").count();
            history.push(class.change_files());
            wait_until("the change is noticed", || {
                server.log().matches("Ready, with").count() > rounds
            });
        } else {
            drop(server);
            history.extend([class.change_files(), class.change_files(), "restart"]);
            server = start(&class);
        }
        wait_until(&format!("seed {seed} holds after {history:?}"), || {
            class.is_as(&server)
        });
    }
}

#[test]
fn no_run_of_renames_swaps_edits_deletions_and_restarts_moves_a_decision_to_another_person() {
    (0..3).for_each(follow_a_class);
}

/// Captions the first of four portraits, records a drawing of it and deletes the second.
fn decided() -> (Portraits, String) {
    let portraits = Portraits::new(5, 4);
    let server = portraits.start("serve photos --data data");
    server.set_caption("portrait-001.png", "Ada");
    server.set_caption("portrait-002.png", "Ben");
    server.record("portrait-001.png", 1);
    server.admin("DELETE /default/photos?photo=portrait-002.png", "");
    let key = server.link.split_once('?').unwrap().1.into();
    (portraits, key)
}

#[test]
fn a_folder_is_known_by_its_photos_when_it_is_moved_or_restored_elsewhere() {
    let (portraits, key) = decided();
    let assert_same_gallery = |arguments: &str, data: &str| {
        let server = portraits.start(&format!("serve {arguments} --data {data}"));
        assert_eq!(server.admin("GET", "").items().len(), 1, "{arguments}");
        assert!(server.link.ends_with(&key) && exported(&server).len() == 1);
        assert_eq!(server.photos_in("default"), [0, 2, 3].map(Portraits::name));
        assert_eq!(server.portrait("portrait-001.png")["caption"], "Ada");
    };
    fs::rename(portraits.path("photos"), portraits.path("moved")).unwrap();
    assert_same_gallery("moved", "data");

    portraits.succeed("gallery backup copy --data data");
    succeed(
        Command::new("cp")
            .current_dir(portraits.path(""))
            .args(["-r", "moved", "restored"]),
    );
    assert_same_gallery("restored", "copy");

    fs::rename(portraits.path("moved"), portraits.path("tagged")).unwrap();
    for file in fs::read_dir(portraits.path("tagged")).unwrap().flatten() {
        fs::write(file.path(), retagged(&fs::read(file.path()).unwrap(), 1)).unwrap();
    }
    assert_same_gallery("tagged", "data");

    fs::rename(portraits.path("tagged"), portraits.path("last")).unwrap();
    portraits.succeed("gallery move default last --data data");
    assert_same_gallery("last", "data");
}

#[test]
fn a_larger_folder_keeps_the_decisions_and_is_not_opened_by_the_old_link() {
    let (portraits, key) = decided();
    let others = Portraits::new(6, 5);
    fs::create_dir(portraits.path("school")).unwrap();
    fs::rename(portraits.path("photos"), portraits.path("school/a")).unwrap();
    fs::rename(others.path("photos"), portraits.path("school/b")).unwrap();
    let server = portraits.start("serve school --data data");
    assert!(server.log().contains("becomes a new gallery"));
    assert_eq!(server.status(&format!("/api/v1/gallery?{key}")), 403);
    let shown = captions(&server);
    assert!(
        shown.len() == 8 && !shown.contains_key("a/portrait-002.png"),
        "{shown:?}"
    );
    assert_eq!(shown["a/portrait-001.png"].as_deref(), Some("Ada"));
}

#[test]
fn restoring_brings_the_caption_back_and_a_file_that_is_away_is_in_no_export() {
    let (portraits, _) = decided();
    let server = portraits.start("serve photos --data data");
    server.admin("POST /default/restore?photo=portrait-002.png", "");
    wait_until("it is back", || {
        server.portrait("portrait-002.png")["caption"] == "Ben"
    });

    let face = server.thumbnail(&server.portrait("portrait-001.png"));
    portraits.rename("portrait-001.png", "../away.png");
    wait_until("its face has left the disk", || {
        !holds(&portraits.path("data"), &face)
    });
    assert!(exported(&server).is_empty());
    let left_out = portraits.json("gallery left-out default --data data");
    assert!(
        left_out["photos"][0]["reason"] == "missing" && left_out["photos"][0]["recordings"] == 1
    );

    portraits.rename("../away.png", "back.png");
    wait_until("its drawing is back", || {
        exported(&server) == [(1, "back.png".into())]
    });
    assert_eq!(server.portrait("back.png")["caption"], "Ada");
}

#[test]
fn a_removed_face_stays_out_when_an_edit_changes_the_order_of_the_faces() {
    let portraits = Portraits::new(0, 2);
    let group = |sides: [u32; 2]| {
        let mut group = image::RgbImage::from_pixel(900, 420, image::Rgb([200; 3]));
        for (index, side) in sides.into_iter().enumerate() {
            let photo = image::load_from_memory(&portraits.photo(index))
                .unwrap()
                .thumbnail(side, side);
            image::imageops::replace(&mut group, &photo.into_rgb8(), 450 * index as i64, 0);
        }
        fs::create_dir_all(portraits.path("class")).unwrap();
        group.save(portraits.path("class/group.png")).unwrap();
        portraits.start("serve class --data data")
    };
    let shown = |server: &Server| server.admin("GET /default/photos", "")[0]["faces"].take();
    let server = group([380, 280]);
    server.admin("DELETE /default/faces?photo=group.png&face=0", "");
    assert_eq!(shown(&server)[0]["face"], 1);
    drop(server);
    let faces = shown(&group([280, 380]));
    assert!(faces.items().len() == 1 && faces[0]["face"] == 0, "{faces}");
}

#[test]
fn decisions_hold_when_a_folder_is_moved_and_all_its_files_are_saved_again() {
    let portraits = Portraits::new(0, 3);
    let server = portraits.start("serve photos --data data");
    server.set_caption("portrait-001.png", "Ada");
    server.admin("DELETE /default/photos?photo=portrait-002.png", "");
    drop(server);
    fs::create_dir(portraits.path("moved")).unwrap();
    for index in 0..3 {
        let path = portraits.path("moved").join(Portraits::name(index));
        fs::write(path, edited(&portraits.photo(index), 1)).unwrap();
    }
    fs::remove_dir_all(portraits.path("photos")).unwrap();
    let server = portraits.start("serve moved --data data");
    let expected = [(0, Some("Ada".into())), (2, None)];
    assert_eq!(
        captions(&server),
        expected
            .map(|(index, caption)| (Portraits::name(index), caption))
            .into()
    );
}
