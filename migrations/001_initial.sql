-- The comment above a table and those after its columns are its documentation: `v8prof schema` and
-- docs/schema.md are made from them. Tables whose names start with `_` are private.

-- One row per log, that is per V8 isolate.
CREATE TABLE runs (
  id            INTEGER PRIMARY KEY AUTOINCREMENT, -- Never reused, not even after `rm`.
  label         TEXT NOT NULL,    -- Given with --label; by default the name.
  name          TEXT NOT NULL,    -- The log's file name or, from `record`, the program and thread.
  format        TEXT NOT NULL,    -- v8log or cpuprofile.
  v8_version    TEXT,             -- NULL if the log has no header.
  platform      TEXT,             -- Operating system, if logged.
  command       TEXT,             -- Command line, known only to `record`.
  started_at    TEXT,             -- UTC, RFC 3339, known only to `record`.
  imported_at   TEXT NOT NULL,    -- UTC, RFC 3339.
  batch         INTEGER NOT NULL, -- Shared by the runs of one import command; the highest is the newest.
  recording     TEXT NOT NULL,    -- Shared by the isolates of one execution of a program.
  interval_us   INTEGER,          -- The sampling interval that was asked for.
  tick_us       INTEGER,          -- The measured median spacing of ticks, which turns ticks into time.
  duration_us   INTEGER,          -- Time of the last record; NULL if the log has no times.
  code_logged   INTEGER NOT NULL, -- 1 if the log has code-creation records.
  deopts_logged INTEGER NOT NULL, -- 1 if deopts were being logged, so that none means none.
  records       INTEGER NOT NULL, -- Records read; with digest, recognises a log that has grown.
  digest        TEXT NOT NULL,    -- Hash of the records: the same for the same log in any store.
  options       TEXT NOT NULL,    -- The import options, as JSON.
  first_stack_id INTEGER NOT NULL, -- The run's stacks have the ids from here
  last_stack_id INTEGER NOT NULL  -- up to here.
);

-- Source text, stored once however many scripts and runs share it.
CREATE TABLE sources (
  id     INTEGER PRIMARY KEY,  -- Joins to scripts.source_id.
  digest TEXT NOT NULL UNIQUE, -- Hash of the text.
  text   TEXT NOT NULL         -- The whole file.
);

-- One row per script of a run, and per original file that a source map leads to.
CREATE TABLE scripts (
  id        INTEGER PRIMARY KEY, -- Unique in the store.
  run_id    INTEGER NOT NULL,    -- Joins to runs.id.
  url       TEXT NOT NULL,       -- As V8 or the source map names it; (eval) for code without a name.
  path      TEXT NOT NULL,       -- The url, with file:// decoded. Views show this as `script`.
  package   TEXT NOT NULL,       -- The package's name, or (app), (node), (deno), (v8) or, for `record`'s preload, (v8prof).
  source_id INTEGER              -- Joins to sources.id; NULL if the text was not logged or not kept.
);
CREATE INDEX scripts_by_run ON scripts (run_id);

-- One row per JavaScript function across its tiers, builtin, RegExp, Wasm function or native symbol.
CREATE TABLE functions (
  id                  INTEGER PRIMARY KEY, -- Unique in the store.
  run_id              INTEGER NOT NULL,    -- Joins to runs.id.
  name                TEXT NOT NULL,       -- (anonymous) if it has none; for a RegExp, the pattern.
  script_id           INTEGER,             -- Joins to scripts.id: the original file, given a source map.
  line                INTEGER,             -- Of the parameter list, from 1.
  col                 INTEGER,             -- From 1, in UTF-16 units.
  end_line            INTEGER,             -- The function's last line, where positions were logged.
  fingerprint         INTEGER,             -- Hash of the source around its start, by which diff tells namesakes apart.
  category            TEXT NOT NULL,       -- js, builtin, regexp, wasm, native, library, gc, wait or unknown.
  bailout_reason      TEXT,                -- Why V8 will not optimize it.
  library             TEXT,                -- Path of the native library.
  symbol              TEXT,                -- Linker name of a native function; one of them, if overloaded.
  generated_name      TEXT,                -- What V8 logged, where a source map was applied.
  generated_script_id INTEGER,             -- Likewise; joins to scripts.id.
  generated_line      INTEGER,             -- Likewise.
  generated_col       INTEGER              -- Likewise.
);
CREATE INDEX functions_by_run ON functions (run_id);

-- One row per code-creation record, marks aside.
CREATE TABLE code_objects (
  id          INTEGER PRIMARY KEY, -- In the order of the log.
  run_id      INTEGER NOT NULL,    -- Joins to runs.id.
  function_id INTEGER NOT NULL,    -- Joins to functions.id.
  tier        TEXT NOT NULL,       -- interpreter, baseline, maglev, turbofan, turboprop, fullcodegen, crankshaft, liftoff, builtin, handler, stub, regexp or unknown.
  form        TEXT NOT NULL,       -- bytecode, machine (generated while the program ran) or shipped (part of V8).
  address     INTEGER NOT NULL,    -- Where it was created; it may have moved since.
  size_bytes  INTEGER NOT NULL,    -- Length of the instructions.
  created_us  INTEGER,             -- Since the start of the log.
  segment_id  INTEGER NOT NULL,    -- Joins to segments.segment_id of the same run.
  attempt     INTEGER,             -- For optimized JavaScript: its number within the function, from 1.
  osr         INTEGER,             -- 1 if made for on-stack replacement; NULL where V8 does not say.
  turbo_file  TEXT                 -- The --trace-turbo file of this code, from `import --turbo`.
);
CREATE INDEX code_objects_by_run ON code_objects (run_id, segment_id);
CREATE INDEX attempts_by_function ON code_objects (run_id, function_id, attempt) WHERE attempt IS NOT NULL;

-- One row per optimized code object and function inlined into it.
CREATE TABLE inlinings (
  code_id     INTEGER NOT NULL, -- Joins to code_objects.id.
  function_id INTEGER NOT NULL, -- Joins to functions.id.
  PRIMARY KEY (code_id, function_id)
) WITHOUT ROWID;

-- One row per node of the call tree. Follow parent_id from a tick's stack_id to get its stack.
CREATE TABLE stacks (
  id          INTEGER PRIMARY KEY, -- Greater than the parent's.
  parent_id   INTEGER,             -- The caller's node; NULL for the outermost frame.
  function_id INTEGER NOT NULL,    -- Joins to functions.id.
  code_id     INTEGER,             -- Joins to code_objects.id; for an inlined frame, the code that holds it. NULL for native code and frames that V8 skipped.
  inlined     INTEGER NOT NULL     -- 1 if the function had no frame of its own.
);

-- One row per sampled source line of a function.
CREATE TABLE lines (
  id             INTEGER PRIMARY KEY, -- Joins to ticks.line_id.
  run_id         INTEGER NOT NULL,    -- Joins to runs.id.
  function_id    INTEGER NOT NULL,    -- Joins to functions.id.
  script_id      INTEGER NOT NULL,    -- Joins to scripts.id: the original file, given a source map.
  line           INTEGER NOT NULL,    -- From 1.
  generated_line INTEGER              -- The line that ran, where a source map was applied.
);
CREATE INDEX lines_by_run ON lines (run_id);

-- One row per tick record.
CREATE TABLE ticks (
  run_id         INTEGER NOT NULL, -- Joins to runs.id.
  id             INTEGER NOT NULL, -- Unique in the store, in the order of the log. Give run_id too for a fast look-up.
  time_us        INTEGER,          -- Since the start of the log.
  vm_state       TEXT NOT NULL,    -- js, gc, parser, bytecode_compiler, compiler, other, external, atomics_wait, idle, logging, idle_external or unknown.
  stack_id       INTEGER NOT NULL, -- Joins to stacks.id: the innermost frame.
  line_id        INTEGER,          -- Joins to lines.id: where the innermost JavaScript frame was.
  segment_id     INTEGER NOT NULL, -- Joins to segments.segment_id of the same run.
  pc             INTEGER,          -- The sampled address.
  pc_function_id INTEGER,          -- The code at pc where the stack leaves it out: a bytecode handler, or the collector's native code.
  PRIMARY KEY (run_id, id)
) WITHOUT ROWID;

-- One row per code-deopt record.
CREATE TABLE deopts (
  id           INTEGER PRIMARY KEY, -- In the order of the log.
  run_id       INTEGER NOT NULL,    -- Joins to runs.id.
  code_id      INTEGER,             -- Joins to code_objects.id; NULL if the code was not logged.
  function_id  INTEGER,             -- Joins to functions.id: the owner of the code.
  time_us      INTEGER NOT NULL,    -- Since the start of the log.
  segment_id   INTEGER NOT NULL,    -- Joins to segments.segment_id of the same run.
  kind         TEXT NOT NULL,       -- eager, soft, lazy, invalidated, tiering or unknown.
  logged_kind  TEXT,                -- V8's own word.
  reason       TEXT,                -- V8's own words.
  by_collector INTEGER NOT NULL,    -- 1 if the garbage collector cleared the code, which is no fault of the program.
  loses_code   INTEGER NOT NULL     -- 1 for the one record by which the program lost the code object.
);
CREATE INDEX deopts_by_run ON deopts (run_id, segment_id);
CREATE INDEX deopts_by_code ON deopts (code_id);
CREATE INDEX deopts_by_function ON deopts (function_id);

-- One row per frame of a deopt.
CREATE TABLE deopt_frames (
  deopt_id       INTEGER NOT NULL, -- Joins to deopts.id.
  depth          INTEGER NOT NULL, -- 0 is the innermost; the last is the owner of the code.
  function_id    INTEGER,          -- Joins to functions.id; NULL where the log leaves it ambiguous.
  script_id      INTEGER,          -- Joins to scripts.id: the original file, given a source map.
  line           INTEGER,          -- From 1.
  col            INTEGER,          -- From 1.
  generated_line INTEGER,          -- What V8 logged, where a source map was applied.
  generated_col  INTEGER,          -- Likewise.
  PRIMARY KEY (deopt_id, depth)
) WITHOUT ROWID;

-- One row per code-disable-optimization record, repeats aside.
CREATE TABLE disabled_optimizations (
  run_id      INTEGER NOT NULL, -- Joins to runs.id.
  name        TEXT NOT NULL,    -- All that the record says of the function.
  reason      TEXT NOT NULL,    -- V8's own words.
  function_id INTEGER,          -- Joins to functions.id; NULL if several namesakes fit.
  time_us     INTEGER,          -- Of the record before it.
  segment_id  INTEGER NOT NULL  -- Joins to segments.segment_id of the same run.
);
CREATE INDEX disabled_optimizations_by_run ON disabled_optimizations (run_id);

-- One row per inline-cache site.
CREATE TABLE inline_caches (
  id          INTEGER PRIMARY KEY, -- Unique in the store.
  run_id      INTEGER NOT NULL,    -- Joins to runs.id.
  function_id INTEGER,             -- Joins to functions.id.
  script_id   INTEGER,             -- Joins to scripts.id: the original file, given a source map.
  line        INTEGER,             -- From 1.
  col         INTEGER,             -- From 1.
  kind        TEXT NOT NULL,       -- LoadIC, StoreIC, KeyedLoadIC and so on.
  property    TEXT NOT NULL        -- The property's name; (various) if it was computed and varied.
);
CREATE INDEX inline_caches_by_run ON inline_caches (run_id);

-- One row per mark.
CREATE TABLE marks (
  run_id  INTEGER NOT NULL, -- Joins to runs.id.
  id      INTEGER NOT NULL, -- Unique in the store, in the order of the log.
  label   TEXT NOT NULL,    -- As the program gave it.
  kind    TEXT NOT NULL,    -- instant, or the start or end of a span.
  time_us INTEGER,          -- Since the start of the log.
  PRIMARY KEY (run_id, id)
) WITHOUT ROWID;

-- One row per kind of oddity met in a log.
CREATE TABLE import_notes (
  run_id     INTEGER NOT NULL, -- Joins to runs.id.
  kind       TEXT NOT NULL,    -- See docs/limits.md.
  count      INTEGER NOT NULL, -- How often it was met.
  first_line INTEGER,          -- Where in the log, if it belongs to a line.
  message    TEXT NOT NULL,    -- What it means, and what to do.
  PRIMARY KEY (run_id, kind)
) WITHOUT ROWID;

-- label_id is the id of the run's first segment with the same label.
CREATE TABLE _segments (
  run_id INTEGER NOT NULL, id INTEGER NOT NULL, label TEXT NOT NULL, label_id INTEGER NOT NULL,
  start_us INTEGER, end_us INTEGER, ticks_before INTEGER NOT NULL, code_bytes_until_end INTEGER NOT NULL,
  PRIMARY KEY (run_id, id)
) WITHOUT ROWID;

-- A span covers the segments from first_segment_id up to, but without, end_segment_id.
CREATE TABLE _spans (
  run_id INTEGER NOT NULL, first_segment_id INTEGER NOT NULL, end_segment_id INTEGER NOT NULL,
  label TEXT NOT NULL, start_us INTEGER, end_us INTEGER, closed INTEGER NOT NULL,
  ticks INTEGER NOT NULL, overlap_ticks INTEGER NOT NULL, overlap_us INTEGER,
  PRIMARY KEY (run_id, first_segment_id)
) WITHOUT ROWID;

-- Inline-cache records, with repeats folded. state is 0 (no feedback) to 6 (megamorphic).
CREATE TABLE _ic_events (
  run_id INTEGER NOT NULL, site_id INTEGER NOT NULL, map INTEGER NOT NULL, state INTEGER NOT NULL,
  segment_id INTEGER NOT NULL, first_us INTEGER, last_us INTEGER,
  PRIMARY KEY (run_id, site_id, map, state, segment_id)
) WITHOUT ROWID;

-- The totals below are worked out at import, because recursive SQL over the stacks takes minutes.
-- A filtered report hides them behind TEMP tables of the same names.
CREATE TABLE _run_totals (
  run_id INTEGER PRIMARY KEY, ticks INTEGER NOT NULL, unknown_ticks INTEGER NOT NULL,
  library_ticks INTEGER NOT NULL, wait_ticks INTEGER NOT NULL
);
CREATE TABLE _state_totals (
  run_id INTEGER NOT NULL, label_id INTEGER NOT NULL, vm_state TEXT NOT NULL, ticks INTEGER NOT NULL,
  PRIMARY KEY (run_id, label_id, vm_state)
) WITHOUT ROWID;
-- Rankings go by charged_ticks: a tick is charged to the function that owns it or, if none does, to the one it was in.
CREATE TABLE _function_totals (
  run_id INTEGER NOT NULL, function_id INTEGER NOT NULL,
  self_ticks INTEGER NOT NULL, own_ticks INTEGER NOT NULL, total_ticks INTEGER NOT NULL, charged_ticks INTEGER NOT NULL,
  PRIMARY KEY (run_id, function_id)
) WITHOUT ROWID;
-- code_id is 0 for native code.
CREATE TABLE _code_totals (
  run_id INTEGER NOT NULL, function_id INTEGER NOT NULL, code_id INTEGER NOT NULL,
  self_ticks INTEGER NOT NULL, own_ticks INTEGER NOT NULL,
  PRIMARY KEY (run_id, function_id, code_id)
) WITHOUT ROWID;
CREATE TABLE _edge_totals (
  run_id INTEGER NOT NULL, caller_id INTEGER NOT NULL, callee_id INTEGER NOT NULL, ticks INTEGER NOT NULL,
  PRIMARY KEY (run_id, caller_id, callee_id)
) WITHOUT ROWID;
CREATE TABLE _line_totals (
  run_id INTEGER NOT NULL, line_id INTEGER NOT NULL, ticks INTEGER NOT NULL,
  PRIMARY KEY (run_id, line_id)
) WITHOUT ROWID;
CREATE TABLE _spent_totals (
  run_id INTEGER NOT NULL, function_id INTEGER NOT NULL, spent_in_id INTEGER NOT NULL, ticks INTEGER NOT NULL,
  PRIMARY KEY (run_id, function_id, spent_in_id)
) WITHOUT ROWID;
CREATE TABLE _label_totals (
  run_id INTEGER NOT NULL, label_id INTEGER NOT NULL, function_id INTEGER NOT NULL,
  self_ticks INTEGER NOT NULL, own_ticks INTEGER NOT NULL,
  PRIMARY KEY (run_id, label_id, function_id)
) WITHOUT ROWID;
CREATE TABLE _segment_totals (
  run_id INTEGER NOT NULL, segment_id INTEGER NOT NULL, ticks INTEGER NOT NULL, hottest_id INTEGER NOT NULL,
  PRIMARY KEY (run_id, segment_id)
) WITHOUT ROWID;
CREATE TABLE _ic_totals (
  run_id INTEGER NOT NULL, site_id INTEGER NOT NULL, state INTEGER NOT NULL, maps INTEGER NOT NULL,
  PRIMARY KEY (run_id, site_id)
) WITHOUT ROWID;
