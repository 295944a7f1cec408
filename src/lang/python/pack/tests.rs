use std::io::Write;
use std::process::{Command, Stdio};

use fastrand::Rng;

use super::*;

const VERSION: Version = Version(8);

/// Runs each program in a fresh namespace, and prints what it printed and what it gave to `exec`.
const RUNNER: &str = r#"
import contextlib, io, json, sys
results = []
for code in json.load(sys.stdin):
    given, printed = [], io.StringIO()
    record = lambda code: given.append(code.encode() if isinstance(code, str) else code)
    scope = {"__name__": "__main__"}
    if sys.argv[1] == "record":
        scope["exec"] = record
    with contextlib.redirect_stdout(printed):
        exec(bytes(code), scope)
    results.append(list(b"".join(given) + printed.getvalue().encode()))
json.dump(results, sys.stdout)
"#;

pub fn python(mode: &str, programs: &[&[u8]]) -> Vec<Vec<u8>> {
    let mut child = Command::new("python3")
        .args(["-Wignore", "-c", RUNNER, mode])
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .expect("python3 is installed");
    child
        .stdin
        .take()
        .unwrap()
        .write_all(&serde_json::to_vec(programs).unwrap())
        .unwrap();
    serde_json::from_slice(&child.wait_with_output().unwrap().stdout).expect("every program runs")
}

fn packed(code: impl AsRef<[u8]>, packer: Packer) -> Option<Packed> {
    pack(code.as_ref(), packer, VERSION, &Options::default())
}

fn text(packed: Option<Packed>) -> String {
    String::from_utf8_lossy(&packed.unwrap().code).into_owned()
}

/// Repeats of awkward fragments. It need not be Python.
fn noise(rng: &mut Rng) -> Vec<u8> {
    const FRAGMENTS: [&str; 20] = [
        "'",
        "\"",
        "'''",
        "\"\"\"",
        "\\",
        "\\n",
        "\n",
        "\n ",
        "{",
        "}",
        "%",
        "%s",
        "0",
        "7",
        "\t",
        "\x01",
        "print(",
        "for i in ",
        "A",
        "é€😀\u{627}",
    ];
    let kinds = rng.usize(2..=FRAGMENTS.len());
    let mut text = b"x".to_vec();
    for _ in 0..rng.usize(..150) {
        match rng.u8(..6) {
            0 if text.is_ascii() => {
                text.extend_from_within(rng.usize(text.len().saturating_sub(30)..text.len())..)
            }
            1 => text.push(rng.u8(b' '..=b'~')),
            _ => text.extend(FRAGMENTS[rng.usize(..kinds)].bytes()),
        }
    }
    text
}

#[test]
fn every_stub_hands_its_payload_to_exec() {
    let rng = &mut Rng::with_seed(1);
    let mut texts: Vec<Vec<u8>> = (0..40).map(|_| noise(rng)).collect();
    // A run, no repeats at all, and a copy that reaches past zlib's first buffer.
    let far: Vec<u8> = (0..9000).map(|_| rng.alphanumeric() as u8).collect();
    texts.extend([vec![b'a'; 700], b"x".to_vec(), far.repeat(2)]);
    for packer in Packer::ALL {
        let small = texts
            .iter()
            .filter(|text| packer != Packer::Format || text.len() < 5000);
        let packs: Vec<_> = small
            .filter_map(|text| Some((text, packed(text, packer)?)))
            .collect();
        assert!(packs.len() >= 20, "{packer:?} packed only {}", packs.len());
        let given = python(
            "record",
            &packs
                .iter()
                .map(|(_, pack)| &pack.code[..])
                .collect::<Vec<_>>(),
        );
        for ((text, pack), given) in packs.iter().zip(given) {
            assert_eq!(given, pack.payload, "{packer:?}");
            assert_eq!(pack.payload.trim_ascii(), text.trim_ascii());
            assert!(packer == Packer::Deflate || str::from_utf8(&pack.code).is_ok());
            assert!(!pack.code.contains(&0));
        }
    }
}

#[test]
fn packed_programs_behave_the_same_and_unpack() {
    let programs = [
        "'the doc, the doc'\nfrom __future__ import annotations\nx:undefined=1\nprint(__doc__,__name__,__annotations__)",
        "import re,math\nprint(re.escape('a.b.a.b.a.b.a.b'),math.pi)\nprint(math.e)",
        "import os\n'not a doc'\nprint(__doc__,'not a doc',os.sep)",
        "import zlib,re\nprint(zlib.crc32(b'crc32crc32crc32'))",
        "print(sorted(k for k in globals()if k[0]!='_'),'globals globals globals')",
        "try:zlib\nexcept NameError:print('no zlib, no zlib')",
        "def f():\n global n;n+=1;return n\nn=0;print(f(),f(),f(),f(),'héllo 😀😀😀')",
    ];
    let mut runs: Vec<(Vec<u8>, Vec<u8>)> = Vec::new();
    for program in programs {
        for pack in Packer::ALL
            .into_iter()
            .filter_map(|packer| packed(program, packer))
        {
            let twice = packed(&pack.code, Packer::Deflate).unwrap().code;
            for code in [pack.code, twice] {
                let unpacked = unpack(&code, false).unwrap();
                assert_eq!(unpacked, unpack(program.as_bytes(), false).unwrap());
                runs.extend([code, unpacked.into_bytes()].map(|code| (program.into(), code)));
            }
        }
    }
    assert!(runs.len() > 90, "{}", runs.len());
    let (originals, packs): (Vec<_>, Vec<_>) = runs.iter().map(|(a, b)| (&a[..], &b[..])).unzip();
    assert_eq!(python("run", &originals), python("run", &packs));
}

#[test]
fn headers_are_as_short_as_the_program_allows() {
    assert!(
        text(packed("print(1)", Packer::Deflate))
            .starts_with("#coding:L1\nimport zlib\nexec(zlib.decompress(bytes(")
    );
    assert!(
        text(packed("import re\nprint(1)", Packer::Deflate))
            .starts_with("#coding:L1\nimport zlib,re\n")
    );
    assert!(
        text(packed("print(dir())", Packer::Deflate))
            .starts_with("#coding:L1\nexec(__import__('zlib').")
    );
    assert!(
        text(packed("#!/bin/python3\nprint(1)", Packer::Deflate))
            .starts_with("#!/bin/python3\n#coding:L1\n")
    );
    assert_eq!(
        text(packed("print(1)", Packer::Chars2)),
        "exec(bytes('牰湩⡴⤱','u16')[2:])"
    );
    let overhead = |code: &str| text(packed(code, Packer::Chars3)).chars().count() - code.len() / 3;
    assert_eq!(
        [
            overhead("X=[*map(str,x)]"),
            overhead("x\n[*map(str,x)]"),
            overhead("A=1\n[*map(str, x)]")
        ],
        [49, 49, 50]
    );
}

#[test]
fn a_program_that_could_tell_is_not_packed() {
    for code in [
        "print(open(__file__).read())",
        "import inspect\nprint(inspect.stack())",
        "import sys\nsys._getframe(1)",
        "",
    ] {
        assert!(
            Packer::ALL
                .into_iter()
                .all(|packer| packed(code, packer).is_none()),
            "{code}"
        );
    }
    assert!(
        packed(
            "import os\nopen(os.path.dirname(__file__)+'/x')",
            Packer::Deflate
        )
        .is_some()
    );
    assert_eq!(packed("print('é')", Packer::Chars3), None);
    assert_eq!(
        packed(
            b"#coding:L1\nprint('\xe9\xe9\xe9\xe9\xe9\xe9')",
            Packer::Format
        ),
        None
    );
}

#[test]
fn estimates_are_near_the_truth() {
    let code = include_str!("../../../../tests/data/wrong-2048/right.py");
    for packer in Packer::ALL {
        let bytes = packed(code, packer).unwrap().code;
        let is_chars = matches!(packer, Packer::Chars2 | Packer::Chars3);
        let size = if is_chars { Score::Chars } else { Score::Bytes }.of(&bytes);
        assert!(
            estimate(code.as_bytes(), packer).abs_diff(size) * 40 < size,
            "{packer:?}"
        );
    }
}

#[test]
fn shrinking_for_deflate_drops_an_alias_that_deflate_does_not_need() {
    let source = b"print(input(),input());print(input(),input())\nprint(input(),input())";
    let shrunk = |effort, allowed: &(dyn Fn(crate::core::shrink::Site) -> bool + Sync)| {
        let options = Options {
            effort,
            ..Options::default()
        };
        shrink_for_packing(source, Packer::Deflate, VERSION, &options, allowed)
    };
    let gate = crate::core::shrink::Gate::open(false);
    let plain = crate::lang::python::shrink(source, VERSION, &Options::default(), &gate)
        .unwrap()
        .code;
    let fitted = shrunk(1, &|site| !site.rewrite.bold).unwrap();
    assert!(fitted.len() > plain.len());
    assert!(estimate(&fitted, Packer::Deflate) < estimate(&plain, Packer::Deflate));
    assert_eq!(shrunk(0, &|_| true), None);
}

#[test]
fn searched_streams_inflate_and_beat_the_libraries() {
    let code = include_bytes!("../../../../tests/data/wrong-2048/right.py");
    let text = &code[..300];
    let literal = deflate::literal(text, 1);
    assert!(literal.len() < literal::shortest(&deflate::libdeflate(text, 12)).len());
    let stub = [
        b"#coding:L1\nimport zlib\nexec(zlib.decompress(bytes(",
        &literal[..],
        b",'L1'),~9))",
    ]
    .concat();
    assert_eq!(python("record", &[&stub]), [text]);
}
