//! The shrinker as a whole. Tests that need a real compiler are in `toolchain::rust_screen`.

use super::*;
use crate::core::shrink::Site;

fn shrunk_with(source: &str, edition: Edition, options: &Options) -> String {
    let shrunk = shrink(
        source.as_bytes(),
        edition,
        options,
        &Gate::open(false),
        None,
    )
    .unwrap();
    let saved: isize = shrunk.savings.iter().map(|(_, saved)| saved).sum();
    assert_eq!(saved, (source.len() - shrunk.code.len()) as isize);
    String::from_utf8(shrunk.code).unwrap()
}

#[track_caller]
fn becomes(before: &str, after: &str) {
    assert_eq!(
        shrunk_with(before, Edition::E2021, &Options::default()),
        after
    );
    assert_eq!(
        shrunk_with(after, Edition::E2021, &Options::default()),
        after
    );
}

fn spaced(body: &str, edition: Edition) -> String {
    let tree = parse(format!("fn f() {{ {body} }}").as_bytes(), edition).unwrap();
    let text = syntax::print::print(&tree.tokens, edition);
    text["fn f(){".len()..text.len() - 1].to_owned()
}

fn fault(source: &str) -> String {
    parse(source.as_bytes(), Edition::E2021)
        .err()
        .expect("a fault")
        .to_string()
}

#[test]
fn a_space_stays_only_where_tokens_would_glue() {
    for (before, after) in [
        (
            "a < - b ; a & & b ; a / * b ; a - - b",
            "a< -b;a& &b;a/ *b;a--b",
        ),
        ("& & a ; | a | | b | a ; a && & b", "&&a;|a||b|a;a&&&b"),
        (
            "let a : B < C < u8 > > = d ; let e : :: F ;",
            "let a:B<C<u8>>=d;let e: ::F;",
        ),
        ("a as B < u8 > == c", "a as B<u8> ==c"),
        (
            "1. .. 2. ; 1 .. 2 ; 1 . max ( 1. ) ; a . 0 . 1 ; 1. as u8",
            "1. ..2.;1..2;1.max(1.);a.0.1;1. as u8",
        ),
        ("match a { 1 .. => 'b' as u8 }", "match a{1.. =>'b' as u8}"),
        ("m ! ( a = = b => c - > d ) ;", "m!(a= =b=>c- >d);"),
        (
            "stringify ! ( a  + /* b */ c )",
            "stringify!( a  + /* b */ c )",
        ),
    ] {
        assert_eq!(spaced(before, Edition::E2021), after);
    }
}

#[test]
fn a_word_may_touch_a_quote_only_before_2021() {
    let body = r#"for a in "b" { break 'c } m!(b "d")"#;
    assert_eq!(
        spaced(body, Edition::E2021),
        r#"for a in "b"{break 'c}m!(b "d")"#
    );
    assert_eq!(
        spaced(body, Edition::E2018),
        r#"for a in"b"{break'c}m!(b "d")"#
    );
    assert_eq!(
        spaced(r#"for a in"b"{}"#, Edition::E2018),
        r#"for a in"b"{}"#
    );
    assert_eq!(spaced("let async = 1 ;", Edition::E2015), "let async=1;");
}

#[test]
fn names_are_reused_once_their_last_use_is_past() {
    becomes(
        "fn main(){let one=f();let two=g(one);let three=h(two);i(two,three)}",
        "fn main(){let a=f();let a=g(a);let b=h(a);i(a,b)}",
    );
    becomes(
        "fn work(){}fn main(){for step in f(){work();g(step,step)}}",
        "fn b(){}fn main(){for a in f(){b();g(a,a)}}",
    );
}

#[test]
fn a_binding_never_takes_the_name_of_a_constant() {
    becomes(
        "const TOP:u8=1;fn main(){f(TOP,TOP);g(|value|value)}",
        "const a:u8=1;fn main(){f(a,a);g(|b|b)}",
    );
}

#[test]
fn a_function_and_a_type_that_are_imported_get_different_names() {
    becomes(
        "use shapes::{Ball,make};mod shapes{pub enum Ball{}pub fn make(){}}fn main(){make::<Ball>()}",
        "use c::{a,b};mod c{pub enum a{}pub fn b(){}}fn main(){b::<a>()}",
    );
}

#[test]
fn a_binding_never_takes_the_name_of_a_unit_variant_that_it_may_hold() {
    becomes(
        "enum Side{Near}fn main(){f(Side::Near,|side|g(side))}",
        "enum a{a}fn main(){f(a::a,|b|g(b))}",
    );
}

#[test]
fn what_a_block_imports_hides_no_binding() {
    becomes(
        "mod io{pub fn ask(){}}fn main(){f(|value|{use io::ask;g(value,ask,ask)})}",
        "mod b{pub fn a(){}}fn main(){f(|b|{use b::a;g(b,a,a)})}",
    );
    becomes(
        "mod io{pub fn ask(){}}fn main(){f(|value|{use io::*;g(value,ask,ask)})}",
        "mod b{pub fn a(){}}fn main(){f(|c|{use b::*;g(c,a,a)})}",
    );
}

#[test]
fn a_constant_among_generic_arguments_shares_no_name_with_a_type() {
    becomes(
        "const SIZE:u8=1;enum Ball{}fn main(){f::<SIZE,Ball>()}",
        "const a:u8=1;enum b{}fn main(){f::<a,b>()}",
    );
}

#[test]
fn each_kind_of_name_is_renamed() {
    becomes(
        "struct Pair<'life,Item>{left:&'life Item}enum Side{Near}macro_rules!twice{($value:expr)=>{$value}}\
         fn main(){let left=twice!(1);'outer:loop{loop{f(Pair{left},Side::Near);break 'outer}}}",
        "struct a<'a,a>{a:&'a a}enum b{b}macro_rules!a{($a:expr)=>{$a}}\
         fn main(){let a=a!(1);'a:loop{loop{f(a{a},b::b);break 'a}}}",
    );
}

#[test]
fn names_in_format_strings_and_macros_follow_their_bindings() {
    becomes(
        r#"fn main(){f(|value,width|print!("{value:width$}{{value}}"))}"#,
        r#"fn main(){f(|a,b|print!("{a:b$}{{value}}"))}"#,
    );
    becomes(
        "macro_rules!show{($a:expr)=>{f($a)}}fn main(){g(|value|show!(value))}",
        "macro_rules!b{($a:expr)=>{f($a)}}fn main(){g(|a|b!(a))}",
    );
}

#[test]
fn many_names_go_on_to_two_letters_that_are_not_keywords() {
    let names: Vec<String> = (0..120).map(|number| format!("name{number}")).collect();
    let source = format!("fn main(){{f(|[{0}]|[{0}])}}", names.join(","));
    let result = shrunk_with(&source, Edition::E2021, &Options::default());
    let tree = parse(result.as_bytes(), Edition::E2021).unwrap();
    let chosen: std::collections::HashSet<&str> = tree
        .all(syntax::Kind::IDENT_PAT)
        .map(|it| it.word())
        .collect();
    assert_eq!(chosen.len(), names.len());
    assert!(chosen.iter().all(|name| name.len() <= 2));
    assert!(
        names::choose::short_names()
            .take(3400)
            .all(|name| !["as", "do", "fn", "if", "in", "Ok"].contains(&&*name))
    );
}

#[test]
fn debug_keeps_names_only_where_it_is_printed() {
    let item = "#[derive(Debug)]struct Ball{size:u8}";
    becomes(
        &format!(r#"{item}fn main(){{print!("{{:?}}",Ball{{size:1}})}}"#),
        &format!(r#"{item}fn main(){{print!("{{:?}}",Ball{{size:1}})}}"#),
    );
    becomes(
        &format!("{item}fn main(){{f(Ball{{size:1}})}}"),
        "#[derive(Debug)]struct a{a:u8}fn main(){f(a{a:1})}",
    );
}

#[test]
fn what_other_code_may_name_is_kept() {
    becomes(
        "mod other; fn helper(value:u8){f(value)} fn main(){}",
        "mod other;fn helper(a:u8){f(a)}fn main(){}",
    );
    becomes(
        "use serde::*; #[derive(Serialize)] struct Ball{size:u8} fn main(){f(|value|json!(value),Ball{size:1})}",
        "use serde::*;#[derive(Serialize)]struct Ball{size:u8}fn main(){f(|value|json!(value),Ball{size:1})}",
    );
    let library = Options {
        library: true,
        ..Options::default()
    };
    assert_eq!(
        shrunk_with(
            "pub struct Ball{pub size:u8,spin:u8} fn helper(){} pub fn hit(ball:Ball){helper();f(ball.spin)}",
            Edition::E2021,
            &library
        ),
        "pub struct Ball{pub size:u8,a:u8}fn a(){}pub fn hit(b:Ball){a();f(b.a)}"
    );
}

#[test]
fn positions_are_settled_or_the_file_stays() {
    becomes(
        "fn main() {\n  f(line!(), column!())\n}",
        "fn main(){f(2u32,14u32)}",
    );
    let in_macro = "macro_rules! here { () => { line!() } }\nfn main() { f(here!()) }";
    becomes(in_macro, in_macro);
}

#[test]
fn standing_back_from_much_names_the_line_and_the_cause() {
    for (source, wanted) in [
        ("fn main() {}", None),
        (
            "fn main() {\n  f(std::cell::Cell::new(1))\n}",
            Some("2:16: `Cell` may show when"),
        ),
        (
            "fn main() {\n  std::any::type_name::<u8>();\n}",
            Some("2:13: `type_name` may see the names"),
        ),
        (
            "macro_rules! m {\n  () => { line!() }\n}\nfn main() { m!() }",
            Some("2:11: `line` can print a place"),
        ),
        (
            "fn main() {\n  rand::random()\n}",
            Some("2:3: it uses the crate `rand`"),
        ),
        (
            "fn main() {\n  f(cfg!(debug_assertions))\n}",
            Some("2:10: `debug_assertions` hides code"),
        ),
        (
            "fn unused() { std::cell::Cell::new(1); }\nfn main() {}",
            None,
        ),
    ] {
        let (options, gate) = (Options::default(), Gate::open(false));
        let shrunk = shrink(source.as_bytes(), Edition::E2021, &options, &gate, None).unwrap();
        let caution = shrunk.cautions.last().map(SourceError::to_string);
        assert_eq!(caution.is_some(), wanted.is_some(), "{source}");
        assert!(
            caution
                .iter()
                .zip(wanted)
                .all(|(it, start)| it.starts_with(start)),
            "{caution:?}"
        );
    }
}

fn moved(source: &str, rule: &str) -> Vec<String> {
    let all = moves(source, Edition::E2021, &Options::default(), false, None);
    let named = all.iter().filter(|it| it.rule.name == rule);
    named.map(|it| it.apply(source)).collect()
}

#[test]
fn a_move_changes_one_place_and_keeps_names_and_layout() {
    let source = "\u{feff}fn main() {\r\n    // Twice.\r\n    let total = (f(1));\r\n    print!(\"{total} {x}\", x = (2 * total));\r\n}\r\n";
    assert_eq!(
        moved(source, "parentheses"),
        [
            source.replace("(f(1))", "f(1)"),
            source.replace("{x}\", x = (2 * total)", "{}\", 2 * total")
        ]
    );
    assert_eq!(
        moved(
            "fn main(){let total=f();print!{\"{total}\"}g(A{total})}",
            "names"
        ),
        ["fn main(){let a=f();print!{\"{a}\"}g(A{total:a})}"]
    );
    assert_eq!(
        moved("fn main(){f (1); }", "spacing"),
        ["fn main(){f(1); }", "fn main(){f (1);}"]
    );
    assert_eq!(
        moved("fn main(){f(true)}", "literals"),
        ["fn main(){f(1>0)}"]
    );
    assert!(moved("fn main(){", "spacing").is_empty());
}

#[test]
fn no_move_lets_a_name_be_captured() {
    let source = "fn main(){let a=f();{let NAME=1;g(NAME)}h(a)}";
    assert_eq!(moved(&source.replace("NAME", "b"), "braces").len(), 1);
    assert!(moved(&source.replace("NAME", "a"), "braces").is_empty());
}

#[test]
fn a_file_reads_the_same_however_it_was_saved() {
    becomes(
        "\u{feff}#!/usr/bin/env run\r\n//! Doc.\r\nfn main() {\r\n\tf(\"a\r\nb\") // End.\r\n}\r\n",
        "fn main(){f(\"a\nb\")}",
    );
    becomes("", "");
}

#[test]
fn the_gate_switches_single_sites_off() {
    let source = b"fn main() { f((1), (2)) }";
    let is_first = |site: Site| site.rewrite.name != "parentheses" || site.place < 18;
    let shrunk = shrink(
        source,
        Edition::E2021,
        &Options::default(),
        &Gate::filtered(false, &is_first),
        None,
    );
    assert_eq!(shrunk.unwrap().code, b"fn main(){f(1,(2))}");
    let closed = shrink(
        source,
        Edition::E2021,
        &Options::default(),
        &Gate::filtered(false, &|_| false),
        None,
    );
    assert_eq!(closed.unwrap().code, source);
}

#[test]
fn the_site_that_all_others_need_is_the_first_to_be_bisected() {
    let source = b"fn main() { let value: u8 = 1 + 2; f(value) }";
    let (gate, options) = (Gate::open(false), Options::default());
    shrink(source, Edition::E2021, &options, &gate, None).unwrap();
    let first = gate.into_admitted()[0];
    assert!(first.rewrite.name < "annotated-lets");
    let is_first = |site: Site| site == first || site.rewrite.name == "spacing";
    let gate = Gate::filtered(false, &is_first);
    let shrunk = shrink(source, Edition::E2021, &options, &gate, None);
    assert_eq!(
        shrunk.unwrap().code,
        b"fn main(){let value:u8=1+2;f(value)}"
    );
}

#[test]
fn a_compiler_that_cannot_be_understood_is_not_trusted() {
    struct Garbled;
    impl Compiler for Garbled {
        fn screen(&self, _: &str) -> Result<String, Vec<Diagnostic>> {
            Ok("another format".to_owned())
        }
    }
    let source = b"fn main() { let mask: u8 = !0; f(mask) }";
    let shrunk = shrink(
        source,
        Edition::E2021,
        &Options::default(),
        &Gate::open(false),
        Some(&Garbled),
    );
    assert_eq!(shrunk.unwrap().code, b"fn main(){let a:u8=!0;f(a)}");
}

#[test]
fn a_binding_whose_name_is_fixed_keeps_its_type_too() {
    /// Gives `mask` the type that rustc would.
    struct Inferring;
    impl Compiler for Inferring {
        fn screen(&self, source: &str) -> Result<String, Vec<Diagnostic>> {
            let ty = if source.contains("u8") { "u8" } else { "i32" };
            Ok(format!(
                "fn main() -> () {{\nlet _1: {ty};\ndebug mask => _1;\n}}"
            ))
        }
    }
    let source = b"fn main(){let mask=!0;let _:u8=mask;dbg!(mask);}";
    let shrunk = shrink(
        source,
        Edition::E2021,
        &Options::default(),
        &Gate::open(false),
        Some(&Inferring),
    );
    assert_eq!(shrunk.unwrap().code, source);
}

#[test]
fn faults_name_their_place_and_cause() {
    assert_eq!(
        fault("fn main() {\n  let a = 1\n  f()\n}"),
        "3:3: expected `;`"
    );
    assert_eq!(fault("fn main() { f(] }"), "1:15: unmatched `]`");
    assert_eq!(fault("fn main() {"), "1:11: unclosed `{`");
    assert!(fault("fn main() { \"a }").starts_with("1:13: missing trailing `\"`"));
}

#[test]
fn deep_nesting_is_refused_before_it_is_parsed() {
    for (unit, cause) in [
        ("(", "brackets"),
        ("-", "operators"),
        ("a+", "operators"),
        ("|a,b|", "operators"),
        ("A::<B,", "operators"),
        ("if a{}else ", "operators"),
        ("a.b().", "operators"),
    ] {
        let source = format!("fn main(){{{}", unit.repeat(5000));
        let error = check_limits(source.as_bytes()).unwrap_err();
        assert!(error.message.starts_with(cause), "{unit}: {error}");
    }
    let table = format!(
        "fn main(){{[{}];{}}}",
        "-1<<2|a,".repeat(5000),
        "if a<b{}".repeat(5000)
    );
    assert_eq!(check_limits(table.as_bytes()), Ok(()));
    assert!(
        check_limits(" ".repeat(2 << 20).as_bytes())
            .unwrap_err()
            .message
            .contains("1 MiB")
    );
}

#[test]
fn other_files_and_crates_are_named() {
    let reason = |source: &str| needs_other_files(source.as_bytes(), Edition::E2021);
    assert_eq!(
        reason("mod board;").unwrap(),
        "module `board` is in another file"
    );
    assert_eq!(
        reason("fn main(){rand::random()}").unwrap(),
        "it uses the crate `rand`"
    );
    assert_eq!(
        reason("const A:&str=include_str!(\"a\");").unwrap(),
        "`include_str!` reads another file"
    );
    assert_eq!(
        reason("use std::{*,fmt::{self}};mod a{}fn main(){io::stdin();fmt::f();a::b();u8::MAX}"),
        None
    );
}

#[test]
fn pretty_lays_out_and_changes_no_token() {
    let source = "use std::{a,b};struct A{b:u8}fn main(){let(a,b)=(-1,|c|c*2);if a>0{print!{\"a\n\"}}else{match b{1|2=>stringify!(a +b),_=>()}}}";
    let expected = r#"use std::{a, b};

struct A {
    b: u8
}

fn main() {
    let (a, b) = (-1, |c| c * 2);
    if a > 0 {
        print!{"a\n"}
    } else {
        match b {
            1 | 2 => stringify!(a +b),
            _ => ()
        }
    }
}
"#;
    assert_eq!(pretty(source.as_bytes(), Edition::E2021).unwrap(), expected);
}
