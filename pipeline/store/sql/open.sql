-- name: header
SELECT application_id, user_version, EXISTS (SELECT 1 FROM sqlite_schema)
FROM pragma_application_id, pragma_user_version;

-- name: configure_writer
-- A commit outlasts a power cut.
PRAGMA synchronous = FULL;
-- Lets queries run during a sweep.
PRAGMA journal_mode = WAL;
PRAGMA journal_size_limit = 67108864;
-- Digests arrive in random order, so their index should fit: 96 MiB holds a million.
PRAGMA cache_size = -98304;
-- REFERENCES only documents the schema: checking it would double the cost of each insert.
PRAGMA foreign_keys = OFF;
