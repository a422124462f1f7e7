//! The types of dialogue command, and their parameters.

use serde::Serialize;

/// Declares each type's number, name and parameters once, for the enum and for its reader.
macro_rules! actions {
    ($($(#[$doc:meta])* $kind:literal $name:literal $action:ident {
        $($(#[$field_doc:meta])* $field:ident: $type:ty),*
    })+) => {
        /// What a dialogue command does.
        #[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
        #[serde(tag = "name", content = "params")]
        #[non_exhaustive]
        pub enum Action {
            $(
                $(#[$doc])*
                #[serde(rename = $name)]
                #[non_exhaustive]
                $action { $($(#[$field_doc])* $field: $type),* },
            )+
            /// A type that the notes do not explain.
            #[serde(rename = "unknown")]
            #[non_exhaustive]
            Unknown {},
        }

        impl Action {
            /// How many bytes its known parameters take.
            pub(crate) fn parameter_len(self) -> usize {
                match self {
                    $(Self::$action { .. } => parameter_len($kind).unwrap_or(0),)+
                    Self::Unknown {} => 0,
                }
            }

            /// Parameters that a short stride cuts off read as zero.
            pub(super) fn read(kind: u8, raw: &[u8]) -> Self {
                let mut bytes = raw.iter().copied();
                let mut next = || bytes.next().unwrap_or(0);
                match kind {
                    $($kind => Self::$action {
                        $($field: <$type>::from_le_bytes(std::array::from_fn(|_| next()))),*
                    },)+
                    _ => Self::Unknown {},
                }
            }
        }

        /// The size of the parameters that the notes list for type `kind`.
        pub(super) fn parameter_len(kind: u8) -> Option<usize> {
            match kind {
                $($kind => Some([$(size_of::<$type>()),*].iter().sum()),)+
                _ => None,
            }
        }
    };
}

actions! {
    /// Shows a line of text.
    0x00 "show_text" ShowText {
        /// The portrait that speaks.
        character: u8,
        /// The line's number. How that finds its text record is unknown.
        line: u8,
        /// Seems to have no effect.
        font_offset: u8,
        /// Not used.
        unused: u8
    }
    /// Shows a portrait.
    0x01 "show_portrait" ShowPortrait {
        /// Which one.
        portrait: u8,
        /// 0 is left and 1 is right.
        side: u8,
        /// Reserved.
        reserved: u8,
        /// Always 0.
        zero: u8
    }
    /// Hides a portrait.
    0x02 "hide_portrait" HidePortrait {
        /// Which one.
        portrait: u8,
        /// Whether it slides off the screen.
        slide: u8
    }
    /// Shows a line of text in a box.
    0x03 "show_text_box" ShowTextBox {
        /// The portrait that speaks.
        character: u8,
        /// The line's number.
        line: u8,
        /// Seems to have no effect.
        font_offset: u8,
        /// The look of the box.
        box_style: u8
    }
    /// Ends the cutscene.
    0x05 "end" End {
        /// Reserved.
        reserved: u8,
        /// 2 when ending.
        value: u16
    }
    /// Loads a level.
    0x0A "load_level" LoadLevel {
        /// The level's number.
        level: u8
    }
    /// Starts an effect.
    0x0C "play_effect" PlayEffect {
        /// Its game number.
        effect: u8
    }
    /// Fades the screen out.
    0x0D "fade_to_black" FadeToBlack {}
    /// Fades the screen in.
    0x0E "fade_from_black" FadeFromBlack {}
    /// Stops an effect.
    0x0F "stop_effect" StopEffect {
        /// Its game number.
        effect: u8
    }
    /// Type 0x11, which has something to do with the screen.
    0x11 "screen_11" Screen11 {
        /// Of unknown meaning.
        value: u8
    }
    /// Type 0x12, which has something to do with the screen.
    0x12 "screen_12" Screen12 {
        /// Of unknown meaning.
        value: u8
    }
    /// Holds the music, or lets it go on.
    0x13 "music_updates" MusicUpdates {
        /// 0 holds it.
        flag: u8
    }
    /// Starts a song.
    0x14 "play_music" PlayMusic {
        /// Its slot in the song table.
        song: u8
    }
}

impl Action {
    /// The number of the line that it shows, if it shows one.
    pub(crate) fn line(self) -> Option<u8> {
        match self {
            Self::ShowText { line, .. } | Self::ShowTextBox { line, .. } => Some(line),
            _ => None,
        }
    }
}
