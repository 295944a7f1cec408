//! What `min` does before and after shrinking, so that the result suits the place where it will run.

mod header;

use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};

use crate::core::bundle::Bundle;
use crate::core::problem::Watcher;
use crate::core::rule::RuleId;
use crate::core::search::Polished;
use crate::core::shrink::Options;
use crate::core::source::{Lang, SourceError, decode_text};
use crate::host::hole::SourceFile;
use crate::host::toolchain::Toolchains;
use crate::host::{bundle, files};
use crate::lang::python::micro::{self, Doubts};
use crate::lang::python::{self, Version, target};
use crate::lang::rust::{self, Edition};

const KEEP_HEADER: RuleId = RuleId::safe("keep-header");

#[derive(Clone, Copy)]
pub struct Delivery<'a> {
    pub bundle: bool,
    pub library: bool,
    pub keep: &'a [String],
    pub keep_header: bool,
    pub target: Option<Version>,
    pub no_warnings: bool,
    pub edition: Option<Edition>,
    pub effort: u32,
    pub skipped: &'a [String],
}

/// A file that is ready to be shrunk.
pub struct Parcel<'a> {
    delivery: Delivery<'a>,
    toolchains: &'a Toolchains,
    pub file: SourceFile,
    /// Of all the files that went into it.
    pub size: usize,
    /// That of its Cargo package.
    pub edition: Option<Edition>,
    pub header: Header,
    bundle: Option<Bundle>,
    /// The names of a bundled library's own file, which are all that importers can see.
    exports: Option<Vec<String>>,
    /// The source draws no warning, so neither may a result.
    is_calm: bool,
    /// What the source does that MicroPython may lack, if that is the target.
    doubts: Option<Doubts>,
}

#[derive(Clone)]
pub struct Header(String, Lang);

impl Header {
    pub fn above(&self, code: &[u8]) -> Vec<u8> {
        header::above(&self.0, code, self.1)
    }
}

impl<'a> Delivery<'a> {
    /// Under `--bundle`, a project stands for the file that it starts from.
    pub fn inputs(self, given: &[PathBuf]) -> Result<Vec<PathBuf>> {
        let entry = |path: &PathBuf| match self.bundle {
            true => bundle::entry(path),
            false => Ok(path.clone()),
        };
        given.iter().map(entry).collect()
    }

    pub fn prepare(
        self,
        file: SourceFile,
        destination: Option<&Path>,
        toolchains: &'a Toolchains,
        watcher: &dyn Watcher,
    ) -> Result<Parcel<'a>> {
        let mut parcel = Parcel {
            delivery: self,
            toolchains,
            size: file.code.len(),
            edition: None,
            header: Header(String::new(), file.lang),
            file,
            bundle: None,
            exports: None,
            is_calm: false,
            doubts: None,
        };
        parcel.check_kept_names()?;
        if self.bundle {
            parcel.gather(watcher)?;
            destination.map_or(Ok(()), |path| parcel.check_destination(path))?;
        }
        if self.keep_header {
            parcel.read_headers()?;
        }
        if parcel.file.lang == Lang::Py {
            parcel.respell(watcher)?;
        }
        Ok(parcel)
    }
}

impl Parcel<'_> {
    fn in_utf8(&self) -> Result<Vec<u8>> {
        let SourceFile { path, lang, code } = &self.file;
        match lang {
            Lang::Py => self.toolchains.python_in_utf8(path, code),
            _ => Ok(code.clone()),
        }
    }

    fn check_kept_names(&self) -> Result<()> {
        if self.delivery.keep.is_empty() {
            return Ok(());
        }
        let code = self.in_utf8()?;
        let names = match self.file.lang {
            Lang::Py => python::bundle::globals(&code),
            Lang::Rs => rust::bundle::item_names(&code, self.delivery.edition.unwrap_or_default()),
            Lang::Other(_) => None,
        };
        // Where the names are not known, the shrinker tells of a fault or keeps them all.
        let Some(names) = names else {
            return Ok(());
        };
        let Some(missing) = self.delivery.keep.iter().find(|it| !names.contains(it)) else {
            return Ok(());
        };
        let last_part = missing.rsplit(['.', ':']).next().unwrap_or(missing);
        let likeness = |name: &&String| (strsim::jaro_winkler(name, last_part) * 100.0) as u32;
        let nearest = names.iter().filter(|it| likeness(it) > 80);
        let hint = nearest.max_by_key(likeness);
        bail!(
            "{}: --keep {missing}: the file defines no such name{}",
            self.file.path.display(),
            hint.map_or(String::new(), |name| format!("; did you mean `{name}`?"))
        )
    }

    fn gather(&mut self, watcher: &dyn Watcher) -> Result<()> {
        let options = self.adapt(Options {
            effort: self.delivery.effort,
            skipped: self.delivery.skipped.to_vec(),
            ..Options::default()
        });
        let (file, toolchains) = (&self.file, self.toolchains);
        let bundle;
        match file.lang {
            Lang::Py => {
                let installed = toolchains.python()?.version;
                let request = python::bundle::Request {
                    version: self
                        .delivery
                        .target
                        .map_or(installed, |it| it.min(installed)),
                    options: &options,
                };
                (bundle, self.exports) = bundle::python::of(file, &request, toolchains)?;
            }
            Lang::Rs => {
                let chosen = self.delivery.edition;
                (bundle, self.edition) = bundle::rust::of(file, &options, chosen, toolchains)?;
            }
            _ => bail!(
                "{}: --bundle is only for Python and Rust",
                file.path.display()
            ),
        }
        for (place, gap) in &bundle.gaps {
            watcher.warn(&format!("{}: {gap}", bundle.sources.name(*place)));
        }
        if bundle.code.is_empty() {
            return Ok(());
        }
        let others = bundle.sources.0.iter().skip(1);
        self.size += others.map(|source| source.text.len()).sum::<usize>();
        self.file.code = bundle.code.clone().into();
        self.bundle = Some(bundle);
        Ok(())
    }

    /// Each bundled file may have a licence of its own.
    fn read_headers(&mut self) -> Result<()> {
        let Header(all, lang) = &mut self.header.clone();
        let own = self.in_utf8()?;
        let own = match lang {
            Lang::Py => python::bundle::text_of(&own),
            _ => decode_text(&own),
        };
        let own = own.map_err(|error| error.in_file(&self.file.path))?;
        let texts = match &self.bundle {
            Some(bundle) => bundle.sources.0.iter().map(|it| &it.text).collect(),
            None => vec![&own],
        };
        for header in texts.into_iter().map(|text| header::of(text, *lang)) {
            if !all.contains(&header) {
                *all += &header;
            }
        }
        self.header.0 = all.clone();
        Ok(())
    }

    /// A result may be the source itself, so that must suit the target too.
    fn respell(&mut self, watcher: &dyn Watcher) -> Result<()> {
        if let Some(version) = self.delivery.target {
            match target::respelt_for(version, &self.in_utf8()?) {
                Ok(Some(code)) => self.file.code = code,
                Ok(None) => {}
                Err(error) => bail!("{}", self.locate(&error)),
            }
        }
        if self.delivery.target == Some(Version::MICRO) {
            let code = target::without_warnings(&self.in_utf8()?);
            let short = micro::with_short_constants(&code, &self.adapt(Options::default()));
            self.file.code = short.unwrap_or(code);
            self.doubts = Doubts::of(&self.file.code);
        }
        if self.delivery.no_warnings {
            self.file.code = target::without_warnings(&self.file.code);
            let warning = self.toolchains.python()?.warning(&self.file.code)?;
            self.is_calm = warning.is_none();
            if let Some(warning) = warning.filter(|_| self.compiles()) {
                let warning = self.locate(&warning);
                watcher.warn(&format!("{warning}; no spelling avoids this warning"));
            }
        }
        Ok(())
    }

    fn compiles(&self) -> bool {
        let python = self.toolchains.python();
        matches!(
            python.and_then(|it| it.syntax_error(&self.file.code)),
            Ok(None)
        )
    }

    pub fn adapt(&self, options: Options) -> Options {
        let Delivery { keep, library, .. } = self.delivery;
        let is_root = |name| self.file.path.ends_with(name);
        let is_package = self.delivery.bundle && (is_root("__init__.py") || is_root("lib.rs"));
        let is_library = library || options.library || is_package && keep.is_empty();
        Options {
            library: is_library || !keep.is_empty(),
            exports_only_entry_points: !is_library && !keep.is_empty() || self.exports.is_some(),
            entry_points: self.exports.as_deref().unwrap_or(keep).to_vec(),
            no_warnings: self.delivery.no_warnings,
            runs_on_later_versions: self.delivery.target.is_some(),
            ..options
        }
    }

    /// Whether a candidate suits the place where it will run.
    pub fn admits(&self, code: &[u8]) -> Result<bool> {
        let adds_none = |own: &Doubts| Doubts::of(code).is_some_and(|it| own.allow(&it));
        Ok(self.doubts.as_ref().is_none_or(adds_none)
            && (!self.is_calm || self.toolchains.python()?.warning(code)?.is_none()))
    }

    pub fn finish(&self, polished: &mut Polished) {
        // The import hook is none of the user's code.
        let cautions = &mut polished.shrunk.cautions;
        cautions.retain(|it| self.bundle.is_none() || !it.message.contains("_frozen_importlib"));
        let code = self.header.above(polished.code());
        match &mut polished.packed {
            Some((_, packed)) => *packed = code,
            None if code.len() > polished.shrunk.code.len() => {
                let cost = code.len() - polished.shrunk.code.len();
                polished.shrunk.credit(KEEP_HEADER, -cost.cast_signed());
                polished.shrunk.code = code;
            }
            None => {}
        }
    }

    /// Refuses to lose a module by writing the bundle over it.
    fn check_destination(&self, destination: &Path) -> Result<()> {
        let sources = self.bundle.iter().flat_map(|it| &it.sources.0[1..]);
        for source in sources {
            ensure!(
                !files::are_one(&source.path, destination),
                "-o {} would overwrite a file of the bundle; choose another",
                destination.display()
            );
        }
        Ok(())
    }

    /// A message about a place in the file, under the name and line that the user knows.
    pub fn locate(&self, error: &SourceError) -> String {
        match &self.bundle {
            Some(bundle) => {
                let origin = bundle.origin(error.line, error.column);
                format!("{origin}: {}", error.message)
            }
            None => format!("{}:{error}", self.file.path.display()),
        }
    }

    /// The same for each place that an error names.
    pub fn relocate(&self, error: anyhow::Error) -> anyhow::Error {
        let name = regex::escape(&self.file.path.display().to_string());
        let place = regex::Regex::new(&format!(r"{name}:(\d+):(\d+)"));
        let (Some(bundle), Ok(place)) = (&self.bundle, place) else {
            return error;
        };
        let message = format!("{error:#}");
        let moved = place.replace_all(&message, |found: &regex::Captures| {
            let number = |index: usize| found[index].parse().unwrap_or(1);
            bundle.origin(number(1), number(2))
        });
        anyhow::anyhow!("{moved}")
    }

    /// What the user should know of a result, each line with its file.
    pub fn remarks(&self, polished: &Polished) -> Vec<String> {
        let mut remarks = Vec::new();
        if let Some(bundle) = &self.bundle {
            let located =
                |(at, remark): &(_, String)| format!("{}: {remark}", bundle.sources.name(*at));
            remarks.extend(bundle.remarks.iter().map(located));
        }
        remarks.extend(self.newer_python(polished));
        remarks
    }

    fn newer_python(&self, polished: &Polished) -> Option<String> {
        let is_cpython = self.file.lang == Lang::Py && self.delivery.target != Some(Version::MICRO);
        if !is_cpython || polished.shrunk.surely_portable {
            return None;
        }
        let needed =
            target::oldest(&polished.shrunk.code).filter(|&version| version > Version(8))?;
        let source = target::oldest(&self.in_utf8().ok()?).filter(|&version| version < needed)?;
        Some(format!(
            "{}: the result needs {needed}, and the source only 3.{1}; --target 3.{1} keeps that",
            self.file.path.display(),
            source.0
        ))
    }
}
