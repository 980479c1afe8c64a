//! Gives a program an ICD loader that loads layers, and finds out why a program did not load one.

use crate::output::print_message;
use clbind::owned::icd;
use std::{
    collections::BTreeSet,
    env,
    ffi::OsStr,
    fs,
    io::{self, Read},
    os::unix::fs::symlink,
    path::{Path, PathBuf},
    process::Command,
};

const NAME: &str = "libOpenCL.so.1";
const FILENAMES: &str = "OCL_ICD_FILENAMES";
const SYSTEM_VENDORS: &str = "/etc/OpenCL/vendors";
const INSTALL: &str = "Install ocl-icd 2.3.0 or later: the package ocl-icd-libopencl1 on Debian and Ubuntu, or ocl-icd on \
                       Fedora, Arch and conda-forge.";

/// Whether the loader at `path` supports layers. One that does contains the string `OPENCL_LAYERS`.
pub fn knows_layers(path: &Path) -> bool {
    mentions(path, "OPENCL_LAYERS")
}

fn mentions(library: &Path, variable: &str) -> bool {
    fs::read(library).is_ok_and(|bytes| String::from_utf8_lossy(&bytes).contains(variable))
}

/// The loader that a program gets if it leaves the search to the system.
pub fn default_loader() -> Option<PathBuf> {
    let _library = clbind::Library::open().ok()?;
    icd::loader()
}

/// The loaders in `text`, which has a path at the end of some lines, as `ldd`, `ldconfig` and a memory map do.
fn loaders_in(text: &[u8]) -> Vec<PathBuf> {
    let text = String::from_utf8_lossy(text);
    let paths = text.lines().filter_map(|line| line[line.find('/')?..].split(" (0x").next());
    paths.map(PathBuf::from).filter(|path| name_starts_with(path, "libOpenCL")).collect()
}

fn loaders_listed_by(command: &mut Command) -> Vec<PathBuf> {
    command.output().map(|output| loaders_in(&output.stdout)).unwrap_or_default()
}

fn folders(variable: &str) -> Vec<PathBuf> {
    env::var_os(variable).map(|all| env::split_paths(&all).collect()).unwrap_or_default()
}

/// The file that starting `program` runs.
fn located(program: &Path) -> Option<PathBuf> {
    match program.parent().is_some_and(|folder| folder != "") {
        true => Some(program.to_owned()),
        false => folders("PATH").into_iter().map(|own| own.join(program)).find(|own| own.is_file()),
    }
}

/// The loader that `program` is linked to, or that is preloaded into it.
fn linked_loader(program: &Path) -> Option<PathBuf> {
    loaders_listed_by(Command::new("ldd").arg("--").arg(program)).into_iter().next()
}

fn entries(folder: PathBuf) -> impl Iterator<Item = PathBuf> {
    fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path())
}

fn name_starts_with(path: &Path, start: &str) -> bool {
    path.file_name().is_some_and(|name| name.to_string_lossy().starts_with(start))
}

/// A loader without layers that a wheel has brought into the Python environment of `program`, which must be an
/// interpreter or a script. Outside a virtual environment, that includes the wheels of `pip install --user`.
fn old_wheel_loader(program: &Path) -> Option<PathBuf> {
    let mut start = [0; 2];
    fs::File::open(program).ok()?.read_exact(&mut start).ok()?;
    if !name_starts_with(program, "python") && start != *b"#!" {
        return None;
    }
    let prefix = program.parent()?.join("..");
    let of_user = env::var_os("PYTHONUSERBASE").map(PathBuf::from);
    let of_user = of_user.or_else(|| Some(env::home_dir()?.join(".local")));
    let of_user = of_user.filter(|_| !prefix.join("pyvenv.cfg").exists());
    let prefixes = [prefix].into_iter().chain(of_user);
    let libraries = prefixes.flat_map(|prefix| entries(prefix.join("lib")));
    let pythons = libraries.filter(|path| name_starts_with(path, "python"));
    let packages = pythons.flat_map(|python| entries(python.join("site-packages")));
    // auditwheel puts a wheel's libraries beside its package, and formerly put them inside.
    let is_beside = |path: &Path| path.extension().is_some_and(|end| end == "libs");
    let folders = packages.map(|path| if is_beside(&path) { path } else { path.join(".libs") });
    let is_old_loader = |path: &PathBuf| name_starts_with(path, "libOpenCL") && !knows_layers(path);
    fs::canonicalize(folders.flat_map(entries).find(is_old_loader)?).ok()
}

/// A loader of this machine that supports layers, and is for the same processor as `own`.
pub fn better_loader(own: &Path) -> Option<PathBuf> {
    // These bytes of an ELF header are its class and its machine.
    let processor =
        |path: &Path| fs::read(path).ok().and_then(|bytes| Some([*bytes.get(4)?, *bytes.get(18)?]));
    let wanted = processor(own);
    let on_path = folders("LD_LIBRARY_PATH").into_iter().map(|folder| folder.join(NAME));
    let cached = loaders_listed_by(Command::new("/sbin/ldconfig").arg("-p"));
    let of_conda = folders("CONDA_PREFIX").into_iter().map(|prefix| prefix.join("lib").join(NAME));
    let mut all = on_path.chain(cached).chain(of_conda);
    std::path::absolute(all.find(|path| knows_layers(path) && processor(path) == wanted)?).ok()
}

/// If the loader of the program of `command` cannot load layers, gives it one that can. `folder` gets links to that.
pub fn replace(command: &mut Command, folder: &Path) -> io::Result<()> {
    let program = located(Path::new(command.get_program()));
    let linked = program.and_then(|path| linked_loader(&path).or_else(|| old_wheel_loader(&path)));
    let own = linked.clone().or_else(default_loader).filter(|own| !knows_layers(own));
    let Some((better, own)) = own.and_then(|own| Some((better_loader(&own)?, own))) else {
        return Ok(());
    };
    // A folder of its own, so that no other library comes from the loader's.
    let links = folder.join("loader");
    fs::create_dir(&links)?;
    [NAME, "libOpenCL.so"].into_iter().try_for_each(|name| symlink(&better, links.join(name)))?;
    let mut put_first = |variable, path: &Path| {
        let rest = env::var_os(variable).filter(|rest| !rest.is_empty());
        let paths = Vec::from_iter([path.into()].into_iter().chain(rest));
        command.env(variable, paths.join(OsStr::new(":")));
    };
    put_first("LD_LIBRARY_PATH", &links);
    // A program or a wheel that is linked to a loader may name its folder, which then comes before that variable.
    if linked.is_some() {
        put_first("LD_PRELOAD", &links.join(NAME));
    }
    if let Some(vendors) = same_drivers(&better, folder)? {
        command.env("OCL_ICD_VENDORS", vendors);
    }
    print_message(format_args!(
        "{} cannot load layers, so the program gets {}",
        own.display(),
        better.display()
    ));
    Ok(())
}

/// The value of `OCL_ICD_VENDORS` with which `loader` finds the drivers that the program's own would have found.
fn same_drivers(loader: &Path, folder: &Path) -> io::Result<Option<PathBuf>> {
    // conda's loader would look only at its own drivers.
    let system = Some(PathBuf::from(SYSTEM_VENDORS)).filter(|path| path.is_dir());
    let (vendors, named) =
        (env::var_os("OCL_ICD_VENDORS").map(PathBuf::from).or(system), folders(FILENAMES));
    if named.is_empty() || mentions(loader, FILENAMES) {
        return Ok(vendors);
    }
    // ocl-icd ignores that variable, so each of its drivers gets a file beside copies of the others.
    let all = folder.join("vendors");
    fs::create_dir(&all)?;
    for file in vendors.into_iter().flat_map(entries) {
        let library = fs::read(&file).unwrap_or_default();
        // It would list a driver twice.
        if named.iter().all(|own| own.as_os_str().as_encoded_bytes() != library.trim_ascii()) {
            fs::write(all.join(file.file_name().unwrap_or_default()), library)?;
        }
    }
    for (number, library) in named.iter().enumerate() {
        let file = all.join(format!("{FILENAMES}-{number}.icd"));
        fs::write(file, library.as_os_str().as_encoded_bytes())?;
    }
    Ok(Some(all))
}

/// The paths of the ICD loaders that were seen in a program's memory map.
#[derive(Default)]
pub struct Loaders(BTreeSet<PathBuf>);

impl Loaders {
    /// Notes the loaders of a process and of its descendants, since a script may start the real program.
    pub fn scan_process(&mut self, process: u32) {
        let read = |file: &str| fs::read(format!("/proc/{process}/{file}")).unwrap_or_default();
        let (maps, children) = (read("maps"), read(&format!("task/{process}/children")));
        self.0.extend(loaders_in(&maps));
        let children = String::from_utf8_lossy(&children);
        children.split_whitespace().flat_map(str::parse).for_each(|child| self.scan_process(child));
    }

    /// Explains why the layer was not loaded. If the program ended before a loader was seen, the system's default
    /// loader is examined.
    pub fn likely_cause(self) -> String {
        let was_seen = !self.0.is_empty();
        let loaders =
            if was_seen { Vec::from_iter(self.0) } else { Vec::from_iter(default_loader()) };
        let lacking = loaders.iter().find(|path| !knows_layers(path));
        match (lacking, lacking.and_then(|own| better_loader(own))) {
            (Some(own), None) => {
                let whose = if was_seen { "Its" } else { "The system's" };
                format!(
                    "{whose} OpenCL loader, {}, does not support layers. {INSTALL}",
                    own.display()
                )
            }
            (Some(own), Some(better)) if was_seen => format!(
                "Its OpenCL loader, {}, does not support layers. Run it with LD_PRELOAD={}.",
                own.display(),
                better.display()
            ),
            _ if loaders.is_empty() => format!(
                "There is no OpenCL loader, {NAME}, where the system looks for one. {INSTALL}"
            ),
            _ => "Most likely it made no OpenCL call, found no driver, or cleared its environment."
                .to_owned(),
        }
    }
}
