-- @title  Deopts with their inlined frames
-- @about  One row per frame of every deopt record, innermost first.
-- @takes  segment time
-- @param  function name
-- @order  deopt_id, depth
-- @column run_id      INTEGER Joins to runs.id.
-- @column deopt_id    INTEGER Joins to deopts.id.
-- @column time_ms     REAL    Since the start of the log.
-- @column depth       INTEGER 0 is the innermost; the last is the owner of the code.
-- @column function_id INTEGER Joins to functions.id.
-- @column name        TEXT    Function name.
-- @column script      TEXT    Path or URL of the script; the original file, given a source map.
-- @column line        INTEGER From 1.
-- @column col         INTEGER From 1.
-- @column kind        TEXT    As in deopts.
-- @column reason      TEXT    V8's own words.
CREATE VIEW deopt_stacks AS
SELECT d.run_id, d.id AS deopt_id, d.time_us / 1000.0 AS time_ms, p.depth, p.function_id, f.name,
       s.path AS script, p.line, p.col, d.kind, d.reason
FROM _chosen_deopts AS d
JOIN deopt_frames AS p ON p.deopt_id = d.id
LEFT JOIN functions AS f ON f.id = p.function_id
LEFT JOIN scripts AS s ON s.id = p.script_id;
