//! Gives each parameter of a command one role, from the overlay or a convention, and checks that
//! the role fits the parameter's C type. Nothing is guessed: what is left over is an error.

use super::{
    ctypes::{self, BOOL, is_callback},
    wrapper::{Bound, Handle, Outcome, Pass, Unit},
};
use clbind_registry::{
    Definition, Model,
    c::{Declaration, Native, Primitive, Type},
    overlay::Role,
    suggestion,
};

/// No real array of fixed length has more than four elements.
const MAX_ARRAY: usize = 4096;

pub type Fit<T> = Result<T, String>;
type Test = fn(&Pass<'_>) -> bool;

/// A parameter that gives its command more than one form.
pub enum Split<'a> {
    Transfer {
        pointer: usize,
        size: Option<usize>,
        blocking: usize,
    },
    NullData {
        pointer: usize,
        size: usize,
        suffix: &'a str,
    },
    HostBuffer {
        pointer: usize,
        flags: usize,
        size: usize,
    },
    HostPointer {
        pointer: usize,
        flags: usize,
    },
    HostImage {
        pointer: usize,
        flags: usize,
        format: usize,
        shape: Vec<usize>,
        constructor: &'static str,
    },
    Query {
        object: &'a str,
        supplied: [usize; 4],
    },
}

pub struct Fitting<'a> {
    model: &'a Model,
    params: &'a [Declaration],
    passes: Vec<Option<Pass<'a>>>,
    /// Parameters that a role relies on, each with the test that its own pass must meet.
    relied_on: Vec<(usize, &'static str, Test)>,
    pub split: Option<Split<'a>>,
    /// The outcome, where a parameter and not the result type decides it.
    pub outcome: Option<Outcome<'a>>,
}

impl<'a> Fitting<'a> {
    pub fn new(model: &'a Model, params: &'a [Declaration]) -> Self {
        Self {
            model,
            params,
            passes: vec![None; params.len()],
            relied_on: Vec::new(),
            split: None,
            outcome: None,
        }
    }

    fn position(&self, name: &str) -> Fit<usize> {
        let names = || self.params.iter().map(|param| param.name.as_str());
        names()
            .position(|known| known == name)
            .ok_or_else(|| format!("it has no parameter `{name}`{}", suggestion(name, names())))
    }

    fn ty(&self, at: usize) -> &'a Type {
        self.model.registry().underlying(&self.params[at].ty)
    }

    fn primitive(&self, ty: &Type) -> Option<Primitive> {
        self.model.registry().primitive(ty.name()?)
    }

    fn native(&self, ty: &Type) -> Option<Native> {
        self.model.registry().native(ty)
    }

    fn is_handle(&self, ty: &Type) -> bool {
        ctypes::is_handle(self.model, ty)
    }

    fn expect(&self, at: usize, holds: bool, what: &str) -> Fit<usize> {
        if holds { Ok(at) } else { Err(format!("`{}` is not {what}", self.params[at])) }
    }

    fn set(&mut self, at: usize, pass: Pass<'a>) -> Fit<()> {
        match self.passes[at].replace(pass) {
            Some(_) => Err(format!("`{}` has two roles", self.params[at].name)),
            None => Ok(()),
        }
    }

    fn set_split(&mut self, split: Split<'a>) -> Fit<()> {
        self.split
            .replace(split)
            .map_or(Ok(()), |_| Err("two parameters each need wrappers of their own".into()))
    }

    fn set_outcome(&mut self, outcome: Outcome<'a>) -> Fit<()> {
        self.outcome
            .replace(outcome)
            .map_or(Ok(()), |_| Err("two parameters each decide the result".into()))
    }

    /// A parameter whose type must be `ty`, aliases aside.
    fn typed(&self, name: &str, ty: &str) -> Fit<usize> {
        let at = self.position(name)?;
        let is_same = ctypes::is_same(self.model, &self.params[at].ty, &self.model.value_type(ty)?);
        self.expect(at, is_same, &format!("a `{ty}`"))
    }

    /// A parameter that a role reads, and that the wrapper must take as `test` says.
    fn relied(&mut self, name: &str, ty: &str, what: &'static str, test: Test) -> Fit<usize> {
        let at = self.typed(name, ty)?;
        self.relied_on.push((at, what, test));
        Ok(at)
    }

    fn number(&mut self, name: &str) -> Fit<usize> {
        self.relied(name, "size_t", "a plain value", |pass| matches!(pass, Pass::Value))
    }

    fn triple(&mut self, name: &str) -> Fit<usize> {
        self.relied(name, "const size_t *", "an array of 3", |pass| {
            matches!(pass, Pass::Array { length: 3, optional: false })
        })
    }

    fn blocking(&mut self, name: &str) -> Fit<usize> {
        self.relied(name, BOOL, "a `cl_bool`", |pass| matches!(pass, Pass::Bool))
    }

    fn flags(&mut self, name: &str) -> Fit<usize> {
        let at = self.typed(name, "cl_mem_flags")?;
        self.set(at, Pass::Flags).map(|()| at)
    }

    fn size_of(&mut self, name: &str, data: usize) -> Fit<usize> {
        let at = self.typed(name, "size_t")?;
        self.set(at, Pass::SizeOf(data)).map(|()| at)
    }

    fn supplied(&mut self, name: &str, ty: &str) -> Fit<usize> {
        let at = self.typed(name, ty)?;
        self.set(at, Pass::Supplied).map(|()| at)
    }

    /// What a data pointer points to, and whether the driver may write it.
    fn pointer(&self, at: usize) -> Fit<(&'a Type, bool)> {
        let pointee = self.ty(at).pointee().filter(|_| !is_callback(self.model, self.ty(at)));
        self.expect(at, pointee.is_some(), "a pointer to data")?;
        Ok(pointee.map(|(to, read_only)| (to, !read_only)).expect("just checked"))
    }

    /// Checks for a `void *`, and tells whether the driver may write through it.
    fn untyped(&self, at: usize) -> Fit<bool> {
        let (to, written) = self.pointer(at)?;
        self.expect(at, to.is_void(), "a `void *`").map(|_| written)
    }

    /// The type behind a pointer, which must have a size. The overlay names it for a `void *`.
    fn element(&self, at: usize, stated: Option<&str>) -> Fit<Type> {
        if let Some(stated) = stated {
            self.untyped(at)?;

            return self.model.value_type(stated).and_then(|ty| match ty {
                Type::Array(_, None) => Err(format!("`{stated}` has no size")),
                ty => Ok(ty),
            });
        }
        let (to, _) = self.pointer(at)?;
        let registry = self.model.registry();
        let has_size = !registry.underlying(to).is_void()
            && registry.definition_of(to) != Some(&Definition::Opaque);
        self.expect(at, has_size, "a pointer to something of known size").map(|_| to.clone())
    }

    /// The same for memory that the driver fills, and that the wrapper must create.
    fn filled(&self, at: usize) -> Fit<&'a Type> {
        let (to, written) = self.pointer(at)?;
        self.element(at, None)?;
        self.expect(
            at,
            written && ctypes::is_fillable(self.model, to),
            "a pointer to writable data",
        )
        .map(|_| to)
    }

    fn count(&mut self, name: &str, slice: usize, nonempty: bool) -> Fit<()> {
        let at = self.position(name)?;
        let is_count = matches!(
            self.primitive(self.ty(at)),
            Some(Primitive::Int { signed: false, .. } | Primitive::Size { signed: false })
        ) || self.native(self.ty(at)) == Some(Native::UnsignedLong);
        self.expect(at, is_count, "an unsigned count")?;
        if let Some(Pass::Count { of, nonzero }) = &mut self.passes[at] {
            of.push(slice);
            *nonzero |= nonempty;
            return Ok(());
        }
        self.set(at, Pass::Count { of: vec![slice], nonzero: nonempty })
    }

    pub fn apply(&mut self, name: &str, role: &'a Role) -> Fit<()> {
        let at = self.position(name)?;
        let pass = match role {
            Role::Optional {} => self.handle(at, Handle::Optional)?,
            Role::Nullable {} => self.handle(at, Handle::Nullable)?,
            Role::Foreign {} => self.handle(at, Handle::Foreign)?,
            Role::Zero {} if self.primitive(self.ty(at)).is_some_and(Primitive::is_integer) => {
                Pass::Zero
            }
            Role::Zero {} => self.pointer(at).map(|_| Pass::Null)?,
            Role::PaddedValue { lengths, .. } => self.padded_value(at, lengths)?,
            Role::HostPointer { flags, .. } => {
                self.typed(name, "void *")?;
                let flags = self.flags(flags)?;
                self.set_split(Split::HostPointer { pointer: at, flags })?;
                Pass::Pointer { optional: true }
            }
            Role::Constant { value } => {
                let constant = self
                    .model
                    .constant(value)
                    .ok_or_else(|| format!("the registry has no constant `{value}`"))?;
                self.typed(name, &constant.type_name).map(|_| Pass::Constant(value))?
            }
            Role::Reference { element, optional } => Pass::Reference {
                element: self.element(at, element.as_deref())?,
                optional: *optional,
            },
            Role::Out { optional }
                if self.pointer(at).is_ok_and(|(to, written)| {
                    written && self.native(to) == Some(Native::Bool)
                }) =>
            {
                Pass::Out { optional: *optional }
            }
            Role::Out { optional } => self.filled(at).map(|_| Pass::Out { optional: *optional })?,
            Role::Array { length, max_length, optional } => {
                self.array(at, *length, *max_length, *optional)?
            }
            Role::Slice { count, element, optional, nonempty, written } => {
                self.expect(at, !written || self.pointer(at)?.1, "writable")?;
                self.count(count, at, *nonempty)?;
                self.slice(at, element.as_deref(), *optional, *written)?
            }
            Role::List { capacity, count } => {
                let supplied =
                    [self.supplied(capacity, "uint32_t")?, at, self.supplied(count, "uint32_t *")?];
                self.set_outcome(Outcome::List { element: self.filled(at)?, supplied })
                    .map(|()| Pass::Supplied)?
            }
            Role::String { optional } => {
                self.typed(name, "const char *").map(|_| Pass::String { optional: *optional })?
            }
            Role::Strings { count } => {
                self.typed(name, "const char **")?;
                self.count(count, at, false).map(|()| Pass::Strings)?
            }
            Role::Buffers { count, lengths } => {
                self.typed(name, "const char **")
                    .or_else(|_| self.typed(name, "const unsigned char **"))?;
                let lengths = self.typed(lengths, "const size_t *")?;
                self.set(lengths, Pass::Lengths)?;
                self.count(count, at, true).map(|()| Pass::Buffers { lengths })?
            }
            Role::Offsets { count, into } => {
                self.typed(name, "const void **")?;
                let into = self.position(into)?;
                self.relied_on.push((into, "a value", |pass| matches!(pass, Pass::Data { .. })));
                self.count(count, at, false).map(|()| Pass::Offsets { into })?
            }
            Role::Value { size, length, null_form } => {
                self.value(at, size.as_deref(), *length, null_form.as_deref())?
            }
            Role::Reply { size, size_ret } => {
                self.typed(name, "void *")?;
                let supplied =
                    [self.supplied(size, "size_t")?, at, self.supplied(size_ret, "size_t *")?];
                self.set_outcome(Outcome::Reply { supplied }).map(|()| Pass::Room)?
            }
            Role::Input { size } => {
                self.typed(name, "const void *")?;
                self.size_of(size, at).map(|_| Pass::Input)?
            }
            Role::Properties { nonempty } => {
                let word = self.pointer(at)?.0.name();
                let list = self
                    .model
                    .property_lists()
                    .iter()
                    .find(|list| list.words.iter().any(|known| Some(known.as_str()) == word));
                self.expect(at, list.is_some(), "a list that the overlay's [lists] describes")?;
                Pass::Properties { list: &list.expect("just checked").name, nonempty: *nonempty }
            }
            Role::Callback { user_data, optional } => {
                self.expect(at, is_callback(self.model, self.ty(at)), "a function pointer")?;
                let user_data =
                    user_data.as_deref().map(|name| self.typed(name, "void *")).transpose()?;
                user_data.map(|at| self.set(at, Pass::Pointer { optional: true })).transpose()?;
                Pass::Callback { user_data, optional: *optional }
            }
            Role::Pointer { optional } => {
                self.pointer(at).map(|_| Pass::Pointer { optional: *optional })?
            }
            role => self.host_memory(at, role)?,
        };
        self.set(at, pass)
    }

    fn handle(&self, at: usize, kind: Handle) -> Fit<Pass<'a>> {
        self.expect(at, self.is_handle(self.ty(at)), "a handle").map(|_| Pass::Handle(kind))
    }

    fn padded_value(&self, at: usize, lengths: &[usize]) -> Fit<Pass<'a>> {
        self.expect(at, !self.untyped(at)?, "a `const void *`")?;
        match lengths {
            [1..=MAX_ARRAY, .., 1..=MAX_ARRAY] if lengths.is_sorted_by(|a, b| a < b) => {
                Ok(Pass::PaddedData { lengths: lengths.to_vec() })
            }
            _ => Err(format!("the lengths of `{}` are unusable", self.params[at].name)),
        }
    }

    fn slice(
        &self,
        at: usize,
        element: Option<&str>,
        optional: bool,
        written: bool,
    ) -> Fit<Pass<'a>> {
        let element = self.element(at, element)?;
        Ok(Pass::Slice { element, optional, written })
    }

    fn array(
        &self,
        at: usize,
        length: usize,
        max_length: Option<usize>,
        optional: bool,
    ) -> Fit<Pass<'a>> {
        let (to, written) = self.pointer(at)?;
        self.expect(
            at,
            !written && self.primitive(to).is_some_and(|primitive| primitive != Primitive::Void),
            "a pointer to constant numbers",
        )?;
        match max_length {
            None if (1..=MAX_ARRAY).contains(&length) => Ok(Pass::Array { length, optional }),
            Some(max) if !optional && length < max && max <= MAX_ARRAY => {
                Ok(Pass::Padded { min: length, max })
            }
            _ => Err(format!("the lengths of `{}` are unusable", self.params[at].name)),
        }
    }

    fn value(
        &mut self,
        at: usize,
        size: Option<&str>,
        length: Option<usize>,
        null_form: Option<&'a str>,
    ) -> Fit<Pass<'a>> {
        self.untyped(at)?;
        match (size, length, null_form) {
            (Some(size), None, _) => {
                let size = self.size_of(size, at)?;
                null_form
                    .map(|suffix| self.set_split(Split::NullData { pointer: at, size, suffix }))
                    .transpose()?;
            }
            (None, Some(_), None) => {}
            _ => return Err(format!("`{}` needs either `size` or `length`", self.params[at].name)),
        }
        Ok(Pass::Data { length })
    }

    /// The roles of host memory, which becomes a slice of any plain element type.
    fn host_memory(&mut self, pointer: usize, role: &'a Role) -> Fit<Pass<'a>> {
        let mut written = self.untyped(pointer)?;
        let mut bound = None;
        let split = match role {
            Role::Bytes { size, blocking } => {
                let size = Some(self.size_of(size, pointer)?);
                let blocking = blocking.as_deref().map(|name| self.blocking(name)).transpose()?;
                blocking.map(|blocking| Split::Transfer { pointer, size, blocking })
            }
            Role::Rectangle { region, row_pitch, slice_pitch, blocking, .. }
            | Role::Pixels { region, row_pitch, slice_pitch, blocking, .. } => {
                let unit = match role {
                    Role::Pixels { image, query, .. } => {
                        let image = self.relied(image, "cl_mem", "a required handle", |pass| {
                            matches!(pass, Pass::Handle(Handle::Required))
                        })?;
                        Unit::Pixels { image, query }
                    }
                    Role::Rectangle { origin, .. } => Unit::Bytes { origin: self.triple(origin)? },
                    _ => unreachable!("the outer pattern has only these two"),
                };
                bound = Some(Bound {
                    region: self.triple(region)?,
                    row_pitch: self.number(row_pitch)?,
                    slice_pitch: self.number(slice_pitch)?,
                    unit,
                });
                Some(Split::Transfer { pointer, size: None, blocking: self.blocking(blocking)? })
            }
            Role::HostBuffer { flags, size } => Some(Split::HostBuffer {
                pointer,
                flags: self.flags(flags)?,
                size: self.size_of(size, pointer)?,
            }),
            Role::HostImage { flags, format, shape } => {
                Some(self.host_image(pointer, flags, format, shape)?)
            }
            _ => return Err("this version of the generator does not know the role".into()),
        };
        if matches!(split, Some(Split::HostBuffer { .. } | Split::HostImage { .. })) {
            self.expect(pointer, std::mem::take(&mut written), "a `void *` without `const`")?;
        }
        split.map(|split| self.set_split(split)).transpose()?;
        Ok(Pass::Bytes { written, bound })
    }

    fn host_image(
        &mut self,
        pointer: usize,
        flags: &str,
        format: &str,
        shape: &[String],
    ) -> Fit<Split<'a>> {
        let is_reference =
            |pass: &Pass<'_>| matches!(pass, Pass::Reference { optional: false, .. });
        let (constructor, shape) = match shape {
            [descriptor] => (
                "described",
                vec![self.relied(
                    descriptor,
                    "const cl_image_desc *",
                    "a required reference",
                    is_reference,
                )?],
            ),
            [_, _, _] | [_, _, _, _, _] => (
                if shape.len() == 3 { "flat" } else { "solid" },
                shape.iter().map(|name| self.number(name)).collect::<Fit<_>>()?,
            ),
            _ => return Err("`shape` names one, three or five parameters".into()),
        };
        let format =
            self.relied(format, "const cl_image_format *", "a required reference", is_reference)?;
        Ok(Split::HostImage { pointer, flags: self.flags(flags)?, format, shape, constructor })
    }

    /// A parameter of this name and type that has no role yet.
    fn conventional(&self, name: &str, ty: &str) -> Option<usize> {
        self.params
            .iter()
            .position(|param| param.name == name)
            .filter(|at| self.passes[*at].is_none() && self.typed(name, ty).is_ok())
    }

    fn apply_conventions(&mut self) -> Fit<()> {
        if let Some(at) = self.conventional("errcode_ret", "int32_t *") {
            self.set(at, Pass::Status)?;
        }
        if let Some(at) = self.conventional("event", "cl_event *") {
            self.set(at, Pass::Out { optional: true })?;
        }
        if let Some(at) = self.conventional("event_wait_list", "const cl_event *") {
            self.count("num_events_in_wait_list", at, false)?;
            self.set(at, self.slice(at, None, false, false)?)?;
        }
        let query = [
            ("param_name", "uint32_t"),
            ("param_value_size", "size_t"),
            ("param_value", "void *"),
            ("param_value_size_ret", "size_t *"),
        ];
        if let [Some(key), Some(size), Some(value), Some(size_ret)] =
            query.map(|(name, ty)| self.conventional(name, ty))
        {
            let object = self.params[key]
                .ty
                .name()
                .filter(|name| self.model.registry().items.contains_key(*name));
            let object =
                object.filter(|name| crate::names::is_type(&crate::names::query_object(name)));
            let object = object.ok_or("`param_name` needs a type of its own")?;
            self.set(key, Pass::Key)?;
            [size, value, size_ret].into_iter().try_for_each(|at| self.set(at, Pass::Supplied))?;
            self.set_split(Split::Query { object, supplied: [key, size, value, size_ret] })?;
        }
        Ok(())
    }

    /// Applies the conventions to what is left, and returns the pass of each parameter.
    pub fn finish(&mut self) -> Fit<Vec<Pass<'a>>> {
        self.apply_conventions()?;
        let plain = |at: usize| match self.ty(at) {
            _ if ctypes::is_bool(self.model, &self.params[at].ty) => Ok(Pass::Bool),
            ty if self.is_handle(ty) => Ok(Pass::Handle(Handle::Required)),
            Type::Named(_) => Ok(Pass::Value),
            _ => Err(format!("`{}` has no role", self.params[at])),
        };
        let mut passes: Vec<Pass<'a>> = (0..self.params.len())
            .map(|at| self.passes[at].clone().map_or_else(|| plain(at), Ok))
            .collect::<Fit<_>>()?;
        for (at, what, test) in &self.relied_on {
            self.expect(*at, test(&passes[*at]), what)?;
        }
        let is_optional: Vec<bool> = passes.iter().map(Pass::is_optional_slice).collect();
        for (at, pass) in passes.iter_mut().enumerate() {
            if let Pass::Count { of, .. } = pass {
                of.sort_by_key(|slice| (is_optional[*slice], *slice));
                self.expect(
                    at,
                    !is_optional[of[0]],
                    "the count of any slice that is not optional",
                )?;
            }
        }
        Ok(passes)
    }
}
