//! Reading the `[order]` and `[pattern]` sections of a song file.

use std::collections::HashMap;

use super::LOOP_MARK;
use crate::error::Result;
use crate::gax::write::{MAX_NOTE, Score};
use crate::gax::{Order, Row, Song};
use crate::project::notation::{is_blank, parse_command, parse_decimal, parse_note};
use crate::project::text::TextFile;

/// The offset of the first section, where the TOML ends.
pub(super) fn start(text: &str) -> usize {
    // A line of a TOML list can start with a bracket too, but no letter follows that.
    let is_heading = |line: &str| {
        let inside = line.trim_start().strip_prefix('[').unwrap_or_default();
        inside.trim_start().starts_with(char::is_alphabetic)
    };
    text.split_inclusive('\n').take_while(|line| !is_heading(line)).map(str::len).sum()
}

/// Without `rows` the longest pattern decides. `visit` gets each cell that is not empty, and its text.
pub(super) fn read<'a>(
    file: &'a TextFile,
    rows: Option<u16>,
    visit: &mut impl FnMut(Row, &'a str),
) -> Result<Score> {
    let mut sections =
        Sections { file, rows, order: None, patterns: Vec::new(), by_name: HashMap::new() };
    let mut in_order = false;
    let lines = file.text[start(&file.text)..].lines().map(without_comment);
    for line in lines.filter(|line| !line.is_empty()) {
        match &mut sections.order {
            _ if line.starts_with('[') => in_order = sections.heading(line)?,
            Some(order) if in_order => order.push(line),
            _ => sections.row(line, visit)?,
        }
    }
    sections.score()
}

/// A `#` starts a comment unless it is a note's sharp.
fn without_comment(line: &str) -> &str {
    let starts_comment = |&(at, _): &(usize, &str)| !line[..at].ends_with(char::is_alphabetic);
    line.match_indices('#').find(starts_comment).map_or(line, |(at, _)| &line[..at]).trim()
}

/// Some channels side by side.
struct Pattern<'a> {
    name: &'a str,
    columns: usize,
    rows: u16,
    /// Those that are not empty, each with its row and its column.
    cells: Vec<(u16, u8, Row)>,
}

impl Pattern<'_> {
    fn column(&self, column: usize) -> impl Iterator<Item = Row> {
        let mut rows = vec![Row::default(); self.rows.into()];
        for &(row, _, cell) in self.cells.iter().filter(|cell| usize::from(cell.1) == column) {
            rows[usize::from(row)] = cell;
        }
        rows.into_iter()
    }
}

struct Sections<'a> {
    file: &'a TextFile,
    rows: Option<u16>,
    /// The heading, then the lines.
    order: Option<Vec<&'a str>>,
    patterns: Vec<Pattern<'a>>,
    by_name: HashMap<String, usize>,
}

impl<'a> Sections<'a> {
    /// Says whether it is the order list's.
    fn heading(&mut self, line: &'a str) -> Result<bool> {
        let inside = line[1..].strip_suffix(']').unwrap_or_default();
        match *inside.split_whitespace().collect::<Vec<_>>() {
            [word] if word.eq_ignore_ascii_case("order") => match self.order.replace(vec![line]) {
                Some(_) => Err(self.file.fault(line, "expected only one order list")),
                None => Ok(true),
            },
            [word, name] if word.eq_ignore_ascii_case("pattern") => {
                self.start_pattern(name).and(Ok(false))
            }
            _ => Err(self.file.fault(line, "expected [order] or [pattern NAME]")),
        }
    }

    fn start_pattern(&mut self, name: &'a str) -> Result<()> {
        let is_name = name.starts_with(char::is_alphabetic)
            && name.chars().all(|c| c.is_alphanumeric() || c == '_')
            && !name.eq_ignore_ascii_case(LOOP_MARK);
        if !is_name {
            let rule = "a letter, then letters, digits or _, and not `loop`";
            return Err(self.file.fault(name, format_args!("expected a pattern's name: {rule}")));
        }
        if self.by_name.insert(name.to_lowercase(), self.patterns.len()).is_some() {
            return Err(self.file.fault(name, "expected a name that no other pattern has"));
        }
        self.patterns.push(Pattern { name, columns: 1, rows: 0, cells: Vec::new() });
        Ok(())
    }

    fn row(&mut self, line: &'a str, visit: &mut impl FnMut(Row, &'a str)) -> Result<()> {
        let file = self.file;
        let form = || file.fault(line, "expected a row like `00 | C-4 01 C80 | ... .. ... |`");
        let (number, cells) = line.split_once('|').ok_or_else(form)?;
        let pattern = self.patterns.last_mut().ok_or_else(form)?;
        let row = row_number(file, number.trim(), pattern.rows).ok_or_else(form)??;
        match self.rows {
            Some(rows) if row >= rows => {
                let message =
                    format!("this is row {row}, but `rows = {rows}` ends at row {}", rows - 1);
                return Err(file.fault(line, message));
            }
            _ if row >= Song::MAX_ROWS => {
                return Err(file.over_limit(line, format_args!("{} rows", Song::MAX_ROWS)));
            }
            _ => pattern.rows = row + 1,
        }
        for (column, text) in cells.split_terminator('|').enumerate() {
            if column >= Song::MAX_CHANNELS {
                return Err(file.over_limit(line, format_args!("{} channels", Song::MAX_CHANNELS)));
            }
            pattern.columns = pattern.columns.max(column + 1);
            let cell = cell(file, text)?;
            if cell != Row::default() {
                pattern.cells.push((row, column as u8, cell));
                visit(cell, text);
            }
        }
        Ok(())
    }

    fn score(&self) -> Result<Score> {
        let file = self.file;
        let longest = self.patterns.iter().map(|pattern| pattern.rows).max().unwrap_or(0);
        let mut score = Score::new(self.rows.unwrap_or(longest.max(1)), 0);
        let names: Vec<_> = self.patterns.iter().map(|pattern| pattern.name).collect();
        let lines = self.order.as_ref().map_or(&names[..], |order| &order[1..]);
        let mut offsets = HashMap::new();
        let mut loop_mark = None;
        for &line in lines {
            if line.trim_end_matches(':').eq_ignore_ascii_case(LOOP_MARK) {
                if loop_mark.replace(line).is_some() {
                    return Err(file.fault(line, "expected only one `loop`"));
                }
                score.loop_order = score.orders.len() as u16;
            } else if score.orders.len() == usize::from(Song::MAX_ORDERS) {
                return Err(file.over_limit(line, format_args!("{} orders", Song::MAX_ORDERS)));
            } else {
                self.add_order(&mut score, line, &mut offsets)?;
            }
        }
        if usize::from(score.loop_order) < score.orders.len() {
            return Ok(score);
        }
        Err(match loop_mark.or(self.order.as_ref().map(|order| order[0])) {
            Some(line) => file.fault(line, "expected a line of pattern names after this"),
            None => file.fault(&file.text[..0], "expected at least one [pattern NAME] in the song"),
        })
    }

    fn add_order(
        &self,
        score: &mut Score,
        line: &str,
        offsets: &mut HashMap<Option<(usize, usize)>, u16>,
    ) -> Result<()> {
        let mut order = Vec::new();
        for (source, transpose) in self.channels(line)? {
            let pattern = match (offsets.get(&source), source) {
                (Some(&offset), _) => Ok(offset),
                (None, Some((index, column))) => score.store(self.patterns[index].column(column)),
                (None, None) => score.store(std::iter::empty()),
            };
            let pattern = pattern.map_err(|error| self.file.blame(line, error))?;
            offsets.insert(source, pattern);
            order.push(Order { pattern, transpose });
        }
        if !score.orders.is_empty() && order.len() != score.channels() {
            let (wanted, found) = (score.channels(), order.len());
            let message = format!(
                "expected {wanted} channels as in the first order, but this has {found}; \
                 a dot in the order list is an empty channel"
            );
            return Err(self.file.fault(line, message));
        }
        score.orders.push(order);
        Ok(())
    }

    /// For each channel of an order: its pattern and column unless it is empty, and its transpose.
    fn channels(&self, line: &str) -> Result<Vec<Channel>> {
        let file = self.file;
        let is_transpose = |word: &&str| word.starts_with(|c: char| "+-0123456789".contains(c));
        let mut words = order_words(line).peekable();
        let mut channels = Vec::new();
        while let Some(name) = words.next() {
            let index = self.by_name.get(&name.to_lowercase()).copied();
            if index.is_none() && !name.chars().all(|c| c == '.') {
                return Err(file.fault(name, "expected the name of a [pattern], or a dot"));
            }
            let columns = index.map_or(1, |index| self.patterns[index].columns);
            let semitones = |word: &str| {
                word.parse().map_err(|_| file.fault(word, "expected a transpose from -128 to +127"))
            };
            let given = std::iter::from_fn(|| words.next_if(is_transpose)).map(semitones);
            let transposes = match given.collect::<Result<Vec<i8>>>()? {
                few if few.len() <= 1 => vec![few.first().copied().unwrap_or(0); columns],
                each if each.len() == columns => each,
                _ => {
                    let message = format!(
                        "expected one transpose, or one for each of its {columns} channels"
                    );
                    return Err(file.fault(name, message));
                }
            };
            let sources = (0..columns).map(|column| index.map(|index| (index, column)));
            channels.extend(sources.zip(transposes));
            if channels.len() > Song::MAX_CHANNELS {
                return Err(file.over_limit(line, format_args!("{} channels", Song::MAX_CHANNELS)));
            }
        }
        Ok(channels)
    }
}

type Channel = (Option<(usize, usize)>, i8);

/// `bass+5` is two words.
fn order_words(line: &str) -> impl Iterator<Item = &str> {
    let words = line.split_whitespace().map(|it| it.split_at(it.find(['+', '-']).unwrap_or(0)));
    words.flat_map(|(name, transpose)| [name, transpose]).filter(|word| !word.is_empty())
}

/// A row without a number follows the one before. `None` if `text` is no number.
fn row_number(file: &TextFile, text: &str, next: u16) -> Option<Result<u16>> {
    let row = if text.is_empty() { next } else { parse_decimal(text)? };
    if row < next {
        return Some(Err(file.fault(text, format_args!("expected row {next} or a later one"))));
    }
    Some(Ok(row))
}

fn cell(file: &TextFile, text: &str) -> Result<Row> {
    let mut words = text.split_whitespace();
    let mut row = Row::default();
    if let Some(word) = words.next() {
        let wanted = "expected a note from C-0 to F-10 (C#4, Db4), === for note off, or ...";
        let note = parse_note(word).filter(|&note| note <= MAX_NOTE);
        row.note = note.ok_or_else(|| file.fault(word, wanted))?;
    }
    if let Some(word) = words.next().filter(|word| !is_blank(word)) {
        let wanted = "expected an instrument's number in decimal, or ..";
        let number = parse_decimal(word).ok_or_else(|| file.fault(word, wanted))?;
        row.instrument = number.try_into().map_err(|_| file.over_limit(word, "255 instruments"))?;
    }
    if let Some(word) = words.next() {
        let wanted = "expected a command of three hex digits like C80, or ...";
        row.command = parse_command(word).ok_or_else(|| file.fault(word, wanted))?;
    }
    match words.next() {
        Some(word) => Err(file.fault(word, "expected | after a note, an instrument and a command")),
        None => Ok(row),
    }
}
