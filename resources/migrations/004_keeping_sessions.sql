-- A released migration never changes: add the next one instead.

-- 'measured', or 'trace' for one that was read from another profiler's file.
ALTER TABLE session ADD COLUMN origin TEXT NOT NULL DEFAULT 'measured';
-- JSON: {"kind", "text"} for each thing that may have spoiled the timings.
ALTER TABLE session ADD COLUMN disturbances TEXT NOT NULL DEFAULT '[]';
ALTER TABLE session ADD COLUMN notes TEXT NOT NULL DEFAULT '';
-- Null unless the session is deleted. Those that were deleted together share a number, and the latest have the highest.
ALTER TABLE session ADD COLUMN deletion INTEGER;

CREATE INDEX session_by_workload ON session (workload_name, started);
CREATE INDEX session_by_deletion ON session (deletion) WHERE deletion IS NOT NULL;

CREATE TABLE session_tag (
    session_id INTEGER NOT NULL REFERENCES session ON DELETE CASCADE,
    tag TEXT NOT NULL COLLATE NOCASE,
    PRIMARY KEY (session_id, tag)
) WITHOUT ROWID;

CREATE VIEW sessions AS
SELECT id AS session_id, uuid, name, workload_name AS workload, started, ended, status, origin, notes, settings, machine,
       disturbances
FROM session
WHERE deletion IS NULL;

CREATE VIEW tags AS
SELECT session_id, tag
FROM session_tag JOIN session ON session.id = session_tag.session_id
WHERE deletion IS NULL;

-- Not for users. Every view of points reads this in place of the table, and so leaves out deleted sessions.
CREATE VIEW kept_point AS
SELECT * FROM point WHERE session_id NOT IN (SELECT id FROM session WHERE deletion IS NOT NULL);

DROP VIEW points;
CREATE VIEW points AS
SELECT id AS point_id, session_id, strategy, device, params, status, median_ns, overhead_ns
FROM kept_point AS point
WHERE status IS NOT NULL;

DROP VIEW ops;
CREATE VIEW ops AS
SELECT point_id, session_id, node, op.op, kind, requested_device, op.device, op.reason, calls, total_ns,
       exposed_ns, bytes, source
FROM op JOIN kept_point AS point ON point.id = op.point_id;

DROP VIEW point_details;
CREATE VIEW point_details AS
SELECT id AS point_id, threads, data, input_elements, reason, failed_node, provisional, stop_reason, checked_against,
       rounds, samples, low_ns, high_ns, overhead_low_ns, overhead_high_ns, overhead_share, overhead_share_low,
       overhead_share_high, overhead_method, overhead_reason, probe_ns, setup_ns, compiled_kernels, cached_kernels,
       peak_bytes, page_faults, utilisation, kernels, launches, transfers, transfer_bytes, syncs, check_note,
       (SELECT dropped_events FROM profile WHERE profile.point_id = point.id) AS dropped_lane_events
FROM kept_point AS point
WHERE status IS NOT NULL;

DROP VIEW samples;
CREATE VIEW samples AS
SELECT point_id, session_id, round, process, kind, position, calls, ns
FROM sample JOIN kept_point AS point ON point.id = sample.point_id;

DROP VIEW stages;
CREATE VIEW stages AS
SELECT point_id, session_id, position AS stage, node, op, consumer, in_body, workers, elements, own_ns, starved_ns,
       blocked_ns, queue_capacity, queue_fill
FROM stage JOIN kept_point AS point ON point.id = stage.point_id;

DROP VIEW stage_workers;
CREATE VIEW stage_workers AS
SELECT point_id, session_id, stage, lane, elements, own_ns
FROM stage_share JOIN kept_point AS point ON point.id = stage_share.point_id;

DROP VIEW lanes;
CREATE VIEW lanes AS
SELECT point_id, session_id, lane, stage, node, state, start_ns, duration_ns
FROM (SELECT lane_event.*, node FROM lane_event
      JOIN stage ON stage.point_id = lane_event.point_id AND stage.position = lane_event.stage)
JOIN kept_point AS point ON point.id = point_id;

DROP VIEW functions;
CREATE VIEW functions AS
SELECT point_id, session_id, node, executor, storage, workers, calls, tasks, wall_ns, function.overhead_ns, cpu_ns,
       function.peak_bytes
FROM function JOIN kept_point AS point ON point.id = function.point_id;

DROP VIEW timelines;
CREATE VIEW timelines AS
SELECT point_id, session_id, events, dropped_events, length(packed) AS bytes
FROM timeline JOIN kept_point AS point ON point.id = timeline.point_id;

DROP VIEW code;
CREATE VIEW code AS
SELECT point_id, session_id, position, name, title, language, text
FROM listing JOIN code_text ON code_text.id = listing.text_id
JOIN kept_point AS point ON point.id = listing.point_id;
