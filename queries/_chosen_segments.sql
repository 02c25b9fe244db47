-- The segments that reports show. A filter hides this view behind one with a WHERE.
CREATE VIEW _chosen_segments AS
SELECT * FROM _segments;
