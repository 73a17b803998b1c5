use crate::limits::{MAX_MATCHES, MAX_POINTS, MAX_WORDS_CHARACTERS};

/// Why a drawing, a request or a frame was refused. Strokes are counted from 1.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
pub enum InputError {
    #[error("not valid JSON: {0}")]
    BrokenJson(String),
    #[error(r#"{0}; a drawing looks like {{"size": 1024, "drawing": [[xs, ys], ...]}}"#)]
    WrongShape(String),
    #[error("the drawing is empty; draw at least one point")]
    EmptyDrawing,
    #[error("size is {0}; it is the side of the canvas and must be a finite number above 0")]
    BadSize(f32),
    #[error("stroke {stroke} has arrays of unequal length ({lengths:?}); give one value a point")]
    UnequalArrays { stroke: usize, lengths: Vec<usize> },
    #[error("{0} holds a number that is not finite (NaN, infinity, null or too large)")]
    NotFinite(String),
    #[error("the drawing has more than {MAX_POINTS} points; simplify its strokes")]
    TooManyPoints,
    #[error("k is {0}; ask for a whole number of matches from 1 to {MAX_MATCHES}")]
    BadMatchCount(f64),
    #[error("the frame has the wrong size: {found} bytes, where this model takes {expected}")]
    WrongFrameSize { found: usize, expected: usize },
    #[error("the words have {0} characters, and the limit is {MAX_WORDS_CHARACTERS}")]
    TooManyWords(usize),
    #[error("the model understands no words; search with a drawing alone")]
    NoWords,
    #[error("cannot steer: {0}")]
    BadSteering(String),
    #[error("cannot use the choices: {0}")]
    BadChoices(String),
    #[error("cannot practise on that portrait: {0}")]
    BadTarget(String),
    #[error("the message is not raw DEFLATE, or holds more than a frame and its steering")]
    BadDeflate,
}

impl InputError {
    /// The `code` of the API's error object.
    pub fn code(&self) -> &'static str {
        match self {
            Self::BrokenJson(_) => "broken_json",
            Self::WrongShape(_) => "wrong_shape",
            Self::EmptyDrawing => "empty_drawing",
            Self::BadSize(_) => "bad_size",
            Self::UnequalArrays { .. } => "unequal_arrays",
            Self::NotFinite(_) => "not_finite",
            Self::TooManyPoints => "too_many_points",
            Self::BadMatchCount(_) => "bad_k",
            Self::WrongFrameSize { .. } => "wrong_frame_size",
            Self::TooManyWords(_) => "too_many_words",
            Self::NoWords => "no_words",
            Self::BadSteering(_) => "bad_steering",
            Self::BadChoices(_) => "bad_choices",
            Self::BadTarget(_) => "bad_target",
            Self::BadDeflate => "bad_deflate",
        }
    }
}
