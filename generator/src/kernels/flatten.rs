//! Joins a source and its includes into one text, whose `#line` directives keep their names and lines.

use super::directives::{self, Directive, Kind};
use clang::Index;
use clbind_registry::{Diagnostic, Result, Source};
use std::{
    collections::HashMap,
    fs,
    path::{Path, PathBuf},
    rc::Rc,
};

/// Files can include each other many times over, so their size does not bound that of the result.
const MAX_BYTES: usize = 16 << 20;
/// clang's own limit.
const MAX_DEPTH: usize = 200;

/// The files that includes by a macro stand for, by the path and the line of the directive.
pub type Computed = HashMap<(String, usize), PathBuf>;

pub struct File {
    /// As it was found, for messages.
    pub path: PathBuf,
    /// Without the folders that differ from one machine to the next.
    name: String,
    text: String,
    directives: Vec<Directive>,
}

/// The text, once with each file's path and once with its name.
#[derive(Default)]
pub struct Flat {
    pub with_paths: String,
    pub with_names: String,
}

pub struct Flattener<'a> {
    index: &'a Index<'a>,
    folders: &'a [PathBuf],
    pub files: Vec<Rc<File>>,
    /// The place of each file, by its canonical path.
    places: HashMap<PathBuf, usize>,
    pub computed: Computed,
    /// The places of the files that are being included.
    open: Vec<usize>,
}

/// A file's name as `#line` takes it. Backslashes would be escapes there.
pub fn shown(path: &Path) -> String {
    let is_plain = |c: char| c != '"' && c != '?' && !c.is_control();
    path.to_string_lossy().replace('\\', "/").replace(|c| !is_plain(c), "_")
}

impl Flat {
    fn push(&mut self, text: &str) {
        self.with_paths.push_str(text);
        self.with_names.push_str(text);
    }

    fn go_to(&mut self, file: &File, line: usize) {
        self.with_paths += &format!("\n#line {line} \"{}\"\n", shown(&file.path));
        self.with_names += &format!("\n#line {line} \"{}\"\n", file.name);
    }
}

impl<'a> Flattener<'a> {
    pub fn new(index: &'a Index<'a>, folders: &'a [PathBuf]) -> Self {
        Self {
            index,
            folders,
            files: Vec::new(),
            places: HashMap::new(),
            computed: Computed::new(),
            open: Vec::new(),
        }
    }

    /// `head` comes first.
    pub fn flatten(&mut self, head: &str, path: &Path) -> Result<Flat> {
        let mut flat = Flat::default();
        flat.push(head);
        let place = self.load(path, Path::new(path.file_name().unwrap_or_default()))?;
        self.append(place, &mut flat)?;
        flat.push("\n");
        Ok(flat)
    }

    fn load(&mut self, path: &Path, name: &Path) -> Result<usize> {
        let identity = fs::canonicalize(path).unwrap_or_else(|_| path.to_owned());
        if let Some(place) = self.places.get(&identity) {
            return Ok(*place);
        }
        let source = Source::read(path)?;
        if let Some(offset) = source.text().find('\0') {
            return Err(source.location(offset).error("it has a NUL; save the file as UTF-8"));
        }
        let text =
            source.text().trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n");
        let directives = directives::find(self.index, &text)?;
        self.files.push(Rc::new(File {
            path: path.to_owned(),
            name: shown(name),
            text,
            directives,
        }));
        self.places.insert(identity, self.files.len() - 1);
        Ok(self.files.len() - 1)
    }

    /// The place of the file that a directive includes. One that is not found is left to the compilers.
    fn included(&mut self, file: &File, kind: &Kind, line: usize) -> Result<Option<usize>> {
        let beside = |path: &Path, name: &str| path.parent().unwrap_or(Path::new("")).join(name);
        let found = match kind {
            Kind::Include { name, is_quoted } => {
                let own = is_quoted
                    .then(|| (beside(&file.path, name), beside(Path::new(&file.name), name)));
                let further =
                    self.folders.iter().map(|folder| (folder.join(name), PathBuf::from(name)));
                own.into_iter().chain(further).find(|(path, _)| path.is_file())
            }
            _ => {
                let path = self.computed.get(&(shown(&file.path), line));
                path.map(|path| (path.clone(), path.file_name().unwrap_or_default().into()))
            }
        };
        found.map(|(path, name)| self.load(&path, &name)).transpose()
    }

    fn append(&mut self, place: usize, flat: &mut Flat) -> Result<()> {
        let file = self.files[place].clone();
        if flat.with_paths.len() > MAX_BYTES || self.open.len() > MAX_DEPTH {
            let path = file.path.display();
            return Err(Diagnostic::new(format!(
                "{path}: the includes pass the limit of {} MiB or {MAX_DEPTH} levels",
                MAX_BYTES >> 20
            )));
        }
        self.open.push(place);
        let is_once = file.directives.iter().any(|directive| matches!(directive.kind, Kind::Once));
        if is_once {
            flat.push(&format!(
                "\n#ifndef CLBIND_INCLUDED_{place}\n#define CLBIND_INCLUDED_{place}"
            ));
        }
        flat.go_to(&file, 1);
        let (mut copied, mut line, mut has_included) = (0, 1, false);
        for Directive { bytes, kind } in &file.directives {
            let [before, own] = [copied..bytes.start, bytes.clone()].map(|bytes| &file.text[bytes]);
            flat.push(before);
            let first_line = line + before.matches('\n').count();
            (copied, line) = (bytes.end, first_line + own.matches('\n').count());
            match kind {
                Kind::Once => {}
                Kind::BranchEnd if has_included => flat.push(own),
                Kind::BranchEnd => {
                    flat.push(own);
                    continue;
                }
                Kind::Include { .. } | Kind::ComputedInclude => {
                    match self.included(&file, kind, first_line)? {
                        // A file that includes itself has a guard, so the second time it is empty.
                        Some(inner) if self.open.contains(&inner) => {}
                        Some(inner) => self.append(inner, flat)?,
                        None => flat.push(own),
                    }
                }
            }
            has_included = true;
            flat.go_to(&file, line);
        }
        flat.push(&file.text[copied..]);
        if is_once {
            flat.push("\n\n#endif");
        }
        // The last line may end in a backslash.
        flat.push("\n");
        self.open.pop();
        Ok(())
    }
}
