-- @title  Segments between marks
-- @about  One row per stretch from one mark to the next. The first is labelled (start), and one that begins
-- @about  where a span ends (after LABEL).
-- @takes  segment time state
-- @order  segment_id
-- @column run_id                    INTEGER Joins to runs.id.
-- @column segment_id                INTEGER From 0 within the run.
-- @column label                     TEXT    Of the mark that starts it.
-- @column start_ms                  REAL    Since the start of the log.
-- @column end_ms                    REAL    The next mark, or the end of the log.
-- @column ticks                     INTEGER Ticks in it.
-- @column ticks_before              INTEGER Ticks of the run before it, whatever the filter.
-- @column machine_code_bytes        INTEGER Machine code generated in it.
-- @column machine_code_bytes_so_far INTEGER Machine code generated up to its end, whatever the filter.
-- @column optimizations             INTEGER Optimized code objects made in it.
-- @column deopts                    INTEGER Optimized code objects lost in it; NULL if deopts were not recorded.
-- @column hottest_function          TEXT    The function with the most own ticks in it.
CREATE VIEW segments AS
SELECT s.run_id, s.id AS segment_id, s.label, s.start_us / 1000.0 AS start_ms, s.end_us / 1000.0 AS end_ms,
       coalesce(t.ticks, 0) AS ticks, s.ticks_before,
       CASE WHEN r.code_logged THEN
         (SELECT coalesce(sum(size_bytes), 0) FROM _chosen_code
          WHERE run_id = s.run_id AND segment_id = s.id AND form = 'machine')
       END AS machine_code_bytes,
       CASE WHEN r.code_logged THEN s.code_bytes_until_end END AS machine_code_bytes_so_far,
       CASE WHEN r.code_logged THEN
         (SELECT count(attempt) FROM _chosen_code WHERE run_id = s.run_id AND segment_id = s.id)
       END AS optimizations,
       CASE WHEN r.deopts_logged THEN
         (SELECT count(*) FROM _chosen_deopts WHERE run_id = s.run_id AND segment_id = s.id AND loses_code)
       END AS deopts,
       f.name AS hottest_function
FROM _chosen_segments AS s
JOIN runs AS r ON r.id = s.run_id
LEFT JOIN _segment_totals AS t ON t.run_id = s.run_id AND t.segment_id = s.id
LEFT JOIN functions AS f ON f.id = t.hottest_id;
