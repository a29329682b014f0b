//! A reproducer for someone else to run. It names no file of the dump.

use std::path::Path;

use super::escape;
use super::names::Names;
use crate::backend::Form;
use crate::case::Scope;
use crate::check::{Deviation, Difference};
use crate::outcome::{Category, Status};
use crate::subject::{self, Origin, Subject, Trip, shell};
use crate::triage::Reproducer;

pub(crate) const REAL_CODE: &str =
    "It was reduced from a real shader, and still holds some of its code.";

/// The structurizer as the user named it, and the file with its preset.
#[derive(Clone, Copy)]
pub(crate) struct Named<'a> {
    pub(crate) subject: &'a dyn Subject,
    pub(crate) spec: &'a str,
    pub(crate) config: Option<&'a Path>,
}

pub(crate) struct Account<'a> {
    pub(super) named: Named<'a>,
    pub(super) reproducer: &'a Reproducer,
    pub(super) names: Names,
    /// Empty for a built-in, and after an interruption.
    pub(super) trips: Vec<Trip>,
}

impl<'a> Account<'a> {
    /// Runs the tool once more, for all that it says and writes.
    pub(crate) fn new(
        named: Named<'a>,
        reproducer: &'a Reproducer,
    ) -> Result<Self, subject::Error> {
        let trips = subject::trips(named.subject, &reproducer.case)?;
        Ok(Self { named, reproducer, names: Names::of(&reproducer.case), trips })
    }

    /// Whether it is what is left of a real shader, and no skeleton.
    pub(super) fn is_real(&self) -> bool {
        self.reproducer.case.scope() == Scope::WholeModule
    }

    pub(super) fn version(&self) -> Option<&str> {
        self.named.subject.identity()?.version.as_deref()
    }

    pub(super) fn difference(&self) -> Option<&Difference> {
        self.trips.last()?.judgement.difference.as_ref()
    }

    pub(super) fn deviation(&self) -> Option<Deviation> {
        self.difference()?.deviation
    }

    /// With the whole input that shows a miscompile. The ids in a tool's message are its own.
    pub(super) fn detail(&self, names: &Names) -> String {
        let detail = self.reproducer.outcome.detail().unwrap_or_default();
        match self.difference() {
            Some(difference) => names.apply(&format!("{difference:#}")),
            None if Origin::of_name(self.named.spec) == Origin::Tool => detail.to_owned(),
            None => names.apply(detail),
        }
    }

    /// `naga, 30.0.1: wrong (wrong-behaviour)`
    pub(super) fn heading(&self, spec: &str) -> String {
        let version = self.version().map(|version| format!(", {version}")).unwrap_or_default();
        format!("{spec}{version}: {}", self.reproducer.outcome.heading())
    }

    /// As `spirv-as` takes it.
    pub(super) fn target_env(&self) -> String {
        let (major, minor) = self.reproducer.case.module().version();
        format!("spv{major}.{minor}")
    }

    /// The fault and the commands that show it in `file`.
    pub(crate) fn lines(&self, file: &Path) -> Vec<String> {
        let numbers = Names::default();
        let detail = self.detail(if is_assembly(file) { &self.names } else { &numbers });
        let commands = self.commands(file).into_iter().map(|command| format!("$ {command}"));
        let fault =
            [self.heading(self.named.spec), detail].map(|line| escape::test_directives(&line));
        let warning = self.is_real().then(|| REAL_CODE.to_owned());
        let suspicion = self.named.subject.suspicion().map(|it| format!("Warning: {it}."));
        let lines = fault.into_iter().chain(warning).chain(suspicion).chain(commands);
        lines.map(|line| escape::terminal(&line).into_owned()).collect()
    }

    /// The module as the tool was given it, if that is LLVM IR.
    pub(crate) fn llvm_ir(&self) -> Option<String> {
        let form = Some(self.named.subject.form()).filter(|&form| form == Form::LlvmIr)?;
        String::from_utf8(form.of(&self.reproducer.case).ok()?).ok()
    }

    /// The module as text, under these comments.
    pub(crate) fn assembly(&self, comments: &[String]) -> String {
        let comment = |line: &String| format!("; {}\n", escape::terminal(line));
        let comments = String::from_iter(comments.iter().map(comment));
        let module = self.names.assembly(&self.reproducer.case.module());
        // A skeleton that came from a file may have any names.
        comments + &escape::test_directives(&module)
    }

    /// Of which the last shows the fault.
    pub(super) fn commands(&self, file: &Path) -> Vec<String> {
        let (subject, Reproducer { case, outcome, .. }) = (self.named.subject, self.reproducer);
        if Origin::of_name(self.named.spec) != Origin::Tool {
            return subject.command_lines(case, file);
        }
        let (name, mut input, mut commands) = (file.to_string_lossy(), file.to_owned(), Vec::new());
        let mut checked = file.to_owned();
        if subject.form() == Form::LlvmIr && is_llvm_ir(file) {
            checked.set_extension("spvasm");
        } else if subject.form() != Form::Spirv {
            return vec![self.check_command(file)];
        } else if is_assembly(file) {
            input.set_extension("spv");
            let flags = ["--preserve-numeric-ids", "--target-env", &self.target_env()];
            commands.push(shell(
                &[&["spirv-as"], &flags[..], &[&name, "-o", &input.to_string_lossy()]].concat(),
            ));
        }
        let steps = self.trips.iter().map(|trip| trip.evidence.steps().count());
        for steps in steps.chain(self.trips.is_empty().then_some(usize::MAX)) {
            commands.extend(subject.command_lines(case, &input).into_iter().take(steps));
            input.set_extension("out.spv");
        }
        // No command of the tool's own fails for these.
        if outcome.category() == Some(&Category::InvalidOutput) {
            commands.push(shell(&["spirv-val", &input.to_string_lossy()]));
        } else if matches!(outcome.status, Status::Wrong | Status::Flaky)
            && outcome.category().is_none_or(|it| it.as_str() != "write-back-refused")
        {
            commands.push(self.check_command(&checked));
        }
        commands
    }

    fn check_command(&self, file: &Path) -> String {
        let Named { subject, spec, config } = self.named;
        let options = subject.identity().map(|tool| tool.unusual_options()).unwrap_or_default();
        let (name, config) = (file.to_string_lossy(), config.map(Path::to_string_lossy));
        let mut words = vec!["spvsweep", "check", &name, "-s", spec];
        words.extend(config.iter().flat_map(|config| ["--config", config]));
        words.extend(self.is_real().then_some("--whole-modules"));
        words.extend(self.reproducer.case.is_unstructured().then_some("--unstructured"));
        words.extend(options.iter().map(String::as_str));
        shell(&words)
    }
}

fn is_llvm_ir(file: &Path) -> bool {
    file.extension().is_some_and(|extension| extension == Form::LlvmIr.extension())
}

pub(crate) fn is_assembly(file: &Path) -> bool {
    let is_text = |extension| ["spvasm", "asm", "txt"].iter().any(|text| extension == *text);
    file == Path::new("-")
        || file.extension().map(|it| it.to_ascii_lowercase()).is_some_and(is_text)
}
