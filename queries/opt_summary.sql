-- @title  Optimization summary
-- @about  One row per run. Under a filter, events count by their own time and the three counts of functions
-- @about  stay those of the whole run.
-- @takes  segment time
-- @order  run_id
-- @column run_id                INTEGER Joins to runs.id.
-- @column functions             INTEGER JavaScript functions compiled; NULL if code was not logged.
-- @column optimized_functions   INTEGER Those ever optimized.
-- @column deoptimized_functions INTEGER Those that ever lost optimized code; NULL if deopts were not recorded.
-- @column optimizations         INTEGER Optimized code objects made.
-- @column eager_deopts          INTEGER Failed checks in optimized code. This and the counts below are NULL if deopts were not recorded.
-- @column soft_deopts           INTEGER Code reached without type feedback; V8 logs these as eager from Node 18.
-- @column lazy_deopts           INTEGER Returns into code that had been invalidated meanwhile.
-- @column invalidations         INTEGER Code discarded because something that it relied on changed; not what the collector cleared.
-- @column lost_code             INTEGER Optimized code objects lost. An invalidation and its lazy deopt lose one.
-- @column tiering_steps         INTEGER On-stack-replacement steps, which V8 logs as deopts but which are no failure.
-- @column collected             INTEGER Code objects that the garbage collector cleared.
CREATE VIEW opt_summary AS
SELECT r.id AS run_id,
       CASE WHEN r.code_logged THEN
         (SELECT count(*) FROM functions WHERE run_id = r.id AND category = 'js')
       END AS functions,
       CASE WHEN r.code_logged THEN
         (SELECT count(*) FROM code_objects WHERE run_id = r.id AND attempt = 1)
       END AS optimized_functions,
       CASE WHEN r.deopts_logged THEN
         (SELECT count(DISTINCT function_id) FROM deopts WHERE run_id = r.id AND loses_code)
       END AS deoptimized_functions,
       CASE WHEN r.code_logged THEN
         (SELECT count(*) FROM _chosen_code WHERE run_id = r.id AND attempt IS NOT NULL)
       END AS optimizations,
       CASE WHEN r.deopts_logged THEN
         (SELECT count(*) FROM _chosen_deopts WHERE run_id = r.id AND kind = 'eager')
       END AS eager_deopts,
       CASE WHEN r.deopts_logged THEN
         (SELECT count(*) FROM _chosen_deopts WHERE run_id = r.id AND kind = 'soft')
       END AS soft_deopts,
       CASE WHEN r.deopts_logged THEN
         (SELECT count(*) FROM _chosen_deopts WHERE run_id = r.id AND kind = 'lazy')
       END AS lazy_deopts,
       CASE WHEN r.deopts_logged THEN
         (SELECT count(*) FROM _chosen_deopts WHERE run_id = r.id AND kind = 'invalidated' AND NOT by_collector)
       END AS invalidations,
       CASE WHEN r.deopts_logged THEN
         (SELECT count(*) FROM _chosen_deopts WHERE run_id = r.id AND loses_code)
       END AS lost_code,
       CASE WHEN r.deopts_logged THEN
         (SELECT count(*) FROM _chosen_deopts WHERE run_id = r.id AND kind = 'tiering')
       END AS tiering_steps,
       CASE WHEN r.deopts_logged THEN
         (SELECT count(*) FROM _chosen_deopts WHERE run_id = r.id AND kind = 'invalidated' AND by_collector)
       END AS collected
FROM runs AS r;
