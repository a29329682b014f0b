//! The user's word on what a game is.

use std::fs;

use crate::fixtures::{dump, module, says};
use crate::support::{Scratch, repo};

fn games(scratch: &Scratch, arguments: &str) -> Vec<String> {
    scratch.ok(&Vec::from_iter(["sweep"].into_iter().chain(arguments.split(' '))));
    let latest = "run_id = (SELECT max(run_id) FROM runs)";
    scratch.rows(&format!("SELECT DISTINCT game FROM sources WHERE {latest} ORDER BY 1"))
}

#[test]
fn captures_of_one_application_can_be_two_games() {
    let scratch = Scratch::new();
    let capture = fs::read(repo("data/ember-depths.492af8ea5f12a0f4.1.foz")).unwrap();
    let mut archive = tar::Builder::new(Vec::new());
    for folder in ["steamA", "steamB"] {
        let file = scratch.write(format!("dump/{folder}/a.foz"), &capture);
        archive.append_path_with_name(file, format!("{folder}/a.foz")).unwrap();
    }
    scratch.write("dump.tar", archive.into_inner().unwrap());
    assert_eq!(games(&scratch, "dump"), ["Ember Depths"]);
    for arguments in
        ["dump --game-depth 1", "dump.tar --game-depth 1", "dump/steamA dump/steamB --game-depth 0"]
    {
        assert_eq!(games(&scratch, arguments), ["steamA", "steamB"], "{arguments}");
    }
    assert_eq!(games(&scratch, "dump --game Beta=./dump/steamB/"), ["Beta", "Ember Depths"]);
}

#[test]
fn a_folder_of_samples_can_be_named_or_parted() {
    let scratch = Scratch::new();
    for (seed, file) in (0..).zip(["bloom/a", "bloom/deep/b", "blur/a", "loose"]) {
        scratch.write(format!("samples/shaders/{file}"), module(seed, [0]));
    }
    assert_eq!(games(&scratch, "samples"), ["shaders"]);
    let parted = ["shaders", "shaders/bloom", "shaders/blur"];
    assert_eq!(games(&scratch, "samples --game-depth 2"), parted);
    let named = "samples --game All=samples --game Blur=samples/shaders/blur";
    assert_eq!(games(&scratch, named), ["All", "Blur"]);
    says(
        &scratch.run(&["sweep", "samples", "--game", "A=typo"]).exits(0).stderr,
        "typo of the game `A` does not exist",
    );
    scratch.write("spvsweep.toml", "game_depth = 2");
    assert_eq!(games(&scratch, "samples"), parted);
}

#[test]
fn shards_that_name_their_games_differently_are_refused() {
    let scratch = dump(8);
    scratch.ok(&["sweep", "dump", "--shard", "1/2", "--db", "1.db"]);
    scratch.ok(&["sweep", "dump", "--shard", "2/2", "--db", "2.db", "--game", "One=dump/odd"]);
    says(&scratch.run(&["merge", "1.db", "2.db"]).exits(2).stderr, "the same games");
}
