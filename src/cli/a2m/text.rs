//! `gaxdeck a2m text`.

use crate::a2m::{Decoder, Reading, TextRecord};
use crate::{Address, Result};
use serde_json::json;

use super::args::GameArgs;
use super::listing;
use super::place::parse_address;
use crate::args::outcome::Outcome;
use crate::args::print::{self, counted, joined};

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    game: GameArgs,
    /// List the bank from the record at this address [default: every bank found]
    #[arg(long, value_name = "ADDRESS", value_parser = parse_address)]
    at: Option<Address>,
    /// List only the records that contain this, in any case
    #[arg(long, value_name = "TEXT")]
    find: Option<String>,
    /// Print the glyph bytes of this text; FILE or --profile gives the glyph table
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true, conflicts_with_all = ["at", "find", "decode"])]
    encode: Option<String>,
    /// Print the text of these glyph bytes, given in hex
    #[arg(long, value_name = "HEX", value_parser = parse_hex, conflicts_with_all = ["at", "find"])]
    decode: Option<Box<[u8]>>,
}

#[derive(serde::Serialize)]
struct Report {
    text: Vec<TextRecord>,
    readings: Vec<Reading>,
}

/// Takes bytes as hex editors and source code write them.
fn parse_hex(text: &str) -> std::result::Result<Box<[u8]>, String> {
    let mut bytes = Vec::new();
    for word in text.to_ascii_lowercase().split(|c: char| c.is_whitespace() || c == ',') {
        let digits = word.strip_prefix("0x").unwrap_or(word).chars().map(|c| c.to_digit(16));
        let digits = digits.collect::<Option<Vec<_>>>().filter(|digits| digits.len() % 2 == 0);
        let digits = digits.ok_or_else(|| format!("`{word}` is not pairs of hex digits"))?;
        bytes.extend(digits.chunks(2).map(|pair| (pair[0] << 4 | pair[1]) as u8));
    }
    Ok(bytes.into())
}

pub(super) fn run(args: &Args) -> Outcome {
    if args.encode.is_some() || args.decode.is_some() {
        return Ok(convert(args)?);
    }
    args.game.with_decoder(args.at.is_some(), |game, decoder| {
        let mut records = args.at.map_or_else(|| decoder.all_text(), |at| decoder.text(at))?;
        if let Some(wanted) = args.find.as_deref().map(str::to_lowercase) {
            records.retain(|record| record.text.to_lowercase().contains(&wanted));
        }
        let readings = decoder.text_readings();
        if args.game.json {
            listing::json(game, &Report { text: records, readings })?;
        } else if records.is_empty() {
            print::note("no text record was found");
        } else {
            records.chunk_by(|a, b| a.bank == b.bank).try_for_each(list_bank)?;
            print::line(format_args!("readings: {}", joined(&readings)))?;
        }
        Ok(())
    })
}

fn convert(args: &Args) -> Result<()> {
    let game = args.game.open_game()?;
    let decoder = Decoder::new(game.image(), &args.game.settings(&game)?);
    let stream = match &args.encode {
        Some(text) => decoder.encode_text(text)?,
        None => args.decode.as_deref().unwrap_or_default().to_vec(),
    };
    let text = decoder.decode_text(&stream)?;
    if args.game.json {
        let stream = listing::hex(&stream).replace(' ', "");
        print::json(&json!({ "text": text, "stream": stream, "readings": decoder.text_readings() }))
    } else if args.encode.is_some() {
        print::line(listing::hex(&stream))
    } else {
        print::line(text)
    }
}

/// Not a table, which would pad every row to the longest text.
fn list_bank(bank: &[TextRecord]) -> Result<()> {
    print::line(format_args!("Text bank at {}: {}", bank[0].bank, counted(bank.len(), "record")))?;
    let heading = if bank.iter().any(|it| it.prefix.is_some()) { "Prefix    " } else { "" };
    print::line(format_args!("Address     Font  Palette  Portrait  {heading}Text"))?;
    for TextRecord { address, font, palette, portrait, prefix, text, .. } in bank {
        let prefix = prefix.map_or(String::new(), |word| format!("{word:08x}  "));
        let row = format!("{address}  {font:4}  {palette:7}  {portrait:8}  {prefix}{text}");
        print::line(row.trim_end())?;
    }
    print::line("")
}
