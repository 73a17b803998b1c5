//! Parses JSON that holds a drawing, with errors that name the cause.

use serde::de::DeserializeOwned;

use crate::error::InputError;
use crate::limits::MAX_POINTS;

/// Four values a point, and room to spare for other fields.
const MAX_VALUES: usize = 5 * MAX_POINTS;

pub fn parse<T: DeserializeOwned>(text: &str) -> Result<T, InputError> {
    // Parsed, a long list of tiny strokes takes twenty-five times the memory of its text.
    if text.matches(',').count() > MAX_VALUES {
        return Err(InputError::TooManyPoints);
    }
    serde_json::from_str(text).map_err(|error| {
        if error.is_data() {
            InputError::WrongShape(error.to_string())
        } else if stopped_at_non_finite_number(text, &error) {
            InputError::NotFinite(format!("line {}, column {}", error.line(), error.column()))
        } else {
            InputError::BrokenJson(error.to_string())
        }
    })
}

/// Python writes `NaN` and `Infinity` into JSON, where they are a bare syntax error.
fn stopped_at_non_finite_number(text: &str, error: &serde_json::Error) -> bool {
    let line = text.lines().nth(error.line().saturating_sub(1));
    let rest = line.and_then(|line| line.get(error.column().saturating_sub(1)..));
    let rest = rest.unwrap_or_default();
    rest.starts_with("NaN")
        || rest.starts_with("Infinity")
        || error.to_string().starts_with("number out of range")
}
