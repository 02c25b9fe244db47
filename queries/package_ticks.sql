-- @title  Time by package
-- @about  One row per package, and one each for the app and for Node itself.
-- @takes  segment time state
-- @order  own_ticks DESC, package
-- @column run_id    INTEGER Joins to runs.id.
-- @column package   TEXT    As in scripts.
-- @column own_ticks INTEGER Own ticks of its functions.
-- @column own_pct   REAL    Share of the ticks, 0 to 100.
CREATE VIEW package_ticks AS
SELECT t.run_id, coalesce(f.package, '(app)') AS package, sum(t.own_ticks) AS own_ticks,
       100.0 * sum(t.own_ticks) / r.ticks AS own_pct
FROM _function_totals AS t
JOIN _run_totals AS r ON r.run_id = t.run_id
JOIN _functions AS f ON f.id = t.function_id
WHERE t.own_ticks > 0
GROUP BY t.run_id, coalesce(f.package, '(app)'), r.ticks;
