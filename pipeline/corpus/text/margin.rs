//! Listings with something ahead of each line: a quotation's `>`, a comment's `//`, a log's time,
//! or the quotes of a string in source code.

/// Successive lines of a text, with blanks in place of their margin.
pub(super) struct Passage {
    pub(super) first_line: usize,
    pub(super) text: String,
}

/// The passages in which an `OpCapability` stands behind a margin.
pub(super) fn passages(text: &str) -> Vec<Passage> {
    let (mut passages, mut rest, mut line) = (Vec::new(), text, 1);
    let lines_in = |text: &str| text.matches('\n').count();
    while let Some(at) = rest.find("OpCapability ") {
        let start = rest[..at].rfind('\n').map_or(0, |newline| newline + 1);
        let mut end = rest[at..].find('\n').map_or(rest.len(), |length| at + length + 1);
        if let Some(margin) = Margin::of(&rest[start..end], at - start) {
            let shares = |line: &&str| margin.remove(line).is_some();
            let above = rest[..start].split_inclusive('\n').rev().take_while(shares);
            let start = start - above.map(str::len).sum::<usize>();
            end +=
                rest[end..].split_inclusive('\n').take_while(shares).map(str::len).sum::<usize>();
            let lines = rest[start..end].lines().filter_map(|line| margin.remove(line));
            let text = lines.map(|line| line + "\n").collect();
            passages.push(Passage { first_line: line + lines_in(&rest[..start]), text });
        }
        line += lines_in(&rest[..end]);
        rest = &rest[end..];
    }
    passages
}

enum Margin {
    /// Each line starts like this, where a digit stands for any number. So a line is compared in
    /// no more steps than it is long.
    Prefix(Vec<char>),
    /// Each line is one string of C's.
    Quotes,
}

impl Margin {
    /// The margin of a line whose own text starts at `column`.
    fn of(line: &str, column: usize) -> Option<Self> {
        let lead = line[..column].trim();
        // What FileCheck expects is a pattern, with gaps that do not show.
        if lead.is_empty() || lead.starts_with(';') || lead.contains("CHECK") {
            return None;
        }
        if lead.ends_with('"') && unquoted(line).is_some() {
            return Some(Self::Quotes);
        }
        let mut prefix = Vec::from_iter(lead.chars());
        prefix.dedup_by(|a, b| a.is_ascii_digit() && b.is_ascii_digit());
        Some(Self::Prefix(prefix))
    }

    fn remove(&self, line: &str) -> Option<String> {
        let code = line.trim_start();
        match self {
            _ if code.is_empty() => Some(String::new()),
            Self::Quotes if code.starts_with("//") => Some(String::new()),
            Self::Quotes => unquoted(line),
            Self::Prefix(prefix) => {
                let rest = after_prefix(code, prefix)?;
                Some(blanks(&line[..line.len() - rest.len()]) + rest)
            }
        }
    }
}

/// Keeps the columns of errors right.
fn blanks(margin: &str) -> String {
    " ".repeat(margin.chars().count())
}

fn after_prefix<'a>(mut line: &'a str, prefix: &[char]) -> Option<&'a str> {
    let is_digit = |c: char| c.is_ascii_digit();
    for &expected in prefix {
        line = if is_digit(expected) {
            line.strip_prefix(is_digit)?.trim_start_matches(is_digit)
        } else {
            line.strip_prefix(expected)?
        };
    }
    Some(line)
}

/// The contents of the line's string, if it has exactly one.
fn unquoted(line: &str) -> Option<String> {
    let quote = line.find('"')?;
    let (mut contents, mut chars) = (blanks(&line[..=quote]), line[quote + 1..].chars());
    loop {
        contents.push(match chars.next()? {
            '"' => return (!chars.as_str().contains('"')).then_some(contents),
            '\\' => chars.next().map(|c| if "nrt".contains(c) { ' ' } else { c })?,
            other => other,
        });
    }
}
