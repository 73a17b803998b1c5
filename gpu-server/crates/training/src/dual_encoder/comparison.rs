//! The new model beside the current one, on the same drawings.

use anyhow::{Context, Result};
use sketchless_core::job_status::{Comparison, Conclusion, Evidence, SetComparison};
use sketchless_core::metrics::{Metrics, ScoredFrames};
use sketchless_faces::Framing;
use sketchless_model::Network;
use statrs::distribution::{ContinuousCDF, StudentsT};

use crate::evaluation::{Estimate, Method, Ranking};
use crate::validation::ValidationSet;

/// A model that keeps less than this share of its w@mB on other faces has forgotten them.
const LEAST_RETAINED: f64 = 0.75;

/// `networks` are the current model and the new one.
pub fn compare(
    sets: &[ValidationSet],
    networks: [&Network; 2],
    framing: Framing,
    schedule: &ScoredFrames,
) -> Result<Comparison> {
    let methods = networks.map(|network| Method::Model(network, framing));
    let frames = schedule.frames();
    let compare = |set: &ValidationSet| {
        let (test_set, photos) = (&set.test_set, set.test_set.photos.len());
        let rankings = test_set.run_for_validation(&methods, schedule)?;
        let served = |method: usize| {
            let head = networks[method].architecture.served_head();
            let is_served = |it: &&Ranking| (it.method, it.head) == (method, head);
            let served = rankings.iter().find(is_served);
            served.context("a model gave no ranking")
        };
        let [current, new] = [served(0)?, served(1)?];
        let gain = |case: usize| {
            let metrics = |of: &Ranking| Metrics::of([&of.outcomes[case].ranks], frames, photos);
            metrics(new).weighted_reciprocal_rank - metrics(current).weighted_reciprocal_rank
        };
        Ok(SetComparison {
            name: set.name.clone(),
            evidence: set.evidence,
            drawings: test_set.cases.len(),
            margin: margin(&test_set.by_photo(gain)),
            photos,
            current: current.metrics(frames, photos),
            new: new.metrics(frames, photos),
        })
    };
    let sets: Vec<_> = sets.iter().map(compare).collect::<Result<_>>()?;
    let (conclusion, advice) = judge(&sets);
    Ok(Comparison {
        conclusion,
        advice: advice.into(),
        sets,
    })
}

/// Half the 95% interval of the mean gain, by Student's t, since few photos may be held out.
fn margin(gains_by_photo: &[Vec<f64>]) -> f64 {
    // One photo gives no interval, and so can show nothing.
    let Ok(t) = StudentsT::new(0.0, 1.0, gains_by_photo.len() as f64 - 1.0) else {
        return 100.0;
    };
    (Estimate::of(gains_by_photo).standard_error * t.inverse_cdf(0.975)).min(100.0)
}

/// A result on drawings that people made outweighs one on derived drawings.
fn judge(sets: &[SetComparison]) -> (Conclusion, &'static str) {
    let of = |evidence: Evidence| sets.iter().filter(move |set| set.evidence == evidence);
    let gains = |evidence| of(evidence).any(|set| set.gain() > set.margin);
    let loses = |evidence| of(evidence).any(|set| set.gain() < -set.margin);
    let has_forgotten = |set: &SetComparison| {
        set.new.weighted_reciprocal_rank < LEAST_RETAINED * set.current.weighted_reciprocal_rank
    };
    let drawn_gain: f64 = of(Evidence::Drawn)
        .map(|set| set.gain() * set.drawings as f64)
        .sum();
    if loses(Evidence::Drawn) || loses(Evidence::Derived) && !gains(Evidence::Drawn) {
        (
            Conclusion::Worse,
            "The new model is worse than the current one. Keep the current one.",
        )
    } else if of(Evidence::General).any(has_forgotten) {
        (
            Conclusion::Forgetful,
            "The new model has forgotten much about other faces, so it would serve new photos badly. Train for fewer steps.",
        )
    } else if gains(Evidence::Drawn) {
        (
            Conclusion::Better,
            "The new model is better on drawings that it was not trained on.",
        )
    } else if gains(Evidence::Derived) && drawn_gain >= 0.0 {
        (
            Conclusion::Better,
            "The new model is better on drawings derived from photos that it was not trained on. People did not draw those, and their own drawings may gain nothing.",
        )
    } else {
        (
            Conclusion::NoBetter,
            "The new model is not clearly better than the current one. Keep the current one.",
        )
    }
}

#[cfg(test)]
mod tests {
    use super::Conclusion::{Better, Forgetful, NoBetter, Worse};
    use super::Evidence::{Derived, Drawn, General};
    use super::*;

    fn conclude(changes: &[(Evidence, f64)]) -> Conclusion {
        let scoring = |score| Metrics {
            weighted_reciprocal_rank: score,
            ..Metrics::of([&[(18, 1), (70, 1)].into()], &[70], 2)
        };
        let compared = |&(evidence, gain): &(Evidence, f64)| SetComparison {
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
            let gains = Vec::from_iter((0..photos).map(|gain| vec![f64::from(gain)]));
            let found = margin(&gains) / Estimate::of(&gains).standard_error;
            assert!((found - t).abs() < 0.01, "{photos}");
        }
        assert_eq!(margin(&[vec![1.0, 2.0]]), 100.0);
    }

    #[test]
    fn only_a_clear_gain_that_people_s_drawings_do_not_deny_is_better() {
        assert_eq!(conclude(&[(Derived, 3.0), (General, -5.0)]), Better);
        assert_eq!(conclude(&[(Drawn, 3.0), (Derived, -3.0)]), Better);
        assert_eq!(conclude(&[(Derived, 1.0), (General, 9.0)]), NoBetter);
        assert_eq!(conclude(&[(Derived, 9.0), (Drawn, -1.0)]), NoBetter);
        assert_eq!(conclude(&[(Derived, 9.0), (Drawn, -3.0)]), Worse);
        assert_eq!(conclude(&[(Derived, 9.0), (General, -11.0)]), Forgetful);
    }
}
