//! `gaxdeck a2m palette`.

use crate::a2m::{Decoder, Palette};
use crate::{Address, Result};
use serde::Serialize;

use super::args::{GameArgs, PictureArgs};
use super::listing;
use super::place::{self, Place, Source};
use crate::args::outcome::Outcome;
use crate::args::print::{self, counted};

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    game: GameArgs,
    /// The palette's address, or its name in the profile [default: all in the profile]
    #[arg(long, value_name = "PLACE")]
    at: Option<Place>,
    /// How many colours to read
    #[arg(long, value_name = "N", default_value_t = 256, value_parser = clap::value_parser!(u16).range(1..=256))]
    count: u16,
    #[command(flatten)]
    picture: PictureArgs,
}

#[derive(Debug, Clone, Serialize)]
struct Named {
    name: Option<String>,
    address: Address,
}

impl Source for Named {
    const NOUN: &str = "palette";

    fn at(address: Address) -> Self {
        Self { name: None, address }
    }

    fn address(&self) -> Address {
        self.address
    }

    fn name(&self) -> Option<&str> {
        self.name.as_deref()
    }
}

#[derive(Serialize)]
struct Listing {
    #[serde(flatten)]
    source: Named,
    #[serde(flatten)]
    palette: Palette,
    rgb: Vec<String>,
}

fn known(decoder: &Decoder) -> Vec<Named> {
    let palettes = decoder.settings().palettes.iter();
    palettes.map(|(name, &address)| Named { name: Some(name.clone()), address }).collect()
}

/// The address that a `--palette` flag means.
pub(super) fn address_of(place: Option<&Place>, decoder: &Decoder) -> Result<Option<Address>> {
    place.map(|place| Ok(place.among(&known(decoder))?.address)).transpose()
}

pub(super) fn run(args: &Args) -> Outcome {
    args.game.with_decoder(Place::is_address(args.at.as_ref()), |game, decoder| {
        let sources = place::chosen(args.at.as_ref(), known(decoder))?;
        if let Some(path) = &args.picture.output {
            let palette =
                decoder.palette(place::only(&sources, "--output")?.address, args.count)?;
            let what = counted(args.count.into(), "colour");
            return args.picture.write(path, &palette.picture()?, &what);
        }
        let decode = |source: &Named| {
            let palette = decoder.palette(source.address, args.count)?;
            let colours = (0..=u8::MAX).take(args.count.into()).map(|index| palette.rgb(index));
            let rgb = colours.map(web_colour).collect();
            Ok(Listing { source: source.clone(), palette, rgb })
        };
        listing::list_all(game, args.game.json.then_some("palettes"), &sources, decode, list)
    })
}

pub(super) fn web_colour([red, green, blue]: [u8; 3]) -> String {
    format!("#{red:02x}{green:02x}{blue:02x}")
}

fn list(Listing { source, rgb, .. }: &Listing) -> Result<()> {
    listing::heading("Palette", source.name(), source.address)?;
    for (row, colours) in rgb.chunks(16).enumerate() {
        print::line(format_args!("  {row:>2}  {}", colours.join(" ").replace('#', "")))?;
    }
    Ok(())
}
