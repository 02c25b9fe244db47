-- @title  Optimization attempts
-- @about  One row per optimized code object: when it was made, and when and why it ended. A filter chooses
-- @about  attempts by when they were made.
-- @takes  segment time
-- @param  function name
-- @order  function_id, attempt
-- @column run_id       INTEGER Joins to runs.id.
-- @column function_id  INTEGER Joins to functions.id.
-- @column name         TEXT    Function name.
-- @column script       TEXT    Path or URL of the script; the original file, given a source map.
-- @column line         INTEGER From 1.
-- @column col          INTEGER From 1.
-- @column attempt      INTEGER From 1 within the function.
-- @column code_id      INTEGER Joins to code_objects.id.
-- @column tier         TEXT    maglev or turbofan; turboprop or crankshaft on old V8s.
-- @column osr          INTEGER 1 if made for on-stack replacement; NULL before Node 26.
-- @column created_ms   REAL    Since the start of the log.
-- @column size_bytes   INTEGER Of the machine code.
-- @column inlined      TEXT    Names of the functions inlined into it.
-- @column ticks        INTEGER Ticks in this code, inlined functions included.
-- @column deopt_id     INTEGER Joins to deopts.id: the record that ended it. NULL, like the next three, if none did.
-- @column deopt_ms     REAL    When.
-- @column deopt_kind   TEXT    As in deopts.
-- @column deopt_reason TEXT    As in deopts.
-- @column turbo_file   TEXT    Its graph for Turbolizer, from `import --turbo`.
CREATE VIEW opt_attempts AS
SELECT c.run_id, c.function_id, f.name, f.script, f.line, f.col, c.attempt, c.id AS code_id, c.tier, c.osr,
       c.created_us / 1000.0 AS created_ms, c.size_bytes,
       (SELECT group_concat(g.name, ', ') FROM inlinings AS i JOIN functions AS g ON g.id = i.function_id
        WHERE i.code_id = c.id) AS inlined,
       coalesce(t.self_ticks, 0) AS ticks,
       d.id AS deopt_id, d.time_us / 1000.0 AS deopt_ms, d.kind AS deopt_kind, d.reason AS deopt_reason,
       c.turbo_file
FROM _chosen_code AS c
JOIN _functions AS f ON f.id = c.function_id
LEFT JOIN _code_totals AS t ON t.run_id = c.run_id AND t.function_id = c.function_id AND t.code_id = c.id
LEFT JOIN deopts AS d ON d.id = (SELECT min(id) FROM deopts WHERE code_id = c.id AND kind <> 'tiering')
WHERE c.attempt IS NOT NULL;
