//! How long an administrator waits for an edit, which searchers see before it is answered.

use std::time::Instant;

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};

use super::report::Latencies;
use super::server::Server;

const GALLERY: &str = "api/v1/admin/galleries/default";

/// Each round captions one photo, removes the face of another and deletes a third.
pub fn run(server: &Server, rounds: usize) -> Result<Latencies> {
    let before = server.photos()?;
    let listed = server.get(&format!("{GALLERY}/photos?offset={}", before / 2))?;
    let listed = listed.as_array().context("no photos were listed")?;
    let (trios, _) = listed.as_chunks();
    let timed = |method, path: &str, photo: &Value, body| {
        let (id, began) = (photo["id"].as_str().unwrap_or_default(), Instant::now());
        server.admin(method, &format!("{GALLERY}/{path}photo={id}"), body)?;
        anyhow::Ok(began.elapsed().as_secs_f32() * 1e3)
    };
    let round = |[first, second, third]: &[Value; 3]| {
        Ok([
            timed("PATCH", "photos?", first, json!({"caption": "Ada"}))?,
            timed("DELETE", "faces?face=0&", second, Value::Null)?,
            timed("DELETE", "photos?", third, Value::Null)?,
        ])
    };
    let times: Vec<_> = (trios.iter().take(rounds).map(round)).collect::<Result<_>>()?;
    let is_shown = server.photos()? + times.len() <= before;
    ensure!(is_shown && !times.is_empty(), "no edit reached searchers");
    let requests = ["caption", "remove a face", "delete a photo"];
    Ok(Latencies::of(requests, &times))
}
