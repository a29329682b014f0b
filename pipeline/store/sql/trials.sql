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

-- name: same_tool
-- The other runs with the tool and limits of run ?1, the latest first. The build of spvsweep stands
-- for its check.
SELECT old.id
FROM run new
CROSS JOIN run old USING (tool_digest, tool_libraries, tool_limits, trips)
WHERE new.id = ?1 AND old.id != new.id AND old.tool_version IS new.tool_version AND NOT old.is_stale
  AND (SELECT spvsweep_build FROM sweep WHERE id = old.sweep)
    = (SELECT spvsweep_build FROM sweep WHERE id = new.sweep)
ORDER BY old.id DESC;

-- name: reuse
-- From run ?2, for what run ?1 has no trial of. One that a busy machine may have caused is not worth
-- keeping.
INSERT OR IGNORE INTO trial (run, skeleton, reused, kind, detail, signature, note, coverage, {figures})
SELECT ?1, skeleton, 1, kind, detail, signature, note, coverage, {figures}
FROM trial
WHERE run = ?2 AND kind NOT IN (SELECT id FROM kind WHERE status IN ('timeout', 'flaky'));

-- name: reused
SELECT digest, coalesce((SELECT text FROM detail WHERE detail.id = motifs), ''), packed IS NULL, {outcome}
FROM trial o
CROSS JOIN skeleton ON skeleton.id = o.skeleton
CROSS JOIN kind ON kind.id = o.kind
WHERE run = ?1 AND reused;

-- name: mark_stale
UPDATE run SET is_stale = 1 WHERE id = ?1;

-- name: forget_reused
-- A resumed run keeps those that its functions have taken up.
DELETE FROM trial
WHERE run = ?1 AND reused
  AND skeleton NOT IN (SELECT skeleton FROM outcome WHERE run = ?1 AND skeleton IS NOT NULL);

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
