-- A released migration never changes: add the next one instead.

-- The single events of one traced call. As rows they would take twenty times the room, so they are packed.
CREATE TABLE timeline (
    point_id INTEGER PRIMARY KEY REFERENCES point ON DELETE CASCADE,
    events INTEGER NOT NULL,
    dropped_events INTEGER NOT NULL,
    packed BLOB NOT NULL
);

-- One kernel serves a whole sweep, and most passes leave most plans as they are, so each text is stored once.
CREATE TABLE code_text (
    id INTEGER PRIMARY KEY,
    checksum INTEGER NOT NULL,
    text TEXT NOT NULL,
    -- JSON: [line from 0, node, op] for each op that a line does work for.
    owners TEXT NOT NULL
);
CREATE INDEX code_text_by_checksum ON code_text (checksum);

CREATE TABLE listing (
    point_id INTEGER NOT NULL REFERENCES point ON DELETE CASCADE,
    position INTEGER NOT NULL,
    name TEXT NOT NULL,
    title TEXT NOT NULL,
    summary TEXT NOT NULL,
    language TEXT NOT NULL,
    text_id INTEGER NOT NULL REFERENCES code_text,
    PRIMARY KEY (point_id, position)
) WITHOUT ROWID;
CREATE INDEX listing_by_text ON listing (text_id);

CREATE TRIGGER drop_unused_text AFTER DELETE ON listing
BEGIN
    DELETE FROM code_text WHERE id = old.text_id AND NOT EXISTS (SELECT * FROM listing WHERE text_id = old.text_id);
END;

CREATE VIEW timelines AS
SELECT point_id, session_id, events, dropped_events, length(packed) AS bytes
FROM timeline JOIN point ON point.id = timeline.point_id;

CREATE VIEW code AS
SELECT point_id, session_id, position, name, title, language, text
FROM listing JOIN code_text ON code_text.id = listing.text_id JOIN point ON point.id = listing.point_id;
