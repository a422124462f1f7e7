//! Effects by the game's own numbers: tables, the search for them, and the comparison of banks.
