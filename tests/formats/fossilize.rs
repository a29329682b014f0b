use crate::dumps::*;
use crate::support::Scratch;

const ALL: &[&str] = &[FLAT, LOOP, SWITCH];

fn application(hash: u64, name: &str) -> Vec<u8> {
    let json = format!(r#"{{"version":6,"applicationInfo":{{"applicationName":"{name}"}}}}"#);
    record(0, hash, json.as_bytes())
}

fn link(application: u64, module: u64) -> Vec<u8> {
    let link = format!(r#"{{"application":"{application:016x}","tag":4,"hash":"{module:016x}"}}"#);
    record(8, module, format!(r#"{{"version":6,"link":{link}}}"#).as_bytes())
}

fn shader(hash: u64, name: &str) -> Vec<u8> {
    record(4, hash, &payload(name))
}

#[test]
fn the_samples_give_what_their_readme_says() {
    let example = "Example Game.exe";
    let metadata = ["fossilize-metadata"; 12];
    let cases: &[(&str, &[&str], &str, &[&str])] = &[
        ("plain.foz", ALL, "plain", &[]),
        ("deflate-crc.foz", ALL, "deflate-crc", &[]),
        ("appinfo.foz", ALL, example, &[]),
        ("dirdb", ALL, example, &metadata),
        ("zipdb.zip", ALL, example, &[]),
        ("legacy-base64.json", ALL, example, &[]),
        ("textdb.txt", ALL, "textdb", &[]),
        ("multipart", &[FLAT, LOOP, SWITCH, SWITCH], "capture", &[]),
        ("truncated-payload.foz", &[LOOP, SWITCH], "truncated-payload", &["truncated"]),
        ("truncated-header.foz", &[LOOP, SWITCH], "truncated-header", &["truncated"]),
        ("appended-after-cut.foz", &[LOOP, SWITCH], "appended-after-cut", &["damaged"]),
        ("bad-crc.foz", &[FLAT, LOOP], "bad-crc", &["damaged"]),
        ("side-whitelist.foz", &[], "", &["fossilize-side-file"]),
        ("side-last-use.foz", &[], "", &["fossilize-side-file"]),
    ];
    for &(name, shaders, game, reasons) in cases {
        let swept = Swept::of(Scratch::new(), &[&sample_path(&format!("foz/{name}"))]);
        let expected: Vec<_> = shaders.iter().map(|s| format!("{s}|{}|{game}", hash(s))).collect();
        assert_eq!(swept.sources("module, member, game"), expected, "{name}");
        assert_eq!(swept.skipped("reason"), reasons, "{name}");
    }
}

#[test]
fn stale_bytes_are_counted() {
    let details = Swept::file(&sample("foz/appended-after-cut.foz")).skipped("detail");
    assert_eq!(details, ["not a record: 225 bytes dropped at offset 1470"]);
}

#[test]
fn damage_to_any_field_costs_that_record_alone() {
    // The name, the stored size (a little, and past the end), the encoding, the checksum, the
    // decoded size and the payload.
    let damages = [
        (3, 0x01),
        (30, 0x80),
        (40, 0x04),
        (42, 0x01),
        (43, 0x40),
        (44, 0x04),
        (48, 1),
        (52, 1),
        (99, 1),
    ];
    for victim in 0..3 {
        let captures = damages.map(|(offset, flip)| {
            let mut records: Vec<_> =
                (1..).zip(ALL).map(|(hash, name)| shader(hash, name)).collect();
            records[victim][offset] ^= flip;
            (format!("{offset}"), foz(&records))
        });
        let swept =
            Swept::files(&captures.each_ref().map(|(name, bytes)| (&name[..], &bytes[..])), &[]);
        let mut others = ALL.to_vec();
        others.remove(victim);
        let expected: Vec<_> =
            others.iter().map(|name| format!("{name}|{}", damages.len())).collect();
        assert_eq!(swept.sources("DISTINCT module, count(*) OVER (PARTITION BY module)"), expected);
        assert_eq!(swept.skipped("count(DISTINCT path)"), [damages.len().to_string()]);
    }
}

#[test]
fn the_first_sound_record_of_a_hash_wins() {
    let mut damaged = shader(1, SWITCH);
    damaged[99] ^= 1;
    let swept =
        Swept::file(&foz(&[damaged, shader(1, LOOP), shader(1, FLAT), record(0x42, 1, &[7; 99])]));
    assert_eq!(swept.sources("module"), [LOOP]);
    assert_eq!(swept.skipped("reason"), ["damaged", "duplicate-record"]);
}

#[test]
fn games_do_not_depend_on_the_order_of_records() {
    let (a, b) = (application(10, "A"), application(11, "B"));
    let (one, two) = (shader(1, FLAT), shader(2, LOOP));
    let late = foz(&[one.clone(), two.clone(), a.clone()]);
    let appended = foz(&[a.clone(), one.clone(), b.clone(), two.clone()]);
    let linked = foz(&[link(11, 1), a, b, one, two, link(10, 2)]);
    for (capture, games) in [(late, ["A", "A"]), (appended, ["A", "B"]), (linked, ["B", "A"])] {
        let expected = [format!("{FLAT}|{}", games[0]), format!("{LOOP}|{}", games[1])];
        assert_eq!(Swept::file(&capture).sources("module, game"), expected);
        assert_eq!(Swept::file(&gzip(&capture)).sources("module, game"), expected);
    }
}

#[test]
fn a_directory_database_in_an_archive_keeps_its_application() {
    let module = format!("db/04.{}.json", hash(LOOP));
    let info = sample("foz/dirdb/00.98772e41e4914461.json");
    let swept =
        Swept::file(&tar(&[(&module, &payload(LOOP)), ("db/00.98772e41e4914461.json", &info)]));
    assert_eq!(swept.sources("member, game"), [format!("db/{}|Example Game.exe", hash(LOOP))]);
}

#[test]
fn other_users_of_the_container_are_named() {
    let foreign = |name: &str| foz(&[[name.as_bytes(), &shader(1, LOOP)[40..]].concat()]);
    let mut old = sample("foz/plain.foz");
    old[15] = 4;
    let swept = Swept::files(
        &[
            ("header-only", &foz(&[])),
            ("mesa", &foreign("9c1d6b07e2f84a35b6d0c9e1f7a2385d4e6b0c04")),
            ("old", &old),
            ("pipelines", &foz(&[application(1, "A"), record(6, 1, &[b' '; 99])])),
            ("proton", &foreign("00000004e2f84a35b6d0c9e1f7a2385d4e6b0c19")),
        ],
        &[],
    );
    assert_eq!(
        swept.skipped("substr(path, instr(path, 'dump/') + 5), reason"),
        [
            "header-only|empty",
            "mesa|foreign-cache",
            "old|fossilize-version",
            "pipelines|fossilize-metadata",
            "proton|foreign-cache"
        ]
    );
}

#[test]
fn a_bad_module_in_an_export_leaves_the_others() {
    let export = String::from_utf8(sample("foz/legacy-base64.json")).unwrap();
    let swept = Swept::file(export.replace("1504", "1508").as_bytes());
    assert_eq!(swept.sources("module"), [FLAT, SWITCH]);
    assert_eq!(swept.skipped("member, reason"), [format!("{}|damaged", hash(LOOP))]);
}

#[test]
fn a_large_capture_gives_the_same_rows_on_any_number_of_jobs() {
    let templates = ALL.iter().map(|name| shader(0, name)).cycle();
    let records = (0..1500).zip(templates).map(|(hash, mut record)| {
        record[24..40].copy_from_slice(format!("{hash:016x}").as_bytes());
        record
    });
    let capture = foz(&records.collect::<Vec<_>>());
    let [one, four] =
        ["1", "4"].map(|jobs| Swept::files(&[("big.foz", &capture)], &["--jobs", jobs]));
    assert_eq!(one.sources("member, module").len(), 1500);
    assert_eq!(one.sources("member, module"), four.sources("member, module"));
}
