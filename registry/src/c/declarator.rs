//! The parser of C declarations.

use super::{
    Declaration, Signature, StringResult, Type, expr, is_identifier,
    lexer::Cursor,
    specifier::{base_type, qualifiers},
};

const MAX_DERIVATIONS: usize = 16;

/// One pointer, array or function level in a declarator.
enum Derivation {
    Pointer { is_const: bool },
    Array(Option<expr::Expr>),
    Function(Vec<Declaration>),
}

impl Declaration {
    /// Parses a declaration such as `void (*notify)(void *)`. The name is optional.
    pub fn parse(text: &str) -> StringResult<Self> {
        Cursor::whole(text, |cursor| {
            let (declaration, _) = declaration(cursor)?;
            cursor.eat(";");
            Ok(declaration)
        })
    }
}

/// A declaration, and whether the declared object itself is `const`.
fn declaration(cursor: &mut Cursor<'_>) -> StringResult<(Declaration, bool)> {
    let mut is_const = qualifiers(cursor);
    let base = base_type(cursor, &mut is_const)?;
    is_const |= qualifiers(cursor);
    derived(cursor, base, is_const)
}

/// Parses one declarator after its base type, and tells whether the declared object itself is `const`.
pub(super) fn derived(
    cursor: &mut Cursor<'_>,
    base: String,
    mut is_const: bool,
) -> StringResult<(Declaration, bool)> {
    let mut ty = Type::Named(base);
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

/// Returns the declared name and adds the derivations, the one nearest to the name first.
fn declarator<'a>(
    cursor: &mut Cursor<'a>,
    derivations: &mut Vec<Derivation>,
) -> StringResult<&'a str> {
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

fn parameters(cursor: &mut Cursor<'_>) -> StringResult<Vec<Declaration>> {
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
