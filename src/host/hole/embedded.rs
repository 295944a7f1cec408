//! The two holes that are built into the binary.

macro_rules! hole {
    ($name:literal: $($file:literal),* $(,)?) => {
        ($name, &[$(($file, include_bytes!(concat!("../../../golf/", $name, "/", $file)))),*])
    };
}

/// Each file's path in its hole, and its contents.
pub type Files = &'static [(&'static str, &'static [u8])];

pub const HOLES: [(&str, Files); 2] = [
    hole!("2048":
        "hole.toml",
        "solutions/generated.py",
        "solutions/generated.rs",
        "solutions/packed.py",
        "templates/pairs.py",
        "templates/repeats.py",
        "templates/sweep.rs",
    ),
    hole!("2048-post":
        "hole.toml",
        "solutions/generated.py",
        "solutions/generated.rs",
        "templates/pairs.py",
        "templates/sweep.rs",
    ),
];

#[cfg(test)]
mod tests {
    use std::path::Path;

    use super::*;
    use crate::host::files;

    #[test]
    fn every_file_of_the_built_in_holes_is_embedded() {
        for (name, embedded) in HOLES {
            let folder = Path::new(env!("CARGO_MANIFEST_DIR"))
                .join("golf")
                .join(name);
            let mut on_disk = files::walk(&folder).unwrap();
            on_disk.retain(|path| !path.ends_with("README.md"));
            assert_eq!(
                embedded
                    .iter()
                    .map(|(path, _)| folder.join(path))
                    .collect::<Vec<_>>(),
                on_disk
            );
        }
    }
}
