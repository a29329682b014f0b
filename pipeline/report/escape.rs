//! Keeps text from a dump from being read as anything but text, in each kind of output.

use std::borrow::Cow;
use std::fmt::Write;
use std::sync::LazyLock;

use regex::Regex;

/// Whether a character moves the cursor, reorders what follows, or is forbidden in XML.
fn is_unprintable(c: char) -> bool {
    c.is_control()
        || matches!(
            c,
            '\u{61c}'
                | '\u{200e}'..='\u{200f}'
                | '\u{2028}'..='\u{202e}'
                | '\u{2066}'..='\u{2069}'
                | '\u{fffe}'..='\u{ffff}'
        )
}

fn spell_out(text: &str, hidden: impl Fn(char) -> bool) -> Cow<'_, str> {
    if !text.contains(&hidden) {
        return Cow::Borrowed(text);
    }
    let mut shown = String::with_capacity(text.len() + 8);
    for c in text.chars() {
        if hidden(c) { shown.extend(c.escape_default()) } else { shown.push(c) }
    }
    Cow::Owned(shown)
}

/// One line for a terminal, with control and bidirectional characters spelled out: `\u{1b}`.
pub(crate) fn terminal(text: &str) -> Cow<'_, str> {
    spell_out(text, is_unprintable)
}

/// Like [`terminal`], for text whose line breaks and tabs are meant.
pub(crate) fn terminal_lines(text: &str) -> Cow<'_, str> {
    spell_out(text, |c| is_unprintable(c) && !matches!(c, '\n' | '\t'))
}

/// A CSV field, before quoting, that a spreadsheet will not take for a formula.
pub(crate) fn spreadsheet(text: &str) -> Cow<'_, str> {
    let shown = terminal_lines(text);
    // Under East Asian settings, the full-width and small forms start a formula too.
    let starters = ['=', '+', '-', '@', '＝', '＋', '－', '＠', '﹦', '﹢', '﹣', '﹫'];
    if shown.trim_start().starts_with(starters) || shown.starts_with('\t') {
        return Cow::Owned(format!("'{shown}"));
    }
    shown
}

/// Inline Markdown, also fit for a table cell. It must not start a line.
pub(crate) fn markdown(text: &str) -> String {
    let text = terminal(text);
    let mut escaped = String::with_capacity(text.len());
    for (at, c) in text.char_indices() {
        let (before, after) = (&text[..at], &text[at + c.len_utf8()..]);
        let within_word =
            || before.ends_with(char::is_alphanumeric) && after.starts_with(char::is_alphanumeric);
        match c {
            '<' => escaped.push_str("&lt;"),
            '>' => escaped.push_str("&gt;"),
            '&' => escaped.push_str("&amp;"),
            // Forges find mentions after rendering, so only a word joiner stops one.
            '@' => escaped.push_str("@&#8288;"),
            '\\' | '`' | '*' | '[' | ']' | '|' | '~' | '$' => escaped.extend(['\\', c]),
            '_' if !within_word() => escaped.push_str("\\_"),
            ':' if after.starts_with("//") => escaped.push_str("\\:"),
            '.' if before.ends_with("www") => escaped.push_str("\\."),
            _ => escaped.push(c),
        }
    }
    escaped
}

/// Text for a test file, in which lit and FileCheck find no directive, such as `RUN:` or `END.`.
/// They look for those anywhere in a line, so a comment does not hide one.
pub(crate) fn test_directives(text: &str) -> String {
    static DIRECTIVE: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"([A-Z]{2}[A-Z0-9_{},-]*)(:)|(END)(\.)").expect("the pattern is valid")
    });
    DIRECTIVE.replace_all(text, "$1$3 $2$4").into_owned()
}

/// Character data or a quoted attribute value in XML, SVG or HTML.
pub(crate) fn xml(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    for c in terminal_lines(text).chars() {
        match c {
            '<' => escaped.push_str("&lt;"),
            '>' => escaped.push_str("&gt;"),
            '&' => escaped.push_str("&amp;"),
            '"' => escaped.push_str("&quot;"),
            '\'' => escaped.push_str("&#39;"),
            _ => escaped.push(c),
        }
    }
    escaped
}

/// The inside of a quoted Graphviz label, in which backslashes and entities both have meaning.
pub(crate) fn dot(text: &str) -> String {
    terminal(text).replace('\\', "\\\\").replace('"', "\\\"").replace('&', "&amp;")
}

/// Compact JSON that loses nothing, and is safe on a terminal and inside a `<script>` element.
pub(crate) fn json(value: &serde_json::Value) -> String {
    let mut escaped = String::new();
    for c in value.to_string().chars() {
        if is_unprintable(c) || c == '<' {
            let _ = write!(escaped, "\\u{:04x}", u32::from(c));
        } else {
            escaped.push(c);
        }
    }
    escaped
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_terminal_gets_no_control_or_bidirectional_character() {
        assert_eq!(terminal("a\x1b[2J\n\u{9b}\u{202e}é"), r"a\u{1b}[2J\n\u{9b}\u{202e}é");
        assert_eq!(terminal_lines("a\r\n\tb"), "a\\r\n\tb");
    }

    #[test]
    fn a_spreadsheet_gets_no_formula() {
        for formula in ["=1+1", "+1", "-1", "@SUM(A1)", "  =1", "\t1", "\n=1", "＝1", "\u{3000}＠a"]
        {
            assert_eq!(spreadsheet(formula), format!("'{formula}"));
        }
        assert_eq!(spreadsheet("a=b"), "a=b");
    }

    #[test]
    fn markdown_gets_no_markup_link_or_mention() {
        assert_eq!(markdown(r"<b>[a](b)\|*"), r"&lt;b&gt;\[a\](b)\\\|\*");
        assert_eq!(markdown("_a_b_ @x http://www.y"), r"\_a_b\_ @&#8288;x http\://www\.y");
    }

    #[test]
    fn a_test_gets_no_directive() {
        assert_eq!(
            test_directives("an if: xRUN: RUN:RUN:a CHECK-COUNT-2: CHECK{LITERAL}: END. a.cpp:7:"),
            "an if: xRUN : RUN :RUN :a CHECK-COUNT-2 : CHECK{LITERAL} : END . a.cpp:7:"
        );
    }

    #[test]
    fn xml_and_dot_get_no_markup() {
        assert_eq!(xml("<a b='\"'>&\0"), r"&lt;a b=&#39;&quot;&#39;&gt;&amp;\u{0}");
        assert_eq!(dot("\\N\"&lt;\n"), r#"\\N\"&amp;lt;\\n"#);
    }

    #[test]
    fn json_is_inert_and_reads_back_the_same() {
        let value = serde_json::json!(["</script>\u{9b}\u{202e}\x1b"]);
        let text = json(&value);
        assert_eq!(text, r#"["\u003c/script>\u009b\u202e\u001b"]"#);
        assert_eq!(serde_json::from_str::<serde_json::Value>(&text).unwrap(), value);
    }
}
