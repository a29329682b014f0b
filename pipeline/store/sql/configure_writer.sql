-- The write-ahead log lets queries run during a sweep. With it, NORMAL loses no commit when the
-- process dies, and leaves a sound store when the machine does.
PRAGMA synchronous = NORMAL;
PRAGMA journal_mode = WAL;
PRAGMA journal_size_limit = 67108864;
-- Digests arrive in random order, so their index should fit: 96 MiB holds a million.
PRAGMA cache_size = -98304;
-- REFERENCES only documents the schema: checking it would double the cost of each insert.
PRAGMA foreign_keys = OFF;
