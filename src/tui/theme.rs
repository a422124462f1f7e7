//! The palette.
//!
//! Text and background are the terminal's own. The few colours are middle tones, which can be read
//! on black and on white, and none carries a meaning that a word or a mark does not carry too.

use std::sync::LazyLock;

use ratatui::style::Modifier;

use super::terminal::{Colour, Look};

const fn indexed(index: u8) -> Colour {
    Colour::new(index).expect("colour 0 is left to the terminal")
}

const BLUE: Colour = indexed(32);
const TEAL: Colour = indexed(36);
const GREEN: Colour = indexed(71);
const AMBER: Colour = indexed(172);
const ROSE: Colour = indexed(168);
const VIOLET: Colour = indexed(134);
const PERIWINKLE: Colour = indexed(69);
const GREY: Colour = indexed(244);
const DEEP_BLUE: Colour = indexed(24);
const BLACK: Colour = indexed(16);
const WHITE: Colour = indexed(231);

const CHANNEL_COLOURS: [Colour; 6] = [BLUE, TEAL, GREEN, AMBER, ROSE, VIOLET];
/// From the foot of a spectrum's bar to its top.
const HEAT: [Colour; 5] = [BLUE, PERIWINKLE, indexed(99), VIOLET, ROSE];

static HAS_COLOUR: LazyLock<bool> =
    LazyLock::new(|| std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty()));

/// What a piece of the picture is for, which decides how it looks.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Ink {
    Text,
    Strong,
    /// Labels and whatever matters less.
    Muted,
    /// Rules and empty cells.
    Faint,
    Accent,
    /// Keys, and the heading of the pane that takes them.
    Key,
    Good,
    Warning,
    Bad,
    Special,
    /// The bar across the chosen row.
    Cursor,
    /// A piano key that is down.
    Lit,
    Channel(usize),
    /// A height, from 0 to 255.
    Heat(u8),
}

impl Ink {
    pub(super) fn look(self) -> Look {
        if *HAS_COLOUR { self.coloured() } else { Look { modifier: self.plain(), ..Look::PLAIN } }
    }

    /// This ink where `applies`, and otherwise `other`.
    pub(super) fn when(self, applies: bool, other: Self) -> Self {
        if applies { self } else { other }
    }

    fn coloured(self) -> Look {
        let text = |colour| Look { text: Some(colour), ..Look::PLAIN };
        match self {
            Self::Text => Look::PLAIN,
            Self::Strong => Look { modifier: Modifier::BOLD, ..Look::PLAIN },
            Self::Muted => text(GREY),
            Self::Faint => Look { modifier: Modifier::DIM, ..text(GREY) },
            Self::Accent => text(BLUE),
            Self::Key => Look { modifier: Modifier::BOLD, ..text(BLUE) },
            Self::Good => text(TEAL),
            Self::Warning => text(AMBER),
            Self::Bad => text(ROSE),
            Self::Special => text(VIOLET),
            Self::Cursor => Look { ground: Some(DEEP_BLUE), ..text(WHITE) },
            Self::Lit => Look { ground: Some(AMBER), ..text(BLACK) },
            Self::Channel(index) => text(CHANNEL_COLOURS[index % CHANNEL_COLOURS.len()]),
            Self::Heat(height) => text(HEAT[usize::from(height) * HEAT.len() / 256]),
        }
    }

    fn plain(self) -> Modifier {
        match self {
            Self::Strong | Self::Key | Self::Bad => Modifier::BOLD,
            Self::Muted | Self::Faint => Modifier::DIM,
            Self::Cursor => Modifier::REVERSED,
            Self::Lit => Modifier::REVERSED | Modifier::BOLD | Modifier::UNDERLINED,
            _ => Modifier::empty(),
        }
    }
}
