//! `gaxdeck export gsf`.
