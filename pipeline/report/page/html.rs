//! Pieces of HTML. Everything that takes text escapes it.

use crate::report::document::shorten;
use crate::report::escape;
use crate::report::table::{Cell, Table};

const MAX_CHARS: usize = 160;
const TABLE_ROWS: usize = 200;
const TABLE_BYTES: usize = 150_000;

/// One line of a dump's text, cut to a length that keeps the page small.
pub(super) fn text(raw: &str) -> String {
    escape::xml(&escape::terminal(&shorten(raw, MAX_CHARS)))
}

/// Like [`text`], with room for a few sentences.
pub(super) fn prose(raw: &str) -> String {
    escape::xml(&escape::terminal(&shorten(raw, 4 * MAX_CHARS)))
}

/// `1,234,567`
pub(super) fn number(value: impl Into<i128>) -> String {
    let value = value.into();
    let mut digits = value.to_string();
    let sign = usize::from(value < 0);
    for at in (sign + 1..digits.len()).rev().skip(2).step_by(3) {
        digits.insert(at, ',');
    }
    digits
}

pub(super) fn section(id: &str, heading: &str, html: &str) -> String {
    format!("<section id=\"{id}\">\n<h2>{}</h2>\n{html}</section>\n", text(heading))
}

pub(super) fn remark(sentence: &str) -> String {
    format!("<p class=\"remark\">{}</p>\n", prose(sentence))
}

/// A bar filled to `share`, which is from 0 to 1, and its label.
pub(super) fn bar(class: &str, share: f64, label: &str) -> String {
    format!(
        "<td class=\"bar {class}\"><div><span>{}</span><i><b style=\"width:{:.1}%\"></b></i></div></td>",
        text(label),
        100.0 * share
    )
}

pub(super) fn cell(cell: &Cell) -> String {
    match cell {
        Cell::Integer(value) => format!("<td class=\"n\">{}</td>", number(*value)),
        Cell::Real(_) => format!("<td class=\"n\">{}</td>", cell.render(text)),
        Cell::Unmeasured => format!("<td class=\"n\"><small>{}</small></td>", cell.render(text)),
        Cell::Null | Cell::Text(_) => format!("<td>{}</td>", cell.render(text)),
    }
}

/// A heading that starts with `#` is that of a column of numbers.
pub(super) fn head(headings: &[impl AsRef<str>]) -> String {
    let cells = headings.iter().map(|heading| match heading.as_ref().strip_prefix('#') {
        Some(heading) => format!("<th class=\"n\">{}</th>", text(heading)),
        None => format!("<th>{}</th>", text(heading.as_ref())),
    });
    format!("<thead><tr>{}</tr></thead>", cells.collect::<String>())
}

/// The first of `rows`, each of which is the HTML of its cells, and a remark on the rest.
pub(super) fn rows(
    headings: &[impl AsRef<str>],
    rows: impl ExactSizeIterator<Item = String>,
) -> String {
    let (total, mut shown, mut body) = (rows.len(), 0, String::new());
    for row in rows.take(TABLE_ROWS) {
        if body.len() > TABLE_BYTES {
            break;
        }
        body += &format!("<tr>{row}</tr>\n");
        shown += 1;
    }
    let table = format!(
        "<div class=\"scroll\"><table>{}<tbody>\n{body}</tbody></table></div>\n",
        head(headings)
    );
    table + &left_out((total - shown) as u64, "rows", "")
}

pub(super) fn table(table: &Table) -> String {
    let heading = |(at, name): (usize, &String)| {
        let numeric = table.rows.iter().any(|row| row[at].is_number());
        format!("{}{name}", if numeric { "#" } else { "" })
    };
    let headings: Vec<String> = table.columns.iter().enumerate().map(heading).collect();
    rows(&headings, table.rows.iter().map(|row| row.iter().map(cell).collect()))
}

pub(super) fn left_out(count: u64, things: &str, advice: &str) -> String {
    match count {
        0 => String::new(),
        _ => remark(
            format!("Left out to keep this page small: {} {things}. {advice}", number(count))
                .trim(),
        ),
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn digits_come_in_threes() {
        let written = [0, 999, 1000, -100, -123_456, 1_234_567].map(super::number);
        assert_eq!(written, ["0", "999", "1,000", "-100", "-123,456", "1,234,567"]);
    }
}
