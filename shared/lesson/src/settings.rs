//! What a teacher chooses for a lesson.

use serde::{Deserialize, Serialize};

use crate::page::LessonError;

const LONGEST_TITLE: usize = 200;
const LONGEST_LOOK_SECONDS: u32 = 600;

#[derive(Clone, Copy, Serialize, Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::ValueEnum))]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema), schema(as = LessonMode))]
#[serde(rename_all = "lowercase")]
pub enum Mode {
    Search,
    Shadow,
    Practice,
    Map,
}

#[derive(Clone, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::Args))]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema), schema(as = LessonSettings))]
#[serde(default)]
pub struct Settings {
    /// The lesson's title [default: Draw a face]
    #[cfg_attr(feature = "clap", arg(long, value_name = "TEXT"))]
    pub title: Option<String>,
    /// The only mode that pupils get [default: they choose]
    #[cfg_attr(feature = "clap", arg(long))]
    pub mode: Option<Mode>,
    /// For how many seconds Practice shows a portrait [default: it stays in view]
    #[cfg_attr(feature = "clap", arg(long, value_name = "SECONDS"))]
    pub memory: Option<u32>,
}

impl Settings {
    pub fn title(&self) -> &str {
        let given = self.title.as_deref().map(str::trim);
        given
            .filter(|title| !title.is_empty())
            .unwrap_or("Draw a face")
    }

    pub fn check(&self, has_portraits: bool) -> Result<(), LessonError> {
        if self.title().chars().count() > LONGEST_TITLE {
            return Err(LessonError(format!(
                "a title may have {LONGEST_TITLE} characters at most"
            )));
        }
        if self
            .memory
            .is_some_and(|it| !(1..=LONGEST_LOOK_SECONDS).contains(&it))
        {
            return Err(LessonError(format!(
                "a portrait can be shown for 1 to {LONGEST_LOOK_SECONDS} seconds"
            )));
        }
        let has_practice = matches!(self.mode, None | Some(Mode::Practice));
        if !has_practice && (has_portraits || self.memory.is_some()) {
            return Err(LessonError("portraits and seconds to look are for Practice, so choose that mode, or let pupils choose".into()));
        }
        Ok(())
    }
}
