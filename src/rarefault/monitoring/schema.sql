-- Version 1 of a monitor's history. docs/monitoring.md describes it.
-- Times are microseconds since 1970. A point is '' where an asset has only one.
CREATE TABLE settings (
    name TEXT PRIMARY KEY,
    value TEXT NOT NULL -- JSON
);
CREATE TABLE recordings (
    id INTEGER PRIMARY KEY,
    asset TEXT NOT NULL,
    point TEXT NOT NULL,
    time INTEGER NOT NULL,
    file TEXT NOT NULL, -- as the manifest gave it
    path TEXT NOT NULL, -- where it was read
    stamp TEXT NOT NULL, -- its size and time of change then, or '' if it could not be read
    facts TEXT NOT NULL, -- JSON: what the manifest and the options said about it
    method INTEGER, -- the version of its kind's measurement
    levels TEXT NOT NULL, -- JSON, with the same meaning in every release
    basis TEXT, -- a digest of the baseline and the release that gave the next three
    departure REAL,
    finding TEXT,
    reason TEXT,
    model TEXT, -- a digest of the model that gave the label
    label TEXT,
    UNIQUE (asset, point, time, file)
);
CREATE TABLE measurements (
    recording INTEGER PRIMARY KEY REFERENCES recordings ON DELETE CASCADE,
    sketch BLOB, -- safetensors, for the report: a coarse `spectrum` or `curve`, and an `envelope`
    cells TEXT, -- JSON: the numbers and text that the recording's kind measured
    arrays BLOB -- safetensors: its arrays
);
CREATE TABLE readings (
    asset TEXT NOT NULL,
    point TEXT NOT NULL,
    time INTEGER NOT NULL,
    channels BLOB NOT NULL, -- little-endian doubles, in the order of the setting `channels`
    PRIMARY KEY (asset, point, time)
);
CREATE TABLE events (
    asset TEXT NOT NULL,
    point TEXT NOT NULL,
    event TEXT NOT NULL, -- 'repair', 'retired', 'false' or 'confirmed'
    time INTEGER NOT NULL,
    until INTEGER NOT NULL,
    label TEXT NOT NULL,
    PRIMARY KEY (asset, point, event, time)
);
CREATE TABLE states (
    asset TEXT NOT NULL,
    point TEXT NOT NULL,
    time INTEGER NOT NULL,
    file TEXT NOT NULL,
    state TEXT NOT NULL,
    score REAL,
    finding TEXT NOT NULL,
    reason TEXT NOT NULL,
    problem TEXT NOT NULL,
    PRIMARY KEY (asset, point, time, file)
) WITHOUT ROWID;
CREATE TABLE assets (
    asset TEXT PRIMARY KEY,
    state TEXT NOT NULL -- as the last finished run reported it
);
