//! Erasing one person, by command.

use std::fs;

use serde_json::Value;

use crate::support::disk::holds;
use crate::support::{
    JsonExt, Portraits, assert_contains, edited, fail, json_of, retagged, succeed, wait_until,
};

#[test]
fn a_person_is_erased_from_every_gallery_and_the_receipt_says_what_remains() {
    let portraits = Portraits::new(0, 30);
    let gallery = |arguments: &str| portraits.run(&format!("gallery --data data {arguments}"));
    fs::create_dir(portraits.path("trip")).unwrap();
    portraits.write("trip/group.png", portraits.side_by_side(&[5, 0, 6]));
    portraits.write("upload.jpg", edited(&portraits.photo(0), 3));
    succeed(&mut gallery("create trip trip"));
    succeed(&mut gallery("add trip upload.jpg photos/portrait-009.png"));
    let server = portraits.start("serve photos --data data");
    wait_until("both are indexed", || server.photos_in("trip").len() == 3);
    server.set_caption("portrait-001.png", "Ada Lovelace");
    server.record("portrait-001.png", 1);
    server.record("portrait-002.png", 2);
    server.admin("DELETE /default/photos?photo=portrait-030.png", "");

    let found = json_of(&mut gallery(
        "look-alikes default portrait-001.png --limit 2",
    ));
    let hers = [&found[0], &found[2], &found[3]];
    let mut names = hers.map(|face| face["photo"].text());
    names.sort_unstable();
    assert_eq!(
        names,
        [".uploads/upload.jpg", "group.png", "portrait-001.png"]
    );
    let crops = hers.map(|face| server.thumbnail(face));
    let erase = format!("erase {}", hers.map(|face| face["id"].text()).join(" "));
    let preview = fail(&mut gallery(&erase));
    assert_contains(&preview, &["This will be erased", "1 recorded drawing"]);
    assert!(
        crops
            .iter()
            .all(|crop| holds(&portraits.path("data"), crop))
    );

    let receipt = json_of(&mut gallery(&format!("{erase} --yes")));
    assert_eq!(receipt["went"].items().len(), 3);
    for remaining in [
        "photos/portrait-001.png is still",
        "trip/group.png is still",
        "Left out in photos lists 1 photo that",
        "Backups",
    ] {
        assert!(
            receipt["remains"].to_string().contains(remaining),
            "{receipt}"
        );
    }
    let upload = fs::read(portraits.path("upload.jpg")).unwrap();
    let is_gone = || {
        !crops
            .iter()
            .chain([&upload])
            .any(|file| holds(&portraits.path("data"), file))
    };
    wait_until("her faces have left the disk", is_gone);
    assert!(
        !fs::read(portraits.path("data/sketchless.db"))
            .unwrap()
            .windows(12)
            .any(|it| it == b"Ada Lovelace")
    );
    assert_eq!(
        crate::decisions::exported(&server),
        [(2, "portrait-002.png".into())]
    );
    assert!(fail(&mut gallery(&format!("{erase} --yes"))).contains("no gallery has the face"));
    for copy in [
        upload.clone(),
        retagged(&upload, 1),
        edited(&portraits.photo(0), 1),
    ] {
        let (status, refusal) = server.administer("POST /trip/photos?photo=again.jpg", copy);
        assert_eq!(status, 409, "{refusal}");
    }
    assert_eq!(
        server
            .administer("POST /trip/restore?photo=group.png", "")
            .0,
        404
    );
    assert_eq!(
        server.admin("GET /trip/photos?find=group", "")[0]["removed_faces"],
        0
    );
    assert_eq!(
        server.admin("GET /default/left-out", "")["photos"][1]["reason"],
        "erased"
    );
    drop(server);

    // Neither new tags, nor a new gallery of the same folder, nor another framing brings her back.
    let group = portraits.path("trip/group.png");
    fs::write(&group, retagged(&fs::read(&group).unwrap(), 1)).unwrap();
    portraits.write("trip/saved-again.jpg", edited(&portraits.photo(0), 1));
    succeed(&mut gallery("create again photos"));
    let server = portraits.start("serve trip --data data");
    wait_until("it is indexed", || server.photos_in("again").len() >= 28);
    let faces = |listed: Value| listed[0]["faces"].items().len();
    assert_eq!(faces(server.admin("GET /default/photos", "")), 2);
    assert!(
        !server
            .photos_in("again")
            .contains(&"portrait-001.png".into())
            && is_gone()
    );
    drop(server);
    let server = portraits.start("serve trip --data data --framing photo");
    assert!(server.photos_in("default").is_empty());
}
