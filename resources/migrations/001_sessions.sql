-- A released migration never changes: add the next one instead.

CREATE TABLE session (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    -- The same in every copy of the session, whatever its id there.
    uuid TEXT NOT NULL UNIQUE DEFAULT (lower(hex(randomblob(16)))),
    name TEXT NOT NULL,
    workload_name TEXT NOT NULL,
    started TEXT NOT NULL DEFAULT (strftime('%Y-%m-%dT%H:%M:%SZ', 'now')),
    ended TEXT,
    status TEXT NOT NULL DEFAULT 'running',
    -- Names the process that writes the session, so that a reader can tell whether it still lives.
    writer TEXT NOT NULL,
    settings TEXT NOT NULL,
    machine TEXT NOT NULL,
    workload TEXT NOT NULL
);

CREATE TABLE point (
    id INTEGER PRIMARY KEY,
    session_id INTEGER NOT NULL REFERENCES session ON DELETE CASCADE,
    strategy TEXT NOT NULL,
    device TEXT NOT NULL,
    threads INTEGER NOT NULL,
    data TEXT NOT NULL,
    params TEXT NOT NULL,
    input_elements INTEGER NOT NULL,
    -- Null while the point is only planned.
    status TEXT,
    reason TEXT,
    failed_node TEXT,
    provisional INTEGER,
    stop_reason TEXT,
    checked_against TEXT,
    rounds INTEGER,
    samples INTEGER,
    median_ns REAL,
    low_ns REAL,
    high_ns REAL,
    overhead_ns REAL,
    overhead_low_ns REAL,
    overhead_high_ns REAL,
    overhead_share REAL,
    overhead_share_low REAL,
    overhead_share_high REAL,
    overhead_method TEXT,
    overhead_reason TEXT,
    probe_ns REAL,
    setup_ns REAL,
    compiled_kernels INTEGER,
    cached_kernels INTEGER,
    peak_bytes INTEGER,
    page_faults REAL,
    utilisation REAL,
    kernels INTEGER,
    launches INTEGER,
    transfers INTEGER,
    transfer_bytes INTEGER,
    syncs INTEGER
);
CREATE INDEX point_by_session ON point (session_id);

CREATE TABLE sample (
    point_id INTEGER NOT NULL REFERENCES point ON DELETE CASCADE,
    round INTEGER NOT NULL,
    kind TEXT NOT NULL,
    position INTEGER NOT NULL,
    process INTEGER NOT NULL,
    calls INTEGER NOT NULL,
    ns REAL NOT NULL,
    PRIMARY KEY (point_id, round, kind, position)
) WITHOUT ROWID;

CREATE TABLE op (
    point_id INTEGER NOT NULL REFERENCES point ON DELETE CASCADE,
    position INTEGER NOT NULL,
    node TEXT NOT NULL,
    op TEXT NOT NULL,
    kind TEXT NOT NULL,
    requested_device TEXT NOT NULL,
    device TEXT NOT NULL,
    reason TEXT NOT NULL,
    calls INTEGER NOT NULL,
    total_ns REAL,
    exposed_ns REAL,
    bytes INTEGER NOT NULL,
    source TEXT NOT NULL,
    PRIMARY KEY (point_id, position)
) WITHOUT ROWID;

CREATE VIEW points AS
SELECT id AS point_id, session_id, strategy, device, params, status, median_ns, overhead_ns
FROM point
WHERE status IS NOT NULL;

CREATE VIEW ops AS
SELECT point_id, session_id, node, op.op, kind, requested_device, op.device, op.reason, calls, total_ns,
       exposed_ns, bytes, source
FROM op JOIN point ON point.id = op.point_id;

CREATE VIEW point_details AS
SELECT id AS point_id, threads, data, input_elements, reason, failed_node, provisional, stop_reason, checked_against,
       rounds, samples, low_ns, high_ns, overhead_low_ns, overhead_high_ns, overhead_share, overhead_share_low,
       overhead_share_high, overhead_method, overhead_reason, probe_ns, setup_ns, compiled_kernels, cached_kernels,
       peak_bytes, page_faults, utilisation, kernels, launches, transfers, transfer_bytes, syncs
FROM point
WHERE status IS NOT NULL;

CREATE VIEW samples AS
SELECT point_id, session_id, round, process, kind, position, calls, ns
FROM sample JOIN point ON point.id = sample.point_id;
