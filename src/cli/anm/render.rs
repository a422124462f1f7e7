//! `gaxdeck anm render`.

use std::num::NonZeroU16;
use std::path::PathBuf;

use crate::anm::Layout;
use crate::files::Overwrite;

use super::scene::{Scene, with_machine};
use crate::app::kinds;
use crate::args::outcome::{Failure, Outcome};
use crate::cli::png;

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    /// The PNG file to write, or - for standard output
    #[arg(short, long, value_name = "PATH")]
    output: PathBuf,
    /// What to make [default: apng for a name that ends so, else png]
    #[arg(long, value_enum)]
    format: Option<Format>,
    /// The first frame of a sheet or an animation [default: 1]
    #[arg(long, value_name = "FRAME")]
    from: Option<u32>,
    /// Show every Nth frame [default: 1 in an animation; in a sheet, at most 16 frames]
    #[arg(long, value_name = "N")]
    every: Option<NonZeroU16>,
    /// How many frames are in a row of a sheet
    #[arg(long, value_name = "N")]
    per_row: Option<NonZeroU16>,
    /// The size of a frame [default: the case's, or the window's]
    #[arg(long, value_name = "WxH", value_parser = size)]
    size: Option<(u32, u32)>,
    /// The colour to draw over, in hexadecimal [default: the case's, or 000000]
    #[arg(long, value_name = "RRGGBB", value_parser = color)]
    background: Option<[u8; 3]>,
    /// Replace the file if it exists
    #[arg(short, long)]
    force: bool,
    #[command(flatten)]
    scene: Scene,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum Format {
    /// The last frame
    Png,
    /// A contact sheet: numbered frames side by side
    Sheet,
    /// An animated PNG
    Apng,
}

fn size(text: &str) -> Result<(u32, u32), &'static str> {
    let sides = text.split_once(['x', 'X', '×']);
    match sides.map(|(width, height)| (width.trim().parse(), height.trim().parse())) {
        Some((Ok(width @ 1..), Ok(height @ 1..))) => Ok((width, height)),
        _ => Err("expected a width and a height, as in 640x480"),
    }
}

fn color(text: &str) -> Result<[u8; 3], &'static str> {
    let digits = text.strip_prefix('#').unwrap_or(text);
    match u32::from_str_radix(digits, 16).map(u32::to_be_bytes) {
        Ok([_, rgb @ ..]) if digits.len() == 6 && !digits.starts_with('+') => Ok(rgb),
        _ => Err("expected six hexadecimal digits, as in 283c5a"),
    }
}

impl Args {
    fn format(&self) -> Format {
        let animated = kinds::extension(&self.output) == "apng";
        self.format.unwrap_or(if animated { Format::Apng } else { Format::Png })
    }

    fn layout(&self, frames: u32) -> Outcome<Layout> {
        let &Self { from, every, per_row, .. } = self;
        let usage = |message: &str| Err(Failure::Usage(message.into()));
        let first = from.unwrap_or(u32::from(frames > 1));
        match self.format() {
            Format::Sheet => Ok(Layout::Sheet { from: first, every, per_row }),
            _ if per_row.is_some() => usage("--per-row needs --format sheet"),
            Format::Apng => {
                Ok(Layout::Animation { from: first, every: every.unwrap_or(NonZeroU16::MIN) })
            }
            _ if from.is_some() || every.is_some() => {
                usage("--from and --every need --format sheet or apng; --frames chooses a still")
            }
            Format::Png => Ok(Layout::Still),
        }
    }
}

pub(super) fn run(args: &Args) -> Outcome {
    let mut case = args.scene.case()?;
    let layout = args.layout(case.frames)?;
    if let Some((width, height)) = args.size {
        case.width = Some(width);
        case.height = Some(height);
    }
    case.background = args.background.unwrap_or(case.background);
    let what = match layout {
        Layout::Sheet { from, .. } | Layout::Animation { from, .. } => format!("from frame {from}"),
        _ => format!("frame {}", case.frames.saturating_sub(1)),
    };
    png::write(&args.output, Overwrite::replace_if(args.force), &what, |out| {
        with_machine(&case, |machine| case.render(machine, layout, out))
    })
}
