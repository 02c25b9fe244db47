-- @title  Spans
-- @about  One row per start mark and its end. A span is a window of time: where spans overlap, each holds the
-- @about  ticks of the others too. A filter chooses the spans that it touches; their figures stay whole.
-- @takes  segment time
-- @order  first_segment_id
-- @column run_id           INTEGER Joins to runs.id.
-- @column label            TEXT    As the program gave it.
-- @column start_ms         REAL    Since the start of the log.
-- @column end_ms           REAL    NULL if it never ended; it then runs to the end of the log.
-- @column duration_ms      REAL    From its start to its end.
-- @column ticks            INTEGER Ticks in the window.
-- @column overlap_ticks    INTEGER Those during which another span was open too.
-- @column overlap_pct      REAL    Share of its duration during which another span was open too, 0 to 100.
-- @column first_segment_id INTEGER The segment that its start begins.
CREATE VIEW spans AS
SELECT run_id, label, start_us / 1000.0 AS start_ms, CASE WHEN closed THEN end_us / 1000.0 END AS end_ms,
       (end_us - start_us) / 1000.0 AS duration_ms, ticks, overlap_ticks,
       100.0 * overlap_us / max(end_us - start_us, 1) AS overlap_pct, first_segment_id
FROM _chosen_spans;
