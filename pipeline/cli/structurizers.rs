//! `spvsweep structurizers`.

use super::{Exit, Globals};
use crate::backend::{Form, Presets, Runner};
use crate::report::table::{Cell, Format, Table};
use crate::structurize::{Structurizer, Version};
use crate::sweep::Choice;

const COMMAND_SUMMARY: &str =
    "any program: {in} is the module, and {out}, if given, the SPIR-V that it writes back";

/// List the structurizers that `sweep -s` takes
#[derive(clap::Args)]
pub(super) struct Args {
    /// How to print the list
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

pub(super) fn run(args: Args, globals: &Globals) -> anyhow::Result<Exit> {
    let mut table = Table::new(["name", "kind", "program", "summary"]);
    for version in Version::ALL {
        let kind = if *version == Version::default() { "built-in, default" } else { "built-in" };
        table.push([version.name().into(), kind.into(), Cell::Null, version.summary().into()]);
    }
    let presets = Presets::load(&globals.settings.presets);
    for preset in presets.list() {
        if preset.form == Form::Job {
            let devices = Runner::devices(&preset.name, &presets);
            let kind = if devices.is_empty() { "preset, not found" } else { "preset" };
            let default =
                devices.iter().find(|(spec, _)| *spec == preset.name).map(|it| it.1.clone());
            table.push([
                Cell::text(&preset.name),
                kind.into(),
                default.into(),
                preset.summary.into(),
            ]);
            for (spec, device) in devices.into_iter().filter(|(spec, _)| *spec != preset.name) {
                table.push([spec.into(), "device".into(), Cell::Null, device.into()]);
            }
            continue;
        }
        let kind = if preset.program.is_some() { "preset" } else { "preset, not found" };
        let program = preset.program.map(|path| path.display().to_string());
        table.push([preset.name.into(), kind.into(), program.into(), preset.summary.into()]);
    }
    for Choice { label, spec, whole_modules, unstructured } in &globals.settings.structurizers {
        let mut summary = spec.clone();
        summary.extend(whole_modules.then_some(", on whole modules"));
        summary.extend(unstructured.then_some(", without merge instructions"));
        table.push([Cell::text(label), "named".into(), Cell::Null, summary.into()]);
    }
    table.push(["cmd:COMMAND".into(), "command".into(), Cell::Null, COMMAND_SUMMARY.into()]);
    table.print(args.format)?;
    Ok(Exit::Done)
}
