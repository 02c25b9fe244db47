-- @title  Time by function
-- @about  One row per function seen in a stack, with inlined functions restored. self_ticks adds up to the
-- @about  ticks of the run; own_ticks says which JavaScript to change.
-- @takes  segment time state
-- @param  function name
-- @order  self_ticks DESC, total_ticks DESC, function_id
-- @column run_id         INTEGER Joins to runs.id.
-- @column function_id    INTEGER Joins to functions.id.
-- @column name           TEXT    Function name.
-- @column script         TEXT    Path or URL of the script; the original file, given a source map.
-- @column line           INTEGER From 1.
-- @column col            INTEGER From 1.
-- @column category       TEXT    As in functions.
-- @column self_ticks     INTEGER Ticks with the function as the innermost frame.
-- @column own_ticks      INTEGER Ticks with it as the innermost JavaScript frame, waiting aside.
-- @column total_ticks    INTEGER Ticks with it anywhere on the stack, once each however deep the recursion.
-- @column self_pct       REAL    Share of the ticks, 0 to 100.
-- @column own_pct        REAL    Share of the ticks, 0 to 100.
-- @column total_pct      REAL    Share of the ticks, 0 to 100.
-- @column bailout_reason TEXT    Why V8 will not optimize it.
CREATE VIEW function_ticks AS
SELECT t.run_id, t.function_id, f.name, f.script, f.line, f.col, f.category,
       t.self_ticks, t.own_ticks, t.total_ticks,
       100.0 * t.self_ticks / r.ticks AS self_pct,
       100.0 * t.own_ticks / r.ticks AS own_pct,
       100.0 * t.total_ticks / r.ticks AS total_pct,
       f.bailout_reason
FROM _function_totals AS t
JOIN _run_totals AS r ON r.run_id = t.run_id
JOIN _functions AS f ON f.id = t.function_id;
