//! `show` and `extract`.

use std::fs;

use crate::fixture::{case, module, six_cases};
use crate::support::{Scratch, repo};

#[test]
fn text_marks_the_definition_and_the_use_of_a_file_or_a_digest() {
    let scratch = six_cases();
    scratch.sweep("dump", &["sink"]);
    let text = scratch
        .line("show dump/red/1.spvasm -s sink")
        .exits(0)
        .says("failed (escaping-variable)")
        .stdout;
    let marked = |note| text.lines().find(|line| line.ends_with(note)).unwrap();
    assert!(
        marked("<-- definition").contains("OpVariable") && marked("<-- use").contains("OpLoad")
    );
    assert_eq!(scratch.ok(&["show", &scratch.digest_of("1.spvasm")[..6], "-s", "sink"]), text);
    scratch
        .line("show dump/red/1.spvasm -s sink --emit dot")
        .exits(0)
        .says("definition: %")
        .says(" -> ");
    scratch.line("show dump/red/1.spvasm -s snik").exits(2).says("`snik`");
    scratch.line("show absent.spv").exits(2).says("absent.spv");
}

#[test]
fn a_function_is_picked_by_name_or_id() {
    let scratch = Scratch::new();
    scratch.write("m", module(0, &["shade(vf3;", "main"]));
    for (wanted, found) in [("main", "%2"), ("2", "%2"), ("%1", "%1"), ("shade", "%1")] {
        let text = scratch.ok(&["show", "m", "--function", wanted]);
        assert!(
            text.matches("\nfunction ").count() == 1
                && text.contains(&format!("function {found} "))
        );
    }
    scratch.line("show m --function other").exits(2).says("%2 main");
}

#[test]
fn an_invalid_function_is_explained_in_every_form() {
    for entry in fs::read_dir(repo("tests/cases/invalid")).unwrap() {
        let path = entry.unwrap().path();
        for emit in ["text", "dot", "svg"] {
            Scratch::new()
                .run(&["show", path.to_str().unwrap(), "--emit", emit])
                .exits(0)
                .says("invalid (");
        }
    }
}

#[test]
fn in_a_drawing_blocks_never_overlap_and_constructs_nest() {
    let scratch = Scratch::new();
    for entry in fs::read_dir(repo("tests/cases/valid")).unwrap() {
        let path = entry.unwrap().path();
        let svg = scratch.ok(&["show", path.to_str().unwrap(), "--emit", "svg"]);
        let document = roxmltree::Document::parse(&svg).unwrap();
        let mut blocks = 0;
        for function in document.descendants().filter(|node| node.has_tag_name("g")) {
            let areas = Vec::from_iter(
                function.children().filter(|node| node.has_tag_name("rect")).map(|node| {
                    let [x, y, width, height] = ["x", "y", "width", "height"]
                        .map(|name| node.attribute(name).unwrap().parse::<i32>().unwrap());
                    (
                        node.attribute("class").unwrap().starts_with("block"),
                        [x, y],
                        [x + width, y + height],
                    )
                }),
            );
            blocks += areas.iter().filter(|area| area.0).count();
            for (at, a) in areas.iter().enumerate() {
                for b in &areas[..at] {
                    let apart = (0..2).any(|axis| a.2[axis] < b.1[axis] || b.2[axis] < a.1[axis]);
                    let nested = [(a, b), (b, a)].iter().any(|(outer, inner)| {
                        !outer.0
                            && (0..2).all(|axis| {
                                outer.1[axis] < inner.1[axis] && inner.2[axis] < outer.2[axis]
                            })
                    });
                    assert!(apart || nested, "{}: {a:?} {b:?}", path.display());
                }
            }
        }
        assert_eq!(
            blocks,
            fs::read_to_string(&path).unwrap().matches("= OpLabel").count(),
            "{}",
            path.display()
        );
    }
}

#[test]
fn spirv_is_written_back_and_collapse_undoes_a_superfluous_split() {
    let scratch = six_cases();
    let blocks = |file| {
        let text = scratch.ok(&["show", file]);
        text.split_once(" blocks").unwrap().0.rsplit(' ').next().unwrap().parse::<u32>().unwrap()
    };
    scratch.line("show dump/red/2.spvasm -s split-always --emit spirv -o split").exits(0);
    scratch.line("show split --collapse -o collapsed.spv").exits(0);
    assert_eq!(blocks("split"), blocks("dump/red/2.spvasm") + 1);
    assert!(blocks("collapsed.spv") < blocks("split"));
    scratch
        .line("show dump/red/1.spvasm -s sink -o unsound.spv")
        .exits(2)
        .says("escaping-variable");
    assert!(!scratch.path("unsound.spv").exists());
    scratch.line("show split --collapse").exits(2);
}

#[test]
fn extract_takes_a_module_out_of_a_capture() {
    let scratch = Scratch::new();
    let capture = repo("data/ember-depths.492af8ea5f12a0f4.1.foz");
    scratch.sweep(&capture, &["scoped"]);
    let digest = scratch.digest_of(".foz");
    scratch.ok(&["extract", &digest[..10], "-o", "out.spv"]);
    assert_eq!(blake3::hash(&fs::read(scratch.path("out.spv")).unwrap()).to_string(), digest);
    scratch.run(&["show", &capture]).exits(2).says("--module");
    scratch.run(&["show", &capture, "--module", &digest[..10]]).exits(0).says(&digest[..12]);
}

#[test]
fn extract_finds_a_surviving_copy_and_refuses_a_changed_one() {
    let scratch = six_cases();
    scratch.write("dump/red/copy", case(4));
    scratch.sweep("dump", &["scoped"]);
    let extract = format!("extract {} -o out.spv", scratch.digest_of("4.spvasm"));
    scratch.write("dump/blue/4.spvasm", case(5));
    scratch.line(&extract).exits(0).says("red/copy");
    scratch.remove("out.spv");
    scratch.write("dump/red/copy", case(5));
    scratch.line(&extract).exits(2).says("changed since the sweep");
    assert!(!scratch.path("out.spv").exists());
    scratch.line("extract 0000000000 -o out.spv").exits(2).says("no module");
}

#[test]
fn no_command_writes_over_the_file_that_it_reads() {
    let scratch = Scratch::new();
    let text = std::fs::read(repo("tests/cases/versions/1_variable_in_header.spvasm")).unwrap();
    let file = scratch.write("case", &text);
    scratch.ok(&["sweep", "case"]);
    let digest = scratch.rows("SELECT module FROM results").remove(0);
    for command in [&["extract", &digest][..], &["show", "case"], &["repro", "case", "-s", "sink"]]
    {
        let ran = scratch.run(&[command, &["-o", "./case"]].concat()).exits(2);
        assert!(ran.stderr.contains("left untouched"), "{}", ran.stderr);
        assert!(std::fs::read(&file).unwrap() == text);
    }
}

#[test]
fn each_split_is_superfluous_or_names_what_it_protects() {
    let scratch = six_cases();
    let purposes = |file: &str| {
        let text = scratch.ok(&["show", &format!("dump/red/{file}"), "-s", "split-always"]);
        let splits = text.lines().filter(|line| line.contains("(split)"));
        let purposes = splits.map(|line| line.split_once("; ").unwrap().1.to_owned());
        (Vec::from_iter(purposes), text)
    };
    assert_eq!(purposes("2.spvasm").0, ["superfluous"]);
    let (found, text) = purposes("1.spvasm");
    let variable = text.lines().find(|line| line.contains("OpVariable")).unwrap();
    assert_eq!(found, [format!("protects {}", variable.split_whitespace().next().unwrap())]);
    let (found, _) = purposes("3.spvasm");
    assert!(
        found[0] == "superfluous" && found[1].starts_with("protects merge block %"),
        "{found:?}"
    );
}
