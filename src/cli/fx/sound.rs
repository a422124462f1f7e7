//! `gaxdeck fx play` and `render`.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::str::FromStr;
use std::time::Duration;

use crate::Result;
use crate::app::tables::{EffectRecorder, Numbering};
use crate::fx::{Effects, GameNumber, Row};
use crate::game::{Game, Selector};
use crate::render::Length;

use super::choice::{self, TableChoice};
use crate::args::device::DeviceArgs;
use crate::args::input::Input;
use crate::args::outcome::{Failure, Outcome};
use crate::args::print;
use crate::args::print::joined;
use crate::args::sound::MixerArgs;
use crate::cli::play;
use crate::cli::save::{Named, SaveArgs, require_folder};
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
        let mut all = BTreeSet::new();
        let mut named = BTreeSet::new();
        for part in text.split(',') {
            let (first, last) = part.split_once('-').unwrap_or((part, part));
            match (first.parse(), last.parse()) {
                (Ok(GameNumber(first)), Ok(GameNumber(last))) if first <= last => {
                    all.extend(first..=last);
                    if first == last {
                        named.insert(first);
                    }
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
    /// Effects by their numbers in the bank, without the table's settings. Speech starts at 256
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

pub(super) fn play(PlayArgs { device, choice }: PlayArgs) -> Outcome {
    let mut recordings = Vec::new();
    let opened = choice.input.each_album(|album| {
        if !choice::passes_over(&album.game, album.is_alone()) {
            recordings.extend(choice.recordings(&album.game)?.into_iter().map(|it| it.recording));
        }
        Ok(())
    });
    if !recordings.is_empty() {
        play::play(&recordings, 0, &device)?;
    }
    opened
}

pub(super) fn render(RenderArgs { output, choice, save }: RenderArgs) -> Outcome {
    let numbers = choice.game_number.as_ref().or(choice.bank_number.as_ref());
    if numbers.is_none() && !choice.all && !choice.unused {
        return Err(Failure::Usage(
            "say which effects: --game-number, --bank-number, --unused or --all".into(),
        ));
    }
    choice.input.each_album(|album| {
        if choice::passes_over(&album.game, album.is_alone()) {
            return Ok(());
        }
        let mut recordings = choice.recordings(&album.game)?;
        if !album.is_alone() {
            require_folder(&output)?;
        } else if numbers.is_some_and(|numbers| numbers.all.len() == 1) {
            let one = recordings.remove(0);
            print::note(&one.recording.metadata.title);
            return save.save_one(one, &output);
        }
        save.save_all(recordings, &album.folder_in(&output), None)
    })
}

impl Choice {
    /// There is at least one.
    fn recordings(&self, game: &Game) -> Outcome<Vec<Named>> {
        let mut effects = self.table.effects(game)?;
        let asks_by_bank = self.bank_number.is_some() || self.by_bank;
        if !asks_by_bank {
            print::note(choice::numbering(&effects));
        }
        let by_game = effects.has_table && !asks_by_bank && !self.unused;
        let numbering = if by_game { Numbering::Game } else { Numbering::Bank };
        let rows = self.rows(&effects, numbering).map_err(|it| it.in_file(game.location()))?;
        if rows.is_empty() {
            return Err(choice::refusal(game, "there is no such effect to play".into()).into());
        }
        if let Some(song) = &self.song {
            effects.params = game.track(song)?.effect_params();
        }
        self.mixer.override_params(&mut effects.params);
        let mut options = self.mixer.options()?;
        options.length = self.frames.map(Length::Frames);
        options.fade = None;
        let numbers = if by_game { "game" } else { "bank" };
        let hold = self.hold.unwrap_or(Effects::USUAL_HOLD);
        let looping =
            joined(rows.iter().filter(|row| effects.frames(row).is_none()).map(|it| it.game));
        if !looping.is_empty() {
            print::note(format_args!(
                "Looping, so held for {} s and then released: {numbers} {looping}",
                hold.as_secs_f64(),
            ));
        }
        let recorder = EffectRecorder { game, effects: &effects, numbering, hold, options };
        let inexact = joined(rows.iter().filter(|row| recorder.is_inexact(row)).map(|it| it.game));
        if !inexact.is_empty() {
            print::note(format_args!(
                "Speech is inexact, being decoded as standard GSM and not by the game's driver: {numbers} {inexact}"
            ));
        }
        Ok(rows.iter().map(|row| recorder.recording(row)).collect())
    }

    fn rows(&self, effects: &Effects, numbering: Numbering) -> Result<Vec<Row>> {
        let row = |number: u16| match numbering {
            Numbering::Game => effects.by_game_number(GameNumber(number)),
            Numbering::Bank => effects.by_bank_number(number),
        };
        let mut wanted: Vec<u16> = match numbering {
            Numbering::Game => effects.table.rows().iter().map(|row| row.game.0).collect(),
            Numbering::Bank if self.unused => effects
                .table
                .unreached(&effects.bank)
                .iter()
                .map(|bank| u16::from(bank.0))
                .collect(),
            Numbering::Bank => effects.bank_numbers().collect(),
        };
        if let Some(numbers) = self.game_number.as_ref().or(self.bank_number.as_ref()) {
            for &number in &numbers.named {
                row(number)?;
            }
            wanted.retain(|number| numbers.all.contains(number));
        }
        let mut rows = Vec::new();
        let mut silent = Vec::new();
        for number in wanted {
            match row(number) {
                Ok(row) => rows.push(row),
                Err(_) => silent.push(number),
            }
        }
        if !silent.is_empty() {
            print::note(format_args!("Left out, since they play nothing: game {}", joined(silent)));
        }
        Ok(rows)
    }
}
