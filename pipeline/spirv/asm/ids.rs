//! Numbers for ids.

use std::collections::{HashMap, HashSet};

use super::lexer::Lexer;

/// SPIR-V's universal limit on the id bound. A larger number is treated as a name.
const BOUND_LIMIT: u32 = 0x3f_ffff;

pub(super) struct Ids<'a> {
    /// The numeric ids anywhere in the text.
    reserved: HashSet<u32>,
    named: HashMap<&'a str, u32>,
    last_named: u32,
    bound: u32,
}

impl<'a> Ids<'a> {
    pub(super) fn new(text: &'a str) -> Self {
        let mut lexer = Lexer::new(text);
        let tokens = std::iter::from_fn(|| lexer.next().ok().flatten());
        let reserved = tokens.filter_map(|token| numeric(token.text.strip_prefix('%')?)).collect();
        Self { reserved, named: HashMap::new(), last_named: 0, bound: 1 }
    }

    /// The number of `%name`, or `None` if the token is no id.
    pub(super) fn number(&mut self, token: &'a str) -> Option<u32> {
        let is_name = |c: char| c.is_alphanumeric() || matches!(c, '_' | '.' | '-' | '$');
        let name = token.strip_prefix('%').filter(|name| !name.is_empty())?;
        if !name.chars().all(is_name) {
            return None;
        }
        let number = numeric(name).unwrap_or_else(|| {
            *self.named.entry(name).or_insert_with(|| {
                self.last_named += 1;
                while self.reserved.contains(&self.last_named) {
                    self.last_named += 1;
                }
                self.last_named
            })
        });
        self.bound = self.bound.max(number + 1);
        Some(number)
    }

    pub(super) fn bound(&self) -> u32 {
        self.bound
    }
}

/// `%0` and `%07` are names: the first is no valid id, and the second must differ from `%7`.
fn numeric(name: &str) -> Option<u32> {
    name.parse().ok().filter(|&number| number < BOUND_LIMIT && !name.starts_with(['0', '+']))
}
