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
)
