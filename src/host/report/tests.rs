use super::*;

const AWKWARD: &str = "a|<b>&`c`\\\x1b,::";

fn row(name: &str, bytes: usize) -> Row {
    let stored = serde_json::json!({
        "hole": name, "lang": "py", "path": format!("golf/{name}/solutions/generated.py"),
        "bytes": bytes, "chars": bytes, "budget": 20, "headroom": 20 - bytes as i64,
    });
    serde_json::from_value(stored).unwrap()
}

fn report() -> Report {
    let output = Some(crate::core::text::visible_lines(
        b"-```\n+::error::]]> \x00\xff%0A",
    ));
    let detail = Detail {
        cause: "the output is wrong".into(),
        diff: output,
        ..Detail::default()
    };
    let judged = |name, bytes, failure| row(name, bytes).judged(3, failure);
    let wrong = Some((Verdict::WrongOutput, detail));
    let mut report = Report::new(
        vec![
            judged("same", 10, None),
            judged("grew", 22, None),
            judged(AWKWARD, 5, wrong),
        ],
        None,
    );
    let old = |name: &str, base_bytes| Removed {
        hole: name.into(),
        lang: Lang::Py,
        path: row(name, 0).path,
        base_bytes,
    };
    report.compare(
        "main",
        vec![old("same", 10), old("grew", 19), old("gone", 7)],
    );
    report
}

#[test]
fn users_text_stays_text_in_every_format() {
    let report = report();
    for format in [Format::Text, Format::Json, Format::Markdown, Format::Junit] {
        let rendered = anstream::adapter::strip_str(&report.render(format).unwrap()).to_string();
        insta::assert_snapshot!(format!("{format:?}").to_lowercase(), rendered);
    }
    insta::assert_snapshot!(
        "annotations",
        github::annotations(&report, Path::new("sub"))
    );
    insta::assert_snapshot!("badge", svg::badge(&report.results[2], AWKWARD));
}

#[test]
fn stored_json_reads_back_whole() {
    let json = report().render(Format::Json).unwrap();
    assert_eq!(
        serde_json::from_str::<Report>(&json)
            .unwrap()
            .render(Format::Json)
            .unwrap(),
        json
    );
}

#[test]
fn merging_needs_each_shard_once() {
    let merge = |shards: &[&str]| {
        let part = |shard: &&str| {
            (
                Path::new("r.json"),
                Report::new(vec![row(shard, 1)], shard.parse().ok()),
            )
        };
        Report::merge(shards.iter().map(part).collect())
            .map(|merged| merged.results.len())
            .map_err(|error| error.to_string())
    };
    assert_eq!(merge(&["2/2", "1/2"]), Ok(2));
    assert!(
        merge(&["1/3"])
            .unwrap_err()
            .starts_with("missing shard 2/3, 3/3;")
    );
    assert_eq!(
        merge(&["1/2", "1/2"]).unwrap_err(),
        "r.json and r.json are both shard 1/2"
    );
    assert_eq!(
        merge(&["1/2", "2/3"]).unwrap_err(),
        "r.json is not one of 2 shards, as the others are"
    );
}
