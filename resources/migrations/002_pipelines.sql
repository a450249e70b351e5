-- A released migration never changes: add the next one instead.

-- What the workload's paths are relative to. Empty for the working folder.
ALTER TABLE session ADD COLUMN folder TEXT NOT NULL DEFAULT '';

-- Why a point's outputs were not compared, or only in part.
ALTER TABLE point ADD COLUMN check_note TEXT;

-- The traced calls that a point's stages and functions were read from.
CREATE TABLE profile (
    point_id INTEGER PRIMARY KEY REFERENCES point ON DELETE CASCADE,
    wall_ns REAL NOT NULL,
    -- The one call that lane_event is of, and the events that it had beyond those kept.
    lanes_wall_ns REAL NOT NULL,
    dropped_events INTEGER NOT NULL
);

CREATE TABLE stage (
    point_id INTEGER NOT NULL REFERENCES point ON DELETE CASCADE,
    position INTEGER NOT NULL,
    node TEXT NOT NULL,
    op TEXT NOT NULL,
    -- The position of the stage that reads it; null for a sink.
    consumer INTEGER,
    in_body INTEGER NOT NULL,
    workers INTEGER NOT NULL,
    elements INTEGER NOT NULL,
    own_ns REAL NOT NULL,
    starved_ns REAL NOT NULL,
    blocked_ns REAL NOT NULL,
    queue_capacity INTEGER,
    queue_fill REAL,
    PRIMARY KEY (point_id, position)
) WITHOUT ROWID;

CREATE TABLE stage_share (
    point_id INTEGER NOT NULL REFERENCES point ON DELETE CASCADE,
    stage INTEGER NOT NULL,
    position INTEGER NOT NULL,
    lane INTEGER NOT NULL,
    elements INTEGER NOT NULL,
    own_ns REAL NOT NULL,
    PRIMARY KEY (point_id, stage, position)
) WITHOUT ROWID;

CREATE TABLE lane_event (
    point_id INTEGER NOT NULL REFERENCES point ON DELETE CASCADE,
    position INTEGER NOT NULL,
    stage INTEGER NOT NULL,
    lane INTEGER NOT NULL,
    state TEXT NOT NULL,
    start_ns REAL NOT NULL,
    duration_ns REAL NOT NULL,
    PRIMARY KEY (point_id, position)
) WITHOUT ROWID;

CREATE TABLE function (
    point_id INTEGER NOT NULL REFERENCES point ON DELETE CASCADE,
    position INTEGER NOT NULL,
    node TEXT NOT NULL,
    executor TEXT,
    storage TEXT,
    workers INTEGER NOT NULL,
    calls INTEGER NOT NULL,
    tasks INTEGER NOT NULL,
    wall_ns REAL NOT NULL,
    overhead_ns REAL NOT NULL,
    cpu_ns REAL NOT NULL,
    peak_bytes INTEGER NOT NULL,
    PRIMARY KEY (point_id, position)
) WITHOUT ROWID;

DROP VIEW point_details;
CREATE VIEW point_details AS
SELECT id AS point_id, threads, data, input_elements, reason, failed_node, provisional, stop_reason, checked_against,
       rounds, samples, low_ns, high_ns, overhead_low_ns, overhead_high_ns, overhead_share, overhead_share_low,
       overhead_share_high, overhead_method, overhead_reason, probe_ns, setup_ns, compiled_kernels, cached_kernels,
       peak_bytes, page_faults, utilisation, kernels, launches, transfers, transfer_bytes, syncs, check_note,
       (SELECT dropped_events FROM profile WHERE profile.point_id = point.id) AS dropped_lane_events
FROM point
WHERE status IS NOT NULL;

CREATE VIEW stages AS
SELECT point_id, session_id, position AS stage, node, op, consumer, in_body, workers, elements, own_ns, starved_ns,
       blocked_ns, queue_capacity, queue_fill
FROM stage JOIN point ON point.id = stage.point_id;

CREATE VIEW stage_workers AS
SELECT point_id, session_id, stage, lane, elements, own_ns
FROM stage_share JOIN point ON point.id = stage_share.point_id;

CREATE VIEW lanes AS
SELECT point_id, session_id, lane, stage, node, state, start_ns, duration_ns
FROM (SELECT lane_event.*, node FROM lane_event
      JOIN stage ON stage.point_id = lane_event.point_id AND stage.position = lane_event.stage)
JOIN point ON point.id = point_id;

CREATE VIEW functions AS
SELECT point_id, session_id, node, executor, storage, workers, calls, tasks, wall_ns, function.overhead_ns, cpu_ns,
       function.peak_bytes
FROM function JOIN point ON point.id = function.point_id;
