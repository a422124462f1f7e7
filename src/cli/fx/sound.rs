//! `gaxdeck fx play` and `render`.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::str::FromStr;
use std::time::Duration;

use crate::Result;
use crate::export::audio::Recording;
use crate::fx::{Effects, GameNumber, Row};
use crate::game::Selector;
use crate::render::Length;

use super::list;
use super::table::TableChoice;
use crate::args::device::DeviceArgs;
use crate::args::input::Input;
use crate::args::outcome::{Failure, Outcome};
use crate::args::print;
use crate::args::print::joined;
use crate::args::sound::MixerArgs;
use crate::cli::play;
use crate::cli::save::{Named, SaveArgs};
use crate::text::time;

/// Numbers and ranges, such as `3,8-12,0x1F`.
#[derive(Debug, Clone)]
struct Numbers {
    all: BTreeSet<u16>,
    /// Those that are named one by one. They must exist, while a range may pass over gaps.
    named: BTreeSet<u16>,
}

impl FromStr for Numbers {
    type Err = String;

    fn from_str(text: &str) -> std::result::Result<Self, String> {
        let (mut all, mut named) = (BTreeSet::new(), BTreeSet::new());
        for part in text.split(',') {
            let ends = part.split_once('-').unwrap_or((part, part));
            match (ends.0.parse(), ends.1.parse()) {
                (Ok(GameNumber(first)), Ok(GameNumber(last))) if first <= last => {
                    all.extend(first..=last);
                    named.extend((first == last).then_some(first));
                }
                _ => {
                    return Err(
                        "expected numbers up to 65535 and rising ranges, like 3,8-12".into()
                    );
                }
            }
        }
        Ok(Self { all, named })
    }
}

#[derive(Debug, clap::Args)]
struct Choice {
    #[command(flatten)]
    input: Input,
    /// Effects by the game's own numbers, with the table's settings: 12, or 3,8-12
    #[arg(short, long, visible_alias = "game", value_name = "NUMBERS", group = "which")]
    game_number: Option<Numbers>,
    /// Effects by their numbers in the bank, without the table's settings
    #[arg(short, long, visible_alias = "bank", value_name = "NUMBERS", group = "which")]
    bank_number: Option<Numbers>,
    /// The effects that no row of the table reaches
    #[arg(long, group = "which")]
    unused: bool,
    /// Every row of the table
    #[arg(short, long, group = "which")]
    all: bool,
    /// With --all: every effect of the bank instead
    #[arg(long, conflicts_with_all = ["game_number", "bank_number", "unused"])]
    by_bank: bool,
    /// How long to hold an effect that loops before releasing it [default: 2]
    #[arg(long, value_name = "TIME", value_parser = time::parse)]
    hold: Option<Duration>,
    /// Exactly this many video frames of each
    #[arg(long, value_name = "N")]
    frames: Option<u64>,
    /// Mix at the rate that effects have during this song
    #[arg(short, long, value_name = "NUMBER")]
    song: Option<Selector>,
    #[command(flatten)]
    table: TableChoice,
    #[command(flatten)]
    mixer: MixerArgs,
}

#[derive(Debug, clap::Args)]
#[command(
    after_help = "Without a choice, every row is played. Keys: space pauses, n and p go to the next and previous effect, q quits."
)]
pub(crate) struct PlayArgs {
    #[command(flatten)]
    device: DeviceArgs,
    #[command(flatten)]
    choice: Choice,
}

#[derive(Debug, clap::Args)]
pub(crate) struct RenderArgs {
    /// The file for one effect, the folder for several, or - for standard output
    #[arg(short, long, value_name = "PATH")]
    output: PathBuf,
    #[command(flatten)]
    choice: Choice,
    #[command(flatten)]
    save: SaveArgs,
}

pub(super) fn play(args: PlayArgs) -> Outcome {
    let recordings: Vec<_> =
        args.choice.recordings()?.into_iter().map(|named| named.recording).collect();
    play::play(&recordings, 0, &args.device)
}

pub(super) fn render(RenderArgs { output, choice, save }: RenderArgs) -> Outcome {
    let numbers = choice.game_number.as_ref().or(choice.bank_number.as_ref());
    if numbers.is_none() && !choice.all && !choice.unused {
        return Err(Failure::Usage(
            "say which effects: --game-number, --bank-number, --unused or --all".into(),
        ));
    }
    let mut recordings = choice.recordings()?;
    match recordings.pop_if(|_| numbers.is_some_and(|numbers| numbers.all.len() == 1)) {
        Some(one) => {
            print::note(&one.recording.metadata.title);
            save.save_one(one, &output)
        }
        None => save.save_all(recordings, &output, None),
    }
}

impl Choice {
    fn recordings(&self) -> Outcome<Vec<Named>> {
        let mut game = self.input.open()?;
        let effects = self.table.effects(&mut game)?;
        let by_game =
            effects.has_table && self.bank_number.is_none() && !self.by_bank && !self.unused;
        if !effects.has_table && self.bank_number.is_none() && !self.by_bank {
            print::note(
                "No table is known for this game, so the numbers are the bank's. `gaxdeck fx find` looks for one.",
            );
        }
        let rows = self.rows(&effects, by_game).map_err(|error| error.in_file(game.location()))?;
        if rows.is_empty() {
            return Err(
                super::table::refusal(&game, "there is no such effect to play".into()).into()
            );
        }
        let mut params =
            game.effect_params(self.song.as_ref().map(|song| game.track(song)).transpose()?);
        self.mixer.override_params(&mut params);
        let mut options = self.mixer.options()?;
        (options.length, options.fade) = (self.frames.map(Length::Frames), None);
        let hold = self.hold.unwrap_or(Effects::USUAL_HOLD);
        let held = format!("held for {} s and then released", hold.as_secs_f64());
        let (mut looping, mut all) = (Vec::new(), Vec::new());
        for row in &rows {
            let mut recording = Recording::new(effects.cue(row, hold), options.clone());
            recording.cue.setup.params = params.clone();
            let loops = effects.frames(row).is_none();
            let (name, title) = names(row, by_game, loops);
            looping.extend(loops.then_some(row.game));
            (recording.metadata.title, recording.metadata.album) = (title, game.name().into());
            recording.metadata.track = Some(row.game.0.into());
            all.push(Named { name, recording });
        }
        if !looping.is_empty() {
            let numbering = if by_game { "game" } else { "bank" };
            print::note(format_args!("Looping, so {held}: {numbering} {}", joined(looping)));
        }
        Ok(all)
    }

    fn rows(&self, effects: &Effects, by_game: bool) -> Result<Vec<Row>> {
        let row = |number: u16| match by_game {
            true => effects.by_game_number(GameNumber(number)),
            false => effects.by_bank_number(number),
        };
        let known: Vec<u16> = match (by_game, self.unused) {
            (true, _) => effects.table.rows().iter().map(|row| row.game.0).collect(),
            (_, true) => effects
                .table
                .unreached(&effects.bank)
                .iter()
                .map(|bank| u16::from(bank.0))
                .collect(),
            _ => effects.bank.effects().map(|(bank, _)| u16::from(bank.0)).collect(),
        };
        let numbers = self.game_number.as_ref().or(self.bank_number.as_ref());
        numbers
            .iter()
            .flat_map(|numbers| &numbers.named)
            .try_for_each(|&number| row(number).map(drop))?;
        let wanted = known
            .into_iter()
            .filter(|number| numbers.is_none_or(|numbers| numbers.all.contains(number)));
        let (mut rows, mut silent) = (Vec::new(), Vec::new());
        for number in wanted {
            row(number).map_or_else(|_| silent.push(number), |row| rows.push(row));
        }
        if !silent.is_empty() {
            print::note(format_args!("Left out, since they play nothing: game {}", joined(silent)));
        }
        Ok(rows)
    }
}

/// The file's name and the title. Both say which numbering they use.
fn names(row: &Row, by_game: bool, loops: bool) -> (String, String) {
    let (number, bank) = (row.game, list::cell(row.bank));
    let (name, title) = match by_game {
        true => (format!("game {number:03}"), format!("game {number} (bank {bank})")),
        false => (format!("bank {number:03}"), format!("bank {number}")),
    };
    let rest = row.name.as_deref().into_iter().chain(loops.then_some("(loops)"));
    let rest: String = rest.map(|part| format!(" {part}")).collect();
    (name + &rest, title + &rest)
}
