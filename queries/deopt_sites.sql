-- @title  Deopts by place and reason
-- @about  One row per place, kind and reason, at the innermost frame. On-stack-replacement steps are no deopts
-- @about  and are left out.
-- @takes  segment time
-- @param  function name
-- @order  lost_code DESC, deopts DESC, first_ms
-- @column run_id      INTEGER Joins to runs.id.
-- @column function_id INTEGER Joins to functions.id.
-- @column name        TEXT    Function name.
-- @column script      TEXT    Path or URL of the script; the original file, given a source map.
-- @column line        INTEGER From 1.
-- @column col         INTEGER From 1.
-- @column kind        TEXT    As in deopts.
-- @column reason      TEXT    V8's own words.
-- @column deopts      INTEGER Records.
-- @column lost_code   INTEGER Optimized code objects lost here.
-- @column first_ms    REAL    Time of the first record.
-- @column last_ms     REAL    Time of the last.
CREATE VIEW deopt_sites AS
SELECT d.run_id, d.function_id, f.name, s.path AS script, d.line, d.col, d.kind, d.reason,
       d.deopts, d.lost_code, d.first_ms, d.last_ms
FROM (SELECT d.run_id, p.function_id, p.script_id, p.line, p.col, d.kind, d.reason, count(*) AS deopts,
             sum(d.loses_code) AS lost_code, min(d.time_us) / 1000.0 AS first_ms, max(d.time_us) / 1000.0 AS last_ms
      FROM _chosen_deopts AS d
      JOIN deopt_frames AS p ON p.deopt_id = d.id AND p.depth = 0
      WHERE d.kind <> 'tiering'
      GROUP BY d.run_id, p.function_id, p.script_id, p.line, p.col, d.kind, d.reason) AS d
LEFT JOIN functions AS f ON f.id = d.function_id
LEFT JOIN scripts AS s ON s.id = d.script_id;
