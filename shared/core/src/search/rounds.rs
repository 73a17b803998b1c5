//! What a person's choices say about every face.
//!
//! A person who is shown some faces picks one, or none, and the closer a face is to the one that
//! they want, the likelier they are to pick it. `more` and `less` are rounds of a single face.

use std::collections::BTreeSet;

use super::likeness::{FaceSpace, Position};
use crate::embedding::{add_scaled, similarity};
use crate::error::InputError;
use crate::protocol::{FaceName, Query};

/// How often a choice is a slip, which keeps one round from ruling out the wanted face.
const SLIPS: f32 = 0.1;
/// How far "none of these" turns the scan away from a round's faces, where a pick turns it by 1.
const TURN_AWAY: f32 = 0.3;
/// Stands in for the distance of "none of these" when one face is judged alone. "Not this" is often said of a near miss.
const LONE_FACE_DISTANCE: f32 = 0.5;
/// Distances are worked out for this many shown faces at once, in vector registers.
const LANES: usize = 64;

struct Round {
    among: Vec<usize>,
    /// A place in `among`.
    closest: Option<usize>,
}

#[derive(Default)]
pub struct Rounds {
    rounds: Vec<Round>,
    /// The faces that are not to be offered again.
    pub seen: BTreeSet<usize>,
}

impl Rounds {
    /// A face of `choices` that `find` does not know has left the gallery, and is passed over.
    pub fn of(
        query: &Query,
        find: impl Fn(&FaceName) -> Result<usize, String>,
    ) -> Result<Self, InputError> {
        let mut all = Self::default();
        for (number, choice) in (1..).zip(query.choices.iter().flatten()) {
            let among = BTreeSet::from_iter(choice.among.iter().flat_map(&find));
            all.seen.extend(&among);
            // If the pick itself has gone, the round must not turn into "none of these".
            let Ok(closest) = choice.closest.as_ref().map(&find).transpose() else {
                continue;
            };
            let place = |face| {
                let why = || format!("in round {number}, `closest` is not one of `among`");
                (among.iter().position(|&it| it == face))
                    .ok_or_else(|| InputError::BadChoices(why()))
            };
            let closest = closest.map(place).transpose()?;
            let among = Vec::from_iter(among);
            all.rounds
                .extend((!among.is_empty()).then_some(Round { among, closest }));
        }
        for (names, closest) in [(&query.more, Some(0)), (&query.less, None)] {
            for name in names {
                let face = find(name).map_err(InputError::BadSteering)?;
                all.seen.extend(closest.is_none().then_some(face));
                let among = vec![face];
                all.rounds.push(Round { among, closest });
            }
        }
        Ok(all)
    }

    pub fn is_empty(&self) -> bool {
        self.rounds.is_empty()
    }
}

/// The rounds, with the positions of their faces.
pub struct Evidence<'a> {
    rounds: &'a [Round],
    space: &'a FaceSpace<'a>,
    /// The faces of all the rounds, in order.
    shown: Vec<Position>,
}

impl<'a> Evidence<'a> {
    pub fn new(Rounds { rounds, .. }: &'a Rounds, space: &'a FaceSpace) -> Self {
        let faces = rounds.iter().flat_map(|round| &round.among);
        Self {
            shown: faces.map(|&face| space.position(face)).collect(),
            rounds,
            space,
        }
    }

    /// About how many multiplications it takes to weigh one face.
    pub fn cost_of_a_face(&self) -> usize {
        self.shown.len().max(1) * self.space.size()
    }

    /// Pairs each round with its part of `values`, which has one for each shown face.
    fn by_round<'b, T>(
        &'b self,
        mut values: &'b [T],
    ) -> impl Iterator<Item = (Option<usize>, &'b [T])> {
        self.rounds.iter().map(move |round| {
            let own = values.split_off(..round.among.len());
            (round.closest, own.expect("every shown face has a value"))
        })
    }

    /// The direction among embeddings in which the rounds' log-likelihood roughly rises.
    pub fn slope(&self) -> Vec<f32> {
        let (mut slope, centre) = (vec![0.0; self.space.size()], &self.space.centre);
        for (closest, among) in self.by_round(&self.shown) {
            let mean = self.space.mean(among);
            let (towards, away, weight) = match closest {
                Some(place) if among.len() > 1 => (&among[place], &mean, 1.0),
                Some(_) => (&mean, centre, 1.0),
                None => (centre, &mean, TURN_AWAY),
            };
            let weight = 2.0 * weight / self.space.likeness.temperature;
            add_scaled(&mut slope, towards, weight);
            add_scaled(&mut slope, away, -weight);
        }
        self.space.among_embeddings(&slope)
    }

    /// For each position, the log of how likely the rounds are if the wanted face is there.
    pub fn log_likelihoods(&self, positions: &[Position]) -> Vec<f32> {
        let squares = Vec::from_iter(self.shown.iter().map(|it| similarity(it, it)));
        let transposed = |faces: &[Position]| -> Vec<[f32; LANES]> {
            let row = |at| std::array::from_fn(|lane| faces.get(lane).map_or(0.0, |it| it[at]));
            (0..self.space.size()).map(row).collect()
        };
        let blocks = Vec::from_iter(self.shown.chunks(LANES).map(transposed));
        let of_position = |position: &Position| {
            let own = similarity(position, position);
            let products = blocks.iter().flat_map(|block| products(block, position));
            let distances = products
                .zip(&squares)
                .map(|(product, square)| own + square - 2.0 * product);
            let distances = Vec::from_iter(distances);
            let of_round = |(closest, among)| self.chance(closest, among).ln();
            self.by_round(&distances).map(of_round).sum()
        };
        positions.iter().map(of_position).collect()
    }

    /// The chance of one choice, given how far each shown face is from the wanted one.
    fn chance(&self, closest: Option<usize>, distances: &[f32]) -> f32 {
        let temperature = self.space.likeness.temperature;
        let none = match distances {
            [_] => LONE_FACE_DISTANCE,
            _ => self.space.likeness.none_distance,
        };
        let least = distances.iter().copied().fold(none, f32::min);
        let appeal = |distance: f32| ((least - distance) / temperature).exp();
        let total = appeal(none) + distances.iter().copied().map(appeal).sum::<f32>();
        let chosen = appeal(closest.map_or(none, |place| distances[place]));
        (1.0 - SLIPS) * chosen / total + SLIPS / (distances.len() + 1) as f32
    }
}

/// The dot product of `position` with each column of `block`.
fn products(block: &[[f32; LANES]], position: &[f32]) -> [f32; LANES] {
    pulp::Arch::new().dispatch(
        #[inline(always)]
        || {
            let mut sums = [0.0; LANES];
            for (row, value) in block.iter().zip(position) {
                for lane in 0..LANES {
                    sums[lane] += row[lane] * value;
                }
            }
            sums
        },
    )
}
