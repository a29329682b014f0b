//! The scripts in `cluster/`, without a cluster.

use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::process::Command;
use std::{env, fs};

use crate::fixtures::{contents, dump, says, states};
use crate::support::{Scratch, repo};

fn recipe(scratch: &Scratch, args: &[&str]) -> Option<i32> {
    let binaries = Path::new(env!("CARGO_BIN_EXE_spvsweep")).parent().unwrap();
    let path = format!("{}:{}", binaries.display(), env::var("PATH").unwrap());
    let mut command = Command::new("bash");
    command.arg(repo("cluster/parallel.sh")).args(args).current_dir(scratch.path(""));
    // One folder for every call, which must not serve one sweep's shards for the next.
    command.env("OUT", "shards");
    let output = command.env("PATH", path).env("HOME", scratch.path("")).output().unwrap();
    eprintln!("{}", String::from_utf8_lossy(&output.stderr));
    output.status.code()
}

#[test]
#[ignore = "needs GNU parallel"]
fn the_parallel_recipe_sweeps_merges_and_gates() {
    let scratch = dump(12);
    let odd_name = "it's {a} {#} $dump; ::: x";
    fs::rename(scratch.path("dump"), scratch.path(odd_name)).unwrap();
    scratch.ok(&["sweep", odd_name, "-s", "old=split"]);

    assert_eq!(recipe(&scratch, &["3", "old", "new", odd_name, "-s", "new=scoped"]), Some(0));
    scratch.ok(&["sweep", odd_name, "-s", "old=split", "-s", "new=scoped", "--db", "whole.db"]);
    assert_eq!(contents(&scratch, "spvsweep.db"), contents(&scratch, "whole.db"));

    assert_eq!(recipe(&scratch, &["2", "old", "new", odd_name, "-s", "new=sink"]), Some(1));
    assert_eq!(recipe(&scratch, &["2", "old", "new", "gone", "-s", "new=scoped"]), Some(3));
    assert_eq!(states(&scratch), ["1|old|1", "2|new|1", "3|new|1", "4|new|0"]);
}

#[test]
fn a_script_that_cannot_start_does_not_report_a_regression() {
    let scratch = dump(1);
    let sbatch = scratch.write("bin/sbatch", "#!/bin/sh\necho 'Invalid job array' >&2\nexit 1\n");
    fs::set_permissions(sbatch, fs::Permissions::from_mode(0o755)).unwrap();
    let binaries = Path::new(env!("CARGO_BIN_EXE_spvsweep")).parent().unwrap();
    let without = format!("{}:/usr/bin:/bin", scratch.path("bin").display());
    let with = format!("{}:{without}", binaries.display());
    for (script, path, out, cause) in [
        ("slurm", &with, "shards", "MaxArraySize"),
        ("slurm", &with, "dump/even/.notes/shards", "mkdir"),
        ("slurm", &without, "shards", "spvsweep is not on PATH"),
        ("parallel", &without, "shards", "spvsweep is not on PATH"),
    ] {
        let mut command = Command::new("bash");
        command.arg(repo(&format!("cluster/{script}.sh"))).args(["2000", "old", "new", "dump"]);
        command.current_dir(scratch.path("")).env("PATH", path).env("OUT", out);
        let output = command.output().unwrap();
        says(&String::from_utf8_lossy(&output.stderr), cause);
        assert_eq!(output.status.code(), Some(2), "{script}: {cause}");
    }
}
