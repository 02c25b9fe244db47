-- The bailouts that reports show. A filter hides this view behind one with a WHERE.
CREATE VIEW _chosen_bailouts AS
SELECT * FROM disabled_optimizations;
