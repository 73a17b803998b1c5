//! Puts the same files that are served into a page that makes no request.
//!
//! Each module becomes a `data:` address. A page's modules find each other through an import map. A
//! worker has no such map, so its modules hold each other's addresses.

use std::collections::BTreeMap;

use anyhow::Result;
use base64::prelude::*;
use maud::{PreEscaped, html};
use serde_json::json;
use sketchless_engine::StoredModel;
use sketchless_lesson::{json_script, standalone_page};
use sketchless_service::portable_model;

pub fn lesson_runtime() -> String {
    let styles = ["page.css", "lesson/page.css"];
    runtime(
        "lesson/page.js",
        "lesson/worker.js",
        &styles,
        &["client_bg.wasm", "search-worker_bg.wasm"],
    )
}

pub fn maker_page(model: &StoredModel) -> Result<String> {
    let (model, photo_weights) = portable_model(model)?;
    let styles = [
        "canvas/styles/base.css",
        "admin/style.css",
        "lesson/form.css",
        "maker/page.css",
    ];
    let body = html! {
        (PreEscaped(runtime("maker/page.js", "maker/worker.js", &styles, &["maker-worker_bg.wasm"])))
        (json_script("lesson-runtime", &lesson_runtime()))
        (json_script("model", &model))
        (json_script("photo-model", &(photo_weights, model.framing)))
    };
    Ok(standalone_page("sketchless lesson maker", false, body))
}

fn runtime(entry: &str, worker: &str, styles: &[&str], wasm: &[&str]) -> String {
    let (mut imports, mut waiting) = (BTreeMap::new(), vec![entry.to_owned()]);
    while let Some(name) = waiting.pop() {
        imports.entry(mapped(&name)).or_insert_with(|| {
            module_address(&name, &mut |imported| {
                waiting.push(imported.into());
                mapped(imported)
            })
        });
    }
    let of_canvas = super::names().filter(|name| name.starts_with("canvas/styles/"));
    let mut files = BTreeMap::from_iter(of_canvas.map(|name| (name.to_string(), text(&name))));
    files.extend(
        wasm.iter()
            .map(|&name| (name.into(), BASE64_STANDARD.encode(bytes(name)))),
    );
    files.insert("worker".into(), worker_address(worker));
    let elements = html! {
        @for name in styles { style { (PreEscaped(text(name))) } }
        (json_script("files", &files))
        script type="importmap" { (PreEscaped(json!({"imports": imports}).to_string())) }
        script type="module" { (PreEscaped(format!("import {:?};", mapped(entry)))) }
    };
    elements.into_string()
}

fn mapped(name: &str) -> String {
    format!("sketchless/{name}")
}

fn worker_address(name: &str) -> String {
    module_address(name, &mut worker_address)
}

/// `link` is given the name of each module that this one imports, and says what to import in its place.
fn module_address(name: &str, link: &mut dyn FnMut(&str) -> String) -> String {
    let linked = |line: &str| match line.split('"').collect::<Vec<_>>()[..] {
        [before, path, ";"] if before.starts_with("import ") => {
            format!("{before}\"{}\";\n", link(&resolved(name, path)))
        }
        _ => format!("{line}\n"),
    };
    let source = String::from_iter(text(name).lines().map(linked));
    format!(
        "data:text/javascript;charset=utf-8;base64,{}",
        BASE64_STANDARD.encode(source)
    )
}

fn resolved(importer: &str, path: &str) -> String {
    let mut parts = Vec::from_iter(importer.split('/'));
    for part in [".."].into_iter().chain(path.split('/')) {
        match part {
            "." => {}
            ".." => drop(parts.pop()),
            name => parts.push(name),
        }
    }
    parts.join("/")
}

fn bytes(name: &str) -> Vec<u8> {
    let file = super::get(name).unwrap_or_else(|| panic!("{name} is built in"));
    file.data.into()
}

fn text(name: &str) -> String {
    String::from_utf8(bytes(name)).expect("scripts and styles are UTF-8")
}
