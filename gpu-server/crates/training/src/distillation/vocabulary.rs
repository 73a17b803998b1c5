//! The vocabulary that a new model gets.

use sketchless_core::words::{Category, Vocabulary};

pub fn built_in() -> Vocabulary {
    let text = include_str!("vocabulary.txt");
    let blocks = text.split("\n\n").filter(|block| !block.starts_with('#'));
    let field = |block: &str, name: &str| {
        let joined = block.replace("\n  ", " ");
        let value = joined
            .lines()
            .find_map(|line| line.strip_prefix(name)?.strip_prefix(": "));
        value.unwrap_or_default().to_owned()
    };
    let colours = field(text, "colours");
    let category = |block| Category {
        things: field(block, "things"),
        qualities: field(block, "qualities").replace("COLOURS", &colours),
    };
    Vocabulary(blocks.map(category).collect())
}

#[cfg(test)]
mod tests {
    use std::sync::LazyLock;

    use sketchless_core::words::{Phrase, WordReader};

    static READER: LazyLock<WordReader> = LazyLock::new(|| WordReader::new(&super::built_in()));

    /// The present phrases, the absent ones, and the ignored words.
    fn read(text: &str) -> String {
        let (description, ignored) = READER.read(text);
        let texts =
            |phrases: Vec<Phrase>| Vec::from_iter(phrases.into_iter().map(|it| it.text)).join(", ");
        [
            texts(description.present),
            texts(description.absent),
            ignored.join(" "),
        ]
        .join(" | ")
    }

    #[test]
    fn a_description_reads_the_same_however_it_is_written() {
        for text in [
            "older woman, short grey hair, glasses, red scarf",
            "OLDER Lady Short Gray Hair Spectacles Red Scarves",
            "an older woman with short, grey hair and glasses, wearing a red scarf.",
            "oldre womna shrot grey hiar glases red scarff",
            "older woman; hair is short and grey; specs; scarf is red",
        ] {
            assert_eq!(
                read(text),
                "older woman, short grey hair, glasses, red scarf |  | ",
                "{text}"
            );
        }
    }

    #[test]
    fn a_negation_reaches_only_its_own_thing() {
        for (text, expected) in [
            ("no glasses", " | glasses | "),
            ("man without a hat blue shirt", "man, blue shirt | hat | "),
            (
                "she isn’t wearing glasses or a hat, smiling",
                "woman, smiling | glasses, hat | ",
            ),
            ("hair not long", " | long hair | "),
            ("no hair", "bald |  | "),
            ("not, glasses", "glasses |  | not"),
        ] {
            assert_eq!(read(text), expected, "{text}");
        }
    }

    #[test]
    fn a_quality_goes_with_its_thing() {
        for (text, expected) in [
            ("black hair white top", "black hair, white top |  | "),
            ("woman in red", "woman, red clothes |  | "),
            (
                "blonde woman in a green T-shirt",
                "blonde, woman, green t-shirt |  | ",
            ),
            (
                "curly hair, shoulder length",
                "curly shoulder length hair |  | ",
            ),
            ("a 25 year old man", "in their twenties, man |  | old"),
        ] {
            assert_eq!(read(text), expected, "{text}");
        }
    }

    #[test]
    fn what_cannot_be_seen_changes_nothing_wherever_it_stands() {
        let unseen = "ugly fat skinny beautiful sexy stupid smart evil criminal witch clown pig bear monkey goat \
            gay straight muslim jewish christian asian greek rich poor sick autistic blind uglyy fatt zxqv nai\u{308}ve";
        let plain = ["old", "woman", "red", "scarf,", "no", "glasses"];
        for word in unseen.split(' ') {
            assert_eq!(read(word), format!(" |  | {word}"));
            for place in 0..=plain.len() {
                let text = [&plain[..place], &[word], &plain[place..]]
                    .concat()
                    .join(" ");
                assert_eq!(
                    read(&text),
                    format!("old woman, red scarf | glasses | {word}")
                );
            }
        }
        assert_eq!(read("hat, black man, white"), "hat, man |  | black white");
    }

    #[test]
    fn every_name_of_a_thing_is_understood() {
        let vocabulary = super::built_in();
        let things = vocabulary
            .terms()
            .into_iter()
            .filter(|it| it.is_thing && !it.needs_quality);
        for name in things.flat_map(|it| it.names()) {
            let (description, ignored) = READER.read(name);
            assert!(
                description.present.len() == 1 && ignored.is_empty(),
                "{name}"
            );
        }
    }
}
