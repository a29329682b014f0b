-- Skeletons as units of work, what a tool said of each, the figures of its output, and bugs.

DROP VIEW runs;
DROP VIEW results;
DROP VIEW totals;

-- A module that an external tool was given.
CREATE TABLE skeleton (
    id     INTEGER PRIMARY KEY,
    digest TEXT NOT NULL,
    packed BLOB,                       -- its words, in Zstandard; never those of a whole module
    motifs INTEGER REFERENCES detail   -- their names, with spaces between them
);
CREATE UNIQUE INDEX skeleton_by_digest ON skeleton (digest);

-- A run's verdict on one skeleton. Each function that has the skeleton gets a copy.
CREATE TABLE trial (
    run                  INTEGER NOT NULL REFERENCES run,
    skeleton             INTEGER NOT NULL REFERENCES skeleton,
    reused               INTEGER NOT NULL,    -- whether --cache took it from an earlier run
    kind                 INTEGER NOT NULL REFERENCES kind,
    detail               INTEGER REFERENCES detail,
    signature            INTEGER REFERENCES detail,
    note                 INTEGER REFERENCES detail,
    coverage             REAL,
    block_splits         INTEGER,
    superfluous_branches INTEGER,
    empty_splits         INTEGER,
    escaping_values      INTEGER,
    added_blocks         INTEGER,
    PRIMARY KEY (run, skeleton)
) WITHOUT ROWID;

-- The functions of an unfinished sweep whose skeleton has no trial yet.
CREATE TABLE awaited (
    run      INTEGER NOT NULL REFERENCES run,
    skeleton INTEGER NOT NULL REFERENCES skeleton,
    module   INTEGER NOT NULL REFERENCES module,
    function INTEGER NOT NULL,
    omission TEXT,                     -- what the skeleton leaves out of it
    PRIMARY KEY (run, skeleton, module, function)
) WITHOUT ROWID;

-- What `triage` found in a run.
CREATE TABLE bug (
    run        INTEGER NOT NULL REFERENCES run,
    id         INTEGER NOT NULL,       -- its rank, from 1
    title      TEXT NOT NULL,
    status     TEXT NOT NULL,
    signature  TEXT NOT NULL,
    motifs     TEXT NOT NULL,
    functions  INTEGER NOT NULL,
    games      INTEGER NOT NULL,
    blocks     INTEGER NOT NULL,
    would_pass INTEGER NOT NULL,
    PRIMARY KEY (run, id)
) WITHOUT ROWID;

CREATE TABLE blame (
    run      INTEGER NOT NULL REFERENCES run,
    module   INTEGER NOT NULL REFERENCES module,
    function INTEGER NOT NULL,
    bug      INTEGER NOT NULL,
    PRIMARY KEY (run, module, function)
) WITHOUT ROWID;

ALTER TABLE run ADD COLUMN tool_libraries TEXT;    -- a line for each: its digest and name
ALTER TABLE run ADD COLUMN trips INTEGER;
ALTER TABLE run ADD COLUMN check_version INTEGER;
ALTER TABLE run ADD COLUMN left_out TEXT;          -- kinds, with commas between them
ALTER TABLE run ADD COLUMN skeletons INTEGER;      -- this and the next are set when it finishes
ALTER TABLE run ADD COLUMN reused INTEGER;
UPDATE run SET trips = 1, check_version = 1 WHERE tool_digest IS NOT NULL;

-- Names a run in every store that it is merged into, whatever its id and label are there.
ALTER TABLE run ADD COLUMN uid TEXT;
UPDATE run SET uid = label || ' ' || coalesce(
    (SELECT group_concat(uid) FROM (SELECT uid FROM part WHERE sweep = run.sweep ORDER BY shard_index)),
    (SELECT uid FROM sweep WHERE id = run.sweep)
);

-- When it began, in nanoseconds since 1970. This and then the id, and no longer the id alone, say
-- which run of a label is the latest: a merge gives new ids to old runs.
ALTER TABLE sweep ADD COLUMN moment INTEGER NOT NULL DEFAULT 0;
UPDATE sweep SET moment = 1000000000 * min(unixepoch(), unixepoch(coalesce(
    (SELECT max(started_at) FROM part WHERE part.sweep = sweep.id),
    -- The clock may have been set back between two sweeps of this store's own.
    (SELECT max(started_at) FROM sweep own WHERE own.id <= sweep.id AND own.resume_key IS NOT NULL),
    started_at
)));

-- 1 if it lacks merge instructions, and so can have no skeleton. NULL if not, or not known.
ALTER TABLE function ADD COLUMN unstructured INTEGER;

ALTER TABLE outcome ADD COLUMN added_blocks INTEGER;
ALTER TABLE outcome ADD COLUMN skeleton INTEGER REFERENCES skeleton;
ALTER TABLE outcome ADD COLUMN signature INTEGER REFERENCES detail;    -- NULL if it is the category
ALTER TABLE outcome ADD COLUMN note INTEGER REFERENCES detail;
ALTER TABLE outcome ADD COLUMN coverage REAL;

ALTER TABLE tally ADD COLUMN added_blocks INTEGER;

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
       run.whole_modules,
       run.trips,
       run.skeletons,
       run.reused,
       run.check_version,
       run.left_out,
       row_number() OVER (ORDER BY sweep.moment, run.id) AS ordinal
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
       o.escaping_values,
       o.added_blocks,
       (SELECT digest FROM skeleton WHERE skeleton.id = o.skeleton AND o.function != -1) AS skeleton,
       coalesce((SELECT text FROM detail WHERE detail.id = o.signature),
                (SELECT category FROM kind WHERE kind.id = o.kind)) AS signature,
       (SELECT text FROM detail WHERE detail.id = o.note) AS note,
       o.coverage,
       (SELECT bug FROM blame b WHERE b.run = o.run AND b.module = o.module AND b.function = o.function)
           AS bug
FROM run
JOIN outcome o ON o.run = run.id
JOIN module ON module.id = o.module;

-- `results`, summed by run, status and category. Only an unfinished run's outcomes are read.
CREATE VIEW totals AS
SELECT run.id AS run_id, run.label AS run, kind.status, kind.category, tally.functions,
       tally.block_splits, tally.superfluous_branches, tally.empty_splits, tally.escaping_values,
       tally.added_blocks
FROM run
CROSS JOIN tally ON tally.run = run.id
CROSS JOIN kind ON kind.id = tally.kind
UNION ALL
SELECT run.id, run.label, kind.status, kind.category, count(*),
       sum(o.block_splits), sum(o.superfluous_branches), sum(o.empty_splits), sum(o.escaping_values),
       sum(o.added_blocks)
FROM run
CROSS JOIN sweep ON sweep.id = run.sweep AND sweep.finished_at IS NULL
CROSS JOIN outcome o ON o.run = run.id
CROSS JOIN kind ON kind.id = o.kind
GROUP BY run.id, o.kind;

CREATE VIEW bugs AS
SELECT run.id AS run_id, run.label AS run, bug.id AS bug, bug.title, bug.status, bug.signature,
       bug.motifs, bug.functions, bug.games, bug.blocks, bug.would_pass
FROM run
JOIN bug ON bug.run = run.id;

CREATE VIEW motifs AS
SELECT skeleton.digest AS skeleton, name.value AS motif
FROM skeleton
CROSS JOIN detail ON detail.id = skeleton.motifs AND detail.text != ''
CROSS JOIN json_each('["' || replace(detail.text, ' ', '","') || '"]') name;

INSERT INTO sqlite_stat1 (tbl, idx, stat) VALUES
    ('skeleton', 'skeleton_by_digest', '1000000 1'),
    ('trial', 'trial', '2000000 100000 1');
ANALYZE sqlite_schema;
