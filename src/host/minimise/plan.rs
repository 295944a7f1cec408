//! Which files `min` reads and writes, so that none is lost.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};

use crate::core::problem::Watcher;
use crate::core::source::Lang;
use crate::host::files;
use crate::lang::python::{Python, Version};

pub struct Task {
    pub source: PathBuf,
    /// `None` is standard output.
    pub destination: Option<PathBuf>,
}

impl Task {
    pub fn is_in_place(&self) -> bool {
        let destination = self.destination.as_deref().and_then(real);
        destination.is_some() && destination == real(&self.source)
    }
}

fn real(path: &Path) -> Option<PathBuf> {
    path.canonicalize().ok()
}

/// Pairs each source with its destination, and refuses any that would lose a file.
pub fn plan(inputs: &[PathBuf], output: Option<&Path>, watcher: &dyn Watcher) -> Result<Vec<Task>> {
    let names_folder =
        |path: &Path| path.is_dir() || path.as_os_str().as_encoded_bytes().ends_with(b"/");
    let folder = match (inputs, output) {
        ([file], output) if !file.is_dir() && !output.is_some_and(names_folder) => {
            return Ok(vec![Task {
                source: file.clone(),
                destination: output.map(Path::to_owned),
            }]);
        }
        (_, Some(folder)) => folder,
        (_, None) => bail!("several files or a folder need `-o DIR`"),
    };
    ensure!(
        !folder.is_file(),
        "-o {}: several files or a folder need a folder to go to",
        folder.display()
    );
    // Each source, its path under `folder`, and whether the user asked for it to be replaced.
    let mut pairs: Vec<(PathBuf, PathBuf, bool)> = Vec::new();
    for input in inputs {
        if input.is_dir() {
            let is_in_place = real(input) == real(folder);
            for path in sources_in(input, folder)? {
                let inside = path.strip_prefix(input)?.to_owned();
                pairs.push((path, inside, is_in_place));
            }
        } else {
            let name = input.file_name().unwrap_or_default();
            pairs.push((input.clone(), name.into(), false));
        }
    }
    let originals: HashMap<PathBuf, &PathBuf> = pairs
        .iter()
        .filter_map(|(path, ..)| Some((real(path)?, path)))
        .collect();
    let mut taken = HashMap::new();
    let mut tasks = Vec::new();
    for (source, inside, is_in_place) in &pairs {
        let destination = folder.join(inside);
        if let Some(input) = real(&destination).and_then(|real| originals.get(&real))
            && !is_in_place
        {
            bail!(
                "-o {} would overwrite the input {}; choose another folder",
                folder.display(),
                input.display()
            );
        }
        if leaves(folder, &destination) {
            watcher.warn(&format!(
                "{} is left as it is, since a link leads from it out of {}",
                destination.display(),
                folder.display()
            ));
            continue;
        }
        match taken.insert(real(&destination).unwrap_or(destination.clone()), source) {
            // Two names of one file.
            Some(other) if *is_in_place && real(other) == real(source) => {}
            Some(other) => bail!(
                "{} and {} would both be written to {}",
                other.display(),
                source.display(),
                destination.display()
            ),
            None => tasks.push(Task {
                source: source.clone(),
                destination: Some(destination),
            }),
        }
    }
    Ok(tasks)
}

fn sources_in(input: &Path, output: &Path) -> Result<Vec<PathBuf>> {
    // An output folder inside the input holds the results of an earlier run.
    let is_result = |path: &Path| {
        let mut above = path.ancestors().take_while(|above| *above != input);
        real(input) != real(output) && above.any(|above| real(above) == real(output))
    };
    let mut sources = files::walk(input)?;
    sources.retain(|path| matches!(Lang::of(path), Some(Lang::Py | Lang::Rs)) && !is_result(path));
    ensure!(
        !sources.is_empty(),
        "{}: there are no .py or .rs files in it",
        input.display()
    );
    Ok(sources)
}

/// Whether writing to `path`, which is spelt as if under `folder`, would write elsewhere.
fn leaves(folder: &Path, path: &Path) -> bool {
    real(folder)
        .zip(path.ancestors().find_map(real))
        .is_some_and(|(folder, existing)| !existing.starts_with(folder))
}

/// Why others may see into the file of `task`, which must then be treated as a library.
pub fn importer_of(task: &Task, tasks: &[Task]) -> Option<String> {
    let path = real(&task.source).filter(|_| Lang::of(&task.source) == Some(Lang::Py))?;
    let folder = path.parent()?;
    let module = path.file_stem()?.to_str()?;
    // A folder inside a package needs no `__init__.py` of its own.
    let is_package = |folder: &Path| folder.join("__init__.py").exists();
    if folder.ancestors().any(is_package) && module != "__main__" {
        return Some("it lies in a package".to_owned());
    }
    // What is replaced in place must also go on serving the files around it.
    let neighbours = task.is_in_place().then(|| files::entries(folder).ok());
    let others = (tasks.iter().map(|task| task.source.clone()))
        .chain(neighbours.flatten().into_iter().flatten());
    let name = regex::bytes::Regex::new(&format!(r"(?-u:\b){}", regex::escape(module))).ok()?;
    let python = Python::of(Version(u8::MAX));
    let imports = |other: &PathBuf| {
        Lang::of(other) == Some(Lang::Py)
            && files::read(other).is_ok_and(|code| {
                (name.is_match(&code) || !module.is_ascii())
                    && real(other).as_ref() != Some(&path)
                    && python.mentions_module(&code, module)
            })
    };
    let importer = others.into_iter().find(imports)?;
    Some(format!("{} imports it", files::name_of(&importer)))
}
