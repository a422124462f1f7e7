-- Version 1. Paths and compound values are JSON.

-- What the user has added. Folders among them are searched for new files.
CREATE TABLE roots (
    path TEXT PRIMARY KEY
) STRICT;

-- Each file, project or folder of GSF files that has been read, with or without music.
CREATE TABLE inputs (
    input TEXT PRIMARY KEY,
    -- The state in which it was read. NULL asks for another reading.
    stamp INTEGER,
    is_missing INTEGER NOT NULL DEFAULT 0,
    problems TEXT NOT NULL
) STRICT;

-- Games and songs are never deleted, so that the user's lists outlast a removal or a bad edit.
CREATE TABLE games (
    id INTEGER PRIMARY KEY,
    input TEXT NOT NULL REFERENCES inputs,
    is_listed INTEGER NOT NULL,
    -- Its input is still there, but no longer holds it.
    is_gone INTEGER NOT NULL DEFAULT 0,
    crc32 INTEGER NOT NULL,
    entry TEXT NOT NULL
) STRICT;
CREATE INDEX games_by_input ON games (input);
CREATE INDEX games_by_crc32 ON games (crc32);

-- The marks by which a song is known again when its game has changed.
CREATE TABLE songs (
    id INTEGER PRIMARY KEY,
    game INTEGER NOT NULL REFERENCES games,
    minigsf TEXT,
    title TEXT NOT NULL,
    address INTEGER NOT NULL
) STRICT;
CREATE INDEX songs_by_game ON songs (game);

-- What the search for an effect table has found.
CREATE TABLE findings (
    crc32 INTEGER NOT NULL,
    bank INTEGER NOT NULL,
    release TEXT NOT NULL,
    finding TEXT NOT NULL,
    PRIMARY KEY (crc32, bank)
) STRICT;

CREATE TABLE favourites (
    place INTEGER PRIMARY KEY,
    song INTEGER NOT NULL UNIQUE REFERENCES songs
) STRICT;

CREATE TABLE playlists (
    name TEXT PRIMARY KEY
) STRICT;

CREATE TABLE playlist_songs (
    playlist TEXT NOT NULL REFERENCES playlists ON UPDATE CASCADE ON DELETE CASCADE,
    place INTEGER NOT NULL,
    song INTEGER NOT NULL REFERENCES songs,
    PRIMARY KEY (playlist, place)
) STRICT;

-- It has one row.
CREATE TABLE state (
    changes INTEGER NOT NULL,
    listening TEXT NOT NULL
) STRICT;
INSERT INTO state VALUES (0, '{}');
