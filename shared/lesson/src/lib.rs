//! A lesson is a gallery with its model in one page, which searches without a server. The `export`
//! command, the admin page and the maker all write it with this crate, and its worker searches with it.

mod face;
mod index;
mod page;
mod scorm;
mod search;
mod settings;

pub use face::{LessonFace, LessonPhoto};
pub use index::LessonModel;
pub use page::{
    Form, Lesson, LessonError, LessonFile, MOST_FACES_IN_ONE_FILE, json_script, standalone_page,
};
pub use search::LessonSearch;
pub use settings::{Mode, Settings};
