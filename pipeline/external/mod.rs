//! Other projects' structurizers, as child processes.
