//! The kernels of pyFAI and silx, against what the drivers say of them.

use crate::project::Project;
use clbind_testkit::{assert_mentions, installed, need};
use clbind_tests::drivers::devices;
use quote::ToTokens;
use std::{
    collections::BTreeMap,
    fs,
    path::{Path, PathBuf},
};

/// The programs give these macros when they build.
const DEFINES: [&str; 12] = [
    "-DBINS=100",
    "-DDTYPE=float",
    "-DEPS=1e-6f",
    "-DIDX_DTYPE=int",
    "-DIMAGE_WIDTH=64",
    "-DNBINS=100",
    "-DNIMAGE=4096",
    "-DNLUT=8",
    "-DON_CPU=1",
    "-DPOS_SIZE=64",
    "-DSIZE=64",
    "-DWORKGROUP_SIZE=32",
];
const SCALARS: [(&str, &str); 10] = [
    ("char", "i8"),
    ("uchar", "u8"),
    ("short", "i16"),
    ("ushort", "u16"),
    ("int", "i32"),
    ("uint", "u32"),
    ("long", "i64"),
    ("ulong", "u64"),
    ("float", "f32"),
    ("double", "f64"),
];
/// Prints what a driver says of each kernel of a program.
const DESCRIBE: &str = r#"
fn describe(module: &str, program: &Program) -> Result<()> {
    for kernel in program.create_kernels_in_program()? {
        print!("kernel {module}::{}", kernel.info(info::KernelFunctionName)?);
        for at in 0..kernel.info(info::KernelNumArgs)? {
            let (name, ty) = (kernel.arg_info(at, info::KernelArgName)?, kernel.arg_info(at, info::KernelArgTypeName)?);
            let is_local = kernel.arg_info(at, info::KernelArgAddressQualifier)? == KernelArgAddressQualifier::LOCAL;
            let is_written = kernel.arg_info(at, info::KernelArgAccessQualifier)? == KernelArgAccessQualifier::WRITE_ONLY;
            print!(";{name},{ty},{is_local},{is_written}");
        }
        println!();
    }
    Ok(())
}"#;

fn sources(folder: &Path) -> Vec<PathBuf> {
    let mut entries =
        Vec::from_iter(fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()));
    entries.sort();
    let within = |path: PathBuf| if path.is_dir() { sources(&path) } else { vec![path] };
    entries
        .into_iter()
        .flat_map(within)
        .filter(|path| path.extension().is_some_and(|end| end == "cl"))
        .collect()
}

/// The parameters of each method that launches, as `name:type` without spaces.
fn methods(module: &str) -> Vec<(String, Vec<String>)> {
    let compact = |input: &syn::FnArg| {
        input.to_token_stream().to_string().replace(' ', "").replace(",>", ">")
    };
    let inner = syn::parse_file(module).unwrap().items.into_iter().flat_map(|item| match item {
        syn::Item::Mod(inner) => inner.content.unwrap().1,
        _ => Vec::new(),
    });
    let items = inner
        .flat_map(|item| if let syn::Item::Impl(block) = item { block.items } else { Vec::new() });
    let signatures = items.filter_map(|item| {
        if let syn::ImplItem::Fn(method) = item { Some(method.sig) } else { None }
    });
    let launches = signatures
        .filter(|signature| signature.output.to_token_stream().to_string().contains("Launch"));
    launches
        .map(|signature| {
            (signature.ident.to_string(), signature.inputs.iter().skip(1).map(compact).collect())
        })
        .collect()
}

/// The parameter that a method must have for one that a driver describes.
fn expected(described: &str) -> String {
    let [name, ty, is_local, is_written] = Vec::from_iter(described.split(',')).try_into().unwrap();
    let element = ty.trim_end_matches('*').trim_start_matches("struct ").replace("unsigned ", "u");
    let scalar =
        SCALARS.iter().find(|scalar| scalar.0 == element.trim_end_matches(char::is_numeric));
    let element = match scalar {
        Some((c_name, rust_name)) if *c_name == element => rust_name.to_string(),
        Some(_) => format!("sys::cl_{element}"),
        None => element,
    };
    let access = if is_written == "true" { "Writable" } else { "Readable" };
    let ty = match ty {
        _ if is_local == "true" => "usize".to_owned(),
        "sampler_t" => "&owned::Sampler".to_owned(),
        "image2d_t" | "image3d_t" => format!(
            "&owned::TypedImage<owned::image_type::I{},implowned::image_type::{access}>",
            &ty[1..7]
        ),
        _ if ty.ends_with('*') => format!("implowned::Global<{element}>"),
        _ => element,
    };
    // PoCL renames what is called as a built-in function is.
    format!("{}:{ty}", name.trim_start_matches("_cl_"))
}

#[test]
fn their_signatures_are_those_that_the_drivers_tell() {
    let packages = [need!(installed("pyfai/lib")), need!(installed("silx/lib"))];
    let project = need!(Project::new("kernel_real"));
    let files = packages.map(|folder| sources(&folder)).concat();
    let include = |name: &str| {
        format!("#include {:?}\n", files.iter().find(|path| path.ends_with(name)).unwrap())
    };
    project.write("editor/for_eclipse.h", "");
    let (mut generated, mut modules, mut calls) = (BTreeMap::new(), String::new(), String::new());
    for (number, file) in files.iter().enumerate() {
        // The programs put these files before the others.
        let before =
            if file.parent().unwrap().ends_with("sift") { "sift/sift.cl" } else { "doubleword.cl" };
        let module = format!("file{number}");
        let source = format!("{}#include {file:?}\n", include(before));
        let ran = project.generate(&module, &source, &[&DEFINES[..], &["-Ieditor"]].concat());
        if !ran.success {
            // It needs further files before it, or is no longer in use and has a mistake.
            assert_mentions(&ran.stderr, &["It was read as OpenCL C 1.2."]);
            continue;
        }
        assert!(!ran.stderr.contains("left out"), "{}", ran.stderr);
        let own = methods(&project.read(&format!("src/{module}.rs"))).into_iter();
        generated.extend(own.map(|(name, parameters)| {
            (format!("{module}::{}", name.trim_end_matches('_')), parameters)
        }));
        modules += &format!("mod {module};\n");
        calls += &format!(
            "describe({module:?}, {module}::Program::build(context).expect({file:?}).program())?;\n"
        );
    }
    let main = format!(
        "mod each; {modules} use clbind::owned::*; {DESCRIBE} fn main() {{ each::device(|_, context, _| {{ {calls} Ok(()) }}) }}"
    );
    let printed = need!(project.on_each_device(&main));
    let kernels = Vec::from_iter(printed.lines().filter_map(|line| line.strip_prefix("kernel ")));
    for kernel in &kernels {
        let mut parts = kernel.split(';');
        let (name, parameters) = (parts.next().unwrap(), parts.map(expected));
        // A name that Rust reserves has got an underscore.
        let plain = |parameter: &String| parameter.replacen("_:", ":", 1);
        let ours = Vec::from_iter(generated[name].iter().map(plain));
        assert_eq!(ours, Vec::from_iter(parameters.map(|parameter| plain(&parameter))), "{name}");
    }
    println!("{} kernels in {} of {} files", generated.len(), modules.lines().count(), files.len());
    assert_eq!(kernels.len(), generated.len() * need!(devices()).len());
    assert!(generated.len() >= 150, "{}", generated.len());
}
