//! The parser of C declarations.

use super::{Declaration, Member, Parsed, Signature, Type, expr, is_identifier, lexer::Cursor};
use crate::Definition;

/// Words that change neither a type's layout nor, in Rust, its spelling.
const IGNORED: [&str; 5] = ["CL_CALLBACK", "CL_API_CALL", "CL_API_ENTRY", "volatile", "restrict"];
const INTEGER_WORDS: [&str; 6] = ["signed", "unsigned", "char", "short", "int", "long"];
const MAX_DERIVATIONS: usize = 16;

/// One step from a declarator's name towards its base type.
enum Derivation {
    Pointer { is_const: bool },
    Array(Option<expr::Expr>),
    Function(Vec<Declaration>),
}

impl Declaration {
    /// Parses a declaration such as `void (*notify)(void *)`. The name is optional.
    pub fn parse(text: &str) -> Parsed<Self> {
        Cursor::whole(text, |cursor| {
            let (declaration, _) = declaration(cursor)?;
            cursor.eat(";");
            Ok(declaration)
        })
    }
}

/// Parses `typedef ...;`.
pub(crate) fn parse_typedef(text: &str) -> Parsed<(String, Definition)> {
    Cursor::whole(text, |cursor| {
        cursor.expect("typedef")?;
        let (name, definition) =
            if cursor.peek(0) == "struct" && (cursor.peek(1) == "{" || cursor.peek(2) == "{") {
                while cursor.next() != "{" {}
                let members = members(cursor)?;
                cursor.expect("}")?;
                (cursor.identifier()?.to_owned(), Definition::Struct(members))
            } else {
                let (Declaration { name, ty }, _) = declaration(cursor)?;
                let is_tag = |ty: &Type| ty.name().is_some_and(|name| name.starts_with("struct "));
                match ty.pointee() {
                    Some((to, _)) if is_tag(to) => (name, Definition::Handle),
                    _ if is_tag(&ty) => (name, Definition::Opaque),
                    _ => (name, Definition::Alias(ty)),
                }
            };
        // The registry's `aligned` attributes only restate natural alignment on 64-bit targets, and
        // elsewhere the headers do not follow them.
        if cursor.eat("__attribute__") {
            ["(", "(", "aligned", "("].into_iter().try_for_each(|token| cursor.expect(token))?;
            cursor.next();
            (0..3).try_for_each(|_| cursor.expect(")"))?;
        }
        cursor.eat(";");
        Ok((name, definition))
    })
}

/// Parses struct members, separated by semicolons.
pub(crate) fn parse_members(text: &str) -> Parsed<Vec<Member>> {
    Cursor::whole(text, members)
}

fn members(cursor: &mut Cursor<'_>) -> Parsed<Vec<Member>> {
    let mut members = Vec::new();
    while !matches!(cursor.peek(0), "" | "}") {
        if cursor.peek(0) == "union" && cursor.peek(1) == "{" {
            cursor.next();
            cursor.next();
            let mut fields = vec![field(cursor)?];
            while !cursor.eat("}") {
                fields.push(field(cursor)?);
            }
            cursor.eat(";");
            members.push(Member::Union(fields));
        } else {
            members.push(Member::Field(field(cursor)?));
        }
    }
    Ok(members)
}

fn field(cursor: &mut Cursor<'_>) -> Parsed<Declaration> {
    let (field, _) = declaration(cursor)?;
    if field.name.is_empty() {
        return Err(cursor.expected("a member's name"));
    }
    if !cursor.peek(0).is_empty() {
        cursor.expect(";")?;
    }
    Ok(field)
}

/// A declaration, and whether the declared object itself is `const`.
fn declaration(cursor: &mut Cursor<'_>) -> Parsed<(Declaration, bool)> {
    let mut is_const = qualifiers(cursor);
    let mut ty = Type::Named(base_type(cursor, &mut is_const)?);
    is_const |= qualifiers(cursor);
    let mut derivations = Vec::new();
    let name = declarator(cursor, &mut derivations)?.to_owned();
    if derivations.len() > MAX_DERIVATIONS {
        return Err(format!(
            "more pointers, arrays and functions than the limit of {MAX_DERIVATIONS}"
        ));
    }
    for derivation in derivations.into_iter().rev() {
        ty = match (derivation, ty) {
            (Derivation::Pointer { is_const: pointer_is_const }, to) => {
                let read_only = std::mem::replace(&mut is_const, pointer_is_const);
                Type::Pointer { to: Box::new(to), read_only }
            }
            (Derivation::Array(_), Type::Function(_) | Type::Array(_, None)) => {
                return Err("an array's elements must have a size".into());
            }
            (Derivation::Array(length), element) => Type::Array(Box::new(element), length),
            (Derivation::Function(_), Type::Function(_) | Type::Array(..)) => {
                return Err("a function cannot return an array or a function".into());
            }
            (Derivation::Function(params), result) => {
                is_const = false;
                Type::Function(Box::new(Signature { result, params }))
            }
        };
    }
    Ok((Declaration { name, ty }, is_const))
}

/// Skips qualifiers and tells whether `const` was among them.
fn qualifiers(cursor: &mut Cursor<'_>) -> bool {
    let mut is_const = false;
    while cursor.peek(0) == "const" || IGNORED.contains(&cursor.peek(0)) {
        is_const |= cursor.next() == "const";
    }
    is_const
}

/// The name of a base type, with C's several spellings of one integer reduced to one.
pub(super) fn base_type(cursor: &mut Cursor<'_>, is_const: &mut bool) -> Parsed<String> {
    if cursor.eat("struct") {
        return Ok(format!("struct {}", cursor.identifier()?));
    }
    let mut words = Vec::new();
    while INTEGER_WORDS.contains(&cursor.peek(0)) {
        words.push(cursor.next());
        *is_const |= qualifiers(cursor);
    }
    if words.is_empty() {
        return cursor.identifier().map(str::to_owned).map_err(|_| cursor.expected("a type"));
    }
    let sign =
        match (words.contains(&"unsigned"), words.contains(&"signed") && words.contains(&"char")) {
            (true, _) => "unsigned ",
            (_, true) => "signed ",
            _ => "",
        };
    words.retain(|word| matches!(*word, "char" | "short" | "long"));
    Ok(format!("{sign}{}", if words.is_empty() { "int".to_owned() } else { words.join(" ") }))
}

pub(super) fn starts_integer_type(token: &str) -> bool {
    INTEGER_WORDS.contains(&token)
}

/// Returns the declared name and adds the derivations, the one nearest to the name first.
fn declarator<'a>(cursor: &mut Cursor<'a>, derivations: &mut Vec<Derivation>) -> Parsed<&'a str> {
    qualifiers(cursor);
    let mut pointers = Vec::new();
    while cursor.eat("*") {
        pointers.push(Derivation::Pointer { is_const: qualifiers(cursor) });
    }
    let is_grouped = cursor.peek(0) == "("
        && matches!(cursor.peek(1), "*" | "(" | "CL_CALLBACK" | "CL_API_CALL");
    let mut name = "";
    if is_grouped {
        cursor.next();
        name = cursor.nested(|cursor| declarator(cursor, derivations))?;
        cursor.expect(")")?;
    } else if is_identifier(cursor.peek(0)) {
        name = cursor.next();
    }
    loop {
        if cursor.eat("[") {
            let length = (cursor.peek(0) != "]").then(|| expr::expression(cursor, &|_| false));
            derivations.push(Derivation::Array(length.transpose()?));
            cursor.expect("]")?;
        } else if cursor.eat("(") {
            derivations.push(Derivation::Function(cursor.nested(parameters)?));
        } else {
            break;
        }
    }
    derivations.extend(pointers.into_iter().rev());
    Ok(name)
}

fn parameters(cursor: &mut Cursor<'_>) -> Parsed<Vec<Declaration>> {
    let mut params: Vec<Declaration> = Vec::new();
    if cursor.peek(1) == ")" {
        cursor.eat("void");
    }
    while !cursor.eat(")") {
        if !params.is_empty() {
            cursor.expect(",")?;
        }
        let (Declaration { name, ty }, is_const) = declaration(cursor)?;
        let ty = match ty {
            Type::Array(element, _) => Type::Pointer { to: element, read_only: is_const },
            Type::Function(_) => Type::Pointer { to: Box::new(ty), read_only: false },
            ty if ty.is_void() => return Err("a parameter cannot be `void`".into()),
            ty => ty,
        };
        if !name.is_empty() && params.iter().any(|param| param.name == name) {
            return Err(format!("two parameters are called `{name}`"));
        }
        params.push(Declaration { name, ty });
    }
    Ok(params)
}
