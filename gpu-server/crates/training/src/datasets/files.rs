//! What the readers and writers of users' files share.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use sketchless_pictures::text::decode_text;

const PROBLEMS_SHOWN: usize = 20;

pub fn read_text(path: &Path) -> Result<String> {
    let bytes = fs::read(path).with_context(|| format!("cannot read {}", path.display()))?;
    Ok(decode_text(&bytes).into_owned())
}

/// Parses each line that is not blank, which should hold one `record`. Lines count from 1.
pub fn read_lines<T>(
    path: &Path,
    record: &str,
    mut parse: impl FnMut(usize, &str) -> Result<T>,
) -> Result<Vec<T>> {
    let file = path.display();
    let text = read_text(path)?.replace("\r\n", "\n");
    let mut records = Vec::new();
    for (number, line) in (1..).zip(text.split(['\n', '\r'])) {
        let unusable = || format!("line {number} of {file} is not a usable {record}");
        if !line.trim().is_empty() {
            records.push(parse(number, line).with_context(unusable)?);
        }
    }
    ensure!(!records.is_empty(), "{file} holds no {record}s");
    Ok(records)
}

/// The canonical path of a file that `listing` names relative to itself, with either slash.
pub fn locate(listing: &Path, name: &str) -> Result<PathBuf> {
    let folder = listing.parent().unwrap_or(Path::new(""));
    let path = folder.join(name.replace('\\', "/"));
    let hint = match name.contains(char::REPLACEMENT_CHARACTER) {
        true => "; the list is not in UTF-8, so save it as that",
        false => "",
    };
    path.canonicalize()
        .with_context(|| format!("cannot find {}{hint}", path.display()))
}

/// Lists the failures together, so that one round of mending is enough.
pub fn all_or_problems<T>(outcomes: Vec<Result<T>>, subject: &str) -> Result<Vec<T>> {
    let problems = outcomes.iter().filter_map(|outcome| outcome.as_ref().err());
    let problems: Vec<_> = problems.map(|error| format!("{error:#}")).collect();
    ensure!(
        problems.is_empty(),
        "{subject} that cannot be used ({} in all):\n  {}",
        problems.len(),
        problems[..problems.len().min(PROBLEMS_SHOWN)].join("\n  ")
    );
    Ok(outcomes.into_iter().flatten().collect())
}

pub fn create_empty_folder(folder: &Path) -> Result<()> {
    fs::create_dir_all(folder).with_context(|| format!("cannot create {}", folder.display()))?;
    ensure!(
        fs::read_dir(folder)?.next().is_none(),
        "{} is not empty; choose another folder, or remove it",
        folder.display()
    );
    Ok(())
}

/// The last two parts of a path. People share models and reports, which should not reveal more.
pub fn short_name(path: &Path) -> String {
    let parts: Vec<_> = path.iter().map(|part| part.to_string_lossy()).collect();
    parts[parts.len().saturating_sub(2)..].join("/")
}

/// A CSV cell that a spreadsheet will not take for a formula.
pub fn spreadsheet_text(text: &str) -> String {
    let is_formula = text.trim_start().starts_with(['=', '+', '-', '@']);
    format!("{}{text}", if is_formula { "'" } else { "" })
}
