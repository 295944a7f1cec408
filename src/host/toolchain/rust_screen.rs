//! rustc as the shrinker's screen: it gives MIR, at about a third of the cost of a build.

use super::rustc::{Rustc, SOURCE};
use crate::lang::rust::{Compiler, Diagnostic};

/// A candidate is compiled as a library, where no code is generated for what is private. This
/// asks of `main` what a program would.
const MAIN_CHECK: &str = "\nfn golf_check<T: ::std::process::Termination>(_: fn() -> T) {}\
    const _: fn() = || golf_check(main);";

impl Compiler for Rustc {
    /// If rustc cannot run, that is an error with no cause here; the final build reports it.
    fn screen(&self, source: &str) -> Result<String, Vec<Diagnostic>> {
        let check = if source.contains("fn main()->") {
            MAIN_CHECK
        } else {
            ""
        };
        match self.mir(format!("{source}{check}").as_bytes()) {
            Ok(answer) => answer.map_err(|json| Diagnostic::read_all(&json, SOURCE)),
            Err(_) => Err(Vec::new()),
        }
    }
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    use rayon::prelude::*;

    use super::*;
    use crate::core::rule::RuleId;
    use crate::core::shrink::{Gate, Options, Site};
    use crate::host::process::{Command, Streams};
    use crate::host::toolchain::Toolchains;
    use crate::lang::rust::{Edition, examples, moves, pretty, shrink};

    fn rustc() -> Rustc {
        Toolchains::default().rustc(Edition::E2021, false).unwrap()
    }

    fn shrunk(source: &[u8], compiler: Option<&dyn Compiler>) -> String {
        let options = Options {
            effort: 1,
            ..Options::default()
        };
        let shrunk = shrink(
            source,
            Edition::E2021,
            &options,
            &Gate::open(false),
            compiler,
        );
        String::from_utf8(shrunk.unwrap().code).unwrap()
    }

    /// Its standard output and how it ends.
    fn behaviour(rustc: &Rustc, source: &str, input: &[u8]) -> String {
        let binary = rustc
            .build(source.as_bytes())
            .unwrap()
            .unwrap_or_else(|error| panic!("{error}"));
        let outcome = Command::trusted(&binary.0)
            .run(&Streams::for_tool(input))
            .unwrap();
        format!(
            "{}{}",
            String::from_utf8_lossy(&outcome.stdout),
            outcome.end
        )
    }

    #[test]
    fn every_trap_shrinks_and_behaves_the_same() {
        let rustc = rustc();
        let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/data/traps/rust");
        let traps: Vec<_> = folder
            .read_dir()
            .unwrap()
            .map(|entry| entry.unwrap().path())
            .filter(|path| path.extension().is_some_and(|it| it == "rs"))
            .collect();
        assert!(traps.len() >= 7);
        traps.par_iter().for_each(|trap| {
            let source = std::fs::read_to_string(trap).unwrap();
            let input = std::fs::read(trap.with_extension("in")).unwrap_or_default();
            let expected = behaviour(&rustc, &source, &input);
            let screened = shrunk(source.as_bytes(), Some(&rustc));
            let unscreened = shrunk(source.as_bytes(), None);
            assert!(screened.len() <= unscreened.len() && unscreened.len() < source.len());
            let laid_out = pretty(unscreened.as_bytes(), Edition::E2021).unwrap();
            for result in [screened, laid_out] {
                assert_eq!(
                    behaviour(&rustc, &result, &input),
                    expected,
                    "{}\n{result}",
                    trap.display()
                );
            }
        });
    }

    #[test]
    fn every_example_behaves_the_same_before_and_after() {
        let mut cases = examples::all();
        cases.retain(|case| !case.stays());
        let output = behaviour(&rustc(), &examples::batch(&cases), b"");
        let outputs: Vec<&str> = output.split('\0').collect();
        assert_eq!(outputs.len(), 2 * cases.len() + 1);
        for (case, pair) in cases.iter().zip(outputs.chunks(2)) {
            assert_eq!(pair[0], pair[1], "{}", case.before);
        }
    }

    #[test]
    fn each_rule_for_a_whole_file_does_what_its_example_shows() {
        let rustc = rustc();
        for case in examples::all()
            .iter()
            .filter(|it| it.rule.action.is_empty())
        {
            // A bold one only lets other rules fire.
            let RuleId { name, bold } = case.rule.id;
            let names = ["all-rewrites", "spacing", name];
            let is_named = |site: Site| bold || names.contains(&site.rewrite.name);
            let gate = Gate::filtered(bold, &is_named);
            let (source, options) = (case.before.as_bytes(), Options::default());
            let shrunk = shrink(source, Edition::E2021, &options, &gate, Some(&rustc));
            assert_eq!(String::from_utf8_lossy(&shrunk.unwrap().code), case.after);
        }
    }

    #[test]
    fn the_compiler_decides_what_may_go() {
        let rustc = rustc();
        for (before, after) in [
            // One annotation is needed and the other is not.
            (
                r#"fn main(){let a:u8=!0;let b:u8=a/2;print!("{a}{b}{b}")}"#,
                r#"fn main(){let a:u8=!0;print!("{a}{}{0}",a/2)}"#,
            ),
            // One `len` is ours and the other is not.
            (
                r#"struct Bag<T>(T);impl<T>Bag<T>{fn len(&self)->u8{1}}fn main(){print!("{}{}",Bag(1).len(),"a".len())}"#,
                r#"struct a<b>(b);impl<b>a<b>{fn a(&self)->u8{1}}fn main(){print!("{}{}",a(1).a(),"a".len())}"#,
            ),
            // The binding is a `&mut`, but the `Option` is owned, so `unwrap` makes no copy.
            (
                r#"fn main(){let mut a=vec![1u8];let b=match a.get_mut(0){Some(c)=>c,_=>todo!()};*b+=1;*b+=1;print!("{a:?}")}"#,
                r#"fn main(){let mut a=[1u8];let b=a.get_mut(0).unwrap();*b+=1;*b+=1;print!("{a:?}")}"#,
            ),
            // The filter is given a reference to a number, which does the same as the number.
            (
                r#"fn main(){for a in(0..9).filter(|b|*b>1&&b%3>0){print!("{a}")}}"#,
                r#"fn main(){for a in 0..9{if a>1&&a%3>0{print!("{a}")}}}"#,
            ),
            // `main` needs the `Debug`, and nothing needs the `Clone`.
            (
                "#[derive(Clone,Debug)]struct Fault;fn main()->Result<(),Fault>{Err(Fault)}",
                "#[derive(Debug)]struct a;fn main()->Result<(),a>{Err(a)}",
            ),
            (
                "use std::io::Read;use std::io::stdin;fn main(){for _ in stdin().bytes(){std::process::exit(1)}}",
                "use std::{*,io::*};fn main(){for _ in stdin().bytes(){process::exit(1)}}",
            ),
        ] {
            assert_eq!(shrunk(before.as_bytes(), Some(&rustc)), after);
        }
    }

    #[test]
    fn the_compiler_decides_which_moves_are_offered() {
        let source = r#"fn main(){let a:u8=!0;let b:u8=a.pow(1);print!("{a}{b}{b}")}"#;
        let all = moves(
            source,
            Edition::E2021,
            &Options::default(),
            false,
            Some(&rustc()),
        );
        let results: Vec<String> = all.iter().map(|it| it.apply(source)).collect();
        assert!(
            results.contains(&source.replace("b:u8", "b")),
            "{results:?}"
        );
        assert!(!results.contains(&source.replace("a:u8", "a")));
    }

    #[test]
    fn an_error_points_into_the_source() {
        let source = "fn main(){println!(\"{}\",missing)}";
        let [error] = &rustc().screen(source).unwrap_err()[..] else {
            panic!("one error")
        };
        assert_eq!(&source[error.spans[0].clone()], "missing");
        assert!(error.text.starts_with("cannot find value `missing`"));
    }
}
