-- name: insert
-- Shards meet the same skeletons, so a merge offers one trial several times.
INSERT OR IGNORE INTO trial (run, skeleton, reused, kind, detail, signature, note, coverage, {figures})
VALUES (?, ?, ?, ?, ?, ?, ?, ?, {figures: ?});

-- name: find
SELECT {outcome} FROM trial o CROSS JOIN kind ON kind.id = o.kind WHERE run = ?1 AND skeleton = ?2;

-- name: await
INSERT INTO awaited (run, skeleton, module, function, omission) VALUES (?1, ?2, ?3, ?4, ?5);

-- name: take_awaited
DELETE FROM awaited WHERE run = ?1 AND skeleton = ?2 RETURNING module, function, omission;

-- name: tried
SELECT digest FROM trial CROSS JOIN skeleton ON skeleton.id = trial.skeleton WHERE run = ?1;

-- name: reuse
-- The build of spvsweep stands for its check. The latest verdict comes first, and stays.
-- One that a busy machine may have caused is not worth keeping.
INSERT OR IGNORE INTO trial (run, skeleton, reused, kind, detail, signature, note, coverage, {figures})
SELECT new.id, skeleton, 1, kind, detail, signature, trial.note, coverage, {figures}
FROM run new
CROSS JOIN run old USING (tool_digest, tool_libraries, tool_limits, trips)
CROSS JOIN trial ON trial.run = old.id
WHERE new.id = ?1 AND old.id != new.id AND old.tool_version IS new.tool_version
  AND kind NOT IN (SELECT id FROM kind WHERE status IN ('timeout', 'flaky'))
  AND (SELECT spvsweep_build FROM sweep WHERE id = old.sweep)
    = (SELECT spvsweep_build FROM sweep WHERE id = new.sweep)
ORDER BY old.id DESC;

-- name: forget_awaited
-- Such a function is read again, for all the runs of its sweep. Its skeleton's trials stay.
INSERT OR IGNORE INTO module_begun
SELECT ?1, module FROM awaited WHERE run IN (SELECT id FROM run WHERE sweep = ?1);
DELETE FROM outcome
WHERE (run, module, function) IN (
    SELECT run.id, module, function
    FROM awaited CROSS JOIN run ON run.sweep = ?1
    WHERE awaited.run IN (SELECT id FROM run WHERE sweep = ?1)
);
DELETE FROM awaited WHERE run IN (SELECT id FROM run WHERE sweep = ?1);
