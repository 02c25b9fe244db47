-- @title  Inline caches
-- @about  One row per property access that V8 logged with --log-ic (--trace-ic up to Node 14). Megamorphic
-- @about  sites come first, the hottest function on top.
-- @takes  segment time
-- @param  function name
-- @order  worst_state IN ('megamorphic', 'generic') DESC, own_ticks DESC, maps DESC, function_id, line, col
-- @column run_id      INTEGER Joins to runs.id.
-- @column function_id INTEGER Joins to functions.id.
-- @column name        TEXT    Function name.
-- @column script      TEXT    Path or URL of the script; the original file, given a source map.
-- @column line        INTEGER From 1.
-- @column col         INTEGER From 1.
-- @column kind        TEXT    LoadIC, StoreIC, KeyedLoadIC and so on.
-- @column property    TEXT    The property's name; (various) if it was computed and varied.
-- @column worst_state TEXT    From best to worst: no feedback, uninitialized, premonomorphic, monomorphic, polymorphic, generic, megamorphic.
-- @column maps        INTEGER Object shapes seen here.
-- @column own_ticks   INTEGER Of the function.
CREATE VIEW ic_sites AS
SELECT t.run_id, i.function_id, f.name, s.path AS script, i.line, i.col, i.kind, i.property,
       CASE t.state WHEN 0 THEN 'no feedback' WHEN 1 THEN 'uninitialized' WHEN 2 THEN 'premonomorphic'
                    WHEN 3 THEN 'monomorphic' WHEN 4 THEN 'polymorphic' WHEN 5 THEN 'generic'
                    ELSE 'megamorphic' END AS worst_state,
       t.maps, coalesce(ft.own_ticks, 0) AS own_ticks
FROM _ic_totals AS t
JOIN inline_caches AS i ON i.id = t.site_id
LEFT JOIN functions AS f ON f.id = i.function_id
LEFT JOIN scripts AS s ON s.id = i.script_id
LEFT JOIN _function_totals AS ft ON ft.run_id = t.run_id AND ft.function_id = i.function_id;
