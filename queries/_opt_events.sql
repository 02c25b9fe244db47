-- Optimizations and deopts as rows of 0 and 1, ready to be summed.
CREATE VIEW _opt_events AS
SELECT run_id, function_id, 1 AS optimizations, 0 AS eager, 0 AS soft, 0 AS lazy, 0 AS invalidated, 0 AS lost
FROM _chosen_code
WHERE attempt IS NOT NULL
UNION ALL
SELECT run_id, function_id, 0, kind = 'eager', kind = 'soft', kind = 'lazy', kind = 'invalidated', loses_code
FROM _chosen_deopts
WHERE kind <> 'tiering' AND NOT by_collector;
