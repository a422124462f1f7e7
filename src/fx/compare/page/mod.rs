//! A comparison as one HTML file that needs nothing else.

mod clips;

use self::clips::Clips;
use super::{Change, Comparison, Group, Member, RowStatus, View, letter};
use crate::error::Result;
use crate::fx::html::{self, escape};
use crate::fx::{GameNumber, Row};

/// With more games than this, a sound's waveform goes above its words and not beside them.
const MAX_WIDE_GAMES: usize = 3;

impl Comparison {
    /// One HTML page that needs no other file, with both views, a search, filters, and a waveform
    /// and a play button for every sound.
    ///
    /// # Errors
    /// As [`ExactMixer::new`](crate::mixer::ExactMixer::new).
    pub fn to_html(&self) -> Result<String> {
        let mut page = Page { comparison: self, clips: Clips::default() };
        let [by_sound, by_number] = if self.games.len() == 2 {
            [page.changes()?, page.rows()?]
        } else {
            [page.groups()?, page.row_groups()?]
        };
        let names: Vec<_> = self.games.iter().map(|game| game.name.as_str()).collect();
        let usual = self.usual_view();
        let checked = |view: View| if view == usual { " checked" } else { "" };
        let body = format!(
            include_str!("body.html"),
            games = page.games(),
            sound_checked = checked(View::Sound),
            number_checked = checked(View::Number),
            width = if names.len() > MAX_WIDE_GAMES { "narrow" } else { "wide" },
            by_sound = by_sound.html(),
            by_number = by_number.html(),
            clips = page.clips.into_text(),
            script = include_str!("page.js"),
        );
        Ok(html::document(&format!("Sound effects: {}", names.join(" · ")), &body))
    }
}

/// One view of the comparison.
struct Listing {
    /// The labels that lines can have, in the order of their filters.
    labels: Vec<String>,
    headings: String,
    lines: Vec<Line>,
}

struct Line {
    label: String,
    /// The cells after the label's.
    cells: String,
}

impl Listing {
    fn html(&self) -> String {
        let badge = |label: &str| format!("class=\"badge {}\"", label.replace(' ', "-"));
        let mut html = String::from("<p class=\"filters\">\n");
        for label in &self.labels {
            let count = self.lines.iter().filter(|line| line.label == *label).count();
            if count > 0 {
                html += &format!(
                    "<label {}><input type=\"checkbox\" value=\"{label}\" checked> {label} <b>{count}</b></label>\n",
                    badge(label)
                );
            }
        }
        html += &format!("</p>\n<table>\n<thead><tr><th>Status{}\n<tbody>\n", self.headings);
        for Line { label, cells } in &self.lines {
            html += &format!(
                "<tr data-label=\"{label}\"><td><span {}>{label}</span>{cells}\n",
                badge(label)
            );
        }
        html + "</table>"
    }
}

struct Page<'a> {
    comparison: &'a Comparison,
    clips: Clips,
}

impl Page<'_> {
    fn games(&self) -> String {
        let mut html = String::new();
        for (side, game) in self.comparison.games.iter().enumerate() {
            // The folders are the author's own business, and the page is made to be shared.
            let file = game.file.file_name().unwrap_or_default().to_string_lossy();
            html += &format!(
                "<tr><th>{}<td>{}<td>{}<td><code>{}</code><td>GAX {}<td>{}<td>{}\n",
                letter(side),
                escape(&game.name),
                escape(&file),
                game.crc32.map(|crc32| format!("{crc32:08X}")).unwrap_or_default(),
                escape(&game.bank.driver.to_string()),
                game.bank.effects().count(),
                if game.has_table { "game numbers".into() } else { game.origin.to_string() },
            );
        }
        html
    }

    fn game_headings(&self) -> String {
        let games = self.comparison.games.iter().enumerate();
        games.map(|(side, game)| format!("<th>{}: {}", letter(side), escape(&game.name))).collect()
    }

    fn changes(&mut self) -> Result<Listing> {
        let mut lines = Vec::new();
        for change in self.comparison.changes(0, 1) {
            let a = self.members(&change.a)?;
            let b = self.members(&change.b)?;
            let cells = format!("{a}{b}<td>{}", change.likeness());
            lines.push(Line { label: change.label(), cells });
        }
        let labels = Change::LABELS.map(String::from).into();
        Ok(Listing { labels, headings: self.game_headings() + "<th>Match", lines })
    }

    fn rows(&mut self) -> Result<Listing> {
        let mut lines = Vec::new();
        for change in self.comparison.rows(0, 1) {
            let sounds = self.number(change.game)?;
            let cells = format!("<td>{change}{sounds}<td>{}", change.likeness());
            lines.push(Line { label: change.status.to_string(), cells });
        }
        let headings = format!("<th>Game number{}<th>Match", self.game_headings());
        Ok(Listing { labels: RowStatus::ALL.map(|it| it.to_string()).into(), headings, lines })
    }

    fn groups(&mut self) -> Result<Listing> {
        let games = self.comparison.games.len();
        let mut lines = Vec::new();
        for group in self.comparison.groups() {
            let mut cells = format!("<td>{}", group_remarks(&group));
            for side in 0..games {
                cells += &self.members(group.members.iter().filter(|it| it.side == side))?;
            }
            lines.push(Line { label: in_games(group.game_count()), cells });
        }
        let labels = (1..=games).rev().map(in_games).collect();
        Ok(Listing { labels, headings: format!("<th>Match{}", self.game_headings()), lines })
    }

    fn row_groups(&mut self) -> Result<Listing> {
        let mut lines = Vec::new();
        for group in self.comparison.row_groups() {
            let cells = format!("<td>{}{}", group.game, self.number(group.game)?);
            lines.push(Line { label: group.status.to_string(), cells });
        }
        let headings = format!("<th>Game number{}", self.game_headings());
        Ok(Listing { labels: RowStatus::ALL.map(|it| it.to_string()).into(), headings, lines })
    }

    /// A cell for each game, with what one number plays there.
    fn number(&mut self, number: GameNumber) -> Result<String> {
        let mut cells = String::new();
        for (side, game) in self.comparison.games.iter().enumerate() {
            cells += "<td>";
            cells += &match game.table.row(number) {
                Some(row) if row.sounds(&game.bank) => self.sound(side, row, Some(number))?,
                Some(Row { bank: Some(bank), .. }) => {
                    format!("<small>bank {bank}: no such effect</small>")
                }
                Some(_) => "<small>no sound</small>".into(),
                None => String::new(),
            };
        }
        Ok(cells)
    }

    /// One cell.
    fn members<'m>(&mut self, members: impl IntoIterator<Item = &'m Member>) -> Result<String> {
        let mut cell = String::from("<td>");
        for member in members {
            cell += &self.sound(member.side, &self.comparison.row(member), member.game)?;
        }
        Ok(cell)
    }

    fn sound(&mut self, side: usize, row: &Row, number: Option<GameNumber>) -> Result<String> {
        let game = &self.comparison.games[side];
        let bank = format!("bank {}", row.bank_text());
        let (title, detail) = match number {
            _ if !game.has_table => (bank, String::new()),
            Some(number) => (format!("game {number}"), bank + ", "),
            None => ("unused".into(), bank + ", "),
        };
        let stored = self.clips.of(side, game, row)?;
        let state =
            stored.place.map_or("disabled".into(), |place| format!("data-clip=\"{place}\""));
        Ok(format!(
            "<div class=\"sound\"><button {state} aria-label=\"Play {title}\">▶</button>{}\
             <span><b>{title}</b> {} <small>{detail}{:.2} s</small></span></div>",
            stored.waveform,
            escape(row.name.as_deref().unwrap_or("")),
            stored.seconds,
        ))
    }
}

fn in_games(count: usize) -> String {
    if count == 1 { "in 1 game".into() } else { format!("in {count} games") }
}

fn group_remarks(group: &Group) -> String {
    let mut html = group.kind.map(|kind| kind.to_string()).unwrap_or_default();
    if !group.unused_in.is_empty() {
        let letters: Vec<_> = group.unused_in.iter().copied().map(letter).collect();
        html += &format!(" <span class=\"badge unused\">unused in {}</span>", letters.join(", "));
    }
    html
}
