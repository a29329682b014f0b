//! The SQLite store of runs and outcomes.
