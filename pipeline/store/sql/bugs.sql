-- name: failing
SELECT module.digest, nullif(o.function, -1),
       (SELECT digest FROM skeleton WHERE skeleton.id = o.skeleton),
       (SELECT json_group_array(DISTINCT game) FROM copy WHERE sweep = ?2 AND copy.module = o.module),
       {outcome}
FROM outcome o
CROSS JOIN kind ON kind.id = o.kind
CROSS JOIN module ON module.id = o.module
WHERE o.run = ?1 AND kind.status NOT IN ('ok', 'accepted', 'invalid');

-- name: passing
-- At most ?3, in the order of their digests, which is as good as a random one. With ?2 they are
-- modules, and else skeletons.
SELECT DISTINCT iif(?2, (SELECT digest FROM module WHERE id = outcome.module),
                        (SELECT digest FROM skeleton WHERE id = outcome.skeleton)) AS sent
FROM outcome
CROSS JOIN kind ON kind.id = outcome.kind
WHERE run = ?1 AND (status = 'ok' OR status = 'accepted' AND coverage IS NULL) AND sent IS NOT NULL
ORDER BY sent
LIMIT ?3;

-- name: clear
DELETE FROM bug WHERE run = ?1;
DELETE FROM blame WHERE run = ?1;
DELETE FROM known_bug WHERE run = ?1;

-- name: insert
INSERT INTO bug VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12, ?13, ?14, ?15, ?16, ?17, ?18);

-- name: blame
INSERT INTO blame SELECT ?1, id, coalesce(?3, -1), ?4 FROM module WHERE digest = ?2;

-- name: of_run
SELECT id, title, known, is_new, status, signature, motifs, functions, games, blocks, would_pass,
       tried, confirmed, digest, folder, packed, marks
FROM bug WHERE run = ?1 ORDER BY id;

-- name: blames
SELECT digest, nullif(function, -1), bug
FROM blame CROSS JOIN module ON module.id = blame.module WHERE run = ?1;

-- name: insert_known
INSERT INTO known_bug VALUES (?1, ?2, ?3, ?4, ?5);

-- name: known
SELECT name, state, title, link FROM known_bug WHERE run = ?1 ORDER BY name;
