//! Unused content in words, as JSON, as a page and as a wiki's table.

use serde_json::{Value, json};

use super::{Item, SampleOf, Thing, Unused};
use crate::fx::html::{self, escape};
use crate::text::printable;

impl Thing<'_> {
    /// Every [`Self::kind`], in the order of the items.
    const KINDS: [&'static str; 5] = ["song", "effect", "instrument", "sample", "pattern"];

    pub(crate) fn kind(&self) -> &'static str {
        match self {
            Self::Song(_) => "song",
            Self::Effect(_) => "effect",
            Self::Instrument { .. } => "instrument",
            Self::Sample(_) => "sample",
            Self::Pattern { .. } => "pattern",
        }
    }
}

impl Unused<'_> {
    /// What a thing is, in a few words that also serve as a file's name.
    pub(crate) fn label(&self, thing: &Thing<'_>) -> String {
        match thing {
            Thing::Song(track) => format!("song {:02}", track.number),
            Thing::Effect(effect) => format!("effect bank {:03}", effect.0),
            Thing::Instrument { number, .. } => format!("instrument {number:03}"),
            Thing::Sample(SampleOf { is_for_effects, number, .. }) => {
                format!(
                    "sample {number:03} of the {}",
                    if *is_for_effects { "effects" } else { "music" }
                )
            }
            Thing::Pattern { track, offset } => {
                format!("pattern {offset:#06x} of song {:02}", track.number)
            }
        }
    }

    /// A song's title or an effect's name.
    pub(crate) fn name<'a>(&'a self, thing: &Thing<'a>) -> Option<&'a str> {
        match thing {
            Thing::Song(track) if track.has_title() => Some(&track.title),
            Thing::Effect(effect) => self.effects?.effect_name(*effect),
            _ => None,
        }
    }

    /// Where it lies. For an effect or an instrument, that is its entry in the bank's table.
    pub(crate) fn address(&self, thing: &Thing<'_>) -> String {
        let address = match thing {
            Thing::Song(track) => Some(track.song.address),
            Thing::Effect(effect) => {
                self.effects.map(|it| it.bank.bank.instrument_table + 4 * u32::from(effect.0))
            }
            Thing::Instrument { track, number } => {
                Some(track.song.bank.instrument_table + 4 * u32::from(*number))
            }
            Thing::Sample(of) => Some(of.sample.address),
            Thing::Pattern { track, offset } => Some(track.song.pattern_base + u32::from(*offset)),
        };
        address.map(|address| address.to_string()).unwrap_or_default()
    }

    /// How many there are of each kind.
    pub(crate) fn summary(&self) -> String {
        let count =
            |kind: &str| match self.items.iter().filter(|it| it.thing.kind() == kind).count() {
                0 => None,
                1 => Some(format!("1 {kind}")),
                count => Some(format!("{count} {kind}s")),
            };
        let counts: Vec<_> = Thing::KINDS.into_iter().filter_map(count).collect();
        if counts.is_empty() {
            return "nothing unused was found".into();
        }
        format!("{} unused", counts.join(", "))
    }

    pub(crate) fn to_json(&self) -> Value {
        let mut object = json!({
            "file": self.game.path().to_string_lossy(),
            "member": self.game.member().map(|member| member.to_string_lossy()),
            "name": self.game.name(),
        });
        for kind in Thing::KINDS {
            let items = self.items.iter().filter(|item| item.thing.kind() == kind);
            object[format!("{kind}s")] = items.map(|item| self.item_json(item)).collect();
        }
        object["unknown"] = json!(self.unknown);
        object
    }

    fn item_json(&self, Item { thing, verdict }: &Item<'_>) -> Value {
        let mut object = match thing {
            Thing::Song(track) => json!({ "number": track.number, "title": track.title }),
            Thing::Effect(effect) => json!({ "bank": effect, "name": self.name(thing) }),
            Thing::Instrument { track, number } => {
                json!({ "number": number, "table": track.song.bank.instrument_table })
            }
            Thing::Sample(of) => json!({
                "number": of.number,
                "of": if of.is_for_effects { "effects" } else { "music" },
                "table": of.bank.sample_table,
                "length": of.sample.len,
            }),
            Thing::Pattern { track, offset } => json!({ "song": track.number, "offset": offset }),
        };
        object["address"] = json!(self.address(thing));
        object["certainty"] = json!(verdict.certainty);
        object["reason"] = json!(verdict.reason);
        object
    }

    /// The cells under [`HEADINGS`].
    pub(crate) fn cells(&self, Item { thing, verdict }: &Item<'_>) -> [String; 5] {
        [
            self.label(thing),
            self.name(thing).unwrap_or("").to_owned(),
            self.address(thing),
            verdict.certainty.to_string(),
            verdict.reason.clone(),
        ]
    }

    /// The game's file and its CRC-32, which say what the addresses hold for.
    fn source(&self) -> String {
        let location = self.game.location();
        let file = location.file_name().unwrap_or_default().display();
        format!("{file}, CRC-32 {:08X}", self.game.crc32())
    }

    /// A page that plays each item from the file of that name beside it.
    pub(crate) fn to_html(&self, files: &[String]) -> String {
        let mut body = format!("<p>{}</p>\n", escape(&self.source()));
        for note in &self.unknown {
            body += &format!("<p>{}</p>\n", escape(note));
        }
        body += &format!("<table>\n<thead><tr><th>Sound<th>{}\n<tbody>\n", HEADINGS.join("<th>"));
        for (item, file) in self.items.iter().zip(files) {
            let link = percent_encoding::utf8_percent_encode(file, NOT_IN_LINKS);
            let cells = self.cells(item).map(|cell| escape(&cell)).join("<td>");
            body += &format!(
                "<tr><td><audio controls preload=\"none\" src=\"{link}\"></audio><td>{cells}\n"
            );
        }
        body += "</table>\n";
        html::document(&format!("Unused sounds: {}", self.game.name()), &body)
    }

    /// A MediaWiki table that shows each item's file, once that is uploaded under its name.
    pub(crate) fn to_wiki(&self, files: &[String]) -> String {
        let mut text = String::from("{| class=\"wikitable sortable\"\n");
        text +=
            &format!("|+ {}\n", wiki_text(&format!("{} ({})", self.game.name(), self.source())));
        text += &format!("! Sound !! {}\n", HEADINGS.join(" !! "));
        for (item, file) in self.items.iter().zip(files) {
            let cells = self.cells(item).map(|cell| wiki_text(&cell)).join(" || ");
            text += &format!("|-\n| [[File:{file}]] || {cells}\n");
        }
        text + "|}\n"
    }
}

pub(crate) const HEADINGS: [&str; 5] = ["What", "Name", "Address", "Unused", "Why"];

const NOT_IN_LINKS: &percent_encoding::AsciiSet = &percent_encoding::NON_ALPHANUMERIC.remove(b'.');

/// Whether a character means nothing to a wiki, in text or in the name of a file.
pub(crate) fn is_plain_in_wikis(c: char) -> bool {
    c.is_alphanumeric() || " ,.()-".contains(c)
}

/// Text that stays text in a wiki.
fn wiki_text(text: &str) -> String {
    let mut safe = String::new();
    for c in printable(text).chars() {
        if is_plain_in_wikis(c) {
            safe.push(c);
        } else {
            safe += &format!("&#{};", u32::from(c));
        }
    }
    safe
}
