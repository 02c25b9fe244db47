-- @title  Time by VM state
-- @about  One row per run and VM state. V8 also calls it js when JavaScript has called into native code.
-- @takes  segment time state
-- @order  ticks DESC, vm_state
-- @column run_id   INTEGER Joins to runs.id.
-- @column vm_state TEXT    What V8 said it was doing.
-- @column ticks    INTEGER Ticks in that state.
-- @column pct      REAL    Share of the ticks, 0 to 100.
CREATE VIEW vm_state_ticks AS
SELECT s.run_id, s.vm_state, sum(s.ticks) AS ticks, 100.0 * sum(s.ticks) / r.ticks AS pct
FROM _state_totals AS s
JOIN _run_totals AS r ON r.run_id = s.run_id
GROUP BY s.run_id, s.vm_state, r.ticks;
