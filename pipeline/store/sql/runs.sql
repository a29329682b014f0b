SELECT run.id, run.sweep, label, structurizer, tool_version, spvsweep_version, started_at,
       finished_at, inputs, shard_index, shard_count, carved, whole_modules,
       trips, skeletons, reused, check_version
FROM run
JOIN sweep ON sweep.id = run.sweep
ORDER BY run.id
