//! Clang compares the types. The numbers that it computes become constant assertions in Rust, so
//! that nothing has to run on the target.

use crate::{
    oracle::Oracle,
    registry_text::words,
    sources::{self, Item, Kind},
};
use clbind_testkit::{cargo, package, root, run};
use std::{
    collections::BTreeSet,
    fs,
    path::{Path, PathBuf},
    process::Command,
};

/// Starts the table of numbers in the object file.
const MARK: u64 = 0x0123_4567_89AB_CDEF;

/// A compilation target, with the C and the Rust compiler that build for it.
pub struct Target {
    pub clang: PathBuf,
    pub triple: Option<&'static str>,
    /// The folder of `cargo` and `rustc`, unless they are the ones that run the test.
    pub rust: Option<PathBuf>,
}

/// The names that agree, or what the compilers said.
type Verdict = Result<BTreeSet<String>, String>;

/// A copy of the crate.
pub struct Subject {
    /// The line of a manifest that depends on it.
    pub dependency: String,
    /// The lines that bring all its names.
    pub imports: String,
    pub items: Vec<Item>,
}

/// One number: the initialiser that gives it in C, and its bits as a `u64` in Rust.
struct Number(String, String);

impl Target {
    pub fn host(clang: PathBuf) -> Self {
        Self { clang, triple: None, rust: None }
    }

    fn compile(&self, oracle: &Oracle, source: &str, flags: &[&str]) -> Result<Vec<u8>, String> {
        let folder = oracle.folder.path();
        fs::write(folder.join("check.c"), format!("#include <oracle.h>\n{source}")).unwrap();
        let mut clang = Command::new(&self.clang);
        clang.current_dir(folder).args(self.triple.map(|triple| format!("--target={triple}")));
        // Unless the compiler is GNU C, the headers drop the alignment that vectors have in OpenCL.
        clang.args(["-fgnuc-version=4.2.1", "-ffreestanding", "-w", "-ferror-limit=0"]);
        clang.args(["-I.", "check.c", "-o", "out"]);
        let ran = run(clang.args(flags));
        if ran.success { Ok(fs::read(folder.join("out")).unwrap()) } else { Err(ran.stderr) }
    }

    fn check_rust(&self, dependency: &str, source: &str) -> Result<(), String> {
        let project = package("abi", dependency, &[("src/lib.rs", source)]);
        let mut command = cargo(project.path());
        if let Some(folder) = &self.rust {
            command = Command::new(folder.join("cargo"));
            command
                .current_dir(&project)
                .env("RUSTC", folder.join("rustc"))
                .env("RUSTFLAGS", "-Dwarnings");
            command
                .env("CARGO_TARGET_DIR", root().join("target/oldest"))
                .env("CARGO_INCREMENTAL", "0");
        }
        let ran =
            run(command.arg("check").args(self.triple.map(|triple| format!("--target={triple}"))));
        if ran.success { Ok(()) } else { Err(ran.stderr) }
    }
}

impl Subject {
    pub fn read(folder: &Path, features: &[&str]) -> Self {
        let dependency = format!("clbind = {{ path = {folder:?}, features = {features:?} }}");
        Self {
            dependency,
            imports: "use clbind::sys::*;".to_owned(),
            items: sources::read(&folder.join("src/sys")),
        }
    }

    pub fn check_types(&self, oracle: &Oracle, target: &Target) -> Verdict {
        let declared = String::from_utf8(target.compile(oracle, "", &["-E", "-dD"])?).unwrap();
        let declared: BTreeSet<&str> = words(&declared).collect();
        // The type of a constant can be younger than the headers, which do not name it then.
        let aliases: String = self
            .items
            .iter()
            .filter_map(|item| match &item.kind {
                Kind::Alias(ty) if !declared.contains(item.name.as_str()) => {
                    Some(format!("#define {} {ty}\n", item.name))
                }
                _ => None,
            })
            .collect();
        let header = oracle.folder.path().join("aliases.h");
        fs::write(header, aliases).unwrap();
        let items = self.items.iter().filter(|item| {
            declared.contains(item.name.as_str()) && !oracle.other_revision.contains(&item.name)
        });
        let mut assertions = String::new();
        for item in items.clone() {
            for condition in conditions(item) {
                assertions += &format!("_Static_assert({condition}, \"wrong: {}\");\n", item.name);
            }
        }
        target.compile(oracle, &format!("#include <aliases.h>\n{assertions}"), &["-c"])?;
        Ok(items.map(|item| item.name.clone()).collect())
    }

    pub fn check(&self, oracle: &Oracle, target: &Target) -> Verdict {
        let names = self.check_types(oracle, target)?;
        let items = self.items.iter().filter(|item| names.contains(&item.name));
        let numbers: Vec<(&str, Number)> = items
            .flat_map(|item| numbers(item).into_iter().map(|number| (&*item.name, number)))
            .collect();
        let rows: String =
            numbers.iter().map(|(_, Number(c, _))| format!("{{ {c} }},\n")).collect();
        let table = format!(
            "#include <aliases.h>\nunion {{ uint64_t bits; double real; }} table[] = {{ {{ {MARK} }}, {rows} }};"
        );
        let object = target.compile(oracle, &table, &["-c"])?;
        let start = object.windows(8).position(|bytes| bytes == MARK.to_le_bytes()).unwrap() + 8;
        let values = object[start..]
            .chunks_exact(8)
            .map(|bytes| u64::from_le_bytes(bytes.try_into().unwrap()));
        assert!(values.len() >= numbers.len());
        let mut assertions = String::new();
        for ((name, Number(_, rust)), value) in numbers.iter().zip(values) {
            assertions +=
                &format!("const _: () = assert!({rust} == {value}, \"wrong: {name}\");\n");
        }
        target.check_rust(&self.dependency, &format!("{}\n{assertions}", self.imports))?;
        Ok(names)
    }

    /// The names that neither oracle has checked.
    pub fn unchecked(&self, checked: &[BTreeSet<String>; 2]) -> Vec<&str> {
        let names = self.items.iter().map(|item| item.name.as_str());
        names.filter(|name| !checked.iter().any(|known| known.contains(*name))).collect()
    }
}

fn is_real(ty: &str) -> bool {
    ty.ends_with("float") || ty.ends_with("double")
}

/// Rust adds an underscore to a keyword.
fn c_field(name: &str) -> &str {
    name.trim_end_matches('_')
}

fn conditions(Item { name, kind, .. }: &Item) -> Vec<String> {
    let same =
        |c: &str, rust: &str| format!("__builtin_types_compatible_p(__typeof__({c}), {rust})");
    match kind {
        Kind::Constant(ty) if is_real(ty) => vec![same(name, ty)],
        // The type holds the value.
        Kind::Constant(ty) => vec![format!("({ty})({name}) == ({name})")],
        Kind::Macro(_) => Vec::new(),
        Kind::Alias(ty) => vec![same(name, ty)],
        Kind::Handle => vec![format!(
            "__builtin_classify_type(({name})0) == __builtin_classify_type((void *)0)"
        )],
        Kind::Struct(fields) => fields
            .iter()
            .map(|(field, ty)| same(&format!("(({name} *)0)->{}", c_field(field)), ty))
            .collect(),
        Kind::Command(ty) => vec![same(&format!("&{name}"), ty)],
    }
}

fn numbers(Item { name, rust, kind }: &Item) -> Vec<Number> {
    let integer =
        |c: String, rust: String| Number(format!(".bits = {c}"), format!("{rust} as u64"));
    let layout = || {
        vec![
            integer(format!("sizeof({name})"), format!("size_of::<{rust}>()")),
            integer(format!("_Alignof({name})"), format!("align_of::<{rust}>()")),
        ]
    };
    match kind {
        Kind::Constant(_) if name == "CL_NAN" => {
            vec![integer(format!("__builtin_isnan({name})"), format!("{name}.is_nan()"))]
        }
        Kind::Constant(ty) if is_real(ty) => {
            vec![Number(format!(".real = {name}"), format!("({name} as f64).to_bits()"))]
        }
        Kind::Constant(ty) => vec![integer(format!("({ty})({name})"), name.clone())],
        Kind::Macro(arity) => [["3", "1", "4"], ["0x7EDCBA98", "0x7FF", "0x1FFF"]]
            .map(|arguments| arguments[..*arity].join(", "))
            .map(|arguments| {
                integer(format!("(uint32_t){name}({arguments})"), format!("{rust}({arguments})"))
            })
            .into(),
        Kind::Alias(_) | Kind::Handle => layout(),
        Kind::Struct(fields) => {
            let offset = |(field, _): &(String, String)| {
                integer(
                    format!("offsetof({name}, {})", c_field(field)),
                    format!("core::mem::offset_of!({rust}, {field})"),
                )
            };
            fields.iter().map(offset).chain(layout()).collect()
        }
        Kind::Command(_) => Vec::new(),
    }
}
