//! The palette.
//!
//! Text and background are the terminal's own. The few colours are middle tones, which can be read
//! on black and on white, and none carries a meaning that a word or a mark does not carry too.

use std::sync::LazyLock;

use ratatui::style::{Color, Modifier, Style};

const BLUE: Color = Color::Indexed(32);
const TEAL: Color = Color::Indexed(36);
const GREEN: Color = Color::Indexed(71);
const AMBER: Color = Color::Indexed(172);
const ROSE: Color = Color::Indexed(168);
const VIOLET: Color = Color::Indexed(134);
const PERIWINKLE: Color = Color::Indexed(69);
const GREY: Color = Color::Indexed(244);
const DEEP_BLUE: Color = Color::Indexed(24);
const BLACK: Color = Color::Indexed(16);
const WHITE: Color = Color::Indexed(231);

const CHANNEL_COLOURS: [Color; 6] = [BLUE, TEAL, GREEN, AMBER, ROSE, VIOLET];
/// From the foot of a spectrum's bar to its top.
const HEAT: [Color; 5] = [BLUE, PERIWINKLE, Color::Indexed(99), VIOLET, ROSE];

static HAS_COLOUR: LazyLock<bool> =
    LazyLock::new(|| std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty()));

/// What a piece of the picture is for, which decides how it looks.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Ink {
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
    /// What is drawn over a faint rule does not inherit its faintness.
    pub(crate) fn style(self) -> Style {
        let base = Style::new().remove_modifier(Modifier::DIM);
        if *HAS_COLOUR { base.patch(self.coloured()) } else { base.add_modifier(self.plain()) }
    }

    /// This ink where `applies`, and otherwise `other`.
    pub(crate) fn when(self, applies: bool, other: Self) -> Self {
        if applies { self } else { other }
    }

    fn coloured(self) -> Style {
        let style = Style::new();
        match self {
            Self::Text => style,
            Self::Strong => style.bold(),
            Self::Muted => style.fg(GREY),
            Self::Faint => style.fg(GREY).dim(),
            Self::Accent => style.fg(BLUE),
            Self::Key => style.fg(BLUE).bold(),
            Self::Good => style.fg(TEAL),
            Self::Warning => style.fg(AMBER),
            Self::Bad => style.fg(ROSE),
            Self::Special => style.fg(VIOLET),
            Self::Cursor => style.fg(WHITE).bg(DEEP_BLUE),
            Self::Lit => style.fg(BLACK).bg(AMBER),
            Self::Channel(index) => style.fg(CHANNEL_COLOURS[index % CHANNEL_COLOURS.len()]),
            Self::Heat(height) => style.fg(HEAT[usize::from(height) * HEAT.len() / 256]),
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
