//! Failures as GitHub Actions annotations.

use std::path::Path;

use super::Report;
use crate::core::text::visible;

/// One workflow command for each failure. `root` is the project's folder within the repository.
pub fn annotations(report: &Report, root: &Path) -> String {
    let annotation = |(row, verdict, detail): (&super::Row, _, crate::host::judge::Detail)| {
        let file = property(&visible(
            root.join(&row.path).as_os_str().as_encoded_bytes(),
        ));
        format!(
            "::error file={file},title=golf {verdict}::{}\n",
            message(&detail.plain())
        )
    };
    report.failures().map(annotation).collect()
}

fn message(text: &str) -> String {
    text.replace('%', "%25")
        .replace('\r', "%0D")
        .replace('\n', "%0A")
}

fn property(text: &str) -> String {
    message(text).replace(':', "%3A").replace(',', "%2C")
}
