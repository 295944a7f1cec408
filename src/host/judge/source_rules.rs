//! What a judge demands of a solution's text.

use crate::core::source::{Lang, SourceError};
use crate::core::text::visible;
use crate::host::hole::{JudgeName, Rules};

const CODE_GOLF_SIZE_LIMIT: usize = 128 << 10;

pub fn objection(rules: &Rules, lang: Lang, code: &[u8]) -> Option<String> {
    let at = |offset: usize, what: &str| {
        Some(format!(
            "line {}: {what}",
            SourceError::at(code, offset, "").line
        ))
    };
    if rules.judge == JudgeName::CodeGolf {
        if let Err(error) = std::str::from_utf8(code) {
            return at(error.valid_up_to(), "code.golf takes only UTF-8");
        }
        if let Some(offset) = code.iter().position(|&byte| byte == 0) {
            return at(offset, "code.golf takes no NUL");
        }
        if code.len() >= CODE_GOLF_SIZE_LIMIT {
            return Some("code.golf takes only solutions under 128 KiB".to_owned());
        }
    }
    let mut patterns = rules
        .forbid
        .iter()
        .filter(|(applies_to, _)| *applies_to == lang);
    let (pattern, found) =
        patterns.find_map(|(_, pattern)| Some((pattern, pattern.find(code)?)))?;
    at(
        found.start(),
        &format!(
            "`{}` matches the forbidden pattern `{pattern}`",
            visible(&found.as_bytes()[..found.len().min(40)])
        ),
    )
}
