-- @title  Time by source line
-- @about  One row per source line of a function. Ticks for which V8 logged no position (baseline code before
-- @about  Node 26) are in no row.
-- @takes  segment time state
-- @param  function name
-- @order  ticks DESC, function_id, line
-- @column run_id      INTEGER Joins to runs.id.
-- @column function_id INTEGER Joins to functions.id.
-- @column name        TEXT    Function name.
-- @column script      TEXT    Path or URL of the script; the original file, given a source map.
-- @column line        INTEGER From 1.
-- @column ticks       INTEGER Own ticks at this line.
-- @column pct         REAL    Share of the ticks, 0 to 100.
CREATE VIEW line_ticks AS
SELECT t.run_id, t.function_id, f.name, s.path AS script, t.line, t.ticks, 100.0 * t.ticks / r.ticks AS pct
FROM (SELECT t.run_id, l.function_id, l.script_id, l.line, sum(t.ticks) AS ticks
      FROM _line_totals AS t
      JOIN lines AS l ON l.id = t.line_id
      GROUP BY t.run_id, l.function_id, l.script_id, l.line) AS t
JOIN _run_totals AS r ON r.run_id = t.run_id
JOIN functions AS f ON f.id = t.function_id
JOIN scripts AS s ON s.id = t.script_id;
