-- @title  Functions that V8 will not optimize
-- @about  One row per function with optimization disabled. V8 logs only a name, so function_id is NULL where
-- @about  several namesakes fit.
-- @takes  segment time
-- @param  function name
-- @order  own_ticks DESC, name
-- @column run_id      INTEGER Joins to runs.id.
-- @column function_id INTEGER Joins to functions.id.
-- @column name        TEXT    Function name.
-- @column script      TEXT    Path or URL of the script; the original file, given a source map.
-- @column line        INTEGER From 1.
-- @column col         INTEGER From 1.
-- @column reason      TEXT    V8's own words.
-- @column own_ticks   INTEGER Ticks with it as the innermost JavaScript frame, waiting aside.
CREATE VIEW bailouts AS
SELECT b.run_id, b.function_id, coalesce(f.name, b.name) AS name, f.script, f.line, f.col, b.reason,
       CASE WHEN b.function_id IS NOT NULL THEN coalesce(t.own_ticks, 0) END AS own_ticks
FROM _chosen_bailouts AS b
LEFT JOIN _functions AS f ON f.id = b.function_id
LEFT JOIN _function_totals AS t ON t.run_id = b.run_id AND t.function_id = b.function_id;
