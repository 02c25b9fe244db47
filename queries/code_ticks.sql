-- @title  Time by function and tier
-- @about  One row per function and tier. As in V8's own tick processor, the ticks of an inlined function stay
-- @about  with the code that holds it.
-- @takes  segment time state
-- @param  function name
-- @order  self_ticks DESC, function_id, tier
-- @column run_id      INTEGER Joins to runs.id.
-- @column function_id INTEGER Joins to functions.id.
-- @column name        TEXT    Function name.
-- @column script      TEXT    Path or URL of the script; the original file, given a source map.
-- @column line        INTEGER From 1.
-- @column col         INTEGER From 1.
-- @column category    TEXT    As in functions.
-- @column tier        TEXT    As in code_objects; NULL for native code.
-- @column self_ticks  INTEGER Ticks in this code.
-- @column own_ticks   INTEGER The same, plus the builtins and native code that it called.
CREATE VIEW code_ticks AS
SELECT t.run_id, t.function_id, f.name, f.script, f.line, f.col, f.category, t.tier, t.self_ticks, t.own_ticks
FROM (SELECT t.run_id, t.function_id, c.tier, sum(t.self_ticks) AS self_ticks, sum(t.own_ticks) AS own_ticks
      FROM _code_totals AS t
      LEFT JOIN code_objects AS c ON c.id = t.code_id
      GROUP BY t.run_id, t.function_id, c.tier) AS t
JOIN _functions AS f ON f.id = t.function_id;
