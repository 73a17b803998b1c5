//! "More like this" and "not this": the matches that someone has judged.

use serde::Serialize;

use crate::limits::MAX_VERDICTS;
use crate::protocol::FaceName;

#[derive(Debug, Clone, Default, PartialEq, Serialize)]
pub struct Steering {
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub more: Vec<FaceName>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub less: Vec<FaceName>,
}

impl Steering {
    pub fn is_empty(&self) -> bool {
        self.more.is_empty() && self.less.is_empty()
    }

    /// Replaces any earlier verdict on the face. At the limit, the oldest verdict makes room.
    pub fn judge(&mut self, face: FaceName, is_wanted: Option<bool>) {
        self.more.retain(|judged| *judged != face);
        self.less.retain(|judged| *judged != face);
        match is_wanted {
            Some(true) => self.more.push(face),
            Some(false) => self.less.push(face),
            None => {}
        }
        if self.more.len() + self.less.len() > MAX_VERDICTS {
            match self.more.len() > self.less.len() {
                true => self.more.remove(0),
                false => self.less.remove(0),
            };
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::protocol::Query;

    #[test]
    fn any_run_of_verdicts_stays_valid() {
        let mut steering = Steering::default();
        for turn in 0..3 * MAX_VERDICTS {
            let (photo, face) = ("a.jpg".into(), turn * 2 / 3);
            steering.judge(FaceName { photo, face }, Some(turn % 2 == 0));
            let query = Query {
                more: steering.more.clone(),
                less: steering.less.clone(),
                ..Query::default()
            };
            assert!(query.checked().is_ok());
        }
        assert_eq!(steering.more.len() + steering.less.len(), MAX_VERDICTS);
    }
}
