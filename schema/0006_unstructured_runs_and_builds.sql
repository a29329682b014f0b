-- Runs whose inputs lost their merge instructions, and which build of a tool each run had.

ALTER TABLE run ADD COLUMN unstructured INTEGER NOT NULL DEFAULT 0;
ALTER TABLE run ADD COLUMN tool_build TEXT;  -- NULL also where the sweep was an earlier release's

DROP VIEW runs;
CREATE VIEW runs AS
SELECT run.id AS run_id,
       run.label AS run,
       run.structurizer,
       run.tool_version,
       sweep.spvsweep_version,
       sweep.started_at,
       sweep.finished_at,
       sweep.inputs,
       sweep.shard_index || '/' || sweep.shard_count AS shard,
       sweep.carved,
       run.whole_modules,
       run.trips,
       run.skeletons,
       run.reused,
       run.check_version,
       run.left_out,
       row_number() OVER (ORDER BY sweep.moment, run.id) AS ordinal,
       run.unstructured,
       run.tool_build
FROM run
JOIN sweep ON sweep.id = run.sweep;
