//! The listings of `gaxdeck a2m sounds`.

use std::collections::BTreeMap;

use crate::game::{Game, Scene, Sound, SoundUse, SoundUses};
use crate::gax::BankNumber;
use crate::{Address, Result};
use serde::Serialize;
use serde_json::json;

use super::listing::{self, or_dash};
use crate::args::print::{self, Table, counted, joined};

/// A use, as it is listed under its song or effect.
#[derive(Serialize)]
struct Use<'a> {
    #[serde(skip)]
    scene: &'a Scene,
    scene_address: Address,
    animation: Option<usize>,
    #[serde(flatten)]
    used: &'a SoundUse,
}

impl<'a> From<(&'a Scene, &'a SoundUse)> for Use<'a> {
    fn from((scene, used): (&'a Scene, &'a SoundUse)) -> Self {
        Self { scene, scene_address: scene.address, animation: scene.animation, used }
    }
}

#[derive(Serialize)]
struct SongLine<'a> {
    number: Option<usize>,
    game_numbers: Vec<u16>,
    title: &'a str,
    uses: Vec<Use<'a>>,
}

#[derive(Default, Serialize)]
struct EffectLine<'a> {
    game: Option<u16>,
    bank: Option<BankNumber>,
    name: Option<&'a str>,
    uses: Vec<Use<'a>>,
}

/// Each song, then each game number that a scene plays and that has no song.
fn song_lines<'a>(game: &'a Game, uses: &'a SoundUses) -> Vec<SongLine<'a>> {
    let songs = game.songs().into_iter().map(|track| SongLine {
        number: Some(track.number),
        game_numbers: uses.song_numbers(track.number).collect(),
        title: &track.title,
        uses: uses.of_song(track.number).map(Use::from).collect(),
    });
    let mut songless = BTreeMap::<_, Vec<_>>::new();
    for (scene, used) in
        uses.all().filter(|(_, used)| !used.sound.is_effect() && used.song.is_none())
    {
        songless.entry(used.game).or_default().push((scene, used).into());
    }
    let others = songless.into_iter().rev().map(|(game, uses)| {
        let title = if game.is_some() { "(no song)" } else { "(whichever is playing)" };
        SongLine { number: None, game_numbers: Vec::from_iter(game), title, uses }
    });
    songs.chain(others).collect()
}

/// Each game number that has a row or a use, then each effect that no row reaches.
fn effect_lines(uses: &SoundUses) -> Vec<EffectLine<'_>> {
    let mut lines = BTreeMap::<_, EffectLine<'_>>::new();
    let mut unreached = Vec::new();
    if let Some(effects) = &uses.effects {
        for row in effects.table.rows() {
            let line = lines.entry(Some(row.game.0)).or_default();
            line.bank = row.effect(&effects.bank);
            line.name = row.name.as_deref();
        }
        unreached = effects.table.unreached(&effects.bank);
    }
    for (scene, used) in uses.all().filter(|(_, used)| used.sound.is_effect()) {
        lines.entry(used.game).or_default().uses.push((scene, used).into());
    }
    let unreached =
        unreached.into_iter().map(|bank| EffectLine { bank: Some(bank), ..Default::default() });
    lines.into_iter().map(|(game, line)| EffectLine { game, ..line }).chain(unreached).collect()
}

fn table_json(uses: &SoundUses) -> serde_json::Value {
    json!({ "basis": uses.table_basis, "origin": uses.table_origin })
}

/// Every song and effect, with its uses.
pub(super) fn list_all(game: &Game, uses: &SoundUses, as_json: bool) -> Result<()> {
    let (songs, effects) = (song_lines(game, uses), effect_lines(uses));
    if as_json {
        #[derive(Serialize)]
        struct Report<'a> {
            effect_table: serde_json::Value,
            songs: Vec<SongLine<'a>>,
            effects: Vec<EffectLine<'a>>,
            scenes: &'a [Scene],
        }
        let (effect_table, scenes) = (table_json(uses), &uses.scenes);
        return listing::json(game, &Report { effect_table, songs, effects, scenes });
    }
    let mut table = Table::new(&[">Song", ">Game", "Title", "Used in"]);
    for line in &songs {
        let numbers =
            if line.game_numbers.is_empty() { "-".into() } else { joined(&line.game_numbers) };
        add_rows(&mut table, [or_dash(line.number), numbers, line.title.into()], &line.uses);
    }
    table.print()?;
    print::line("")?;
    print::line(format_args!("Effect table: {}", uses.table_origin))?;
    let mut table = Table::new(&[">Game", ">Bank", "Name", "Used in"]);
    for line in &effects {
        let name = line.name.unwrap_or_default().into();
        add_rows(&mut table, [or_dash(line.game), or_dash(line.bank), name], &line.uses);
    }
    table.print()?;
    print::line("")?;
    let mut readings: Vec<_> =
        uses.scenes.iter().flat_map(|scene| &scene.readings).map(ToString::to_string).collect();
    readings.sort();
    readings.dedup();
    print::line(format_args!("readings: {}", joined(readings)))?;
    print::line(
        "Only dialogue scripts and animations can be read, so a sound with no use here may still be used.",
    )
}

/// A row for each use, of which the first says what is used.
fn add_rows(table: &mut Table, mut cells: [String; 3], uses: &[Use<'_>]) {
    let places = uses.iter().map(|Use { scene, used, .. }| format!("{scene}, {used}"));
    for place in places.chain(uses.is_empty().then(|| "-".into())) {
        table.row(std::mem::take(&mut cells).into_iter().chain([place]));
    }
}

/// The scenes, each with its sounds in order.
pub(super) fn list_scenes(game: &Game, uses: &SoundUses, as_json: bool) -> Result<()> {
    if as_json {
        return listing::json(
            game,
            &json!({ "effect_table": table_json(uses), "scenes": uses.scenes }),
        );
    }
    if uses.scenes.is_empty() {
        print::note("this scene has no sound");
        return Ok(());
    }
    for scene in &uses.scenes {
        print::line(format_args!("{scene}: {}", counted(scene.frames as usize, "frame")))?;
        listing::list_readings(&scene.readings)?;
        let mut table = Table::new(&[">Frame", "Address", "Sound", ">Game", "Is", ""]);
        for used in &scene.uses {
            table.row([
                used.frame.to_string(),
                used.address.to_string(),
                used.sound.to_string(),
                or_dash(used.game),
                meaning(game, used),
                used.skipped.map_or(String::new(), |reason| format!("skipped: {reason}")),
            ]);
        }
        table.print()?;
        print::line("")?;
    }
    print::line(format_args!("Effect table: {}", uses.table_origin))
}

/// What a use's game number stands for.
fn meaning(game: &Game, used: &SoundUse) -> String {
    let track = game.tracks().iter().find(|track| Some(track.number) == used.song);
    match (used.bank, track) {
        (Some(bank), _) => format!("bank number {bank}"),
        (_, Some(track)) => format!("song {}, {}", track.number, track.title),
        _ if used.sound.is_effect() => "no effect".into(),
        _ if used.sound == Sound::PlayMusic => "no song".into(),
        _ => String::new(),
    }
}
