-- @title  Before and after, for a pair of runs
-- @about  One row per pair of runs, function name and script. Give both run ids. Namesakes in a file add
-- @about  up and paths must be equal; `v8prof diff` also follows moved files and tests for noise.
-- @about  `report` sets a run against the one before it.
-- @param  base base_run_id
-- @param  function name
-- @order  abs(change_ms) DESC, name, script
-- @column run_id        INTEGER The run after; joins to runs.id.
-- @column base_run_id   INTEGER The run before; joins to runs.id.
-- @column name          TEXT    Function name.
-- @column script        TEXT    Path or URL of the script.
-- @column base_own_ms   REAL    Own time before: own ticks times the run's tick_us.
-- @column new_own_ms    REAL    Own time after.
-- @column change_ms     REAL    After less before.
-- @column base_total_ms REAL    Total time before; of namesakes, the largest.
-- @column new_total_ms  REAL    Total time after.
CREATE VIEW function_diff AS
SELECT n.id AS run_id, b.id AS base_run_id, f.name, f.script,
       sum((t.run_id = b.id) * t.own_ticks * b.tick_us) / 1000.0 AS base_own_ms,
       sum((t.run_id = n.id) * t.own_ticks * n.tick_us) / 1000.0 AS new_own_ms,
       sum(t.own_ticks * CASE t.run_id WHEN n.id THEN n.tick_us ELSE -b.tick_us END) / 1000.0 AS change_ms,
       max((t.run_id = b.id) * t.total_ticks * b.tick_us) / 1000.0 AS base_total_ms,
       max((t.run_id = n.id) * t.total_ticks * n.tick_us) / 1000.0 AS new_total_ms
FROM runs AS n
JOIN runs AS b ON b.id <> n.id
CROSS JOIN _function_totals AS t ON t.run_id IN (b.id, n.id)
JOIN _functions AS f ON f.id = t.function_id
WHERE f.category = 'js'
GROUP BY n.id, b.id, f.name, f.script;
