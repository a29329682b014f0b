-- name: failing
SELECT module.digest, nullif(o.function, -1),
       (SELECT digest FROM skeleton WHERE skeleton.id = o.skeleton),
       (SELECT text FROM skeleton CROSS JOIN detail ON detail.id = motifs WHERE skeleton.id = o.skeleton),
       (SELECT json_group_array(DISTINCT game) FROM copy WHERE sweep = ?2 AND copy.module = o.module),
       coalesce((SELECT blocks FROM function f WHERE f.module = o.module AND f.id = o.function), 0),
       {outcome}
FROM outcome o
CROSS JOIN kind ON kind.id = o.kind
CROSS JOIN module ON module.id = o.module
WHERE o.run = ?1 AND kind.status NOT IN ('ok', 'accepted', 'invalid');

-- name: passing
SELECT digest, text
FROM skeleton
CROSS JOIN detail ON detail.id = motifs
WHERE skeleton.id IN (
    SELECT skeleton
    FROM outcome
    CROSS JOIN kind ON kind.id = outcome.kind
    WHERE run = ?1 AND (status = 'ok' OR status = 'accepted' AND coverage IS NULL)
);

-- name: clear
DELETE FROM bug WHERE run = ?1;
DELETE FROM blame WHERE run = ?1;

-- name: insert
INSERT INTO bug VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12);

-- name: blame
INSERT INTO blame SELECT ?1, id, coalesce(?3, -1), ?4 FROM module WHERE digest = ?2;

-- name: of_run
SELECT id, title, status, signature, motifs, functions, games, blocks, would_pass, tried, confirmed
FROM bug WHERE run = ?1 ORDER BY id;

-- name: blames
SELECT digest, nullif(function, -1), bug
FROM blame CROSS JOIN module ON module.id = blame.module WHERE run = ?1;
