//! A snapshot with edits must be indistinguishable from one that was loaded after them.

use rand::RngExt;
use serde_json::{Value, json};
use sketchless_core::embedding::with_unit_length;
use sketchless_core::ids::{PhotoId, ThumbnailId};
use sketchless_core::protocol::{FaceName, Query};
use sketchless_core::random::random;
use sketchless_core::search::{EmbeddedQuery, Face, Naming, Photos, Search, ShownPhoto, Snapshot};

fn loaded(all: &[ShownPhoto]) -> Snapshot {
    let mut photos = Photos::default();
    all.iter().for_each(|photo| photos.add(photo.clone()));
    Snapshot::new(photos, Default::default(), |id| id.to_string())
}

/// All that a searcher can learn of a gallery and of one of its faces.
fn seen(snapshot: &Snapshot, photo: &ShownPhoto, face: &Face) -> Value {
    let (naming, ink) = (Naming::FileNames, Some(vec![0.6, 0.0, 0.8]));
    let name = FaceName {
        photo: photo.name.clone(),
        face: face.number.into(),
    };
    let portrait = snapshot.portrait(&name, naming).ok();
    let query = Query {
        k: Some(100.0),
        map: true,
        target: portrait.as_ref().map(|_| name),
        ..Query::default()
    };
    let search = Search::new(
        snapshot,
        &query,
        EmbeddedQuery {
            ink,
            ..Default::default()
        },
        naming,
    )
    .unwrap();
    let any = |random| snapshot.any_portrait(random, &photo.name, naming).ok();
    json!([
        search.answer(None).unwrap(),
        portrait,
        snapshot.count(),
        snapshot.preview(naming),
        snapshot.map(),
        snapshot.face_with(face.thumbnail).is_some(),
        Vec::from_iter((0..30).map(any)),
    ])
}

#[test]
fn an_edited_snapshot_answers_as_a_new_one_does() {
    let mut random = random(0, 0);
    let mut face = |id: i64, number: u16| {
        let (thumbnail, place) = (ThumbnailId::of(&[id as u8, number as u8]), [0.0; 4]);
        let embedding = (0..3).map(|_| random.random_range(-1.0..1.0)).collect();
        (
            Face {
                number,
                thumbnail,
                place,
            },
            with_unit_length(embedding),
        )
    };
    let photo = |id| ShownPhoto {
        id: PhotoId(99 - id),
        name: format!("{id:02}.jpg"),
        caption: Some("first".into()),
        faces: vec![face(id, 0), face(id, 1)],
    };
    let first: Vec<_> = (0..30).map(photo).collect();
    let (mut photos, mut edited) = (first.clone(), loaded(&first));
    for turn in 0..150 {
        let at = random.random_range(0..photos.len());
        photos[at] = first[at].clone();
        photos[at].faces.retain(|_| random.random());
        photos[at].caption = random.random_bool(0.5).then(|| format!("edit {turn}"));
        assert!(edited.apply_edit(photos[at].clone()));
        let [edited, new] =
            [&edited, &loaded(&photos)].map(|it| seen(it, &first[at], &first[at].faces[0].0));
        assert_eq!(edited, new, "after edit {turn}");
    }
    assert!(!loaded(&first[1..]).apply_edit(first[0].clone()));
}
