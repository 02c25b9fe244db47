-- @title  Callers and callees
-- @about  One row per caller and callee that are neighbours in some stack.
-- @takes  segment time state
-- @param  function caller callee
-- @order  ticks DESC, caller_id, callee_id
-- @column run_id    INTEGER Joins to runs.id.
-- @column caller_id INTEGER Joins to functions.id.
-- @column caller    TEXT    Its name.
-- @column callee_id INTEGER Joins to functions.id.
-- @column callee    TEXT    Its name.
-- @column ticks     INTEGER Ticks with this call on the stack, once each however deep the recursion.
CREATE VIEW call_edges AS
SELECT e.run_id, e.caller_id, caller.name AS caller, e.callee_id, callee.name AS callee, e.ticks
FROM _edge_totals AS e
JOIN functions AS caller ON caller.id = e.caller_id
JOIN functions AS callee ON callee.id = e.callee_id;
