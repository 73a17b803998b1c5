//! Opens the link for a person who has started the server at a desktop.

use std::io::{IsTerminal, Write};
use std::time::Duration;

use anyhow::{Context, Result};
use maud::html;

/// Long enough for a browser to start and read the page that leads to the link.
const PAGE_LIFE: Duration = Duration::from_secs(60);

pub fn has_person_at_desktop() -> bool {
    let is_set = |name| std::env::var_os(name).is_some_and(|value| !value.is_empty());
    let has_screen =
        cfg!(any(windows, target_os = "macos")) || is_set("DISPLAY") || is_set("WAYLAND_DISPLAY");
    has_screen && !is_set("SSH_CONNECTION") && std::io::stdout().is_terminal()
}

/// Every user of a machine can read a program's arguments, so the browser is given a private file
/// that leads to the link. The file goes after a minute, or when the result is dropped.
pub fn open(link: &str) -> Result<impl Sized + use<>> {
    // A browser in a sandbox, as Ubuntu's is, can read neither hidden folders nor the temporary one.
    let home = dirs::home_dir().context("this user has no home folder")?;
    let mut page = tempfile::Builder::new()
        .prefix("sketchless-")
        .suffix(".html")
        .tempfile_in(home)?;
    let markup = html! {
        (maud::DOCTYPE)
        meta http-equiv="refresh" content={ "0;url=" (link) };
        a href=(link) { "Draw" }
    };
    page.write_all(markup.0.as_bytes())?;
    opener::open_browser(page.path())?;
    let page = std::sync::Arc::new(page.into_temp_path());
    let unless_stopped = std::sync::Arc::downgrade(&page);
    std::thread::spawn(move || {
        std::thread::sleep(PAGE_LIFE);
        let page = unless_stopped.upgrade();
        page.map(|page| std::fs::remove_file(&*page))
    });
    Ok(page)
}
