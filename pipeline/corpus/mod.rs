//! Finds modules in folders and containers, by content.
