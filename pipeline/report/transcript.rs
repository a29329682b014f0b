//! What an external tool said and wrote on each trip: as text to read, and as files to keep.

use std::fmt::Write;
use std::path::Path;
use std::{fs, io};

use super::specimen::Specimen;
use crate::backend::Form;
use crate::case::{Case, End, Product};
use crate::structurize::Version;
use crate::subject::{Subject, Trip};

const INPUT: &str = "in.spv";

pub(super) fn text(subject: &dyn Subject, trips: &[Trip]) -> String {
    let mut text = String::new();
    for (number, Trip { input, evidence, judgement }) in (1..).zip(trips) {
        if trips.len() > 1 {
            writeln!(text, "Trip {number}: {}\n", judgement.outcome.heading()).ok();
        }
        let commands = subject.command_lines(input, Path::new(INPUT));
        for (command, (_, step)) in commands.iter().zip(evidence.steps()) {
            let said = indented(&step.said());
            let end = match step.end {
                End::Exited(exit) => exit.to_string(),
                End::TimedOut(_) => "timed out".to_owned(),
            };
            writeln!(text, "$ {command}\n{said}  [{end}]\n").ok();
        }
        let middle = evidence.middle.as_ref();
        if let Some((name, Ok(own))) = middle.map(|it| (&it.name, str::from_utf8(&it.bytes))) {
            writeln!(text, "It wrote `{name}`:\n\n{}", indented(own)).ok();
        }
        match &judgement.output {
            Some(output) => writeln!(text, "The SPIR-V that it wrote:\n\n{}", trees(output)),
            None if subject.form() == Form::Job => {
                writeln!(text, "It was given:\n\n{}", trees(input))
            }
            None => writeln!(text, "No valid SPIR-V came back. It was given:\n\n{}", trees(input)),
        }
        .ok();
    }
    text.trim_end().to_owned() + "\n"
}

/// `scoped` moves nothing, so its trees are the structure that the module declares.
fn trees(case: &Case) -> String {
    let module = case.module();
    let tree = |body| {
        let specimen = Specimen::new(&module, body, Version::Scoped);
        indented(&format!("{}\n{}", specimen.title(), specimen.listing()))
    };
    Vec::from_iter(module.bodies().iter().map(tree)).join("\n")
}

fn indented(text: &str) -> String {
    text.trim().lines().map(|line| format!("  {line}").trim_end().to_owned() + "\n").collect()
}

/// Writes the first trip's files to `folder`, and each later one's to a folder inside it.
pub(crate) fn keep(subject: &dyn Subject, trips: &[Trip], folder: &Path) -> io::Result<()> {
    for (number, Trip { input, evidence, .. }) in (1..).zip(trips) {
        let folder =
            if number == 1 { folder.into() } else { folder.join(format!("trip-{number}")) };
        fs::create_dir_all(&folder)?;
        let write = |name: &str, bytes: &[u8]| fs::write(folder.join(name), bytes);
        write(INPUT, &input.bytes())?;
        if let Ok(given) = subject.form().of(input) {
            write(&format!("in.{}", subject.form().extension()), &given)?;
        }
        let commands = subject.command_lines(input, &folder.join(INPUT));
        write("commands.sh", (commands.join("\n") + "\n").as_bytes())?;
        for (name, step) in evidence.steps() {
            write(&format!("{name}.stdout"), step.stdout.as_bytes())?;
            write(&format!("{name}.stderr"), step.stderr.as_bytes())?;
        }
        evidence.middle.iter().try_for_each(|middle| write(&middle.name, &middle.bytes))?;
        if let Product::Module(bytes) | Product::Buffers(bytes) = &evidence.product {
            write("out.spv", bytes)?;
        }
    }
    Ok(())
}
