-- @title  Runs
-- @about  One row per run: what was recorded, and how much of it has a name.
-- @takes  segment time state
-- @order  run_id
-- @column run_id             INTEGER Joins to runs.id.
-- @column label              TEXT    As in runs.
-- @column name               TEXT    As in runs.
-- @column v8_version         TEXT    As in runs.
-- @column ticks              INTEGER Ticks sampled.
-- @column unknown_ticks      INTEGER Ticks at an address that no code or library covers.
-- @column library_ticks      INTEGER Ticks in a native library with no symbol for them.
-- @column wait_ticks         INTEGER Ticks of a blocked or idle thread.
-- @column tick_ms            REAL    The time that one tick stands for.
-- @column duration_ms        REAL    From the start of the log to its last record.
-- @column machine_code_bytes INTEGER Machine code generated while the program ran; NULL if code was not logged.
-- @column bytecode_bytes     INTEGER Bytecode logged; NULL if code was not logged.
-- @column skipped_lines      INTEGER Lines that were no record, or a broken one.
-- @column imported_at        TEXT    As in runs.
CREATE VIEW run_summary AS
SELECT r.id AS run_id, r.label, r.name, r.v8_version,
       t.ticks, t.unknown_ticks, t.library_ticks, t.wait_ticks,
       r.tick_us / 1000.0 AS tick_ms,
       r.duration_us / 1000.0 AS duration_ms,
       CASE WHEN r.code_logged THEN
         (SELECT coalesce(sum(size_bytes), 0) FROM _chosen_code WHERE run_id = r.id AND form = 'machine')
       END AS machine_code_bytes,
       CASE WHEN r.code_logged THEN
         (SELECT coalesce(sum(size_bytes), 0) FROM _chosen_code WHERE run_id = r.id AND form = 'bytecode')
       END AS bytecode_bytes,
       (SELECT coalesce(sum(count), 0) FROM import_notes
        WHERE run_id = r.id AND kind IN ('unknown_record', 'malformed_record', 'truncated')) AS skipped_lines,
       r.imported_at
FROM runs AS r
JOIN _run_totals AS t ON t.run_id = r.id;
