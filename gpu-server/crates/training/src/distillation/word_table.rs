//! Fits a row to each term, so that a description's rows add up to what the teacher makes of it.

use rand::RngExt;
use rand::seq::IndexedRandom;
use sketchless_core::embedding::{Embedding, add_scaled};
use sketchless_core::random::Random;
use sketchless_core::words::{Description, Term, Vocabulary, WordReader};

use super::space::explained;

/// The category that most descriptions begin with.
const PEOPLE: usize = 0;
const RIDGE: f32 = 1.0;
const SWEEPS: usize = 40;
const ONE_HELD_OUT_IN: usize = 50;

/// Makes up descriptions. Half of their choices favour the start of a list, where the common terms are.
pub fn descriptions(
    vocabulary: &Vocabulary,
    count: usize,
    random: &mut Random,
) -> Vec<Description> {
    let (terms, reader) = (vocabulary.terms(), WordReader::new(vocabulary));
    let list = |category: usize, is_thing: bool| {
        Vec::from_iter(
            terms
                .iter()
                .filter(|it| (it.category, it.is_thing) == (category, is_thing)),
        )
    };
    let lists = Vec::from_iter((0..vocabulary.0.len()).map(|it| [list(it, true), list(it, false)]));
    let place = |count: usize, random: &mut Random| {
        let skew = if random.random() { 1 } else { 3 };
        (random.random::<f32>().powi(skew) * count as f32) as usize % count
    };
    let phrase = |category: usize, random: &mut Random| {
        let [things, qualities]: &[Vec<&Term>; 2] = &lists[category];
        let thing = things[place(things.len(), random)];
        let wanted = [0, 0, 1, 1, 1, 2]
            .choose(random)
            .map_or(0, |&it: &usize| it.max(thing.needs_quality.into()));
        let mut rows: Vec<_> = (0..wanted.min(qualities.len()))
            .map(|_| qualities[place(qualities.len(), random)].row)
            .collect();
        rows.dedup();
        reader.phrase(thing.row, rows)
    };
    let description = |_| {
        let mut categories = Vec::from_iter(random.random_bool(0.55).then_some(PEOPLE));
        for _ in 0..random.random_range(1..=3) {
            let category = match random.random() {
                true => terms[random.random_range(0..terms.len())].category,
                false => place(lists.len(), random),
            };
            if !categories.contains(&category) {
                categories.push(category);
            }
        }
        let present = categories
            .into_iter()
            .map(|it| phrase(it, random))
            .collect();
        Description {
            present,
            absent: Vec::new(),
        }
    };
    (0..count).map(description).collect()
}

/// Takes away what a term shares with the usual terms of its list. A photo in which the hair stands
/// out would otherwise match every description of hair.
pub fn contrast(table: &mut [Embedding], vocabulary: &Vocabulary) {
    const SHARE: f32 = 0.5;
    let terms = vocabulary.terms();
    for list in terms.chunk_by(|a, b| (a.category, a.is_thing) == (b.category, b.is_thing)) {
        // Other things, such as a hat, are news by being there at all.
        if !list[0].is_thing || list[0].category == PEOPLE {
            let weights =
                Vec::from_iter((0..list.len()).map(|place| (place as f32 + 2.0).powf(-1.5)));
            let (mut usual, total) = (vec![0.0; table[0].len()], weights.iter().sum::<f32>());
            for (term, weight) in list.iter().zip(weights) {
                add_scaled(&mut usual, &table[term.row], weight / total);
            }
            list.iter()
                .for_each(|term| add_scaled(&mut table[term.row], &usual, -SHARE));
        }
    }
    for term in terms.iter().filter(|term| term.needs_quality) {
        table[term.row].fill(0.0);
    }
}

/// Ridge regression, by fitting one row at a time. Returns the table, and how much it explains of
/// the descriptions that it was not fitted to.
pub fn fit(
    descriptions: &[Description],
    targets: &[Embedding],
    rows: usize,
) -> (Vec<Embedding>, f32) {
    let (held_out, size) = (
        descriptions.len().div_ceil(ONE_HELD_OUT_IN),
        targets[0].len(),
    );
    let mut users = vec![Vec::new(); rows];
    for (place, description) in descriptions.iter().enumerate().skip(held_out) {
        description.rows()[0]
            .iter()
            .for_each(|&row| users[row].push(place));
    }
    let (mut table, mut residuals) = (vec![vec![0.0; size]; rows], targets.to_vec());
    for _ in 0..SWEEPS {
        for (row, users) in table.iter_mut().zip(&users) {
            let (mut change, share) = (vec![0.0; size], 1.0 / (users.len() as f32 + RIDGE));
            add_scaled(&mut change, row, -RIDGE * share);
            users
                .iter()
                .for_each(|&user| add_scaled(&mut change, &residuals[user], share));
            users
                .iter()
                .for_each(|&user| add_scaled(&mut residuals[user], &change, -1.0));
            add_scaled(row, &change, 1.0);
        }
    }
    let sum = |description: &Description| {
        let mut sum = vec![0.0; size];
        description.rows()[0]
            .iter()
            .for_each(|&row| add_scaled(&mut sum, &table[row], 1.0));
        sum
    };
    let share = explained(targets.iter().zip(descriptions[..held_out].iter().map(sum)));
    (table, share)
}
