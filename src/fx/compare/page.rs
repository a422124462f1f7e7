//! A comparison as one HTML file that needs nothing else.

use std::collections::HashMap;
use std::io::Cursor;

use base64::Engine as _;
use base64::engine::general_purpose::STANDARD;

use super::{Comparison, Member, Status};
use crate::error::{Error, Result};
use crate::fx::{Effects, Row};
use crate::text::printable;

/// The columns of a waveform.
const WAVEFORM_WIDTH: usize = 90;
/// The most sound in one page. Effects after that have a waveform but no play button.
const MAX_AUDIO_BYTES: usize = 96 << 20;

/// An effect as it sounds.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(crate) struct Clip {
    pub(crate) rate: u32,
    pub(crate) samples: Vec<i8>,
}

fn escape(text: &str) -> String {
    html_escape::encode_quoted_attribute(&printable(text)).into_owned()
}

struct Page<'a> {
    comparison: &'a Comparison,
    render: &'a dyn Fn(&Effects, &Row) -> Result<Clip>,
    /// Each clip's place in `audio`.
    clips: HashMap<Clip, usize>,
    audio: Vec<String>,
    audio_bytes: usize,
}

impl Comparison {
    pub(crate) fn page(&self, render: &dyn Fn(&Effects, &Row) -> Result<Clip>) -> Result<String> {
        let mut page = Page {
            comparison: self,
            render,
            clips: HashMap::new(),
            audio: Vec::new(),
            audio_bytes: 0,
        };
        let body = if self.games.len() == 2 { page.changes()? } else { page.groups()? };
        let names: Vec<_> = self.games.iter().map(|game| escape(&game.name)).collect();
        let title = format!("Sound effects: {}", names.join(" · "));
        let (style, script, audio) =
            (include_str!("page.css"), include_str!("page.js"), page.audio.join("\n"));
        Ok(format!(
            "<!doctype html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n\
             <meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n\
             <title>{title}</title>\n<style>\n{style}</style>\n<h1>{title}</h1>\n{body}\n\
             <script type=\"text/plain\" id=\"clips\">{audio}</script>\n<script>\n{script}</script>\n</html>\n"
        ))
    }
}

impl Page<'_> {
    fn heading(&self, side: usize) -> String {
        let game = &self.comparison.games[side];
        let numbers = if game.has_table { "by game number" } else { "no table: by bank number" };
        let (name, count, driver) = (
            escape(&game.name),
            game.bank.effects().count(),
            escape(&game.bank.driver.to_string()),
        );
        format!("{name}<small>{count} effects, GAX {driver}, {numbers}</small>")
    }

    fn changes(&mut self) -> Result<String> {
        let changes = self.comparison.changes(0, 1);
        let mut html = String::from("<p>");
        for status in [Status::Same, Status::Changed, Status::Moved, Status::OnlyA, Status::OnlyB] {
            let count = changes.iter().filter(|change| change.status == status).count();
            html += &format!(
                "<label class=\"{status:?}\"><input type=\"checkbox\" value=\"{status:?}\" checked> {count} {status}</label>\n"
            );
        }
        html += &format!(
            "</p>\n<table>\n<tr><th>Status<th>A: {}<th>B: {}<th>Match\n",
            self.heading(0),
            self.heading(1)
        );
        for change in &changes {
            let [a, b] = [&change.a, &change.b].map(|member| self.cell(member.iter()));
            let (status, likeness) = (change.status, change.likeness());
            html += &format!(
                "<tr data-status=\"{status:?}\"><td><span class=\"{status:?}\">{status}</span>{}{}<td>{likeness}\n",
                a?, b?
            );
        }
        Ok(html + "</table>")
    }

    fn groups(&mut self) -> Result<String> {
        let sides = 0..self.comparison.games.len();
        let headings: String =
            sides.clone().map(|side| format!("<th>{}", self.heading(side))).collect();
        let mut html = format!("<table>\n<tr><th>Games<th>Match{headings}\n");
        for group in self.comparison.groups() {
            let kind = group.kind.map(|kind| kind.to_string()).unwrap_or_default();
            html += &format!("<tr><td>{}<td>{kind}", group.game_count());
            for side in sides.clone() {
                html += &self.cell(group.members.iter().filter(|member| member.side == side))?;
            }
            html += "\n";
        }
        Ok(html + "</table>")
    }

    fn cell<'m>(&mut self, members: impl Iterator<Item = &'m Member>) -> Result<String> {
        let sounds: Result<String> = members.map(|member| self.sound(member)).collect();
        Ok(format!("<td>{}", sounds?))
    }

    fn sound(&mut self, member: &Member) -> Result<String> {
        let game = &self.comparison.games[member.side];
        let clip = (self.render)(game, &self.comparison.row(member))?;
        let bank = member.bank;
        let (number, detail) = match member.game {
            _ if !game.has_table => (format!("bank {bank}"), String::new()),
            Some(game) => (format!("game {game}"), format!("bank {bank}, ")),
            None => ("unused".into(), format!("bank {bank}, ")),
        };
        let seconds = clip.samples.len() as f64 / f64::from(clip.rate);
        let (name, outline) =
            (escape(member.name.as_deref().unwrap_or("")), outline(&clip.samples));
        let state =
            self.store(clip)?.map_or("disabled".into(), |index| format!("data-clip=\"{index}\""));
        Ok(format!(
            "<div class=\"sound\"><button {state} aria-label=\"Play {number}\">▶</button>\
             <svg viewBox=\"0 -20 {WAVEFORM_WIDTH} 40\" preserveAspectRatio=\"none\"><path d=\"{outline}\"/></svg>\
             <span><b>{number}</b> {name}<small>{detail}{seconds:.2} s</small></span></div>"
        ))
    }

    /// Puts a clip in the page once, as a WAV file, if there is room.
    fn store(&mut self, clip: Clip) -> Result<Option<usize>> {
        if self.clips.contains_key(&clip) || self.audio_bytes > MAX_AUDIO_BYTES {
            return Ok(self.clips.get(&clip).copied());
        }
        let sample_format = hound::SampleFormat::Int;
        let spec = hound::WavSpec {
            channels: 1,
            sample_rate: clip.rate,
            bits_per_sample: 8,
            sample_format,
        };
        let mut wav = Cursor::new(Vec::new());
        let mut writer = hound::WavWriter::new(&mut wav, spec).map_err(Error::malformed)?;
        clip.samples
            .iter()
            .try_for_each(|&sample| writer.write_sample(sample))
            .map_err(Error::malformed)?;
        writer.finalize().map_err(Error::malformed)?;
        self.audio_bytes += clip.samples.len();
        self.audio.push(STANDARD.encode(wav.into_inner()));
        self.clips.insert(clip, self.audio.len() - 1);
        Ok(Some(self.audio.len() - 1))
    }
}

/// An SVG path with a stroke for each column, from its lowest sample to its highest. It fills the
/// height whatever the level.
fn outline(samples: &[i8]) -> String {
    let peak = samples.iter().map(|sample| i32::from(*sample).abs()).max().unwrap_or(0).max(1);
    let columns = samples.chunks(samples.len().div_ceil(WAVEFORM_WIDTH).max(1));
    let stroke = |(x, column): (usize, &[i8])| {
        let (low, high) =
            column.iter().fold((0, 0), |(low, high), &value| (value.min(low), value.max(high)));
        let [top, bottom] = [high, low].map(|value| -19 * i32::from(value) / peak);
        format!("M{x} {top}V{}", bottom + 1)
    };
    columns.enumerate().map(stroke).collect()
}
