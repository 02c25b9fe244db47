-- The code objects that reports count. A filter hides this view behind one with a WHERE.
CREATE VIEW _chosen_code AS
SELECT * FROM code_objects;
