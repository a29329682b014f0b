//! Presets: how to run a tool and read its messages, as data.

use std::collections::BTreeMap;
use std::fmt;
use std::path::{Path, PathBuf};
use std::str::FromStr;

use serde::de::{self, Deserializer};
use serde::{Deserialize, Serialize};
use strum::VariantArray;

use super::batch::Batch;
use super::preset_file::OwnPresets;
use super::program::locate;
use super::template::{Slot, Template};
use super::{Form, this_program, vulkan};
use crate::check::{Dialect, FigureSource, Pattern, Rule};
use crate::structurize::Version;

const COMMAND_PREFIX: &str = "cmd:";

/// The built-in presets and the user's own, by name.
pub(crate) struct Presets(BTreeMap<String, Preset>);

/// One line of `spvsweep structurizers`.
pub(crate) struct Listing {
    pub(crate) name: String,
    pub(crate) summary: String,
    /// Where the default program is, if it is installed.
    pub(crate) program: Option<PathBuf>,
    pub(crate) form: Form,
}

#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Preset {
    #[serde(default, skip_serializing)]
    summary: String,
    /// Where a program lives may differ between machines, so the digest takes its bytes instead.
    #[serde(default, deserialize_with = "one_or_many", skip_serializing)]
    pub(super) program: Vec<String>,
    #[serde(default, deserialize_with = "one_or_many", skip_serializing)]
    pub(super) helper: Vec<String>,
    /// Further files and folders that the tool is made of. The digest takes their bytes too.
    #[serde(default, deserialize_with = "one_or_many", skip_serializing)]
    pub(super) files: Vec<String>,
    pub(super) version: Option<Template>,
    /// What the tool does ahead of its structurizer, as a program of its own.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) prepare: Option<Template>,
    pub(super) run: Template,
    pub(super) write_back: Option<Template>,
    #[serde(default)]
    pub(super) env: BTreeMap<String, String>,
    message: Option<Pattern>,
    internal_error: Option<Pattern>,
    #[serde(default)]
    rules: Vec<Rule>,
    figures: Option<FigureSource>,
    /// Whether its output is only validated, as that of an instrumenter has to be.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    changes_behaviour: bool,
    /// A batch never changes an outcome, so the digest leaves it out.
    #[serde(skip_serializing)]
    pub(super) batch: Option<Batch>,
    #[serde(skip_serializing)]
    pub(super) test: Option<TestTemplate>,
}

/// A reproducer as a test of the tool's own suite.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct TestTemplate {
    /// What follows `test.` in the file's name.
    pub(crate) extension: String,
    pub(crate) template: String,
    /// The part of the template that only a miscompile gets.
    #[serde(default)]
    pub(crate) wrong_result: String,
}

impl Presets {
    /// The built-in presets, with the user's added to them or put in their place.
    pub(crate) fn load(own: &OwnPresets) -> Self {
        Self(OwnPresets::built_in().0.into_iter().chain(own.0.clone()).collect())
    }

    /// Whether `spec` is `cmd:COMMAND`, a preset's name, or `NAME:PROGRAM`.
    pub(crate) fn knows(&self, spec: &str) -> bool {
        spec.starts_with(COMMAND_PREFIX) || self.0.contains_key(split(spec).0)
    }

    /// Whether `spec` is a preset's name, with at most one of the programs that the preset lists.
    pub(crate) fn names_program_of(&self, spec: &str) -> bool {
        let (name, program) = split(spec);
        let is_listed =
            |preset: &Preset| program.is_none_or(|it| preset.program.contains(&it.into()));
        self.0.get(name).is_some_and(is_listed)
    }

    pub(crate) fn list(&self) -> Vec<Listing> {
        let listing = |(name, preset): (&String, &Preset)| Listing {
            name: name.clone(),
            summary: preset.summary.clone(),
            program: locate(&preset.program_names(&preset.run)).ok(),
            form: preset.form(),
        };
        self.0.iter().map(listing).collect()
    }

    /// The preset that `spec` stands for.
    pub(super) fn resolve(&self, spec: &str) -> Result<Preset, String> {
        if let Some(command) = spec.strip_prefix(COMMAND_PREFIX) {
            return Preset::of_command(command);
        }
        let (name, program) = split(spec);
        let Some(mut preset) = self.0.get(name).cloned() else {
            let names: Vec<&str> = self.0.keys().map(String::as_str).collect();
            return Err(format!("no such preset; there are {}", names.join(", ")));
        };
        match program {
            Some("") => return Err("the program after the colon is missing".into()),
            Some(manifest) if preset.form() == Form::Job && !preset.run.mentions(Slot::Program) => {
                preset.env.extend(vulkan::choosing(manifest)?);
            }
            Some(_) if !preset.run.mentions(Slot::Program) => {
                return Err("the preset's `run` has no {program} to replace".into());
            }
            Some(program) => preset.choose_program(program),
            None => {}
        }
        Ok(preset)
    }
}

impl Preset {
    fn of_command(command: &str) -> Result<Self, String> {
        let preset = Self {
            summary: String::new(),
            program: Vec::new(),
            helper: Vec::new(),
            files: Vec::new(),
            version: None,
            prepare: None,
            run: command.parse()?,
            write_back: None,
            env: BTreeMap::new(),
            message: None,
            internal_error: None,
            rules: Vec::new(),
            figures: None,
            changes_behaviour: false,
            batch: None,
            test: None,
        };
        preset.check().map(|()| preset)
    }

    /// A helper that prepares the input is part of the tool, so it comes from the same build.
    fn choose_program(&mut self, program: &str) {
        self.program = vec![program.to_owned()];
        if program.contains('/')
            && self.prepare.as_ref().is_some_and(|it| it.mentions(Slot::Helper))
        {
            for helper in self.helper.iter_mut().filter(|it| !it.contains('/')) {
                *helper = Path::new(program).with_file_name(&helper).to_string_lossy().into();
            }
        }
    }

    /// The commands that one module goes through, in order.
    pub(super) fn steps(&self) -> impl Iterator<Item = &Template> {
        self.prepare.iter().chain([&self.run]).chain(&self.write_back)
    }

    pub(super) fn commands(&self) -> impl Iterator<Item = &Template> {
        self.steps().chain(&self.version).chain(self.batch.iter().flat_map(Batch::commands))
    }

    pub(super) fn dialect(&self) -> Dialect<'_> {
        let (message, internal_error) = (self.message.as_ref(), self.internal_error.as_ref());
        let Self { figures, changes_behaviour, .. } = *self;
        Dialect { message, internal_error, rules: &self.rules, figures, changes_behaviour }
    }

    /// The names under which to look for the program that `command` starts.
    pub(super) fn program_names(&self, command: &Template) -> Vec<String> {
        match command.program() {
            word if word == Slot::Program.text() => self.program.clone(),
            word if word == Slot::Helper.text() => self.helper.clone(),
            word if word == Slot::This.text() => {
                Vec::from_iter(this_program().map(|it| it.to_string_lossy().into_owned()))
            }
            word => vec![word.to_owned()],
        }
    }

    /// Each that it asks for, the plainest first.
    pub(super) fn forms(&self) -> impl Iterator<Item = Form> {
        let is_wanted = |form: &Form| self.commands().any(|it| it.mentions(form.slot()));
        Form::VARIANTS.iter().copied().filter(is_wanted)
    }

    /// The one that it works on.
    pub(super) fn form(&self) -> Form {
        self.forms().last().unwrap_or(Form::Spirv)
    }

    pub(super) fn has_product(&self) -> bool {
        self.write_back.as_ref().unwrap_or(&self.run).mentions(Slot::Out)
    }

    pub(super) fn check(&self) -> Result<(), String> {
        let mentioned = |slot| self.commands().any(|command| command.mentions(slot));
        let problem = if !self.prepare.as_ref().unwrap_or(&self.run).mentions(self.form().slot()) {
            "the command has no {in}, which stands for the module to read"
        } else if self.prepare.is_some() && !self.steps().take(2).all(|it| it.mentions(Slot::Mid)) {
            "`prepare` and `run` both need {mid}, which the one writes and the other reads"
        } else if self.prepare.is_some() && self.batch.is_some() {
            "a preset with `prepare` can have no `batch`"
        } else if mentioned(Slot::Program) && self.program.is_empty() {
            "{program} is used, and no `program` is set"
        } else if mentioned(Slot::Helper) && self.helper.is_empty() {
            "{helper} is used, and no `helper` is set"
        } else if self.write_back.is_some() && !self.has_product() {
            "`write_back` has no {out}, which stands for the SPIR-V to write"
        } else if self.figures.is_some() && !self.run.mentions(Slot::Mid) {
            "`figures` are counted in {mid}, which `run` does not write"
        } else if self.test.as_ref().is_some_and(|test| test.extension.contains(['/', '\0'])) {
            "the `extension` of `test` is a part of a file's name, and no path"
        } else if let Some(problem) = self.batch.as_ref().and_then(|batch| batch.problem(self)) {
            problem
        } else {
            return Ok(());
        };
        Err(problem.to_owned())
    }
}

fn split(spec: &str) -> (&str, Option<&str>) {
    spec.split_once(':').map_or((spec, None), |(name, program)| (name, Some(program)))
}

/// A name that a user may give to a structurizer.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(try_from = "String")]
pub(crate) struct PresetName(pub(crate) String);

impl TryFrom<String> for PresetName {
    type Error = String;

    fn try_from(name: String) -> Result<Self, String> {
        check_name(&name).map(|()| Self(name))
    }
}

pub(super) fn check_name(name: &str) -> Result<(), String> {
    let plain = |c: char| c.is_ascii_alphanumeric() || "-_.".contains(c);
    if ["all", "cmd"].contains(&name) || Version::from_str(name).is_ok() {
        Err("the name is taken by a built-in structurizer".into())
    } else if !name.starts_with(|c: char| c.is_ascii_alphabetic()) || !name.chars().all(plain) {
        Err("a name is a letter, then letters, digits, `-`, `_` or `.`".into())
    } else {
        Ok(())
    }
}

fn one_or_many<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<String>, D::Error> {
    struct Names;

    impl<'de> de::Visitor<'de> for Names {
        type Value = Vec<String>;

        fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
            f.write_str("a name or path, or a list of them")
        }

        fn visit_str<E>(self, name: &str) -> Result<Self::Value, E> {
            Ok(vec![name.to_owned()])
        }

        fn visit_seq<A: de::SeqAccess<'de>>(self, names: A) -> Result<Self::Value, A::Error> {
            Vec::deserialize(de::value::SeqAccessDeserializer::new(names))
        }
    }

    deserializer.deserialize_any(Names)
}
