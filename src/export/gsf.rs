//! GSF sets: songs with the code that plays them, for other players.
