//! Languages that are a pair of commands: those that need no set-up, and a hole's own.

use super::judge_name::JudgeName;

/// Shell commands, in which `{}` is the source and `{exe}` the built program.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Recipe {
    pub build: Option<String>,
    /// A case's arguments are added to it.
    pub run: String,
    /// Tells a source that does not parse from one that crashes, where there is no build.
    pub parse: Option<&'static str>,
    /// What to install.
    pub package: Option<&'static str>,
    /// A pattern for sources whose behaviour may follow the order of a hash table.
    pub hash_order: Option<&'static str>,
}

pub const BUILT_IN: [&str; 5] = ["c", "js", "pl", "rb", "sh"];

/// Golfed C leaves out types and headers, which newer compilers refuse unless they are asked.
const OLD_C: &str = "-std=gnu17 -fcommon -w -Wno-implicit-int -Wno-implicit-function-declaration \
    -Wno-int-conversion -Wno-incompatible-pointer-types -Wno-return-type -Wno-return-mismatch";

/// code.golf runs V8's own shell, whose globals Node lacks.
const NODE_AS_V8: &str = r#"node -e '{
const {argv, stdout} = process, say = end => (...all) => void stdout.write(all.map(String).join(" ") + end);
Object.assign(globalThis, {print: say("\n"), write: say(""), quit: process.exit, arguments: argv.slice(2)});
stdout._handle.setBlocking(true);
console.log = print;
require("vm").runInThisContext(require("fs").readFileSync(argv[1], "utf8"), "main.js")
}' -- {}"#;

impl Recipe {
    /// As near to the way that `judge` runs the language as a usual installation comes.
    pub fn built_in(extension: &str, judge: JudgeName) -> Option<Self> {
        let script = |package, parse, run: &str| Self {
            run: run.to_owned(),
            parse: Some(parse),
            package: Some(package),
            ..Self::default()
        };
        let perl = |parse, run| Self {
            hash_order: Some(r"keys|values|each|%[A-Za-z_$\{]"),
            ..script("Perl", parse, run)
        };
        let optimise = if judge == JudgeName::Tokens {
            " -O2"
        } else {
            ""
        };
        Some(match (extension, judge == JudgeName::CodeGolf) {
            ("c", _) => Self {
                build: Some(format!("cc {OLD_C}{optimise} {{}} -o {{exe}} -lm")),
                run: "{exe}".to_owned(),
                package: Some("a C compiler, such as gcc or clang"),
                ..Self::default()
            },
            ("js", false) => script("Node.js", "node --check {}", "node {}"),
            ("js", true) => script("Node.js", "node --check {}", NODE_AS_V8),
            ("pl", false) => perl("perl -c {}", "perl {}"),
            ("pl", true) => perl(r#"perl -cE "$(cat {})""#, r#"perl -E "$(cat {})" --"#),
            ("rb", false) => script("Ruby", "ruby -c {}", "ruby {}"),
            ("rb", true) => script("Ruby", "ruby -c {}", "ruby - <{}"),
            ("sh", false) => script("Bash", "bash -n {}", "bash {}"),
            ("sh", true) => script("Bash", "bash -n {}", "bash -s - <{}"),
            _ => return None,
        })
    }
}
