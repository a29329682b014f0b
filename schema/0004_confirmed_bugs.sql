-- How a skeleton's bug fares on the real modules that it came from.

-- Both are NULL for a bug of whole modules, and where the triage was an earlier release's.
ALTER TABLE bug ADD COLUMN tried INTEGER;
ALTER TABLE bug ADD COLUMN confirmed INTEGER;

DROP VIEW bugs;
CREATE VIEW bugs AS
SELECT run.id AS run_id, run.label AS run, bug.id AS bug, bug.title, bug.status, bug.signature,
       bug.motifs, bug.functions, bug.games, bug.blocks, bug.would_pass, bug.tried, bug.confirmed
FROM run
JOIN bug ON bug.run = run.id;
