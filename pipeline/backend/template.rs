//! Command lines with placeholders. They are split into words once, and no shell ever sees them.

use std::ffi::{OsStr, OsString};
use std::str::FromStr;

use serde::{Deserialize, Serialize};
use strum::{IntoStaticStr, VariantArray};

/// A placeholder.
#[derive(Clone, Copy, Debug, PartialEq, Eq, IntoStaticStr, VariantArray)]
pub(super) enum Slot {
    #[strum(serialize = "{program}")]
    Program,
    #[strum(serialize = "{helper}")]
    Helper,
    /// This very program.
    #[strum(serialize = "{spvsweep}")]
    This,
    /// The module to read.
    #[strum(serialize = "{in}")]
    In,
    /// The same as LLVM IR.
    #[strum(serialize = "{llvm_ir}")]
    LlvmIr,
    /// The same with inputs, for a driver. `{out}` then stands for the buffers.
    #[strum(serialize = "{job}")]
    Job,
    /// The tool's own form of it, from which `write_back` makes SPIR-V.
    #[strum(serialize = "{mid}")]
    Mid,
    /// The SPIR-V that comes back.
    #[strum(serialize = "{out}")]
    Out,
    /// The shader stage, as glslang spells it.
    #[strum(serialize = "{stage}")]
    Stage,
}

impl Slot {
    pub(super) fn text(self) -> &'static str {
        self.into()
    }
}

/// The words of a command, of which there is at least one.
#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(try_from = "String")]
pub(super) struct Template(Vec<String>);

impl Template {
    pub(super) fn program(&self) -> &str {
        &self.0[0]
    }

    pub(super) fn arguments(&self) -> &[String] {
        &self.0[1..]
    }

    pub(super) fn mentions(&self, slot: Slot) -> bool {
        self.0.iter().any(|word| word.contains(slot.text()))
    }

    /// The words with each placeholder replaced. What is put in is never looked at again.
    pub(super) fn fill<'a>(&self, value: impl Fn(Slot) -> &'a OsStr) -> Vec<OsString> {
        let fill_word = |word: &String| {
            let (mut filled, mut rest) = (OsString::new(), word.as_str());
            while let Some((at, slot)) = first_slot(rest) {
                filled.push(&rest[..at]);
                filled.push(value(slot));
                rest = &rest[at + slot.text().len()..];
            }
            filled.push(rest);
            filled
        };
        self.0.iter().map(fill_word).collect()
    }
}

fn first_slot(text: &str) -> Option<(usize, Slot)> {
    let found = Slot::VARIANTS.iter().filter_map(|&slot| Some((text.find(slot.text())?, slot)));
    found.min_by_key(|&(at, _)| at)
}

impl FromStr for Template {
    type Err = String;

    fn from_str(line: &str) -> Result<Self, String> {
        const SHELL_OPERATORS: [&str; 8] = ["|", "&&", "||", "<", ">", ">>", "2>", "2>&1"];
        let words = shlex::split(line).ok_or("the command has an unclosed quote")?;
        if words.is_empty() {
            return Err("the command is empty".into());
        }
        match words.iter().find(|word| SHELL_OPERATORS.contains(&word.as_str())) {
            Some(operator) => Err(format!(
                "commands run without a shell, so `{operator}` means nothing; \
                 put the command in a script, or inside sh -c '...'"
            )),
            None => Ok(Self(words)),
        }
    }
}

impl TryFrom<String> for Template {
    type Error = String;

    fn try_from(line: String) -> Result<Self, String> {
        line.parse()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn placeholders_are_filled_inside_words_and_only_once() {
        let template: Template = "tool --io={in},{out} 'a {b}'".parse().unwrap();
        let filled = template.fill(|slot| if slot == Slot::In { "x {out}" } else { "y" }.as_ref());
        assert_eq!(filled, ["tool", "--io=x {out},y", "a {b}"]);
    }
}
