//! The parallel run over a dump.
