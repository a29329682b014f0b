-- The first schema. Tables have singular names and may change in any release. The views at the
-- end have plural names and are stable.
--
-- Whatever does not change from night to night (digests, names, paths, messages) is stored once
-- and referred to by a small integer, so that one more run costs little more than its figures.

-- One reading of the inputs. Its runs share its copies and skips.
CREATE TABLE sweep (
    id               INTEGER PRIMARY KEY AUTOINCREMENT,
    uid              TEXT NOT NULL,    -- random: names the sweep in any store
    inputs           TEXT NOT NULL,    -- JSON array of the paths as typed
    resume_key       TEXT,             -- digest of what a continuation must share; NULL if merged
    spvsweep_version TEXT NOT NULL,
    spvsweep_build   TEXT NOT NULL,
    carved           INTEGER NOT NULL,
    shard_index      INTEGER,          -- from 1
    shard_count      INTEGER,
    corpus_sum       INTEGER,          -- checksum of every copy found, in any shard
    started_at       TEXT NOT NULL,    -- RFC 3339, UTC
    finished_at      TEXT
);

-- Ids are never reused, so the highest id with a label is that label's latest run.
CREATE TABLE run (
    id            INTEGER PRIMARY KEY AUTOINCREMENT,
    sweep         INTEGER NOT NULL REFERENCES sweep,
    label         TEXT NOT NULL,
    structurizer  TEXT NOT NULL,       -- as typed
    whole_modules INTEGER NOT NULL,
    tool_version  TEXT,                -- of an external tool
    tool_digest   TEXT,                -- of its programs and command lines
    tool_limits   TEXT                 -- the timeout and the like, which shape its outcomes
);
CREATE INDEX run_by_label ON run (label);

CREATE TABLE module (
    id     INTEGER PRIMARY KEY,
    digest TEXT NOT NULL               -- hex, so that a join on the views' `module` is indexed
);
CREATE UNIQUE INDEX module_by_digest ON module (digest);

CREATE TABLE function (
    module INTEGER NOT NULL REFERENCES module,
    id     INTEGER NOT NULL,           -- the result id, or -1 for the whole module
    name   TEXT,
    blocks INTEGER,
    PRIMARY KEY (module, id)
) WITHOUT ROWID;

-- A status with a category. There are a few dozen.
CREATE TABLE kind (
    id       INTEGER PRIMARY KEY,
    status   TEXT NOT NULL,
    category TEXT
);

CREATE TABLE detail (
    id   INTEGER PRIMARY KEY,
    text TEXT NOT NULL
);
CREATE UNIQUE INDEX detail_by_text ON detail (text);

CREATE TABLE outcome (
    run                  INTEGER NOT NULL REFERENCES run,
    module               INTEGER NOT NULL REFERENCES module,
    function             INTEGER NOT NULL,
    kind                 INTEGER NOT NULL REFERENCES kind,
    detail               INTEGER REFERENCES detail,
    block_splits         INTEGER,
    superfluous_branches INTEGER,
    empty_splits         INTEGER,
    escaping_values      INTEGER,
    PRIMARY KEY (run, module, function)
) WITHOUT ROWID;

-- A finished run's outcomes, summed by kind, so that listing a year of runs reads no outcome.
CREATE TABLE tally (
    run                  INTEGER NOT NULL REFERENCES run,
    kind                 INTEGER NOT NULL REFERENCES kind,
    functions            INTEGER NOT NULL,
    block_splits         INTEGER,
    superfluous_branches INTEGER,
    empty_splits         INTEGER,
    escaping_values      INTEGER,
    PRIMARY KEY (run, kind)
) WITHOUT ROWID;

-- A swept folder, or the folder that holds a swept file.
CREATE TABLE folder (
    id       INTEGER PRIMARY KEY,
    prefix   TEXT NOT NULL,            -- as typed: empty, or ending in a separator
    absolute BLOB NOT NULL
);
CREATE UNIQUE INDEX folder_by_path ON folder (prefix, absolute);

CREATE TABLE file (
    id        INTEGER PRIMARY KEY,
    folder    INTEGER NOT NULL REFERENCES folder,
    below     TEXT NOT NULL,           -- the path below the folder
    raw_below BLOB NOT NULL            -- its bytes if they are not UTF-8, else empty
);
CREATE UNIQUE INDEX file_by_path ON file (folder, below, raw_below);

CREATE TABLE game (
    id   INTEGER PRIMARY KEY,
    name TEXT NOT NULL
);
CREATE UNIQUE INDEX game_by_name ON game (name);

CREATE TABLE copy (
    sweep  INTEGER NOT NULL REFERENCES sweep,
    module INTEGER NOT NULL REFERENCES module,
    file   INTEGER NOT NULL REFERENCES file,
    member TEXT NOT NULL,              -- empty when the file itself is the module
    game   INTEGER NOT NULL REFERENCES game,
    PRIMARY KEY (sweep, module, file, member, game)
) WITHOUT ROWID;

CREATE TABLE skip (
    sweep  INTEGER NOT NULL REFERENCES sweep,
    file   INTEGER NOT NULL REFERENCES file,
    member TEXT,
    reason TEXT NOT NULL,
    detail INTEGER NOT NULL REFERENCES detail
);
CREATE INDEX skip_by_sweep ON skip (sweep);

-- The files that an unfinished sweep has read to their end.
CREATE TABLE file_done (
    sweep      INTEGER NOT NULL REFERENCES sweep,
    file       INTEGER NOT NULL REFERENCES file,
    stamp      INTEGER NOT NULL,       -- hash of its path, size, times and inode, before the read
    corpus_sum INTEGER NOT NULL,
    PRIMARY KEY (sweep, file)
) WITHOUT ROWID;

-- The modules of which an unfinished sweep has only some outcomes.
CREATE TABLE module_begun (
    sweep  INTEGER NOT NULL REFERENCES sweep,
    module INTEGER NOT NULL REFERENCES module,
    PRIMARY KEY (sweep, module)
) WITHOUT ROWID;

-- The sweeps of other stores from which a merged sweep is made.
CREATE TABLE part (
    sweep       INTEGER NOT NULL REFERENCES sweep,
    shard_index INTEGER NOT NULL,      -- an unsharded sweep is shard 1 of 1
    shard_count INTEGER NOT NULL,
    uid         TEXT NOT NULL,
    started_at  TEXT NOT NULL,
    finished_at TEXT,                  -- its rows are copied once it has finished
    PRIMARY KEY (sweep, shard_index)
) WITHOUT ROWID;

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
       run.whole_modules
FROM run
JOIN sweep ON sweep.id = run.sweep;

-- Look-ups are subqueries, not joins: SQLite then runs only those that a query uses, and has few
-- join orders to get wrong.
CREATE VIEW results AS
SELECT run.id AS run_id,
       run.label AS run,
       module.digest AS module,
       nullif(o.function, -1) AS function,
       (SELECT name FROM function f WHERE f.module = o.module AND f.id = o.function)
           AS function_name,
       (SELECT status FROM kind WHERE kind.id = o.kind) AS status,
       (SELECT category FROM kind WHERE kind.id = o.kind) AS category,
       (SELECT text FROM detail WHERE detail.id = o.detail) AS detail,
       (SELECT blocks FROM function f WHERE f.module = o.module AND f.id = o.function) AS blocks,
       o.block_splits,
       o.superfluous_branches,
       o.empty_splits,
       o.escaping_values
FROM run
JOIN outcome o ON o.run = run.id
JOIN module ON module.id = o.module;

CREATE VIEW sources AS
SELECT run.id AS run_id,
       run.label AS run,
       module.digest AS module,
       (SELECT name FROM game WHERE game.id = copy.game) AS game,
       (SELECT prefix || below FROM file JOIN folder ON folder.id = file.folder
        WHERE file.id = copy.file) AS path,
       nullif(copy.member, '') AS member
FROM run
JOIN copy ON copy.sweep = run.sweep
JOIN module ON module.id = copy.module;

CREATE VIEW skipped AS
SELECT run.id AS run_id,
       run.label AS run,
       (SELECT prefix || below FROM file JOIN folder ON folder.id = file.folder
        WHERE file.id = skip.file) AS path,
       skip.member,
       skip.reason,
       (SELECT text FROM detail WHERE detail.id = skip.detail) AS detail
FROM run
JOIN skip ON skip.sweep = run.sweep;

-- `results`, summed by run, status and category. Only an unfinished run's outcomes are read.
CREATE VIEW totals AS
SELECT run.id AS run_id, run.label AS run, kind.status, kind.category, tally.functions,
       tally.block_splits, tally.superfluous_branches, tally.empty_splits, tally.escaping_values
FROM run
CROSS JOIN tally ON tally.run = run.id
CROSS JOIN kind ON kind.id = tally.kind
UNION ALL
SELECT run.id, run.label, kind.status, kind.category, count(*),
       sum(o.block_splits), sum(o.superfluous_branches), sum(o.empty_splits), sum(o.escaping_values)
FROM run
CROSS JOIN sweep ON sweep.id = run.sweep AND sweep.finished_at IS NULL
CROSS JOIN outcome o ON o.run = run.id
CROSS JOIN kind ON kind.id = o.kind
GROUP BY run.id, o.kind;

-- Without statistics SQLite guesses that a run has ten rows, and pairs two runs by a nested scan.
-- These describe a large store, so that a query is planned alike in stores of any size.
ANALYZE sqlite_schema;
INSERT INTO sqlite_stat1 (tbl, idx, stat) VALUES
    ('sweep', NULL, '20'),
    ('run', 'run_by_label', '20 2'),
    ('module', 'module_by_digest', '10000000 1'),
    ('function', 'function', '30000000 3 1'),
    ('outcome', 'outcome', '20000000 1000000 3 1'),
    ('copy', 'copy', '20000000 1000000 2 1 1 1'),
    ('skip', 'skip_by_sweep', '2000000 100000');
ANALYZE sqlite_schema;
