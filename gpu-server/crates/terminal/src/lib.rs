//! Progress and notes on stderr, which leaves stdout to results.

use std::io::Write;
use std::process::Command;

use indicatif::{ProgressBar, ProgressStyle};

/// A bar that shows only on a terminal, and is cleared when dropped.
pub fn progress_bar(task: &'static str, total: usize) -> ProgressBar {
    let style = ProgressStyle::with_template("{prefix} {wide_bar} {pos}/{len}, {eta} left {msg}")
        .expect("the template is valid");
    ProgressBar::new(total as u64)
        .with_style(style)
        .with_prefix(task)
}

/// Prints a line, or logs it in a server. A closed stderr is no reason to stop training.
pub fn note(line: impl AsRef<str>) {
    let line = printable(line.as_ref());
    if tracing::dispatcher::has_been_set() {
        tracing::info!("{line}");
    } else {
        let _ = writeln!(std::io::stderr(), "{line}");
    }
}

/// A command that runs this program, without the settings that are in the environment.
pub fn current_exe_command() -> std::io::Result<Command> {
    // On Linux this still leads to the running program after an upgrade has replaced its file.
    let running = Some("/proc/self/exe").filter(|link| std::fs::exists(link).unwrap_or(false));
    let mut command =
        Command::new(running.map_or_else(std::env::current_exe, |link| Ok(link.into()))?);
    let variables = std::env::vars_os().map(|(name, _)| name);
    for name in variables.filter(|name| name.as_encoded_bytes().starts_with(b"SKETCHLESS_")) {
        command.env_remove(name);
    }
    Ok(command)
}

/// An enum's value as the command line spells it.
pub fn flag_value(variant: &impl clap::ValueEnum) -> String {
    let value = variant.to_possible_value().expect("no variant is skipped");
    value.get_name().into()
}

/// A count with its noun, such as "1 photo" or "2 photos".
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// Escapes control characters, so that a file's name cannot command the terminal.
pub fn printable(text: &str) -> String {
    let escape = |c: char| match c.is_control() && c != '\n' {
        true => c.escape_default().to_string(),
        false => c.to_string(),
    };
    text.chars().map(escape).collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn escapes_reach_the_terminal_as_text() {
        assert_eq!(super::printable("é\u{1b}[2J.jpg"), "é\\u{1b}[2J.jpg");
    }
}
