//! The real interpreter works out the values, and checks the answers.

use std::io::Write;
use std::process::{Command, Stdio};

use serde_json::{Value as Json, json};

use super::bank::Bank;
use super::forms::FORMS;
use super::heap::{Heap, ITERATOR, LIST};
use super::*;
use crate::lang::python::syntax::ast::Prec;

/// Reads `[setup, expressions, samples]`, and prints each expression's values in seeded samples.
const OBSERVER: &str = r#"
import json, random, sys, warnings
warnings.simplefilter("ignore")
def wire(x):
    if type(x) in (zip, map, filter, list): return [*map(wire, x)]
    if type(x) in (tuple, set, bytes): return {type(x).__name__: [*map(wire, x)]}
    if type(x) is dict: return {"dict": [[wire(k), wire(v)] for k, v in x.items()]}
    if type(x) is range: return {"range": [x.start, x.stop, x.step]}
    return {"float": x} if type(x) is float else x
def value(text, seed):
    try: return wire(eval(text, scopes[seed]))
    except Exception: return {"opaque": 0}
setup, texts, samples = json.load(sys.stdin)
scopes = [{"R": random.Random(seed).randint} for seed in range(samples)]
for scope in scopes: exec(setup, scope)
print(json.dumps([[value(text, seed) for seed in range(samples)] for text in texts]))
"#;

const SETUP: &str = "
w=R(3,6);g=[[R(0,2)*R(0,4)for _ in range(w)]for _ in range(R(3,6))]
f=sorted((R(0,9),R(0,9))for _ in range(R(2,5)))
i=R(0,2);j=R(0,2);r=g[R(0,2)];n=R(0,99);a=R(0,1)*5;b=R(0,1)*5
s=' '.join('abcdef'[R(0,5):][:R(1,3)]for _ in range(R(1,3)));c=chr(R(97,102))";
const NAMES: [&str; 11] = ["g", "f", "w", "i", "j", "r", "n", "a", "b", "s", "c"];

fn observe(setup: &str, texts: &[String], samples: usize) -> Vec<Vec<Value>> {
    let mut python = Command::new("python3");
    python.args(["-c", OBSERVER]);
    let python = python.stdin(Stdio::piped()).stdout(Stdio::piped());
    let mut child = python.spawn().unwrap();
    let request = json!([setup, texts, samples]).to_string();
    (child.stdin.take().unwrap().write_all(request.as_bytes())).unwrap();
    let output = child.wait_with_output().unwrap().stdout;
    let rows: Vec<Vec<Json>> = serde_json::from_slice(&output).unwrap();
    let row = |row: Vec<Json>| row.iter().map(Value::from_json).collect();
    rows.into_iter().map(row).collect()
}

/// The answers for each goal, once Python has agreed with all of them.
fn solve(names: &[&str], goals: &[(String, Likeness)], work: usize) -> Vec<Vec<String>> {
    const SAMPLES: usize = 32;
    let mut texts: Vec<_> = names.iter().map(ToString::to_string).collect();
    texts.extend(goals.iter().map(|(goal, _)| goal.clone()));
    let mut values = observe(SETUP, &texts, SAMPLES).into_iter();
    let term = |(text, values): (&&str, _)| Term {
        text: text.to_string(),
        values,
    };
    let terms: Vec<_> = names.iter().zip(values.by_ref()).map(term).collect();
    let (mut all, mut claims) = (Vec::new(), Vec::new());
    for ((text, likeness), goal) in goals.iter().zip(values) {
        let answers = shorter(&Question {
            terms: terms.clone(),
            goal,
            likeness: *likeness,
            shorter_than: text.len(),
            work,
        });
        assert!(answers.is_sorted_by_key(String::len));
        for answer in &answers {
            assert!(answer.len() < text.len(), "{answer} for {text}");
            claims.push(match likeness {
                Likeness::Equal => format!("({answer})==({text})"),
                Likeness::Truth => format!("bool({answer})==bool({text})"),
                Likeness::Items => format!("list({answer})==list({text})"),
            });
        }
        all.push(answers);
    }
    for (claim, values) in claims.iter().zip(observe(SETUP, &claims, SAMPLES)) {
        assert_eq!(values, vec![Value::Bool(true); SAMPLES], "{claim}");
    }
    all
}

/// Each goal gets an answer that is no longer than the one beside it.
#[track_caller]
fn finds(names: &[&str], milliseconds: usize, cases: &[(&str, Likeness, &str)]) {
    let goals = cases.iter().map(|(goal, how, _)| (goal.to_string(), *how));
    let found = solve(
        names,
        &goals.collect::<Vec<_>>(),
        milliseconds * MILLISECOND,
    );
    let missed = cases.iter().zip(found).filter(|((_, _, known), answers)| {
        answers.first().is_none_or(|best| best.len() > known.len())
    });
    let missed: Vec<_> = missed.collect();
    assert!(missed.is_empty(), "{missed:#?}");
}

#[test]
fn plain_answers_take_the_least_work() {
    use Likeness::*;
    let cases = [
        ("max(a[0]for a in f)", Equal, "f[-1][0]"),
        ("a if a and b else 0", Equal, "a&b"),
        ("len(g*0)+10", Equal, "10"),
        ("len(g[0])", Equal, "w"),
        ("[x for x in reversed(r)]", Equal, "r[::-1]"),
        ("[x for y in g for x in y]", Equal, "sum(g,[])"),
        ("a!=0 and b!=0", Truth, "a&b"),
        ("n>=50 and n<1000", Truth, "49<n"),
        ("sum([n,1000,234])", Equal, "n+1234"),
        ("divmod(n,37)[1]", Equal, "n%37"),
        ("'<'+s[:]+''", Equal, "'<'+s"),
        ("[65,66,70,80]", Items, "b'ABFP'"),
        ("[0,1,2,3,4,5,6]", Items, "range(7)"),
        ("[0,0,0,0,0,0,0]", Equal, "[0]*7"),
        ("['x','y','z']", Items, "'xyz'"),
    ];
    finds(&NAMES, 1, &cases);
}

#[test]
fn more_work_reaches_further() {
    use Likeness::*;
    let cases = [
        ("[v for v in g[i]][j]", Equal, "g[i][j]"),
        ("[max(row)for row in g]", Equal, "[*map(max,g)]"),
        ("[tuple(x[k]for x in g)for k in range(w)]", Items, "zip(*g)"),
        ("[x for x in r if x!=0]", Items, "filter(int,r)"),
        (
            "sorted(r,key=lambda x:-r.count(x))[0]",
            Equal,
            "max(r,key=r.count)",
        ),
        ("len(set(list(r)))", Equal, "len({*r})"),
        ("any(x==c for x in s)", Truth, "c in s"),
        ("i<j and j<a", Truth, "i<j<a"),
        ("sum(x==0 for x in r)", Equal, "r.count(0)"),
        ("n-(i*w+0)+j*1", Equal, "n-i*w+j"),
        ("len(s.split(' '))", Equal, "len(s.split())"),
        ("w if j>=i+1 else sum([n])", Equal, "[n,w][i<j]"),
        ("r[len(r)-1-i]", Equal, "r[~i]"),
    ];
    finds(&NAMES, 20, &cases);
}

#[test]
fn a_function_of_one_term_becomes_a_formula_or_a_lookup() {
    use Likeness::*;
    let cases = [
        ("{3:7,4:1,5:9,6:2}[w]", Equal, "b'3871'[w%4]"),
        ("{0:'up',1:'no',2:'go'}[i]", Equal, "'ungpoo'[i::3]"),
        (
            "{'a':5,'b':1,'c':0,'d':2,'e':3,'f':4}[c]",
            Equal,
            "'cbdefa'.find(c)",
        ),
    ];
    finds(&["w", "i", "c", "n"], 10, &cases);
}

#[test]
fn terms_get_the_brackets_that_they_need() {
    let cases = [
        ("sum([n,w,n,w,n,w])", Likeness::Equal, "(n+w)*3"),
        ("[*(x for x in[i,j])]", Likeness::Items, "(i,j)"),
    ];
    finds(&["n+w", "i,j"], 1, &cases);
}

#[test]
fn odd_questions_get_no_answer() {
    for goal in [vec![], vec![Value::Opaque], vec![Value::Int(i64::MIN)]] {
        let terms = vec![Term {
            text: "x".into(),
            values: vec![Value::Opaque],
        }];
        let question = Question {
            terms,
            goal,
            likeness: Likeness::Equal,
            shorter_than: 9,
            work: 1000,
        };
        assert!(shorter(&question).is_empty());
    }
}

#[test]
fn answers_to_random_questions_are_right() {
    let mut random = fastrand::Rng::with_seed(1);
    let goals = (0..400).map(|_| {
        let mut text = random.choice(NAMES).unwrap().to_string();
        for _ in 0..random.usize(1..3) {
            let pattern = random.choice(&*FORMS).unwrap().pattern;
            let mut name = || random.choice(NAMES).unwrap();
            let pattern = pattern.replace('B', name()).replace('C', name());
            text = pattern.replace('A', &format!("({text})"));
        }
        let how = random.choice([Likeness::Equal, Likeness::Truth, Likeness::Items]);
        (text, how.unwrap())
    });
    // An iterator is observed as a list, which it is like only in its items.
    let is_lazy = |text: &str| {
        ["zip", "map", "filter"]
            .iter()
            .any(|name| text.starts_with(name))
    };
    let goals = goals.filter(|(text, how)| *how == Likeness::Items || !is_lazy(text));
    let found = solve(&NAMES, &goals.collect::<Vec<_>>(), MILLISECOND / 4);
    assert!(found.iter().filter(|answers| !answers.is_empty()).count() > 40);
}

#[test]
fn every_form_does_what_python_does() {
    let pool = "0;1;-1;2;-3;7;66;1>0;0>1;2.5;2.;None;'';'a';'12';' Ab a ';'aaa';b'ab';[];[0,2,2,9];\
        [1>0,1,0];[[1,0],[0,0],[3,4]];[(1,2),(1,)];['b','a'];(3,1,3);();{1,2};{2};{9,1,70};\
        {1:2,'a':3};range(4);range(9,0,-2);zip([1,0],[0,0]);n or 0";
    let pool: Vec<String> = pool.split(';').map(Into::into).collect();
    let (mut heap, mut bank) = (Heap::default(), Bank::new(1));
    let mut operands = Vec::new();
    for (index, (text, values)) in pool.iter().zip(observe("n=5", &pool, 1)).enumerate() {
        let mut word = heap.import(&values[0]);
        if text.starts_with("zip") {
            word = heap.collect(ITERATOR, word).unwrap();
        }
        let entry = bank.leaf(text, false);
        let unique = heap::Word::small(index as i32);
        operands.push((bank.add(entry, &[unique]).unwrap(), word));
    }
    let mut random = fastrand::Rng::with_seed(1);
    let (mut texts, mut ours) = (Vec::new(), Vec::new());
    for form in FORMS.iter() {
        let before = texts.len();
        for _ in 0..[60, 300, 200][form.takes.len() - 1] {
            let chosen = [0, 1, 2].map(|slot| {
                let kinds = form.takes[slot.min(form.takes.len() - 1)];
                let fitting: Vec<_> = operands.iter().filter(|(_, word)| word.is(kinds)).collect();
                *random.choice(fitting).unwrap()
            });
            let [a, b, c] = chosen.map(|(_, word)| word);
            let Some(mut word) = (form.apply)(&mut heap, a, b, c) else {
                continue;
            };
            let entry = bank.made(form, chosen.map(|(id, _)| id));
            let text = bank.print(&entry, Prec::Test);
            assert_eq!(entry.length, text.len(), "{text}");
            assert!(word.is(form.gives), "{text}");
            if word.is(ITERATOR) {
                word = heap.collect(LIST, word).unwrap();
            }
            texts.push(text);
            ours.push(word);
        }
        assert!(texts.len() > before, "{} was never tried", form.pattern);
    }
    let mut wrong = Vec::new();
    for ((text, ours), theirs) in texts.iter().zip(ours).zip(observe("n=5", &texts, 1)) {
        let theirs = heap.import(&theirs[0]);
        if !heap.equal(ours, theirs) {
            wrong.push(text);
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}
