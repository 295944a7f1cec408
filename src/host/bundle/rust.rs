//! Bundles a Rust program, with its package's crates if it lies in one.

use std::path::Path;

use anyhow::Result;

use super::cargo::{MANIFEST, Package};
use crate::core::bundle::Bundle;
use crate::core::shrink::Options;
use crate::host::files;
use crate::host::hole::{JudgeName, SourceFile};
use crate::host::toolchain::Toolchains;
use crate::lang::rust::Edition;
use crate::lang::rust::bundle::{Bundles, Crate, bundle};

/// Also gives the edition of the program's package.
pub fn of(
    file: &SourceFile,
    options: &Options,
    chosen: Option<Edition>,
    toolchains: &Toolchains,
) -> Result<(Bundle, Option<Edition>)> {
    let alone = Crate {
        root: file.path.clone(),
        edition: chosen.unwrap_or_default(),
        ..Crate::default()
    };
    let (crates, own) = match package_around(&file.path)? {
        Some(package) => package.crates(&file.path)?,
        None => (vec![alone], None),
    };
    let edition = chosen.or(own).unwrap_or_default();
    let read = |path: &Path| match path == file.path {
        true => Ok(file.code.clone()),
        false => files::read(path),
    };
    let Bundles { mut pruned, fuller } = bundle(&crates, &read, options, edition)?;

    // Names are followed without types, and without expanding macros, so rustc has the last word.
    let rustc = toolchains.rustc(edition, JudgeName::default().optimises_rust())?;
    let rustc = if options.library {
        rustc.for_library()
    } else {
        rustc
    };
    if rustc.build(pruned.code.as_bytes())?.is_err() {
        for (code, origins) in fuller {
            if rustc.build(code.as_bytes())?.is_ok() {
                (pruned.code, pruned.origins) = (code, origins);
                let remark = "a macro hides what is reached, so less is dropped";
                pruned.remarks.push((0, remark.to_owned()));
                break;
            }
        }
    }
    Ok((pruned, own))
}

fn package_around(file: &Path) -> Result<Option<Package>> {
    let file = std::path::absolute(file)?;
    let mut manifests = file.ancestors().skip(1).map(|folder| folder.join(MANIFEST));
    let Some(manifest) = manifests.find(|path| path.is_file()) else {
        return Ok(None);
    };
    // A stray file has no need of the package that it happens to lie in.
    let is_part = ["src", "examples"]
        .iter()
        .any(|it| file.starts_with(manifest.with_file_name(it)));
    match Package::at(&manifest) {
        Err(_) if !is_part => Ok(None),
        package => package.map(Some),
    }
}
