//! The new model beside the current one, on the same drawings.

use std::fmt;

use anyhow::{Context, Result};
use indicatif::ProgressBar;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::run::{Evidence, Set};
use crate::data::group_by;
use crate::evaluation::{Distance, Estimate, Method, Metrics, Ranking, Schedule};
use crate::model::Network;
use crate::photo::Framing;

/// A model that keeps less than this share of its w@mB on other faces has forgotten them.
const LEAST_RETAINED: f64 = 0.75;

#[derive(Clone, Serialize, Deserialize, ToSchema)]
pub struct Comparison {
    pub verdict: Verdict,
    /// The verdict in words.
    pub advice: String,
    pub sets: Vec<Compared>,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    Better,
    NoBetter,
    Worse,
    Forgetful,
}

#[derive(Clone, Serialize, Deserialize, ToSchema)]
pub struct Compared {
    pub name: String,
    pub evidence: Evidence,
    pub drawings: usize,
    pub photos: usize,
    pub current: Metrics,
    pub new: Metrics,
    /// Half the width of the 95% interval of the change in w@mB.
    pub margin: f64,
}

impl Compared {
    fn gain(&self) -> f64 {
        self.new.weighted_reciprocal_rank - self.current.weighted_reciprocal_rank
    }
}

impl Comparison {
    /// `networks` are the current model and the new one.
    pub fn of(
        sets: &[Set],
        networks: [&Network; 2],
        framing: Framing,
        schedule: &Schedule,
    ) -> Result<Self> {
        let methods = networks.map(|network| Method::Model(network, framing));
        let frames = schedule.frames();
        let compare = |set: &Set| {
            let (trial, photos) = (&set.trial, set.trial.photos.len());
            let rankings = trial.run(
                &methods,
                &[Distance::Cosine],
                schedule,
                &ProgressBar::hidden(),
            )?;
            let served = |method: usize| {
                let head = networks[method].architecture.served_head();
                let is_served = |it: &&Ranking| (it.method, it.head) == (method, head);
                rankings
                    .iter()
                    .find(is_served)
                    .context("a model gave no ranking")
            };
            let [current, new] = [served(0)?, served(1)?].map(|ranking| &ranking.outcomes);
            let gain = |query: usize| {
                let [current, new] =
                    [current, new].map(|it| Metrics::of([&it[query].ranks], frames, photos));
                new.weighted_reciprocal_rank - current.weighted_reciprocal_rank
            };
            let by_photo =
                group_by(0..trial.queries.len(), |&query| trial.queries[query].target).into_iter();
            let gains: Vec<Vec<_>> = by_photo
                .map(|(_, queries)| queries.into_iter().map(gain).collect())
                .collect();
            let [current, new] =
                [current, new].map(|it| Metrics::of(it.iter().map(|it| &it.ranks), frames, photos));
            Ok(Compared {
                name: set.name.clone(),
                evidence: set.evidence,
                drawings: trial.queries.len(),
                // One photo gives no interval, and so can show nothing.
                margin: (Estimate::of(&gains).margin * widening(gains.len())).min(100.0),
                photos,
                current,
                new,
            })
        };
        let sets: Vec<_> = sets.iter().map(compare).collect::<Result<_>>()?;
        let (verdict, advice) = judge(&sets);
        Ok(Self {
            verdict,
            advice: advice.into(),
            sets,
        })
    }
}

/// Student's t over the normal 1.96, to within a few percent, since few photos may be held out.
fn widening(photos: usize) -> f64 {
    let each = 1.0 / (photos as f64 - 1.0);
    1.0 + 1.21 * each + 1.44 * each.powi(2) + 2.83 * each.powi(4)
}

/// What people drew counts before what was derived.
fn judge(sets: &[Compared]) -> (Verdict, &'static str) {
    let of = |evidence: Evidence| sets.iter().filter(move |set| set.evidence == evidence);
    let gains = |evidence| of(evidence).any(|set| set.gain() > set.margin);
    let loses = |evidence| of(evidence).any(|set| set.gain() < -set.margin);
    let has_forgotten = |set: &Compared| {
        set.new.weighted_reciprocal_rank < LEAST_RETAINED * set.current.weighted_reciprocal_rank
    };
    let drawn_gain: f64 = of(Evidence::Drawn)
        .map(|set| set.gain() * set.drawings as f64)
        .sum();
    if loses(Evidence::Drawn) || loses(Evidence::Derived) && !gains(Evidence::Drawn) {
        (
            Verdict::Worse,
            "The new model is worse than the current one. Keep the current one.",
        )
    } else if of(Evidence::General).any(has_forgotten) {
        (
            Verdict::Forgetful,
            "The new model has forgotten much about other faces, so it would serve new photos badly. Train for fewer steps.",
        )
    } else if gains(Evidence::Drawn) {
        (
            Verdict::Better,
            "The new model is better on drawings that it was not trained on.",
        )
    } else if gains(Evidence::Derived) && drawn_gain >= 0.0 {
        (
            Verdict::Better,
            "The new model is better on drawings derived from the photos. People did not draw those, and their own drawings may gain nothing.",
        )
    } else {
        (
            Verdict::NoBetter,
            "The new model is not clearly better than the current one. Keep the current one.",
        )
    }
}

impl fmt::Display for Comparison {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        for set in &self.sets {
            let Compared {
                name,
                drawings,
                photos,
                current,
                new,
                margin,
                ..
            } = set;
            let origin = if set.evidence == Evidence::Drawn {
                ""
            } else {
                ", derived and not drawn by people"
            };
            writeln!(
                f,
                "{name}: {drawings} drawings{origin}, among {photos} photos"
            )?;
            writeln!(f, "  current  {current}\n  new      {new}")?;
            writeln!(f, "  w@mB changes by {:+.1} ± {margin:.1}", set.gain())?;
        }
        f.write_str(&self.advice)
    }
}

#[cfg(test)]
mod tests {
    use super::Evidence::*;
    use super::*;

    fn verdict(changes: &[(Evidence, f64)]) -> Verdict {
        let scoring = |score| Metrics {
            weighted_reciprocal_rank: score,
            ..Metrics::of([&[(18, 1), (70, 1)].into()], &[70], 2)
        };
        let compared = |&(evidence, gain): &(Evidence, f64)| Compared {
            name: String::new(),
            evidence,
            drawings: 10,
            photos: 10,
            current: scoring(40.0),
            new: scoring(40.0 + gain),
            margin: 2.0,
        };
        judge(&changes.iter().map(compared).collect::<Vec<_>>()).0
    }

    #[test]
    fn few_photos_widen_the_interval_as_students_t_does() {
        for (photos, t) in [(2, 12.71), (3, 4.30), (6, 2.57), (31, 2.04)] {
            assert!((1.96 * widening(photos) / t - 1.0).abs() < 0.03, "{photos}");
        }
    }

    #[test]
    fn only_a_clear_gain_that_people_s_drawings_do_not_deny_is_better() {
        assert_eq!(verdict(&[(Derived, 3.0), (General, -5.0)]), Verdict::Better);
        assert_eq!(verdict(&[(Drawn, 3.0), (Derived, -3.0)]), Verdict::Better);
        assert_eq!(
            verdict(&[(Derived, 1.0), (General, 9.0)]),
            Verdict::NoBetter
        );
        assert_eq!(verdict(&[(Derived, 9.0), (Drawn, -1.0)]), Verdict::NoBetter);
        assert_eq!(verdict(&[(Derived, 9.0), (Drawn, -3.0)]), Verdict::Worse);
        assert_eq!(
            verdict(&[(Derived, 9.0), (General, -11.0)]),
            Verdict::Forgetful
        );
    }
}
