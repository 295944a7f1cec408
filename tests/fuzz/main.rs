//! A short, seeded run of fuzz.py.

use std::process::Command;

#[test]
fn random_programs_behave_the_same_after_shrinking() {
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fuzz/fuzz.py");
    let done = Command::new("python3")
        .args([
            "-B",
            script,
            env!("CARGO_BIN_EXE_golf"),
            "0",
            "20",
            "--shown",
            "1",
        ])
        .output()
        .expect("python3 is on the PATH");
    let report = String::from_utf8_lossy(&done.stdout);
    assert!(
        done.status.success(),
        "{report}{}",
        String::from_utf8_lossy(&done.stderr)
    );
    assert_eq!(report, "0 of 20 programs differ\n");
}
