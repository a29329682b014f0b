//! Waivers, budgets and pass rates.

use crate::fixture::{Faulty, case, six_cases};
use crate::support::{Ran, Scratch, repo};

fn gate(scratch: &Scratch, policy: &str, runs: &str) -> Ran {
    scratch.write("spvsweep.toml", policy);
    scratch.line(&format!("gate {runs}"))
}

fn waiver(keys: &str) -> String {
    format!("[[waivers]]\nreason = 'known'\n{keys}\n")
}

/// From `yield` to `split`, case 4 of the game `blue` regresses to `escaping-value`.
const ONE_REGRESSION: &str = "yield split";

#[test]
fn a_waiver_covers_what_all_its_selectors_match() {
    let scratch = six_cases();
    scratch.sweep("dump", &["yield", "split"]);
    let module = format!("module = '{}'", &scratch.digest_of("4.spvasm")[..12]);
    for (keys, code) in [
        (module.as_str(), 0),
        (&format!("{module}\nfunction = 1"), 0),
        (&format!("{module}\nfunction = 2"), 1),
        ("module = '00000000'", 1),
        ("function = 'main'", 0),
        ("function = 'mai'", 1),
        ("game = 'blue'", 0),
        ("game = 'red'", 1),
        ("category = 'escaping-value'", 0),
        ("category = 'merge-phi'\ngame = 'blue'", 1),
    ] {
        let state = if code == 0 { "1 waived" } else { "unused" };
        gate(&scratch, &waiver(keys), ONE_REGRESSION).exits(code).says(state);
    }
}

#[test]
fn an_expired_waiver_covers_nothing_and_is_reported() {
    let scratch = six_cases();
    scratch.sweep("dump", &["yield", "split"]);
    gate(&scratch, &waiver("game = 'blue'\nexpires = 2999-01-01"), ONE_REGRESSION).exits(0);
    gate(&scratch, &waiver("game = 'blue'\nexpires = 2001-01-01"), ONE_REGRESSION)
        .exits(1)
        .says("expired");
}

#[test]
fn a_shared_module_needs_every_game_waived() {
    let scratch = six_cases();
    scratch.write("dump/red/copy", case(4));
    scratch.sweep("dump", &["yield", "split"]);
    let (blue, red) = (waiver("game = 'blue'"), waiver("game = 'red'"));
    for runs in [ONE_REGRESSION, "yield split --match path"] {
        gate(&scratch, &blue, runs).exits(1);
        gate(&scratch, &(blue.clone() + &red), runs).exits(0);
    }
    // Losing the other game's copy does not take that game out of the matter.
    scratch.remove("dump/red/copy");
    scratch.sweep("dump", &["split"]);
    gate(&scratch, &blue, ONE_REGRESSION).exits(1).says("also in red");
}

#[test]
fn a_waiver_hides_a_crash_a_miscompile_or_a_loss_only_if_it_says_so() {
    let scratch = six_cases();
    scratch.sweep("dump", &["scoped"]);
    scratch.sweep_faulty("dump", Faulty::Crashes);
    scratch.sweep_faulty("dump", Faulty::Miscompiles);
    scratch.sweep("dump/red", &["loses=scoped"]);
    for (run, harm, code) in
        [("crashes", "crashed", 1), ("miscompiles", "wrong", 1), ("loses", "missing", 3)]
    {
        let runs = format!("scoped {run}");
        gate(&scratch, &waiver("function = 'main'"), &runs).exits(code).says("`covers`");
        gate(&scratch, &waiver(&format!("function = 'main'\ncovers = ['{harm}']")), &runs).exits(0);
    }
}

#[test]
fn figures_may_grow_up_to_their_budget() {
    let scratch = six_cases();
    scratch.sweep("dump", &["split-merge", "split-switch"]);
    // From three splits to four.
    let runs = "split-merge split-switch";
    scratch.line(&format!("gate {runs}")).exits(0).says("Policy: the default");
    gate(&scratch, "", runs).exits(0).says("Policy: spvsweep.toml");
    for (budget, code) in [("0", 1), ("1", 0), ("'33%'", 1), ("'34%'", 0)] {
        gate(&scratch, &format!("[budgets]\nblock_splits = {budget}"), runs)
            .exits(code)
            .says("from 3 to 4");
    }
}

#[test]
fn a_budget_on_an_unknown_figure_gives_no_verdict() {
    let scratch = six_cases();
    scratch.sweep("dump", &["a=cmd:true {in}", "b=cmd:true {in}", "c=scoped", "d=scoped"]);
    let budget = "[budgets]\nblock_splits = 0";
    gate(&scratch, budget, "a b").exits(3).says("no function has block_splits");
    gate(&scratch, budget, "c d").exits(0);
    scratch.rows("UPDATE outcome SET block_splits = NULL WHERE run = 4 AND module = 1");
    gate(&scratch, budget, "c d").exits(3).says("only one run has block_splits");
}

#[test]
fn pass_rates_hold_overall_and_per_game() {
    let scratch = six_cases();
    // All of red passes, and one of blue's three.
    scratch.sweep("dump", &["split", "split-merge"]);
    for (keys, code) in [
        ("overall = '66.6%'", 0),
        ("overall = '66.7%'", 1),
        ("each_game = '33%'", 0),
        ("each_game = '50%'", 1),
        ("each_game = '100%'\ngames.blue = '30%'", 0),
        ("games.blue = '34%'", 1),
        ("games.bleu = '1%'", 3),
    ] {
        gate(&scratch, &format!("[pass_rate]\n{keys}"), "split split-merge").exits(code);
    }
}

#[test]
fn a_misspelt_key_or_a_missing_file_is_an_error() {
    let scratch = six_cases();
    scratch.sweep("dump", &["split", "yield"]);
    gate(&scratch, "# limits\n[budgets]\nblock_split = 0", "split yield")
        .exits(2)
        .says("spvsweep.toml, line 3");
    gate(&scratch, "", "split yield --config absent.toml").exits(2).says("absent.toml");
}

#[test]
fn a_limit_under_a_preset_is_an_error_that_leaves_no_earlier_verdict() {
    let scratch = Scratch::new();
    scratch.ok(&["sweep", &repo("data"), "-s", "a=scoped", "-s", "b=scoped"]);
    scratch.ok(&["gate", "a", "b", "--junit", "gate.xml"]);
    scratch.write("spvsweep.toml", "[presets.mine]\nrun = 'tool {in}'\noverall = '100%'\n");
    let ran = scratch.run(&["gate", "a", "b", "--junit", "gate.xml"]).exits(2);
    assert!(ran.stderr.contains("line 3") && ran.stderr.contains("overall"), "{}", ran.stderr);
    assert_eq!(std::fs::read(scratch.path("gate.xml")).unwrap(), b"");
}
