//! Reads the table `presets` of a file, in which one preset may extend another.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde::de::IntoDeserializer;
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::preset::{Preset, check_name};

const BUILT_IN: &str = include_str!("presets.toml");
const EXTENDS: &str = "extends";
/// A batch stands for these commands, so it does not outlive a change to any of them.
const COMMANDS: [&str; 3] = ["prepare", "run", "write_back"];

/// The presets of one file, by name.
#[derive(Clone, Debug, Default)]
pub(crate) struct OwnPresets(pub(super) BTreeMap<String, Preset>);

#[derive(Debug)]
pub(crate) struct Mistake {
    /// In bytes, from the start of the file.
    pub(crate) offset: usize,
    pub(crate) message: String,
}

impl Mistake {
    fn at<T>(place: &Spanned<T>, message: impl Into<String>) -> Self {
        Self { offset: place.span().start, message: message.into() }
    }
}

impl From<toml::de::Error> for Mistake {
    fn from(error: toml::de::Error) -> Self {
        Self { offset: error.span().map_or(0, |span| span.start), message: error.message().into() }
    }
}

impl OwnPresets {
    pub(super) fn built_in() -> Self {
        Self::parse(BUILT_IN).expect("the built-in presets are valid")
    }

    /// Takes the text of a whole file, and passes over its other tables.
    pub(crate) fn parse(text: &str) -> Result<Self, Mistake> {
        let (tables, mut presets) = (presets_in(text)?, BTreeMap::new());
        for (name, table) in &tables {
            check_name(name.get_ref()).map_err(|why| Mistake::at(name, why))?;
            let keys = DeValue::Table(all_keys(&tables, name.get_ref(), tables.len())?);
            let preset = Preset::deserialize(Spanned::new(table.span(), keys).into_deserializer())?;
            preset.check().map_err(|why| Mistake::at(table, why))?;
            presets.insert(name.get_ref().to_string(), preset);
        }
        Ok(Self(presets))
    }
}

fn presets_in(text: &str) -> Result<DeTable<'_>, Mistake> {
    DeTable::parse(text)?.get_ref().get("presets").map_or(Ok(DeTable::new()), table)
}

fn table<'t>(value: &Spanned<DeValue<'t>>) -> Result<DeTable<'t>, Mistake> {
    let table = value.get_ref().as_table().cloned();
    table.ok_or_else(|| Mistake::at(value, "expected a table, such as [presets.NAME]"))
}

/// A preset's own keys, and those that it inherits. A chain of more than `steps` is a cycle.
fn all_keys<'t>(tables: &DeTable<'t>, name: &str, steps: usize) -> Result<DeTable<'t>, Mistake> {
    let mut own = table(&tables[name])?;
    let Some(extends) = own.remove(EXTENDS) else { return Ok(own) };
    let mistake = |message: &str| Mistake::at(&extends, message);
    let base = extends.get_ref().as_str().ok_or_else(|| mistake("expected a preset's name"))?;
    let mut keys = if base != name && tables.contains_key(base) {
        let steps = steps.checked_sub(1).ok_or_else(|| mistake("the preset extends itself"))?;
        all_keys(tables, base, steps)?
    } else {
        let built_in = presets_in(BUILT_IN)?;
        if !built_in.contains_key(base) {
            return Err(mistake(&format!("there is no other preset `{base}` to extend")));
        }
        all_keys(&built_in, base, built_in.len())?
    };
    if COMMANDS.iter().any(|&key| own.contains_key(key)) {
        keys.remove("batch");
    }
    for (key, value) in own {
        // The old key would give an error its place in the other file.
        let is_inherited = keys.remove(key.get_ref().as_ref()).is_some();
        if !(is_inherited && value.get_ref().as_bool() == Some(false)) {
            keys.insert(key, value);
        }
    }
    Ok(keys)
}
