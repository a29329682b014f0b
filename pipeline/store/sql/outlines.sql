-- name: games
SELECT id, name FROM game;

-- name: kinds
SELECT id, status FROM kind;

-- name: range
SELECT coalesce((SELECT min(module) FROM outcome WHERE run = ?1), 0),
       coalesce((SELECT max(module) FROM outcome WHERE run = ?1) + 1, 0);

-- name: rows
SELECT module, function, kind, {figures}
FROM outcome
WHERE run = ?1 AND module >= ?2 AND module < ?3
ORDER BY module, function;

-- name: copies
SELECT module, game FROM copy WHERE sweep = ?1 AND module >= ?2 AND module < ?3 ORDER BY module;

-- name: paths
SELECT module, game, below, member
FROM copy
CROSS JOIN file ON file.id = copy.file
WHERE sweep = ?1 AND module >= ?2 AND module < ?3
ORDER BY module;
