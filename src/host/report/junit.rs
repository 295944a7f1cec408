//! The report for CI systems that read JUnit XML: a suite for each hole, a test for each solution.

use quick_junit::{NonSuccessKind, TestCase, TestCaseStatus, TestSuite};

use super::{Report, Row};
use crate::core::text::visible;

pub fn render(report: &Report) -> anyhow::Result<String> {
    let mut junit = quick_junit::Report::new("golf");
    for rows in report.results.chunk_by(|a, b| a.hole == b.hole) {
        let mut suite = TestSuite::new(visible(&rows[0].hole));
        suite.add_test_cases(rows.iter().map(test_case));
        junit.add_test_suite(suite);
    }
    Ok(junit.to_string()?)
}

fn test_case(row: &Row) -> TestCase {
    let status = row
        .failure()
        .map_or_else(TestCaseStatus::success, |(verdict, detail)| {
            let mut status = TestCaseStatus::non_success(NonSuccessKind::Failure);
            status
                .set_type(verdict.to_string())
                .set_message(detail.cause.lines().next().unwrap_or_default())
                .set_description(detail.plain());
            status
        });
    let mut case = TestCase::new(visible(&row.path), status);
    case.set_classname(visible(&row.hole));
    for (name, value) in [
        ("bytes", Some(row.bytes)),
        ("chars", Some(row.chars)),
        ("budget", row.budget),
        ("score", row.score),
    ] {
        case.add_properties(value.map(|value| (name.to_owned(), value.to_string())));
    }
    case
}
