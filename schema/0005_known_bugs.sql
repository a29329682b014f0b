-- Known bugs, and what a report needs to lead to a bug and to draw it.

-- All are NULL where the triage was an earlier release's.
ALTER TABLE bug ADD COLUMN known TEXT;        -- its name in the folder of known bugs
ALTER TABLE bug ADD COLUMN is_new INTEGER;    -- NULL also if the triage had no such folder
ALTER TABLE bug ADD COLUMN folder TEXT;       -- where it was written
ALTER TABLE bug ADD COLUMN digest TEXT;       -- of its reproducer
ALTER TABLE bug ADD COLUMN packed BLOB;       -- its words, in Zstandard; never those of a whole module
ALTER TABLE bug ADD COLUMN marks TEXT;        -- where the cause lies in it, as JSON

-- Each bug of the folder that a run's triage was given.
CREATE TABLE known_bug (
    run   INTEGER NOT NULL REFERENCES run,
    name  TEXT NOT NULL,
    state TEXT NOT NULL,
    title TEXT,
    link  TEXT,
    PRIMARY KEY (run, name)
) WITHOUT ROWID;

DROP VIEW bugs;
CREATE VIEW bugs AS
SELECT run.id AS run_id, run.label AS run, bug.id AS bug, bug.title, bug.status, bug.signature,
       bug.motifs, bug.functions, bug.games, bug.blocks, bug.would_pass, bug.tried, bug.confirmed,
       bug.known, bug.folder
FROM run
JOIN bug ON bug.run = run.id;

CREATE VIEW known_bugs AS
SELECT run.id AS run_id, run.label AS run, known_bug.name, known_bug.state, known_bug.title,
       known_bug.link
FROM run
JOIN known_bug ON known_bug.run = run.id;
