//! The parser of what defines a type: typedefs, and the bodies of structs, unions and enumerations.

use super::{
    Declaration, Expr, Member, StringResult, Type,
    declarator::derived,
    expr::expression,
    lexer::Cursor,
    specifier::{TAG_KINDS, base_type, qualifiers},
};
use crate::Definition;

/// What an enumeration stands for, unless its values need all 32 bits.
const ENUM_BASE: &str = "int";

/// Parses the definition of one type, and collects the other things that it declares.
pub(crate) struct DefinitionParser<'a> {
    is_type: &'a dyn Fn(&str) -> bool,
    pub inner_declarations: InnerDeclarations,
}

/// What a type's definition declares beside the type itself.
#[derive(Default)]
pub(crate) struct InnerDeclarations {
    /// Nested types, which are named after their member, and enumerators.
    pub items: Vec<(String, Definition)>,
    /// Each `struct tag`, with the name of the type that it stands for.
    pub tags: Vec<(String, String)>,
    /// Each enumeration, with its enumerators.
    pub enumerations: Vec<(String, Vec<String>)>,
}

/// The part of a declaration before its declarators.
enum Base {
    Named,
    Body { tag: Option<String>, body: Body },
}

/// What stands between the braces of a struct, a union or an enumeration.
enum Body {
    Struct(Vec<DeclarationGroup>),
    Union(Vec<DeclarationGroup>),
    Enum(Vec<(String, Expr)>),
}

/// One C declaration: a base type, and the names that are declared with it. If the base is a nested type, its name is
/// empty in those until [`DefinitionParser::named`] gives it one.
struct DeclarationGroup(Base, Vec<Declaration>);

impl<'a> DefinitionParser<'a> {
    pub fn new(is_type: &'a dyn Fn(&str) -> bool) -> Self {
        Self { is_type, inner_declarations: InnerDeclarations::default() }
    }

    /// Parses `typedef ...;`, or `struct tag {...};` as the definition of `name`.
    pub fn definition(&mut self, name: &str, text: &str) -> StringResult<Definition> {
        let (is_typedef, DeclarationGroup(base, declared)) = Cursor::whole(text, |cursor| {
            let parsed = (cursor.eat("typedef"), self.entry(cursor)?);
            // The registry's `aligned` attributes only restate natural alignment on 64-bit targets,
            // and elsewhere the headers do not follow them.
            if matches!(parsed.1.0, Base::Named) && cursor.eat("__attribute__") {
                ["(", "(", "aligned", "("]
                    .into_iter()
                    .try_for_each(|token| cursor.expect(token))?;
                cursor.next();
                (0..3).try_for_each(|_| cursor.expect(")"))?;
            }
            cursor.eat(";");
            Ok(parsed)
        })?;
        match (base, &declared[..]) {
            (Base::Body { tag, body }, []) if !is_typedef => self.define(name, tag, body),
            _ if !is_typedef => Err("expected `typedef`".into()),
            (_, []) => Err("the typedef has no name".into()),
            (_, [_, _, ..]) => Err("each name of a typedef needs a <type> of its own".into()),
            (_, [other]) if other.name != name => {
                Err(format!("the C text declares `{}`", other.name))
            }
            (Base::Body { tag, body }, [only]) if only.ty.name().is_some() => {
                self.define(name, tag, body)
            }
            (base, _) => {
                let mut declared = self.named(base, declared, &format!("{name}_target"))?;
                Ok(Definition::Alias(declared.remove(0).ty))
            }
        }
    }

    /// Parses `name` from the text of each of its members. `kind` is `struct` or `union`.
    pub fn aggregate(
        &mut self,
        kind: &str,
        name: &str,
        members: impl Iterator<Item = String>,
    ) -> StringResult<Definition> {
        let mut entries = Vec::new();
        for text in members {
            entries.extend(Cursor::whole(&text, |cursor| self.entries(cursor))?);
        }
        // The tag that the Khronos headers give it, and the plain one.
        self.inner_declarations.tags.push((format!("{kind} _{name}"), name.to_owned()));
        let body = if kind == "union" { Body::Union(entries) } else { Body::Struct(entries) };
        self.define(name, Some(format!("{kind} {name}")), body)
    }

    fn entries(&self, cursor: &mut Cursor<'_>) -> StringResult<Vec<DeclarationGroup>> {
        let mut entries = Vec::new();
        while !matches!(cursor.peek(0), "" | "}") {
            entries.push(self.entry(cursor)?);
            if !cursor.peek(0).is_empty() {
                cursor.expect(";")?;
            }
        }
        Ok(entries)
    }

    fn entry(&self, cursor: &mut Cursor<'_>) -> StringResult<DeclarationGroup> {
        let mut is_const = qualifiers(cursor);
        let has_body =
            TAG_KINDS.contains(&cursor.peek(0)) && (cursor.peek(1) == "{" || cursor.peek(2) == "{");
        let (base, name) = match has_body {
            true => (cursor.nested(|cursor| self.body(cursor))?, String::new()),
            false => base_type(cursor, &mut is_const).map(|name| (Base::Named, name))?,
        };
        is_const |= qualifiers(cursor);
        let mut declared: Vec<Declaration> = Vec::new();
        let mut is_more = !has_body || !matches!(cursor.peek(0), "" | ";");
        while is_more {
            declared.push(derived(cursor, name.clone(), is_const)?.0);
            if declared.iter().any(|one| one.name.is_empty()) {
                return Err(cursor.expected("a name"));
            }
            is_more = cursor.eat(",");
        }
        Ok(DeclarationGroup(base, declared))
    }

    fn body(&self, cursor: &mut Cursor<'_>) -> StringResult<Base> {
        let kind = cursor.next();
        let tag = (cursor.peek(0) != "{").then(|| cursor.identifier()).transpose()?;
        cursor.expect("{")?;
        let body = match kind {
            "struct" => Body::Struct(self.entries(cursor)?),
            "union" => Body::Union(self.entries(cursor)?),
            _ => Body::Enum(self.enumerators(cursor)?),
        };
        cursor.expect("}")?;
        Ok(Base::Body { tag: tag.map(|tag| format!("{kind} {tag}")), body })
    }

    /// Parses the enumerators with their values. One without a value is written as an offset from the last that has
    /// one, so that no long chain of references forms.
    fn enumerators(&self, cursor: &mut Cursor<'_>) -> StringResult<Vec<(String, Expr)>> {
        let (mut enumerators, mut start) = (Vec::new(), None);
        loop {
            let (position, name) = (enumerators.len(), cursor.identifier()?.to_owned());
            let value = match &start {
                _ if cursor.eat("=") => {
                    start = Some((position, name.clone()));
                    expression(cursor, self.is_type)?
                }
                Some((from, first)) => {
                    Expr::parse(&format!("{first} + {}", position - from), &|_| false)?
                }
                None => Expr::Number(position.to_string()),
            };
            enumerators.push((name, value));
            if !cursor.eat(",") || cursor.peek(0) == "}" {
                return Ok(enumerators);
            }
        }
    }

    fn define(&mut self, name: &str, tag: Option<String>, body: Body) -> StringResult<Definition> {
        self.inner_declarations.tags.extend(tag.map(|tag| (tag, name.to_owned())));
        Ok(match body {
            Body::Struct(entries) => {
                Definition::Struct(self.members(name, entries, AnonymousUnion::Kept)?)
            }
            Body::Union(entries) => {
                Definition::Union(self.members(name, entries, AnonymousUnion::Named)?)
            }
            Body::Enum(enumerators) => {
                let names = enumerators.iter().map(|(name, _)| name.clone()).collect();
                self.inner_declarations.enumerations.push((name.to_owned(), names));
                let constants = enumerators
                    .into_iter()
                    .map(|(name, value)| (name, Definition::Constant(value)));
                self.inner_declarations.items.extend(constants);
                Definition::Alias(Type::Named(ENUM_BASE.to_owned()))
            }
        })
    }

    fn members(
        &mut self,
        owner: &str,
        entries: Vec<DeclarationGroup>,
        unions: AnonymousUnion,
    ) -> StringResult<Vec<Member>> {
        let (mut members, mut anonymous) = (Vec::new(), 0);
        for DeclarationGroup(base, mut declared) in entries {
            let base = match base {
                Base::Body { tag: None, body: Body::Union(inner) }
                    if declared.is_empty() && unions == AnonymousUnion::Kept =>
                {
                    let name = format!("{owner}_{}", members.len());
                    let inner = self.members(&name, inner, AnonymousUnion::Named)?;
                    let fields = inner.iter().flat_map(Member::fields).cloned();
                    members.push(Member::Union(fields.collect()));
                    continue;
                }
                Base::Body { tag: None, body: Body::Struct(_) | Body::Union(_) }
                    if declared.is_empty() =>
                {
                    declared.push(Declaration {
                        name: format!("anonymous{anonymous}"),
                        ty: Type::Named(String::new()),
                    });
                    anonymous += 1;
                    base
                }
                _ => base,
            };
            let inner_name =
                format!("{owner}_{}", declared.first().ok_or("a member has no name")?.name);
            members.extend(self.named(base, declared, &inner_name)?.into_iter().map(Member::Field));
        }
        Ok(members)
    }

    /// Defines `base` under `name` if it has a body, and puts that name into the types of `declared`.
    fn named(
        &mut self,
        base: Base,
        mut declared: Vec<Declaration>,
        name: &str,
    ) -> StringResult<Vec<Declaration>> {
        if let Base::Body { tag, body } = base {
            let definition = self.define(name, tag, body)?;
            self.inner_declarations.items.push((name.to_owned(), definition));
            for declaration in &mut declared {
                declaration.ty.rewrite(&mut |ty| {
                    if ty.name() == Some("") {
                        *ty = Type::Named(name.to_owned());
                    }
                });
            }
        }
        Ok(declared)
    }
}

/// Whether an anonymous union stays anonymous, which it does only in a struct. Any other anonymous member gets a name.
#[derive(Clone, Copy, PartialEq)]
enum AnonymousUnion {
    Kept,
    Named,
}
