-- name: mark_file_done
INSERT OR REPLACE INTO file_done (sweep, file, stamp, corpus_sum) VALUES (?1, ?2, ?3, ?4);

-- name: unmark_file
DELETE FROM file_done WHERE sweep = ?1 AND file = ?2;

-- name: mark_module_begun
INSERT OR IGNORE INTO module_begun (sweep, module) VALUES (?1, ?2);

-- name: mark_module_done
DELETE FROM module_begun WHERE sweep = ?1 AND module = ?2;

-- name: done_files
-- A module is judged with the first copy found. A file that holds a later copy can be read to its
-- end, and committed, before those outcomes are.
SELECT stamp, file
FROM file_done
WHERE sweep = ?1 AND file NOT IN (
    SELECT file
    FROM copy
    WHERE sweep = ?1 AND (
        module IN (SELECT module FROM module_begun WHERE sweep = ?1)
        OR NOT EXISTS (
            SELECT 1
            FROM outcome
            WHERE run IN (SELECT id FROM run WHERE sweep = ?1) AND outcome.module = copy.module
        )
    )
);

-- name: done_modules
SELECT digest
FROM module
WHERE id IN (SELECT module FROM outcome WHERE run IN (SELECT id FROM run WHERE sweep = ?1))
  AND id NOT IN (SELECT module FROM module_begun WHERE sweep = ?1);

-- name: done_functions
SELECT module.digest, nullif(outcome.function, ?2) AS function
FROM module_begun AS begun
CROSS JOIN run ON run.sweep = begun.sweep
CROSS JOIN outcome ON outcome.run = run.id AND outcome.module = begun.module
CROSS JOIN module ON module.id = begun.module
WHERE begun.sweep = ?1;

-- name: file_sums
SELECT file, corpus_sum FROM file_done WHERE sweep = ?1;

-- name: drop_undone_files
DELETE FROM copy WHERE sweep = ?1 AND +file NOT IN (SELECT file FROM file_done WHERE sweep = ?1);
DELETE FROM skip WHERE sweep = ?1 AND +file NOT IN (SELECT file FROM file_done WHERE sweep = ?1);

-- name: drop_vanished_modules
-- The outcomes of modules whose files changed or went while the sweep was interrupted.
DELETE FROM outcome
WHERE run IN (SELECT id FROM run WHERE sweep = ?1)
  AND NOT EXISTS (SELECT 1 FROM copy WHERE sweep = ?1 AND copy.module = outcome.module);
