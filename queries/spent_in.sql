-- @title  Builtins and native code by the JavaScript that calls them
-- @about  One row per JavaScript function and what it spent own ticks in. A function's rows add up to its
-- @about  own_ticks less its self_ticks.
-- @takes  segment time state
-- @param  function name spent_in
-- @order  ticks DESC, function_id, spent_in_id
-- @column run_id      INTEGER Joins to runs.id.
-- @column function_id INTEGER Joins to functions.id.
-- @column name        TEXT    Function name.
-- @column script      TEXT    Path or URL of the script; the original file, given a source map.
-- @column line        INTEGER From 1.
-- @column col         INTEGER From 1.
-- @column spent_in_id INTEGER Joins to functions.id.
-- @column spent_in    TEXT    Name of the builtin, RegExp, Wasm or native function.
-- @column category    TEXT    Its category.
-- @column ticks       INTEGER Ticks spent there on behalf of the function.
CREATE VIEW spent_in AS
SELECT t.run_id, t.function_id, f.name, f.script, f.line, f.col,
       t.spent_in_id, callee.name AS spent_in, callee.category, t.ticks
FROM _spent_totals AS t
JOIN _functions AS f ON f.id = t.function_id
JOIN functions AS callee ON callee.id = t.spent_in_id;
