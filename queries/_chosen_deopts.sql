-- The deopts that reports count. A filter hides this view behind one with a WHERE.
CREATE VIEW _chosen_deopts AS
SELECT * FROM deopts;
