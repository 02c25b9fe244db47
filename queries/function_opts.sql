-- @title  Optimizations and deopts by function
-- @about  One row per optimized function. Deopt loops come first, the costliest on top.
-- @takes  segment time
-- @param  function name
-- @order  deopt_loop DESC, CASE WHEN deopt_loop THEN unoptimized_ticks END DESC, lost_code DESC, own_ticks DESC, function_id
-- @column run_id            INTEGER Joins to runs.id.
-- @column function_id       INTEGER Joins to functions.id.
-- @column name              TEXT    Function name.
-- @column script            TEXT    Path or URL of the script; the original file, given a source map.
-- @column line              INTEGER From 1.
-- @column col               INTEGER From 1.
-- @column optimizations     INTEGER Optimized code objects made.
-- @column eager_deopts      INTEGER Failed checks in optimized code. This and the counts below are NULL if deopts were not recorded.
-- @column soft_deopts       INTEGER Code reached without type feedback; V8 logs these as eager from Node 18.
-- @column lazy_deopts       INTEGER Returns into code that had been invalidated meanwhile.
-- @column invalidations     INTEGER Code discarded because something that it relied on changed; not what the collector cleared.
-- @column lost_code         INTEGER Optimized code objects lost. An invalidation and its lazy deopt lose one.
-- @column own_ticks         INTEGER Ticks with it as the innermost JavaScript frame, waiting aside.
-- @column unoptimized_ticks INTEGER Own ticks in its unoptimized code: what not staying optimized costs.
-- @column deopt_loop        INTEGER 1 if it lost three or more code objects at one site for one reason.
CREATE VIEW function_opts AS
SELECT e.run_id, e.function_id, f.name, f.script, f.line, f.col, e.optimizations,
       CASE WHEN r.deopts_logged THEN e.eager END AS eager_deopts,
       CASE WHEN r.deopts_logged THEN e.soft END AS soft_deopts,
       CASE WHEN r.deopts_logged THEN e.lazy END AS lazy_deopts,
       CASE WHEN r.deopts_logged THEN e.invalidated END AS invalidations,
       CASE WHEN r.deopts_logged THEN e.lost END AS lost_code,
       coalesce(t.own_ticks, 0) AS own_ticks,
       (SELECT coalesce(sum(x.own_ticks), 0) FROM _code_totals AS x JOIN code_objects AS c ON c.id = x.code_id
        WHERE x.run_id = e.run_id AND x.function_id = e.function_id AND c.attempt IS NULL) AS unoptimized_ticks,
       CASE WHEN NOT r.deopts_logged THEN NULL WHEN e.lost < 3 THEN 0 ELSE EXISTS (
         SELECT 1 FROM _chosen_deopts AS d JOIN deopt_frames AS p ON p.deopt_id = d.id AND p.depth = 0
         WHERE d.function_id = e.function_id AND d.loses_code AND p.line IS NOT NULL
         GROUP BY p.script_id, p.line, p.col, d.reason HAVING count(*) >= 3)
       END AS deopt_loop
FROM (SELECT c.run_id, c.function_id,
             (SELECT count(*) FROM _chosen_code
              WHERE run_id = c.run_id AND function_id = c.function_id AND attempt IS NOT NULL) AS optimizations,
             count(d.id) AS deopts, coalesce(sum(d.loses_code), 0) AS lost,
             coalesce(sum(d.kind = 'eager'), 0) AS eager, coalesce(sum(d.kind = 'soft'), 0) AS soft,
             coalesce(sum(d.kind = 'lazy'), 0) AS lazy, coalesce(sum(d.kind = 'invalidated'), 0) AS invalidated
      FROM code_objects AS c
      LEFT JOIN _chosen_deopts AS d ON d.function_id = c.function_id AND d.kind <> 'tiering' AND NOT d.by_collector
      WHERE c.attempt = 1
      GROUP BY c.run_id, c.function_id) AS e
JOIN runs AS r ON r.id = e.run_id
JOIN _functions AS f ON f.id = e.function_id
LEFT JOIN _function_totals AS t ON t.run_id = e.run_id AND t.function_id = e.function_id
WHERE e.optimizations + e.deopts > 0;
