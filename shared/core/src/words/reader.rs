//! Turns a text into phrases. Only the vocabulary's terms get through, so an insult changes nothing.

use std::collections::HashMap;

use super::description::{Description, Phrase};
use super::spelling::Spelling;
use super::vocabulary::{Term, Vocabulary};

const NEGATIONS: &str =
    "no not without never non isnt doesnt hasnt wasnt didnt dont arent neither nor";
/// Words that say nothing, and that nobody needs to be told were not used.
const FILLERS: &str = "a an the and or with has have had having is was are were be it its they their them \
    theyre of on in at to for from but also some any very really quite rather bit lot lots slightly kind \
    sort maybe probably about around that who this look looks looking looked like wearing wears wear wore \
    worn dressed got i think me my find show photo picture someone somebody person coloured colored \
    colour color year holding one pair all both plus too does";
const MOST_WORDS_A_NAME: usize = 5;

/// What a name can stand for. "Blonde" is both a thing and a quality of hair.
#[derive(Default)]
struct Senses {
    thing: Option<Thing>,
    /// The row of the quality, by category.
    qualities: HashMap<usize, usize>,
}

#[derive(Clone, Copy)]
struct Thing {
    row: usize,
    category: usize,
    needs_quality: bool,
}

struct Word<'a> {
    typed: &'a str,
    known: Option<&'a str>,
    clause: usize,
    is_used: bool,
}

/// A run of words that is one of the vocabulary's names.
struct Name<'a> {
    senses: &'a Senses,
    /// Places among the text's words.
    words: Vec<usize>,
    clause: usize,
    /// Whether it comes straight after "with" or "has".
    begins_a_list: bool,
}

pub struct WordReader {
    senses: HashMap<String, Senses>,
    usual_names: Vec<String>,
    spelling: Spelling,
}

impl WordReader {
    pub fn new(vocabulary: &Vocabulary) -> Self {
        let (terms, mut senses) = (vocabulary.terms(), HashMap::<_, Senses>::new());
        for term in &terms {
            let Term {
                row,
                category,
                needs_quality,
                ..
            } = *term;
            for name in term.names() {
                let senses = senses.entry(name.replace('-', " ")).or_default();
                if term.is_thing {
                    senses.thing.get_or_insert(Thing {
                        row,
                        category,
                        needs_quality,
                    });
                } else {
                    senses.qualities.entry(category).or_insert(row);
                }
            }
        }
        let names = terms.iter().flat_map(|term| term.names());
        let words = names
            .chain([NEGATIONS, FILLERS])
            .flat_map(|it| it.split([' ', '-']));
        Self {
            spelling: Spelling::new(words),
            usual_names: terms.iter().map(|term| term.usual_name().into()).collect(),
            senses,
        }
    }

    /// Returns what the text says, and the words that were not used, as they were typed.
    pub fn read(&self, text: &str) -> (Description, Vec<String>) {
        let mut words = self.words_of(text);
        let names = self.names_among(&words);
        let owners = owners(&names);
        let mut description = Description::default();
        let mut previous: Option<(usize, bool)> = None;
        for (place, name) in names.iter().enumerate() {
            let Some(thing) = name.senses.thing.filter(|_| owners[place] == Some(place)) else {
                continue;
            };
            let parts: Vec<_> = (0..names.len())
                .filter(|&it| owners[it] == Some(place))
                .collect();
            let quality = |&part: &usize| names[part].senses.qualities[&thing.category];
            let qualities: Vec<_> = parts
                .iter()
                .filter(|&&it| it != place)
                .map(quality)
                .collect();
            if thing.needs_quality && qualities.is_empty() {
                continue;
            }
            let own: Vec<_> = parts
                .iter()
                .flat_map(|&it| names[it].words.clone())
                .collect();
            own.iter().for_each(|&word| words[word].is_used = true);
            let last = own[own.len() - 1];
            let first = previous.map_or(0, |(end, _)| end + 1).min(last);
            let mut is_absent = false;
            let leading = words[first..last].iter_mut();
            for word in leading.filter(|word| !word.is_used && word.clause == name.clause) {
                word.is_used = is_among(NEGATIONS, word.known);
                let extends_negation = word.known == Some("or") && previous.is_some_and(|it| it.1);
                is_absent |= word.is_used || extends_negation;
            }
            previous = Some((last, is_absent));
            let phrases = match is_absent {
                true => &mut description.absent,
                false => &mut description.present,
            };
            let phrase = self.phrase(thing.row, qualities);
            if !phrases.contains(&phrase) {
                phrases.push(phrase);
            }
        }
        let mut ignored = Vec::new();
        for word in words
            .iter()
            .filter(|it| !it.is_used && !is_among(FILLERS, it.known))
        {
            if !ignored.iter().any(|it| it == word.typed) {
                ignored.push(word.typed.to_owned());
            }
        }
        (description, ignored)
    }

    /// The phrase of these rows.
    pub fn phrase(&self, thing: usize, qualities: Vec<usize>) -> Phrase {
        let name = |&row: &usize| self.usual_names[row].as_str();
        let names: Vec<_> = qualities.iter().chain([&thing]).map(name).collect();
        Phrase {
            thing,
            qualities,
            text: names.join(" "),
        }
    }

    fn words_of<'a>(&'a self, text: &'a str) -> Vec<Word<'a>> {
        let apostrophes = ['\'', '’'];
        // An accent may be typed as a character of its own, after its letter.
        let is_in_word = |it: char| {
            it.is_alphanumeric()
                || apostrophes.contains(&it)
                || ('\u{300}'..='\u{36f}').contains(&it)
        };
        let mut words = Vec::new();
        for (clause, text) in text
            .split([',', ';', '.', '\n', '!', '?', '，'])
            .enumerate()
        {
            let pieces = text.split(|it| !is_in_word(it));
            let pieces = pieces.map(|piece| piece.trim_matches(apostrophes));
            for typed in pieces.filter(|piece| !piece.is_empty()) {
                let plain = typed.to_lowercase().replace(apostrophes, "");
                let known = self.spelling.known_word(&plain);
                words.push(Word {
                    typed,
                    known,
                    clause,
                    is_used: false,
                });
            }
        }
        words
    }

    /// Takes the longest name at each place, as if the unknown words were not there.
    fn names_among(&self, words: &[Word]) -> Vec<Name<'_>> {
        let known: Vec<_> = (0..words.len())
            .filter(|&it| words[it].known.is_some())
            .collect();
        let (mut rest, mut names) = (&known[..], Vec::new());
        while let Some(&first) = rest.first() {
            let clause = words[first].clause;
            let name = |count: usize| {
                let run = rest
                    .get(..count)
                    .filter(|it| words[it[count - 1]].clause == clause)?;
                let text: Vec<_> = run.iter().filter_map(|&it| words[it].known).collect();
                let text = text.join(" ");
                let senses = [&*text, text.trim_end_matches('s'), &format!("{text}s")]
                    .iter()
                    .find_map(|form| self.senses.get(*form))?;
                Some(Name {
                    senses,
                    words: run.into(),
                    begins_a_list: first > 0 && is_among("with has", words[first - 1].known),
                    clause,
                })
            };
            let longest = (1..=MOST_WORDS_A_NAME).rev().find_map(name);
            rest = &rest[longest.as_ref().map_or(1, |name| name.words.len())..];
            names.extend(longest);
        }
        names
    }
}

fn is_among(list: &str, word: Option<&str>) -> bool {
    list.split(' ').any(|listed| Some(listed) == word)
}

/// For each name, the place of the thing that it is or describes.
fn owners(names: &[Name]) -> Vec<Option<usize>> {
    let suits = |quality: usize, owner: &usize| {
        let thing = names[*owner].senses.thing;
        thing.is_some_and(|it| names[quality].senses.qualities.contains_key(&it.category))
    };
    let is_beside = |place: usize, other: &usize| names[*other].clause == names[place].clause;
    let (mut owners, mut next_thing) = (vec![None; names.len()], None);
    for (place, name) in names.iter().enumerate().rev() {
        owners[place] = next_thing.filter(|next| is_beside(place, next) && suits(place, next));
        if owners[place].is_none() && name.senses.thing.is_some() {
            (owners[place], next_thing) = (Some(place), Some(place));
        }
    }
    let things: Vec<_> = (0..names.len())
        .filter(|&it| owners[it] == Some(it))
        .collect();
    for (place, owner) in owners.iter_mut().enumerate().filter(|(_, it)| it.is_none()) {
        let (before, after) = things.split_at(things.partition_point(|&thing| thing < place));
        let (previous, next) = (before.last().copied(), after.first().copied());
        // A quality stays with the thing that it stands before, so "black man" darkens no hat.
        if next.is_some_and(|next| is_beside(place, &next)) {
            continue;
        }
        // These are "hair is long", "man with long, curly hair" and "curly hair, shoulder length".
        // One word after a comma, such as "thin", may well be meant of the person.
        let choices = match previous.filter(|previous| is_beside(place, previous)) {
            Some(previous) => [Some(previous), next.filter(|_| names[place].begins_a_list)],
            None => [next, previous.filter(|_| names[place].words.len() > 1)],
        };
        *owner = choices
            .into_iter()
            .flatten()
            .find(|thing| suits(place, thing));
    }
    owners
}
