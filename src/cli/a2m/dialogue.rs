//! `gaxdeck a2m dialogue`.

use crate::a2m::{Action, Command, Script, Stride};

use crate::{Address, Result};

use super::args::GameArgs;
use super::listing;
use super::place::{self, Place, parse_address};
use crate::args::outcome::Outcome;
use crate::args::print::Table;

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    game: GameArgs,
    /// The script's address, or its name in the profile [default: every script found]
    #[arg(long, value_name = "PLACE")]
    at: Option<Place>,
    /// The length of a command: 6 to 64 bytes, listed-2 or listed-4 [default: found from the data]
    #[arg(long)]
    stride: Option<Stride>,
    /// Show each line's words, counting from the text record at this address (`a2m text` lists them)
    #[arg(long, value_name = "ADDRESS", value_parser = parse_address)]
    text: Option<Address>,
}

pub(super) fn run(args: &Args) -> Outcome {
    let has_address = Place::is_address(args.at.as_ref());
    let adjust =
        |settings: &mut crate::a2m::Settings| settings.stride = args.stride.or(settings.stride);
    args.game.with_adjusted_decoder(has_address, adjust, |game, decoder| {
        if decoder.settings().dialogue == Some(false) && args.at.is_none() {
            let message = "this game's cutscenes have another format, which is undocumented";
            return Err(crate::Error::new(crate::ErrorKind::Unsupported, message).into());
        }
        let mut sources = place::chosen(args.at.as_ref(), decoder.scripts())?;
        for source in &mut sources {
            source.stride = args.stride.or(source.stride);
        }
        let records = match args.text {
            Some(address) => decoder.text(address)?,
            None => Vec::new(),
        };
        let decode = |source: &_| {
            let mut script = decoder.script(source)?;
            script.set_text(&records);
            Ok(script)
        };
        let key = args.game.json.then_some("scripts");
        listing::list_all(game, key, &sources, decode, |script| list(script, args.text.is_some()))
    })
}

fn list(script: &Script, shows_text: bool) -> Result<()> {
    listing::heading("Script", script.name.as_deref(), script.address)?;
    listing::list_readings(&script.readings)?;
    let mut table = Table::new(&["Address", ">Frame", ">Wait", "Type", "Command", "Parameters"]);
    for command in &script.commands {
        let (name, mut parameters) = describe(command)?;
        if let Some(text) = &command.text {
            parameters.push(format!("\"{text}\""));
        } else if shows_text && command.action.line().is_some() {
            parameters.push("(the bank has no such line)".into());
        }
        parameters.extend(command.skipped.map(|reason| format!("(does not run: {reason})")));
        table.row([
            command.address.to_string(),
            command.frame.to_string(),
            command.wait.to_string(),
            format!("{:#04x}", command.kind),
            name,
            parameters.join(" "),
        ]);
    }
    table.print()
}

/// A command's name and parameters, in the words of its JSON form.
fn describe(command: &Command) -> Result<(String, Vec<String>)> {
    let json = serde_json::to_value(command.action).map_err(std::io::Error::from)?;
    let named = json["params"].as_object().into_iter().flatten();
    let mut parameters: Vec<_> = named.map(|(name, value)| format!("{name}={value}")).collect();
    let unexplained = command.raw.get(command.action.parameter_len()..).unwrap_or_default();
    if matches!(command.action, Action::Unknown { .. }) || unexplained.iter().any(|&byte| byte != 0)
    {
        parameters.push(format!("[{}]", listing::hex(unexplained)));
    }
    Ok((json["name"].as_str().unwrap_or_default().replace('_', " "), parameters))
}
