use std::collections::BTreeSet;

use super::*;
use crate::core::shrink::Options;
use crate::lang::python::Version;
use crate::lang::python::pack::tests::python;

fn respelling(code: &str, options: &Options) -> Respelling {
    Respelling::of(&Program::new(code.as_bytes(), Version(8), options).unwrap()).unwrap()
}

/// The texts that differ from the given one by a single choice.
fn respellings(code: &str) -> Vec<String> {
    let respelling = respelling(code, &Options::default());
    let flipped = (0..respelling.given.choices.len()).map(|choice| {
        let mut picks = respelling.given.clone();
        picks.choices[choice] ^= true;
        String::from_utf8(respelling.text(&picks)).unwrap()
    });
    flipped.filter(|text| text != code).collect()
}

#[track_caller]
fn becomes(code: &str, respelt: &str) {
    let found = respellings(code);
    assert!(found.iter().any(|text| text == respelt), "{found:?}");
}

#[track_caller]
fn stays(code: &str, part: &str) {
    let found = respellings(code);
    assert!(
        code.contains(part) && found.iter().all(|text| text.contains(part)),
        "{found:?}"
    );
}

#[test]
fn quotes_flip() {
    becomes("f(b'a',f'{x}')", "f(b\"a\",f'{x}')");
    becomes("f(b'a',f'{x}')", "f(b'a',f\"{x}\")");
    stays("f('\"')", "'\"'");
    stays("f(f'{x[\"a\"]}')", "f'{x[\"a\"]}'");
}

#[test]
fn keywords_take_spaces() {
    becomes("f(1if x else[])", "f(1 if x else[])");
    becomes("f(1if x else[])", "f(1if x else [])");
    stays("if x:\n if y:f()\nelse:g()", ":\n if y:f()\nelse:g()");
}

#[test]
fn statements_join_and_part() {
    becomes("f()\ng()", "f();g()");
    becomes("if x:\n f();g()\n if y:h()", "if x:\n f()\n g()\n if y:h()");
    stays("if x:f();g()", "f();g()");
    stays("f()\nif x:g()\nh()", "f()\nif x:g()\nh()");
}

#[test]
fn literals_change_sides() {
    becomes("f(x*2if y else z)", "f(2*x if y else z)");
    becomes("f(0*x or y)", "f(x*0 or y)");
    becomes("if(x+y)*2:f()", "if 2*(x+y):f()");
    becomes("f(x+y<=2)", "f(2>=x+y)");
    becomes("f(x=='a')", "f('a'==x)");
    for expr in ["x*y", "x/y*2", "x-y+2", "x-2", "x+[2]", "0<x<2", "x**2"] {
        stays(&format!("f({expr})"), expr);
    }
    stays("f(x+'a')", "x+");
    stays("import numpy\nf(x*2)", "x*2");
    stays("class A:__mul__=g\nf(x*2)", "x*2");
    stays("try:f(x+2)\nexcept E as e:f(e)", "x+2");
}

#[test]
fn names_that_others_use_are_kept() {
    let options = Options {
        entry_points: vec!["p".into()],
        ..Options::default()
    };
    let respelling = respelling("import re\np=lambda a:re.sub(a,b,c)\nb=1", &options);
    let shapes: BTreeSet<Vec<u8>> = wander(&respelling, 200).collect();
    assert!(shapes.len() > 20);
    for text in shapes
        .into_iter()
        .map(|text| String::from_utf8(text).unwrap())
    {
        assert!(
            text.starts_with("import re") && text.contains("p=lambda") && text.contains(",c)"),
            "{text}"
        );
        assert!(
            !text.replace('\t', " ").contains("lambda c") && !text.contains("c=1"),
            "{text}"
        );
    }
}

fn wander(respelling: &Respelling, steps: usize) -> impl Iterator<Item = Vec<u8>> {
    let mut rng = Rng::with_seed(7);
    let mut picks = respelling.given.clone();
    let mut bold_moves = respelling.bold_moves();
    (0..steps).map(move |_| {
        match bold_moves.next() {
            Some(change) => change(&mut picks),
            None => respelling.mutate(&mut picks, &mut rng),
        }
        respelling.text(&picks)
    })
}

#[test]
fn every_text_of_a_draft_behaves_the_same() {
    let code = "import math
a=3;b=[1,2]*2
def c(d,e=2):
 f=d*2+1;g=lambda h:h*a+f
 for i in range(e+1):
  f+=g(i)&7;b.append(f>9or'x'==d)
  if 0<i:print(f'{f:{a}}',[j|1for j in b if 0+j or 1.5])
 return 2*[f]
class k:
 l=a+1
 def m(n):return n.l*2,a
print(c(1,e=a),c(2),k().m(),math.pi*2if a else'')";
    let respelling = respelling(code, &Options::default());
    let texts: Vec<Vec<u8>> = wander(&respelling, 600).collect();
    let mut programs: Vec<&[u8]> = texts.iter().map(Vec::as_slice).collect();
    programs.push(code.as_bytes());
    assert!(programs.iter().collect::<BTreeSet<_>>().len() > 300);
    assert_eq!(
        python("run", &programs)
            .into_iter()
            .collect::<BTreeSet<_>>()
            .len(),
        1
    );
}

#[test]
fn code_that_was_written_to_be_packed_keeps_its_layout() {
    let source = b"# why\ndef\tp(g):\n\n\tfor\tn\tin(1,2):g=(g)*(n) # so\n\treturn[g,\nn]\n#\n";
    let written = String::from_utf8(as_written(source, Version(8)).unwrap()).unwrap();
    assert_eq!(
        written,
        "def\tp(g):\n\tfor\tn\tin(1,2):g=(g)*(n)\n\treturn[g, n]"
    );
    let code = written.replace(' ', "");
    let respelling = respelling(&code, &Options::default());
    assert_eq!(respelling.text(&respelling.given), code.as_bytes());
    let mut spaced = respelling.given.clone();
    spaced.tabs = Some(Tabs([true, false]));
    assert!(
        respelling
            .text(&spaced)
            .starts_with(b"def p(g):\n\tfor n in")
    );
}

#[test]
fn spaces_in_strings_are_never_tabs() {
    for code in ["f('a b')", "f(f'{a = }')", "f('\t')"] {
        assert!(respelling(code, &Options::default()).given.tabs.is_none());
    }
}
