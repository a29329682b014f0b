//! Assembly text to words.
