-- @title  Time by segment label and VM state
-- @about  One row per segment label and VM state that has ticks.
-- @takes  segment time state
-- @order  first_segment_id, ticks DESC, vm_state
-- @column run_id           INTEGER Joins to runs.id.
-- @column label            TEXT    Segments with the same label add up.
-- @column vm_state         TEXT    What V8 said it was doing.
-- @column ticks            INTEGER Ticks in that state.
-- @column pct              REAL    Share of the label's ticks, 0 to 100.
-- @column first_segment_id INTEGER The first segment with this label.
CREATE VIEW segment_vm_states AS
SELECT t.run_id, s.label, t.vm_state, t.ticks,
       100.0 * t.ticks / sum(t.ticks) OVER (PARTITION BY t.run_id, t.label_id) AS pct,
       t.label_id AS first_segment_id
FROM _state_totals AS t
JOIN _segments AS s ON s.run_id = t.run_id AND s.id = t.label_id;
