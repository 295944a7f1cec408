//! The shortest passing solutions of a hole in one language, by bytes and by characters.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::{Hole, Home, SourceFile};
use crate::core::source::{Lang, Score};
use crate::host::files;

pub struct Bests<'a> {
    hole: &'a Hole,
    lang: Lang,
    stored: Vec<SourceFile>,
    passes: &'a dyn Fn(&[u8]) -> Result<bool>,
}

impl<'a> Bests<'a> {
    /// Among the hole's solutions, but for the one that is being `edited`.
    pub fn of(
        hole: &'a Hole,
        lang: Lang,
        edited: &Path,
        passes: &'a dyn Fn(&[u8]) -> Result<bool>,
    ) -> Result<Self> {
        let mut stored = hole.solutions()?;
        for path in Self::places(hole, lang) {
            if path.is_file() && stored.iter().all(|file| file.path != path) {
                let code = files::read(&path)?;
                stored.push(SourceFile { path, lang, code });
            }
        }
        stored.retain(|file| file.lang == lang && !files::are_one(&file.path, edited));
        Ok(Self {
            hole,
            lang,
            stored,
            passes,
        })
    }

    /// Where bests are kept: by the hole's own score, and then by the other. A built-in hole has none.
    pub fn places(hole: &Hole, lang: Lang) -> Vec<PathBuf> {
        let names = scores(hole).map(|score| hole.best_name(lang, score));
        match &hole.home {
            Home::Folder(folder) => names.map(|name| folder.join("solutions").join(name)).into(),
            // Every task's solution is in one folder, and only bytes count.
            Home::ArcTask { task, .. } => {
                let root = task.ancestors().nth(2).unwrap_or(Path::new(""));
                vec![root.join(format!("solutions/best/{}.{lang}", hole.name))]
            }
            Home::Embedded(_) => Vec::new(),
        }
    }

    pub fn by(&self, score: Score) -> Result<Option<&SourceFile>> {
        let mut ranked: Vec<&SourceFile> = self.stored.iter().collect();
        ranked.sort_by_key(|file| score.of(&file.code));
        for file in ranked {
            if (self.passes)(&file.code)? {
                return Ok(Some(file));
            }
        }
        Ok(None)
    }

    /// Stores a passing attempt if it is shorter by either score than all that pass, and says where.
    pub fn keep(&self, code: &[u8]) -> Result<Option<PathBuf>> {
        let [own, other] = scores(self.hole);
        let places = Self::places(self.hole, self.lang);
        let (own_best, other_best) = (self.by(own)?, self.by(other)?);
        let beats = |best: Option<&SourceFile>, score: Score| {
            best.is_none_or(|best| score.of(code) < score.of(&best.code))
        };
        if !beats(own_best, own) {
            let place = places.get(1).filter(|_| beats(other_best, other));
            return place.map(|place| self.store(place, code)).transpose();
        }
        let Some(place) = places.first() else {
            return Ok(None);
        };
        let still_best = other_best.filter(|best| other.of(&best.code) < other.of(code));
        if let Some((best, other_place)) = still_best.zip(places.get(1))
            && best.path == *place
        {
            self.store(other_place, &best.code)?;
        }
        let kept = self.store(place, code)?;
        // One file now holds both records.
        if let Some(beaten) = places.get(1).filter(|_| still_best.is_none())
            && self.hole.budget_for(beaten, self.lang).is_none()
            && self.holds_a_pass(beaten)? == Some(true)
        {
            fs::remove_file(beaten)
                .with_context(|| format!("cannot remove {}", beaten.display()))?;
        }
        Ok(Some(kept))
    }

    /// What is there and no longer passes may be shorter and easily mended, so it becomes a backup.
    fn store(&self, place: &Path, code: &[u8]) -> Result<PathBuf> {
        if self.holds_a_pass(place)? == Some(false) {
            let mut backups = (1..).map(|number| place.with_added_extension(format!("~{number}~")));
            let backup = backups
                .find(|path| !path.exists())
                .expect("numbers never end");
            files::write(&backup, &files::read(place)?)?;
        }
        files::write(place, code)?;
        Ok(place.to_owned())
    }

    fn holds_a_pass(&self, place: &Path) -> Result<Option<bool>> {
        let file = self.stored.iter().find(|file| file.path == place);
        file.map(|file| (self.passes)(&file.code)).transpose()
    }
}

/// The hole's own score, and the other.
fn scores(hole: &Hole) -> [Score; 2] {
    match hole.manifest.score {
        Score::Bytes => [Score::Bytes, Score::Chars],
        Score::Chars => [Score::Chars, Score::Bytes],
    }
}
