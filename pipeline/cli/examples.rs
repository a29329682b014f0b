//! The example with which each command's help ends.

use clap::Command;

/// By the command's name. Each line follows `spvsweep`.
const EXAMPLES: &[(&str, &[&str])] = &[
    ("spvsweep", &["sweep dumps -s old=yield -s new=scoped", "gate old new"]),
    ("sweep", &["sweep dumps -s old=mlir:mlir-translate-21 -s new=mlir:build/bin/mlir-translate"]),
    ("generate", &["generate -o shapes --count 500"]),
    ("export", &["export nightly -o skeletons"]),
    ("triage", &["triage new -o bugs --since old --known known-bugs"]),
    ("check", &["check bugs -s mlir:build/bin/mlir-translate"]),
    ("structurizers", &["structurizers --format json"]),
    ("runs", &["runs --db nightly.db"]),
    ("remove", &["runs remove 12 nightly"]),
    ("rename", &["runs rename 14 release"]),
    ("compare", &["compare old new --format csv"]),
    ("gate", &["gate baseline.tsv new --junit gate.xml"]),
    ("baseline", &["baseline new -o baseline.tsv"]),
    ("query", &["query fix-first --run new"]),
    ("report", &["report old new -o report.html"]),
    ("show", &["show water.frag.spv --function main -s split -o water.svg"]),
    ("extract", &["extract 172e66565d46 -o module.spv"]),
    ("repro", &["repro 172e66565d46 -s mlir -o repro.spvasm"]),
    ("merge", &["merge shard-1.db shard-2.db --db spvsweep.db"]),
    ("completions", &["completions bash > ~/.local/share/bash-completion/completions/spvsweep"]),
    ("man", &["man -o ~/.local/share/man/man1"]),
];

pub(super) fn add(command: Command) -> Command {
    let command = command.mut_subcommands(add);
    let Some((_, lines)) = EXAMPLES.iter().find(|(name, _)| *name == command.get_name()) else {
        return command;
    };
    let lines: String = lines.iter().map(|line| format!("\n  spvsweep {line}")).collect();
    command.after_help(format!("Example:{lines}"))
}
