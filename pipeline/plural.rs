//! Nouns that agree with their counts.

pub(crate) fn plural<T>(count: u64, one: T, many: T) -> T {
    if count == 1 { one } else { many }
}

/// `1 function`, `2 functions`.
pub(crate) fn counted(count: u64, noun: &str) -> String {
    format!("{count} {noun}{}", plural(count, "", "s"))
}
