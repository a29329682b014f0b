//! The gate's verdict as JUnit XML: a test case for each check and each listed finding.

use std::io::{self, Write};

use super::escape::xml;
use crate::compare::Comparison;
use crate::compare::gate::{Check, Finding, Ruling, Verdict};

struct Case {
    class: String,
    name: String,
    /// The element inside the case, if it did not pass.
    element: Option<&'static str>,
    message: String,
}

fn element(ruling: Ruling) -> Option<&'static str> {
    match ruling {
        Ruling::Pass => None,
        Ruling::NoVerdict => Some("error"),
        Ruling::Fail => Some("failure"),
    }
}

fn check_case(check: &Check) -> Case {
    let (name, message) = (check.name.clone(), check.message.clone());
    Case { class: "gate".to_owned(), name, element: element(check.ruling), message }
}

fn finding_case(Finding { concern, subject, base, waiver }: &Finding) -> Case {
    let mut message = match base {
        Some(base) => format!("{concern} from {} to {}", base.outcome(), subject.row.outcome()),
        None => format!("{concern}, {}", subject.row.outcome()),
    };
    message.extend(subject.row.detail.iter().map(|detail| format!(": {detail}")));
    message.extend(subject.row.bug.as_ref().map(|bug| format!(" ({bug})")));
    message.extend(waiver.map(|waiver| format!(" (waived: {})", waiver.reason())));
    Case {
        class: format!("gate.{concern}"),
        name: format!("{} {} {}", subject.place, subject.short_digest(), subject.row.title()),
        element: if waiver.is_some() { Some("skipped") } else { element(concern.ruling()) },
        message,
    }
}

pub(crate) fn write(
    out: &mut dyn Write,
    comparison: &Comparison,
    verdict: &Verdict,
) -> io::Result<()> {
    let cases =
        verdict.checks.iter().map(check_case).chain(verdict.findings.iter().map(finding_case));
    let cases: Vec<Case> = cases.collect();
    let count = |element| cases.iter().filter(|case| case.element == Some(element)).count();
    let (tests, failures, errors) = (cases.len(), count("failure"), count("error"));
    let counts = format!(r#"tests="{tests}" failures="{failures}" errors="{errors}""#);
    let name = xml(&format!("{} against {}", comparison.candidate.label, comparison.base.label));

    writeln!(out, r#"<?xml version="1.0" encoding="UTF-8"?>"#)?;
    writeln!(out, r#"<testsuites name="spvsweep" {counts}>"#)?;
    writeln!(out, r#"  <testsuite name="{name}" {counts} skipped="{}">"#, count("skipped"))?;
    write_properties(out, comparison, verdict)?;
    for Case { class, name, element, message } in &cases {
        let (name, message) = (xml(name), xml(message));
        write!(out, r#"    <testcase classname="{class}" name="{name}">"#)?;
        match element {
            Some(element) => {
                write!(out, r#"<{element} message="{message}">{message}</{element}>"#)?
            }
            None => write!(out, "<system-out>{message}</system-out>")?,
        }
        writeln!(out, "</testcase>")?;
    }
    writeln!(out, "  </testsuite>\n</testsuites>")
}

fn write_properties(
    out: &mut dyn Write,
    comparison: &Comparison,
    verdict: &Verdict,
) -> io::Result<()> {
    let mut properties = vec![
        ("verdict".to_owned(), verdict.ruling().to_string()),
        ("findings_left_out".to_owned(), verdict.findings_left_out.to_string()),
    ];
    properties.extend(comparison.remarks().into_iter().map(|it| ("remark".to_owned(), it)));
    for (role, run, _) in comparison.sides() {
        properties.extend([
            (format!("{role}.from"), run.place.clone()),
            (format!("{role}.structurizer"), run.structurizer.clone()),
            (format!("{role}.tool_version"), run.tool_version.clone()),
            (format!("{role}.started_at"), run.started.clone()),
            (format!("{role}.inputs"), run.inputs.join(" ")),
        ]);
    }
    writeln!(out, "    <properties>")?;
    for (name, value) in properties {
        writeln!(out, r#"      <property name="{name}" value="{}"/>"#, xml(&value))?;
    }
    writeln!(out, "    </properties>")
}
