//! All that one search is asked. HTTP, the stream and the command line all fill in this one type.

use serde::{Deserialize, Deserializer, Serialize};

use crate::drawing::{Drawing, DrawingJson, StrokeJson};
use crate::error::InputError;
use crate::limits::{
    MAX_FACES_A_ROUND, MAX_MATCHES, MAX_ROUNDS, MAX_VERDICTS, MAX_WORDS_CHARACTERS,
};
use crate::model_input::{InputFormat, ModelInput};

pub const DEFAULT_MATCHES: usize = 10;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
#[serde(default, expecting = "an object")]
pub struct Query {
    /// In JSON this is `size` and `drawing`, beside the other fields.
    #[serde(skip)]
    pub ink: Option<QueryInk>,
    /// What can be seen of the person, in English, such as "older woman, short grey hair, no glasses".
    #[serde(
        deserialize_with = "or_default",
        skip_serializing_if = "String::is_empty"
    )]
    #[cfg_attr(feature = "schema", schema(max_length = 500))]
    pub words: String,
    /// How many matches to give.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "schema", schema(value_type = Option<u16>, minimum = 1, maximum = 1000, default = 10))]
    pub k: Option<f64>,
    /// The rounds of choosing so far, in order. With this, even if empty, the matches are the next round's faces.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "schema", schema(max_items = 50))]
    pub choices: Option<Vec<Choice>>,
    /// Faces to find more like.
    #[serde(deserialize_with = "or_default", skip_serializing_if = "Vec::is_empty")]
    pub more: Vec<FaceName>,
    /// Faces to leave out, and to find less like.
    #[serde(deserialize_with = "or_default", skip_serializing_if = "Vec::is_empty")]
    pub less: Vec<FaceName>,
    /// A face whose rank the answer gives.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub target: Option<FaceName>,
    /// Whether each match says where it lies on the map.
    #[serde(
        deserialize_with = "or_default",
        skip_serializing_if = "std::ops::Not::not"
    )]
    pub map: bool,
    /// The gallery to search. A stream names its gallery when it is opened, and ignores this.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub gallery: Option<String>,
    /// Any number, which the answer repeats. The stream needs one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sequence: Option<u32>,
}

#[derive(Debug, Clone, PartialEq)]
pub enum QueryInk {
    Strokes(Drawing),
    /// Already rasterised for the model that will embed it.
    Frames(ModelInput),
}

/// One face of one photo. A match can be sent back as one.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct FaceName {
    pub photo: String,
    /// From 0, the largest.
    #[serde(default)]
    pub face: usize,
}

/// One round of choosing.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Choice {
    /// Null for "none of these".
    pub closest: Option<FaceName>,
    /// Every face that was shown. None of them is offered again.
    #[cfg_attr(feature = "schema", schema(max_items = 100))]
    pub among: Vec<FaceName>,
}

/// Takes `null` as if the field were left out.
fn or_default<'a, D: Deserializer<'a>, T: Deserialize<'a> + Default>(
    field: D,
) -> Result<T, D::Error> {
    Option::deserialize(field).map(Option::unwrap_or_default)
}

impl Query {
    pub fn from_json(text: &str) -> Result<Self, InputError> {
        // The ink is read in a pass of its own, since `serde(flatten)` would buffer every number.
        #[derive(Deserialize)]
        #[serde(expecting = "an object")]
        struct InkFields {
            size: Option<f32>,
            drawing: Option<Vec<StrokeJson>>,
        }
        let InkFields { size, drawing } = crate::json::parse(text)?;
        let mut query: Self = crate::json::parse(text)?;
        let missing = |field| InputError::WrongShape(format!("missing field `{field}`"));
        query.ink = match (size, drawing) {
            (Some(size), Some(drawing)) => match (DrawingJson { size, drawing }).try_into() {
                Err(InputError::EmptyDrawing) if !query.needs_ink() => None,
                drawing => Some(QueryInk::Strokes(drawing?)),
            },
            (_, None) if !query.needs_ink() => None,
            (None, _) => return Err(missing("size")),
            (_, None) => return Err(missing("drawing")),
        };
        query.checked()
    }

    /// JSON holds strokes, but no frames.
    pub fn to_json(&self) -> String {
        #[derive(Serialize)]
        struct WithInk<'a> {
            #[serde(flatten)]
            drawing: Option<DrawingJson>,
            #[serde(flatten)]
            query: &'a Query,
        }
        let (drawing, query) = (self.drawing().map(Into::into), self);
        serde_json::to_string(&WithInk { drawing, query })
            .expect("names and numbers can be written")
    }

    pub fn drawing(&self) -> Option<&Drawing> {
        match &self.ink {
            Some(QueryInk::Strokes(drawing)) => Some(drawing),
            _ => None,
        }
    }

    pub fn has_words(&self) -> bool {
        !self.words.trim().is_empty()
    }

    pub(super) fn needs_ink(&self) -> bool {
        !self.has_words() && self.choices.is_none() && self.more.is_empty()
    }

    /// Whether it says anything about particular faces, or asks for some to choose from.
    pub fn is_steered(&self) -> bool {
        self.choices.is_some() || !self.more.is_empty() || !self.less.is_empty()
    }

    pub fn match_count(&self) -> Result<usize, InputError> {
        match self.k {
            None => Ok(DEFAULT_MATCHES),
            Some(k) if k.fract() == 0.0 && (1.0..=MAX_MATCHES as f64).contains(&k) => {
                Ok(k as usize)
            }
            Some(k) => Err(InputError::BadMatchCount(k)),
        }
    }

    /// Refuses what no gallery could answer.
    pub fn checked(self) -> Result<Self, InputError> {
        self.match_count()?;
        let characters = self.words.chars().count();
        if characters > MAX_WORDS_CHARACTERS {
            return Err(InputError::TooManyWords(characters));
        }
        if self.more.len() + self.less.len() > MAX_VERDICTS {
            let why = format!("`more` and `less` may name {MAX_VERDICTS} faces in all");
            return Err(InputError::BadSteering(why));
        }
        if let Some(both) = self.more.iter().find(|face| self.less.contains(face)) {
            let why = format!("{:?} is in both `more` and `less`", both.photo);
            return Err(InputError::BadSteering(why));
        }
        let rounds = self.choices.as_deref().unwrap_or_default();
        if rounds.len() > MAX_ROUNDS {
            let why = format!(
                "there are {} rounds, and the limit is {MAX_ROUNDS}",
                rounds.len()
            );
            return Err(InputError::BadChoices(why));
        }
        if rounds
            .iter()
            .any(|round| round.among.len() > MAX_FACES_A_ROUND)
        {
            let why = format!("a round may be among {MAX_FACES_A_ROUND} faces at most");
            return Err(InputError::BadChoices(why));
        }
        Ok(self)
    }
}

impl QueryInk {
    pub fn into_frames(self, format: InputFormat) -> ModelInput {
        match self {
            Self::Strokes(drawing) => ModelInput::of_drawing(&drawing, format),
            Self::Frames(frames) => frames,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn k_is_optional_and_bounded() {
        let k = |field: &str| {
            Query::from_json(&format!(r#"{{"size":1,"drawing":[[[0],[0]]]{field}}}"#))
                .and_then(|query| query.match_count())
        };
        assert_eq!(k(""), Ok(10));
        assert_eq!(k(r#","k":null,"more":null,"map":null"#), Ok(10));
        assert_eq!(k(r#","k":1000"#), Ok(1000));
        for bad in [0.0, -1.0, 2.5, 1001.0] {
            let field = format!(r#","k":{bad}"#);
            assert_eq!(k(&field), Err(InputError::BadMatchCount(bad)));
        }
    }
}
