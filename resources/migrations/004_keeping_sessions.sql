-- A released migration never changes: add the next one instead.

-- 'measured', or 'trace' for one that was read from another profiler's file.
ALTER TABLE session ADD COLUMN origin TEXT NOT NULL DEFAULT 'measured';
-- JSON: {"kind", "text"} for each thing that may have spoiled the timings.
ALTER TABLE session ADD COLUMN disturbances TEXT NOT NULL DEFAULT '[]';
