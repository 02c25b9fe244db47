-- Functions with their script.
CREATE VIEW _functions AS
SELECT f.run_id, f.id, f.name, s.path AS script, f.line, f.col, f.category, f.bailout_reason, s.package,
       f.fingerprint, f.library
FROM functions AS f
LEFT JOIN scripts AS s ON s.id = f.script_id;
