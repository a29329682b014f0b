//! Changes between runs, and the release gate.
