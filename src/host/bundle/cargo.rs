//! Asks Cargo which crates a program is made of. Nothing is fetched, built or written.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use serde::Deserialize;

use crate::host::files;
use crate::host::process::{Command, Streams};
use crate::host::toolchain::on_path;
use crate::lang::rust::Edition;
use crate::lang::rust::bundle::{Crate, Dependency};

pub const MANIFEST: &str = "Cargo.toml";

#[derive(Deserialize)]
struct Metadata {
    packages: Vec<Package>,
}

#[derive(Clone, Deserialize)]
pub struct Package {
    name: String,
    version: String,
    description: Option<String>,
    authors: Vec<String>,
    manifest_path: PathBuf,
    default_run: Option<String>,
    targets: Vec<Target>,
    dependencies: Vec<Requirement>,
    features: BTreeMap<String, Vec<String>>,
}

#[derive(Clone, Deserialize)]
struct Target {
    name: String,
    kind: Vec<String>,
    src_path: PathBuf,
    edition: Edition,
}

#[derive(Clone, Deserialize)]
struct Requirement {
    name: String,
    rename: Option<String>,
    /// `None` for what the package itself needs, and not its tests or its build script.
    kind: Option<String>,
    path: Option<PathBuf>,
    optional: bool,
    uses_default_features: bool,
    features: Vec<String>,
}

impl Target {
    fn is(&self, kind: &str) -> bool {
        self.kind.iter().any(|own| own.ends_with(kind))
    }
}

impl Requirement {
    fn key(&self) -> &str {
        self.rename.as_ref().unwrap_or(&self.name)
    }
}

/// As a user would write it.
fn from_here(path: &Path) -> PathBuf {
    let here = std::env::current_dir().unwrap_or_default();
    path.strip_prefix(here).unwrap_or(path).to_owned()
}

impl Package {
    pub fn at(manifest: &Path) -> Result<Self> {
        let name = manifest.display();
        let cargo = on_path(Path::new("cargo")).with_context(|| {
            format!("{name}: `cargo` is needed to read it, and is not on the PATH")
        })?;
        let flags = [
            "metadata",
            "--format-version=1",
            "--no-deps",
            "--offline",
            "--manifest-path",
        ];
        let command = Command::trusted(cargo).args(flags).args([manifest]);
        let answer = command
            .run(&Streams::for_tool(b""))?
            .stdout_of(format!("{name}: cargo"))?;
        let Metadata { packages } = serde_json::from_slice(&answer)
            .with_context(|| format!("{name}: cannot read what `cargo metadata` says"))?;
        if let Some(own) = packages
            .iter()
            .find(|it| files::are_one(&it.manifest_path, manifest))
        {
            return Ok(own.clone());
        }
        let programs = packages
            .iter()
            .flat_map(|it| &it.targets)
            .filter(|it| it.is("bin"));
        match programs.collect::<Vec<_>>()[..] {
            [only] => Ok(packages
                .iter()
                .find(|it| it.target(&only.src_path).is_some())
                .unwrap_or(&packages[0])
                .clone()),
            ref programs => bail!("{name}: this is a workspace; {}", name_one(programs)),
        }
    }

    fn target(&self, file: &Path) -> Option<&Target> {
        self.targets
            .iter()
            .find(|it| files::are_one(&it.src_path, file))
    }

    fn library(&self) -> Option<&Target> {
        self.targets
            .iter()
            .find(|it| it.is("lib") || it.is("proc-macro"))
    }

    /// What `cargo run` would run, or else the library.
    pub fn entry(&self) -> Result<PathBuf> {
        let is_default = |it: &&Target| {
            self.default_run
                .as_ref()
                .is_none_or(|name| *name == it.name)
        };
        let programs: Vec<_> = self
            .targets
            .iter()
            .filter(|it| it.is("bin"))
            .filter(is_default)
            .collect();
        match (&programs[..], self.library()) {
            (&[only], _) | ([], Some(only)) => Ok(from_here(&only.src_path)),
            _ => bail!(
                "{}: {}",
                from_here(&self.manifest_path).display(),
                name_one(&programs)
            ),
        }
    }

    /// `wanted`, with what those turn on: features, `dep:name`, and `name/feature`.
    fn enabled(&self, wanted: &BTreeSet<String>) -> BTreeSet<String> {
        let mut enabled = BTreeSet::new();
        let mut queue: Vec<String> = wanted.iter().cloned().collect();
        while let Some(feature) = queue.pop() {
            if let Some((name, _)) = feature.split_once('/').filter(|it| !it.0.ends_with('?')) {
                queue.extend([format!("dep:{name}")]);
                queue.extend(self.features.contains_key(name).then(|| name.to_owned()));
            }
            if enabled.insert(feature.clone()) {
                queue.extend(self.features.get(&feature).into_iter().flatten().cloned());
            }
        }
        enabled
    }

    fn to_crate(&self, target: Option<&Target>, features: BTreeSet<String>) -> Crate {
        let folder = self.manifest_path.parent().unwrap_or(Path::new(""));
        let name = target.map_or(&self.name, |it| &it.name);
        let mut numbers = self.version.split(['.', '-', '+']).map(String::from);
        let variables = [
            ("PKG_NAME", self.name.clone()),
            ("PKG_VERSION", self.version.clone()),
            ("PKG_VERSION_MAJOR", numbers.next().unwrap_or_default()),
            ("PKG_VERSION_MINOR", numbers.next().unwrap_or_default()),
            ("PKG_VERSION_PATCH", numbers.next().unwrap_or_default()),
            (
                "PKG_DESCRIPTION",
                self.description.clone().unwrap_or_default(),
            ),
            ("PKG_AUTHORS", self.authors.join(":")),
            ("CRATE_NAME", name.replace('-', "_")),
            ("BIN_NAME", name.clone()),
            ("MANIFEST_DIR", folder.display().to_string()),
        ];
        Crate {
            name: name.replace('-', "_"),
            root: target.map(|it| from_here(&it.src_path)).unwrap_or_default(),
            edition: target.map(|it| it.edition).unwrap_or_default(),
            features: Some(features),
            variables: variables
                .map(|(name, value)| (format!("CARGO_{name}"), value))
                .into(),
            has_build_script: self.targets.iter().any(|it| it.is("custom-build")),
            dependencies: BTreeMap::new(),
        }
    }

    /// The crate that starts at `file`, and those that it can use. Also its edition, if it is one
    /// of the package's targets and not a stray file.
    pub fn crates(&self, file: &Path) -> Result<(Vec<Crate>, Option<Edition>)> {
        let target = self.target(file);
        let is_example = target.is_some_and(|it| !it.is("bin") && !it.is("lib"));
        // The library of the package at index `n` is crate `n + 1`.
        let mut packages = vec![(self.clone(), BTreeSet::from(["default".to_owned()]))];
        let mut links: Vec<BTreeMap<String, Dependency>> = Vec::new();
        loop {
            let known: usize = packages.iter().map(|it| 1 + it.1.len()).sum();
            links.clear();
            for index in 0..packages.len() {
                links.push(link(&mut packages, index, index == 0 && is_example)?);
            }
            if known == packages.iter().map(|it| 1 + it.1.len()).sum::<usize>() {
                break;
            }
        }
        let library = |((package, wanted), dependencies): (&(Package, _), _)| Crate {
            dependencies,
            ..package.to_crate(package.library(), package.enabled(wanted))
        };
        let mut crates: Vec<Crate> = packages.iter().zip(links).map(library).collect();
        let mut program = Crate {
            root: file.to_owned(),
            dependencies: crates[0].dependencies.clone(),
            ..self.to_crate(target, self.enabled(&packages[0].1))
        };
        if let Some(own) = self
            .library()
            .filter(|it| !files::are_one(&it.src_path, file))
        {
            program
                .dependencies
                .insert(crates[0].name.clone(), dependency(own, 0));
        }
        crates.insert(0, program);
        Ok((crates, target.map(|it| it.edition)))
    }
}

fn dependency(library: &Target, package: usize) -> Dependency {
    match library.is("proc-macro") {
        true => Dependency::ProceduralMacro,
        false => Dependency::Bundled(package + 1),
    }
}

/// The dependencies of one package. Those on a path are added to `packages`, with their features.
fn link(
    packages: &mut Vec<(Package, BTreeSet<String>)>,
    index: usize,
    with_dev: bool,
) -> Result<BTreeMap<String, Dependency>> {
    let package = packages[index].0.clone();
    let enabled = package.enabled(&packages[index].1);
    let mut links = BTreeMap::new();
    for requirement in &package.dependencies {
        let key = requirement.key();
        if !requirement
            .kind
            .as_ref()
            .is_none_or(|kind| kind == "dev" && with_dev)
            || requirement.optional && !enabled.contains(&format!("dep:{key}"))
        {
            continue;
        }
        let Some(manifest) = requirement.path.as_ref().map(|path| path.join(MANIFEST)) else {
            links.insert(key.replace('-', "_"), Dependency::Outside);
            continue;
        };
        let known = packages
            .iter()
            .position(|it| files::are_one(&it.0.manifest_path, &manifest));
        let other = known.unwrap_or(packages.len());
        if known.is_none() {
            packages.push((Package::at(&from_here(&manifest))?, BTreeSet::new()));
        }
        let (dependency_package, wanted) = &mut packages[other];
        wanted.extend(requirement.features.iter().cloned());
        wanted.extend(
            requirement
                .uses_default_features
                .then(|| "default".to_owned()),
        );
        let passed_on = enabled.iter().filter_map(|it| it.split_once('/'));
        wanted.extend(
            passed_on
                .filter(|it| it.0.trim_end_matches('?') == key)
                .map(|it| it.1.to_owned()),
        );
        if let Some(library) = dependency_package.library() {
            let name = requirement.rename.as_ref().unwrap_or(&library.name);
            links.insert(name.replace('-', "_"), dependency(library, other));
        }
    }
    Ok(links)
}

fn name_one(programs: &[&Target]) -> String {
    let paths = programs
        .iter()
        .take(5)
        .map(|it| from_here(&it.src_path).display().to_string());
    match paths.collect::<Vec<_>>().join(", ").as_str() {
        "" => "name the file that the program starts from".to_owned(),
        paths => format!("name the program to bundle, such as {paths}"),
    }
}
