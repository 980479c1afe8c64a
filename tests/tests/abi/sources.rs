//! The items of `sys`, with their Rust types written as C.

use std::{fs, path::Path};
use syn::{
    Abi, Expr, ForeignItem, GenericArgument, Lit, PathArguments, PointerMutability, ReturnType,
    Type,
};

/// One declaration of `sys`.
pub struct Item {
    pub name: String,
    /// Its name in Rust.
    pub rust: String,
    pub kind: Kind,
}

/// What an item is, with its types written as C.
pub enum Kind {
    Constant(String),
    /// The number of parameters.
    Macro(usize),
    Alias(String),
    Handle,
    /// Each field's name and type.
    Struct(Vec<(String, String)>),
    Command(String),
}

pub fn read(sys: &Path) -> Vec<Item> {
    let files = ["types", "vectors", "constants", "commands", "linked"]
        .map(|name| fs::read_to_string(sys.join(format!("{name}.rs"))).unwrap());
    let parse = |text: &String| syn::parse_file(text).unwrap().items.into_iter().flat_map(items);
    let mut all: Vec<Item> = files.iter().flat_map(parse).collect();
    let table = parse(&fs::read_to_string(sys.join("dispatch.rs")).unwrap()).next().unwrap();
    let Kind::Struct(slots) = table.kind else { panic!("the dispatch table is no struct") };
    // The headers have these aliases too, so they are written out.
    let spelled = |(slot, alias): (String, String)| {
        let command = all.iter().find(|item| alias.strip_suffix("_fn") == Some(&item.name));
        let Kind::Command(ty) = &command.unwrap().kind else { panic!("{alias} is no function") };
        (slot, ty.clone())
    };
    let slots = slots.into_iter().filter(|(slot, _)| !slot.starts_with('_')).map(spelled).collect();
    all.push(Item { kind: Kind::Struct(slots), ..table });
    all
}

pub fn items(item: syn::Item) -> Vec<Item> {
    let (name, kind) = match &item {
        syn::Item::Const(item) => (item.ident.to_string(), Kind::Constant(c_type(&item.ty))),
        syn::Item::Fn(syn::ItemFn { sig: sig @ syn::Signature { abi: Some(abi), .. }, .. }) => {
            return vec![declared(abi, sig)];
        }
        syn::Item::Fn(item) => (item.sig.ident.to_string(), Kind::Macro(item.sig.inputs.len())),
        syn::Item::Type(item) => match item.ident.to_string().strip_suffix("_fn") {
            Some(command) => (command.to_owned(), Kind::Command(c_type(&item.ty))),
            None => (
                item.ident.to_string(),
                vector(&item.ty).unwrap_or_else(|| Kind::Alias(c_type(&item.ty))),
            ),
        },
        syn::Item::Struct(item) if item.generics.params.is_empty() => {
            let fields: Option<Vec<_>> = item
                .fields
                .iter()
                .map(|field| Some((field.ident.as_ref()?.to_string(), &field.ty)))
                .collect();
            let kind = match fields {
                None => Kind::Handle,
                Some(fields) if fields[0].0 == "_opaque" => return Vec::new(),
                Some(fields) => {
                    Kind::Struct(fields.into_iter().map(|(name, ty)| (name, c_type(ty))).collect())
                }
            };
            (item.ident.to_string(), kind)
        }
        syn::Item::Union(item) => {
            let fields = item
                .fields
                .named
                .iter()
                .map(|field| (field.ident.as_ref().unwrap().to_string(), c_type(&field.ty)));
            (item.ident.to_string(), Kind::Struct(fields.collect()))
        }
        syn::Item::ForeignMod(block) => {
            let linked = |item: &ForeignItem| match item {
                ForeignItem::Fn(item) => declared(&block.abi, &item.sig),
                _ => panic!("not a function"),
            };
            return block.items.iter().map(linked).collect();
        }
        _ => return Vec::new(),
    };
    vec![Item { rust: name.clone(), name, kind }]
}

/// `Aligned16<cl_float, 4>` is a struct with the array `s`.
fn vector(ty: &Type) -> Option<Kind> {
    let Type::Path(path) = ty else { return None };
    let PathArguments::AngleBracketed(generic) = &path.path.segments[0].arguments else {
        return None;
    };
    let (GenericArgument::Type(element), GenericArgument::Const(lanes)) =
        (generic.args.first()?, generic.args.last()?)
    else {
        return None;
    };
    Some(Kind::Struct(vec![("s".into(), array(element, lanes))]))
}

fn array(element: &Type, length: &Expr) -> String {
    let length = match length {
        Expr::Lit(syn::ExprLit { lit: Lit::Int(length), .. }) => length.to_string(),
        Expr::Path(length) => length.path.segments[0].ident.to_string(),
        _ => panic!("not a length"),
    };
    format!("__typeof__({}[{length}])", c_type(element))
}

fn declared(abi: &Abi, sig: &syn::Signature) -> Item {
    let params = sig.inputs.iter().map(|param| match param {
        syn::FnArg::Typed(param) => &*param.ty,
        syn::FnArg::Receiver(_) => panic!("not a C function"),
    });
    let name = sig.ident.to_string();
    Item { rust: name.clone(), name, kind: Kind::Command(function(abi, params, &sig.output)) }
}

fn function<'a>(abi: &Abi, params: impl Iterator<Item = &'a Type>, result: &ReturnType) -> String {
    let convention =
        if abi.name.as_ref().unwrap().value() == "system" { "CL_API_CALL" } else { "" };
    let params =
        params.map(c_type).reduce(|all, param| format!("{all}, {param}")).unwrap_or("void".into());
    let result = if let ReturnType::Type(_, ty) = result { c_type(ty) } else { "void".into() };
    format!("__typeof__({result} ({convention} *)({params}))")
}

fn c_type(ty: &Type) -> String {
    match ty {
        Type::Ptr(pointer) => {
            let constness = if matches!(pointer.mutability, PointerMutability::Const(_)) {
                "const"
            } else {
                ""
            };
            format!("__typeof__({} {constness} *)", c_type(&pointer.elem))
        }
        Type::Array(ty) => array(&ty.elem, &ty.len),
        Type::FnPtr(pointer) => function(
            pointer.abi.as_ref().unwrap(),
            pointer.inputs.iter().map(|param| &param.ty),
            &pointer.output,
        ),
        Type::Path(path) => {
            let segment = &path.path.segments[0];
            match (&segment.arguments, segment.ident.to_string().as_str()) {
                (PathArguments::AngleBracketed(generic), "Option") => match &generic.args[0] {
                    GenericArgument::Type(function) => c_type(function),
                    _ => panic!("not a callback"),
                },
                (_, "c_void") => "void".into(),
                (_, "c_char") => "char".into(),
                (_, "f32") => "float".into(),
                (_, "f64") => "double".into(),
                (_, "usize") => "size_t".into(),
                (_, "isize") => "intptr_t".into(),
                (_, name @ ("u8" | "u16" | "u32" | "u64")) => format!("uint{}_t", &name[1..]),
                (_, name @ ("i8" | "i16" | "i32" | "i64")) => format!("int{}_t", &name[1..]),
                (_, name) => name.into(),
            }
        }
        _ => panic!("not a C type"),
    }
}
