//! How notes, commands, steps and strings are spelled.

use crate::error::{Error, Result};
use crate::gax::{Command, Note, Step};

/// C-0, the note that adds nothing to a pitch.
const UNISON: i32 = 2;

/// Whether a field is written as empty: `...`, `..` or `---`.
pub(super) fn is_blank(word: &str) -> bool {
    word.chars().all(|c| matches!(c, '.' | '-' | '·' | '…'))
}

/// Reads `C-4`, `C4`, `C#4` or `Db4` in either case, `===` or `off`, and `...`.
pub(super) fn parse_note(word: &str) -> Option<Note> {
    if is_blank(word) {
        return Some(Note::NONE);
    }
    if word.eq_ignore_ascii_case("off") || word.chars().all(|c| c == '=') {
        return Some(Note::OFF);
    }
    let mut rest = word.chars();
    let semitone = "C D EF G A B".find(rest.next()?.to_ascii_uppercase())? as i32;
    let plain = rest.as_str();
    let (shift, octave) = match rest.next()? {
        '-' => (0, rest.as_str()),
        '#' | '♯' => (1, rest.as_str()),
        'b' | 'B' | '♭' => (-1, rest.as_str()),
        _ => (0, plain),
    };
    let number = UNISON + semitone + shift + 12 * i32::from(parse_decimal(octave)?);
    if number < UNISON { None } else { u8::try_from(number).ok().map(Note) }
}

/// Digits alone: `str::parse` would take a sign too.
pub(super) fn parse_decimal(word: &str) -> Option<u16> {
    if word.starts_with('+') { None } else { word.parse().ok() }
}

/// Reads a code and a parameter in hex, such as `C80`, or `...`.
pub(super) fn parse_command(word: &str) -> Option<Command> {
    if is_blank(word) {
        return Some(Command::default());
    }
    let is_hex = matches!(word.len(), 3 | 4) && word.bytes().all(|byte| byte.is_ascii_hexdigit());
    if !is_hex {
        return None;
    }
    let [code, parameter] = u16::from_str_radix(word, 16).ok()?.to_be_bytes();
    Some(Command { code, parameter })
}

pub(super) fn command(command: Command) -> String {
    match command {
        Command { code: 0, parameter: 0 } => "...".into(),
        Command { code, parameter } => format!("{code:X}{parameter:02X}"),
    }
}

/// Reads a pitch, then a wave and up to two commands: `+7`, `+0 w1 C80`, `G-5 w2`, `... 500`.
pub(super) fn parse_step(text: &str) -> Result<Step> {
    let expected = |what: &str| Error::malformed(format!("expected {what}"));
    let mut words = text.split_whitespace().peekable();
    let (note, fixed) = parse_step_pitch(words.next().unwrap_or_default()).ok_or_else(|| {
        expected("a step that starts with an interval like +7, a note like C-4, or ...")
    })?;
    let wave = words.next_if(|word| word.starts_with(['w', 'W'])).map(|word| word[1..].parse());
    let wave = wave.unwrap_or(Ok(0)).map_err(|_| expected("a wave from w1 to w4"))?;
    let mut commands = [Command::default(); 2];
    for (command, word) in commands.iter_mut().zip(&mut words) {
        *command = parse_command(word)
            .ok_or_else(|| expected(&format!("a command like C80 in place of `{word}`")))?;
    }
    match words.next() {
        Some(_) => Err(expected("at most two commands in a step")),
        None => Ok(Step { note, fixed, wave, commands }),
    }
}

fn parse_step_pitch(word: &str) -> Option<(Note, bool)> {
    match word.parse::<i16>().map(i32::from) {
        Ok(interval) => {
            let note = u8::try_from(UNISON + interval).ok().filter(|&note| note > 0)?;
            Some((Note(note), false))
        }
        Err(_) => parse_note(word).map(|note| (note, note != Note::NONE)),
    }
}

pub(super) fn step(step: &Step) -> String {
    let pitch = if step.fixed || step.note == Note::NONE {
        step.note.to_string()
    } else {
        format!("{:+}", i32::from(step.note.0) - UNISON)
    };
    let wave = (step.wave != 0).then(|| format!("w{}", step.wave));
    let used =
        step.commands.iter().rposition(|it| *it != Command::default()).map_or(0, |at| at + 1);
    let commands = step.commands[..used].iter().copied().map(command);
    [pitch].into_iter().chain(wave).chain(commands).collect::<Vec<_>>().join(" ")
}

/// A TOML string on one line, in which nothing can steer a terminal.
pub(super) fn quoted(text: &str) -> String {
    let escaped = text.chars().map(|c| match c.to_string() {
        plain if matches!(c, '"' | '\\') => format!("\\{plain}"),
        plain if crate::text::printable(&plain) == plain => plain,
        _ => format!("\\u{:04X}", u32::from(c)),
    });
    format!("\"{}\"", escaped.collect::<String>())
}

/// `key = value` lines, of which those with a default value are left out.
#[derive(Default)]
pub(super) struct Keys(Vec<String>);

impl Keys {
    pub(super) fn set(&mut self, key: &str, value: impl std::fmt::Display) {
        self.0.push(format!("{key} = {value}"));
    }

    pub(super) fn set_some(&mut self, key: &str, value: Option<impl std::fmt::Display>) {
        if let Some(value) = value {
            self.set(key, value);
        }
    }

    pub(super) fn set_unless<T: std::fmt::Display + PartialEq>(
        &mut self,
        key: &str,
        value: T,
        default: T,
    ) {
        if value != default {
            self.set(key, value);
        }
    }

    /// A list, on one line if that is short, and else with a line for each item.
    pub(super) fn set_list(&mut self, key: &str, items: impl IntoIterator<Item = String>) {
        const LONGEST_LINE: usize = 80;
        let items: Vec<_> = items.into_iter().collect();
        match items.join(", ") {
            line if line.len() <= LONGEST_LINE => self.set(key, format_args!("[{line}]")),
            _ => self.set(key, format_args!("[\n    {},\n]", items.join(",\n    "))),
        }
    }

    pub(super) fn lines(&self) -> String {
        self.0.iter().flat_map(|line| [line, "\n"]).collect()
    }

    pub(super) fn inline(&self) -> String {
        if self.0.is_empty() { "{}".into() } else { format!("{{ {} }}", self.0.join(", ")) }
    }
}
