//! The parser of `#define`, alone or under the one `#if` that the registry uses.

use super::{Expr, StringResult, expr::expression, is_identifier, lexer::Cursor};
use crate::Definition;

pub(crate) fn parse_define(
    text: &str,
    is_type: &dyn Fn(&str) -> bool,
) -> StringResult<(String, Definition)> {
    Cursor::whole(text, |cursor| {
        if cursor.peek(1) != "if" {
            return define(cursor, is_type);
        }
        let expect = |cursor: &mut Cursor<'_>, tokens: &[&str]| {
            tokens.iter().try_for_each(|token| cursor.expect(token))
        };
        expect(cursor, &["#", "if", "INTPTR_MAX", "==", "INT32_MAX"])?;
        let narrow = define(cursor, is_type)?;
        expect(cursor, &["#", "else"])?;
        let wide = define(cursor, is_type)?;
        expect(cursor, &["#", "endif"])?;
        match (narrow, wide) {
            ((name, Definition::Constant(narrow)), (same, Definition::Constant(wide)))
                if name == same =>
            {
                Ok((name, Definition::Constant(Expr::ByPointerWidth(Box::new([narrow, wide])))))
            }
            _ => Err("both branches of `#if` must define the same constant".into()),
        }
    })
}

fn define(
    cursor: &mut Cursor<'_>,
    is_type: &dyn Fn(&str) -> bool,
) -> StringResult<(String, Definition)> {
    cursor.expect("#")?;
    cursor.expect("define")?;
    let name = cursor.identifier()?.to_owned();
    if !has_parameters(cursor, is_type) {
        return Ok((name, Definition::Constant(expression(cursor, is_type)?)));
    }
    let mut params: Vec<String> = Vec::new();
    while cursor.next() != ")" {
        let param = cursor.identifier()?.to_owned();
        if params.contains(&param) {
            return Err(format!("two parameters are called `{param}`"));
        }
        params.push(param);
    }
    Ok((name, Definition::Macro { params, body: expression(cursor, is_type)? }))
}

/// Whether the macro at the cursor takes parameters. C tells that by the absence of a space, which re-indented XML does
/// not keep. So we look for a list of names followed by an operand, which can be nothing else.
fn has_parameters(cursor: &Cursor<'_>, is_type: &dyn Fn(&str) -> bool) -> bool {
    let is_parameter =
        |token| is_identifier(token) && !is_type(token) && super::Primitive::named(token).is_none();
    let mut at = 0;
    while cursor.peek(at) == (if at == 0 { "(" } else { "," }) && is_parameter(cursor.peek(at + 1))
    {
        at += 2;
    }
    let starts_operand = |c: char| c == '(' || c == '_' || c == '~' || c.is_ascii_alphanumeric();
    at > 0 && cursor.peek(at) == ")" && cursor.peek(at + 1).starts_with(starts_operand)
}
