//! What `info --json` prints.

use std::path::Path;

use crate::game::{Game, Tags};
use crate::gax::{Driver, FxBank};
use serde_json::{Map, Value, json};

use super::{Row, params};

pub(super) fn of(game: &Game, rows: &[Row<'_>]) -> Value {
    let mut object = json!({
        "file": game.path().to_string_lossy(),
        "member": game.member().map(Path::to_string_lossy),
        "container": game.container(),
        "name": game.name(),
        "code": game.code(),
        "crc32": format!("{:08X}", game.crc32()),
        "trimmed": game.is_trimmed(),
        "drivers": game.drivers().into_iter().map(driver).collect::<Value>(),
        "song_table": game.song_table(),
        "songs": rows.iter().map(|row| song(game, row)).collect::<Value>(),
        "fx_banks": game.fx_banks().iter().map(|bank| fx_bank(bank)).collect::<Value>(),
        "warnings": game.warnings(),
    });
    let selected = game.selected();
    let rip = selected.and_then(|track| track.rip.as_ref());
    if let Some(tags) = game.tags().or(rip.map(|rip| &rip.tags)) {
        object["selected_song"] = json!(selected.map(|track| track.song.address));
        object["selected_is_guess"] = json!(rip.is_some_and(|rip| rip.is_guess));
        object["fx_bank"] = json!(rip.and_then(|rip| rip.fx_bank));
        object["params"] = json!(selected.map(|track| track.params.clone()).unwrap_or_default());
        add_tags(&mut object, tags);
    }
    object
}

fn driver(driver: &Driver) -> Value {
    json!({ "version": driver, "verified": driver.is_verified(), "follows": driver.nearest_verified() })
}

fn song(game: &Game, Row { track, timing }: &Row<'_>) -> Value {
    let song = &track.song;
    let origins: Map<_, _> =
        params::all(game, track).into_iter().map(|it| (it.name, json!(it.origin))).collect();
    let mut object = json!({
        "number": track.number,
        "track": track.place,
        "extra": track.is_extra,
        "hidden": track.is_hidden,
        "game_numbers": track.game_numbers,
        "unused": game.has_game_numbers() && track.game_numbers.is_empty(),
        "address": song.address,
        "symbol": track.symbol,
        "driver": song.driver,
        "title": if track.has_title() { &track.title } else { "" },
        "artist": track.artist,
        "channels": song.channels.len(),
        "rows": song.rows,
        "orders": song.order_count(),
        "loop_order": song.loop_order,
        "rate": track.mix_rate().nominal(),
        "frames": timing.frames,
        "loop_frame": timing.loop_frame,
        "instrument_table": song.bank.instrument_table,
        "fx_bank": track.fx_bank.as_ref().map(|bank| bank.address),
        "params": track.params,
        "param_origins": origins,
    });
    if let Some(rip) = &track.rip {
        object["minigsf"] = json!(rip.file_name.to_string_lossy());
        object["is_guess"] = json!(rip.is_guess);
        add_tags(&mut object, &rip.tags);
    }
    object
}

fn add_tags(object: &mut Value, tags: &Tags) {
    object["tags"] =
        tags.iter().map(|(name, value)| (name.into(), value.into())).collect::<Map<_, _>>().into();
    object["length_s"] = json!(tags.length().map(|length| length.as_secs_f64()));
    object["fade_s"] = json!(tags.fade().as_secs_f64());
    object["volume"] = json!(tags.volume());
}

fn fx_bank(fx: &FxBank) -> Value {
    json!({
        "address": fx.address,
        "driver": fx.driver,
        "effects": fx.effects().count(),
        "speech_clips": fx.bank.speech.len(),
    })
}
