//! "More like this" and "not this": the matches that someone has judged.

use serde::{Deserialize, Serialize};

use crate::InputError;

pub const MAX_JUDGED: usize = 100;

/// One face of one photo. A match reads as one.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct FaceName {
    pub photo: String,
    /// From 0, the largest.
    #[serde(default)]
    pub face: usize,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Steering {
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub more: Vec<FaceName>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub less: Vec<FaceName>,
}

impl Steering {
    pub fn is_empty(&self) -> bool {
        self.more.is_empty() && self.less.is_empty()
    }

    pub fn checked(self) -> Result<Self, InputError> {
        let too_many = self.more.len() + self.less.len() > MAX_JUDGED;
        match self.more.iter().find(|face| self.less.contains(face)) {
            _ if too_many => Err(InputError::BadSteering(format!(
                "`more` and `less` may name {MAX_JUDGED} faces in all"
            ))),
            Some(both) => Err(InputError::BadSteering(format!(
                "{:?} is in both `more` and `less`",
                both.photo
            ))),
            None => Ok(self),
        }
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
        if self.more.len() + self.less.len() > MAX_JUDGED {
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

    #[test]
    fn any_run_of_verdicts_stays_valid() {
        let mut steering = Steering::default();
        for turn in 0..3 * MAX_JUDGED {
            let (photo, face) = ("a.jpg".into(), turn * 2 / 3);
            steering.judge(FaceName { photo, face }, Some(turn % 2 == 0));
            assert_eq!(steering.clone().checked().as_ref(), Ok(&steering));
        }
        assert_eq!(steering.more.len() + steering.less.len(), MAX_JUDGED);
    }
}
