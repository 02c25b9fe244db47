-- @title  Hot functions that were never optimized
-- @about  One row per JavaScript function with at least 1% of the ticks as self ticks that never reached an
-- @about  optimizing tier, on its own or inlined.
-- @takes  segment time state
-- @param  function name
-- @order  self_ticks DESC, function_id
-- @column run_id         INTEGER Joins to runs.id.
-- @column function_id    INTEGER Joins to functions.id.
-- @column name           TEXT    Function name.
-- @column script         TEXT    Path or URL of the script; the original file, given a source map.
-- @column line           INTEGER From 1.
-- @column col            INTEGER From 1.
-- @column self_ticks     INTEGER Ticks with the function as the innermost frame.
-- @column own_ticks      INTEGER Ticks with it as the innermost JavaScript frame, waiting aside.
-- @column own_pct        REAL    Share of the ticks, 0 to 100.
-- @column bailout_reason TEXT    Why, if V8 said.
CREATE VIEW never_optimized AS
SELECT f.run_id, f.function_id, f.name, f.script, f.line, f.col, f.self_ticks, f.own_ticks, f.own_pct, f.bailout_reason
FROM function_ticks AS f
JOIN runs AS r ON r.id = f.run_id
WHERE r.code_logged AND f.self_pct >= 1
  -- CASE keeps the search from running for builtins, where it would have to read everything.
  AND CASE WHEN f.category = 'js' THEN NOT EXISTS (
        SELECT 1 FROM code_objects AS c
        WHERE c.run_id = f.run_id AND c.attempt IS NOT NULL
          AND (c.function_id = f.function_id
               OR EXISTS (SELECT 1 FROM inlinings WHERE code_id = c.id AND function_id = f.function_id)))
      END;
