//! The small working hole that `golf init` makes.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

use super::{JudgeName, MANIFEST};
use crate::core::source::Lang;
use crate::host::files;

macro_rules! starter_files {
    ($kind:literal: $($path:literal),* $(,)?) => {
        &[$(($path, include_str!(concat!("starter/", $kind, "/", $path)))),*]
    };
}

type StarterFiles = &'static [(&'static str, &'static str)];

const KEEP_BYTES: &str = "# Every byte counts, so git must not convert line ends.\n* -text\n";

const STDIN: StarterFiles = starter_files!("stdin":
    "README.md", "cases/1.in", "cases/1.out", "cases/2.in", "cases/2.out",
    "templates/main.py", "templates/main.rs", "solutions/generated.py", "solutions/generated.rs",
);
const ARGUMENTS: StarterFiles = starter_files!("arguments":
    "README.md", "cases/1.args", "cases/1.out", "templates/main.py", "templates/main.rs",
    "solutions/generated.py", "solutions/generated.rs",
);
const ARC: StarterFiles = starter_files!("arc": "README.md", "cases/task.json", "templates/main.py", "solutions/generated.py");

/// For each language that is not parsed: a solution of `STDIN`, and one of `ARGUMENTS`.
const OTHERS: [(&str, [&str; 2]); 5] = [
    (
        "c",
        [
            r#"n;char s[999];main(){for(scanf("%d",&n);n--;puts(strcat(s,"*")));}"#,
            "i;main(c,v)char**v;{for(;*++v;puts(\"\"))for(i=strlen(*v);i--;)putchar(i[*v]);}",
        ],
    ),
    (
        "js",
        [
            "for(s='',n=+require('fs').readFileSync(0);n--;)console.log(s+='*')",
            "for(a of arguments)print([...a].reverse().join``)",
        ],
    ),
    (
        "pl",
        [r#"print"*"x$_,$/for 1..<>"#, r#"say"".reverse for@ARGV"#],
    ),
    (
        "rb",
        [
            "1.upto(gets.to_i){|n|puts ?**n}",
            "$*.map{|a|puts a.reverse}",
        ],
    ),
    (
        "sh",
        [
            r#"read n;for((;n--;)){ s+=*;echo "$s";}"#,
            r#"for a;{ s=;for((i=${#a};i--;)){ s+=${a:i:1};};echo "$s";}"#,
        ],
    ),
];

/// The files of a hole that is yet to be made, by their paths in it.
#[derive(Default)]
pub struct NewHole(Vec<(PathBuf, Vec<u8>)>);

impl NewHole {
    /// With no `lang`, it has a template in each language that is parsed and a solution in Python.
    pub fn starter(judge: JudgeName, lang: Option<Lang>) -> Result<Self> {
        let starter = match judge {
            JudgeName::Arc => ARC,
            _ if judge.takes_arguments() => ARGUMENTS,
            _ => STDIN,
        };
        let mut hole = Self::with_manifest(judge, "");
        for &(path, text) in starter {
            let is_wanted = |own: Lang| match lang {
                Some(wanted) => own == wanted,
                None => own == Lang::Py || path.starts_with("templates"),
            };
            if Lang::of(Path::new(path)).is_none_or(is_wanted) {
                hole.add(path, text);
            }
        }
        let Some(lang) = lang.filter(|&lang| lang != Lang::Py) else {
            return Ok(hole);
        };
        ensure!(judge != JudgeName::Arc, "the `arc` judge takes only Python");
        if !lang.is_parsed() {
            let Some((_, codes)) = OTHERS
                .iter()
                .find(|(extension, _)| *extension == lang.extension())
            else {
                bail!(
                    "there is no starter in .{lang}; leave --lang out, and add [languages.{lang}] to hole.toml"
                );
            };
            for path in ["templates/main", "solutions/generated"] {
                hole.add(
                    format!("{path}.{lang}"),
                    codes[usize::from(judge.takes_arguments())],
                );
            }
        }
        Ok(hole)
    }

    /// `keys` are lines of TOML. Those that they leave out are there as comments.
    pub(super) fn with_manifest(judge: JudgeName, keys: &str) -> Self {
        let (first, comments) = include_str!("starter/hole.toml")
            .split_once('\n')
            .expect("it has lines");
        let is_given = |block: &&str| block.starts_with("# [limits]") && keys.contains("limits.");
        let comments: Vec<&str> = comments
            .split("\n\n")
            .filter(|block| !is_given(block))
            .collect();
        let first = first.replacen("exact", &judge.to_string(), 1);
        let mut hole = Self::default();
        hole.add(
            MANIFEST,
            format!("{first}\n{keys}{}", comments.join("\n\n")),
        );
        hole.add(".gitattributes", KEEP_BYTES);
        hole
    }

    pub fn add(&mut self, path: impl Into<PathBuf>, contents: impl Into<Vec<u8>>) {
        self.0.push((path.into(), contents.into()));
    }

    /// Makes the hole whole or not at all, and never touches one that is there.
    pub fn create(&self, folder: &Path) -> Result<()> {
        ensure!(
            fs::symlink_metadata(folder).is_err(),
            "{} is there already",
            folder.display()
        );
        let create = || -> Result<()> {
            let parent = folder.parent().unwrap_or(folder);
            fs::create_dir_all(parent)?;
            let workspace = tempfile::tempdir_in(parent)?;
            let unfinished = workspace.path().join("hole");
            for part in ["cases", "solutions", "templates"] {
                fs::create_dir_all(unfinished.join(part))?;
            }
            for (path, contents) in &self.0 {
                files::write(&unfinished.join(path), contents)?;
            }
            Ok(fs::rename(unfinished, folder)?)
        };
        create().with_context(|| format!("cannot make {}", folder.display()))
    }
}
