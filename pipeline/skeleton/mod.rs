//! A function's control flow alone, as a module: build it, run it, shrink it.
