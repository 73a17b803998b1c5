//! Bounds on the numbers of an architecture.

use std::fmt::Display;
use std::ops::RangeInclusive;

use anyhow::{Result, ensure};
use sketchless_core::prepass::FrameFormat;

pub const SIDES: RangeInclusive<usize> = 4..=512;
pub const MOST_WEIGHTS: usize = 200_000_000;

pub fn within<T: PartialOrd + Display>(
    what: &str,
    found: T,
    range: RangeInclusive<T>,
) -> Result<()> {
    let (least, most) = (range.start(), range.end());
    ensure!(
        range.contains(&found),
        "its {what} is {found}, and must be from {least} to {most}"
    );
    Ok(())
}

pub fn check_frame(frame: FrameFormat, sides: RangeInclusive<usize>) -> Result<()> {
    within("frame's side", frame.side, sides)?;
    within("line_width", frame.line_width, 0.1..=16.0)
}
