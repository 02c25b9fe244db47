-- @title  Time by segment label and function
-- @about  One row per segment label and function: with a mark per job, a profile per kind of job.
-- @takes  segment time state
-- @param  function name
-- @order  first_segment_id, own_ticks DESC, self_ticks DESC, function_id
-- @column run_id           INTEGER Joins to runs.id.
-- @column label            TEXT    Segments with the same label add up.
-- @column function_id      INTEGER Joins to functions.id.
-- @column name             TEXT    Function name.
-- @column script           TEXT    Path or URL of the script; the original file, given a source map.
-- @column line             INTEGER From 1.
-- @column col              INTEGER From 1.
-- @column self_ticks       INTEGER Ticks with the function as the innermost frame.
-- @column own_ticks        INTEGER Ticks with it as the innermost JavaScript frame, waiting aside.
-- @column self_pct         REAL    Share of the label's ticks, 0 to 100.
-- @column first_segment_id INTEGER The first segment with this label.
CREATE VIEW segment_functions AS
SELECT t.run_id, s.label, t.function_id, f.name, f.script, f.line, f.col, t.self_ticks, t.own_ticks,
       100.0 * t.self_ticks / (SELECT sum(ticks) FROM _state_totals
                               WHERE run_id = t.run_id AND label_id = t.label_id) AS self_pct,
       t.label_id AS first_segment_id
FROM _label_totals AS t
JOIN _segments AS s ON s.run_id = t.run_id AND s.id = t.label_id
JOIN _functions AS f ON f.id = t.function_id;
