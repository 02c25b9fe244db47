-- The spans that reports show. A filter hides this view behind one with a WHERE.
CREATE VIEW _chosen_spans AS
SELECT * FROM _spans;
