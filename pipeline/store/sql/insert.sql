-- name: function
INSERT OR IGNORE INTO function (module, id, name, blocks, unstructured) VALUES (?, ?, ?, ?, ?);

-- name: outcome
-- OR FAIL spares SQLite a journal for each statement. An error ends the transaction anyway.
INSERT OR FAIL INTO outcome
    (run, module, function, skeleton, kind, detail, signature, note, coverage, {figures})
VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, {figures: ?});

-- name: copy
INSERT OR IGNORE INTO copy (sweep, module, file, member, game) VALUES (?, ?, ?, ?, ?);

-- name: skip
INSERT INTO skip (sweep, file, member, reason, detail) VALUES (?1, ?2, ?3, ?4, ?5);
