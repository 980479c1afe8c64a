//! OpenCL C that compiles only if a device sees the layouts and the signatures that clang has seen.

use crate::kernels::declared::{
    Body, Data, Declared, Field, Kernel, Named, Parameter, Pointer, Target,
};
use std::collections::BTreeSet;

/// A source may have switched these off, and may have made one type of number a macro for another.
const PREAMBLE: &str = "#ifdef cl_khr_fp16
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#endif
#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif
#define CLBIND_SAME(value, type) __builtin_types_compatible_p(__typeof__(((void)0, value)), type)";

/// Each check's subject in words, and its code.
pub fn all(declared: &Declared) -> Vec<[String; 2]> {
    let mut checker = Checker { types: &declared.types, numbers: BTreeSet::new() };
    let mut checks = Vec::new();
    for (place, named) in shared(declared).into_iter().map(|place| (place, &declared.types[place]))
    {
        if let Some(spelling) = &named.spelling {
            // NVIDIA's compiler warns of `&&` between constants.
            let conditions = checker.conditions(spelling, named).join(")\n  & (");
            checks.push([
                format!("the layout of `{spelling}`"),
                format!("typedef char clbind_check_{place}[(({conditions})) ? 1 : -1];"),
            ]);
        }
    }
    let signature = |kernel: &Kernel| {
        [format!("the parameters of the kernel `{}`", kernel.name), checker.prototype(kernel)]
    };
    checks.extend(declared.kernels.iter().map(signature).collect::<Vec<_>>());
    let preamble = checker
        .numbers
        .iter()
        .fold(PREAMBLE.to_owned(), |text, name| format!("{text}\n#undef {name}"));
    checks.insert(0, ["the types of numbers".to_owned(), preamble]);
    checks
}

/// The places of the types that can cross to a device. Any can if a kernel takes untyped memory.
fn shared(declared: &Declared) -> BTreeSet<usize> {
    let mut places = BTreeSet::new();
    for (_, parameter) in declared.kernels.iter().flat_map(|kernel| &kernel.parameters) {
        match parameter {
            Parameter::Value(data)
            | Parameter::Pointer(Pointer { target: Target::Data(data), .. }) => {
                places.extend(data.named())
            }
            Parameter::Pointer(Pointer { is_local: false, .. }) => {
                return (0..declared.types.len()).collect();
            }
            _ => {}
        }
    }
    for (place, named) in declared.types.iter().enumerate().rev() {
        if places.contains(&place) {
            places.extend(named.body.fields().iter().filter_map(|field| field.data.named()));
        }
    }
    places
}

struct Checker<'a> {
    types: &'a [Named],
    /// The names of the built-in types that the checks use.
    numbers: BTreeSet<String>,
}

impl Checker<'_> {
    /// For an array, that of its innermost elements.
    fn spelling(&mut self, data: &Data) -> String {
        let number = match data {
            Data::Scalar(scalar) => scalar.facts().0.to_owned(),
            Data::Vector(scalar, lanes) => format!("{}{lanes}", scalar.facts().0),
            Data::Atomic(_, name) => return name.clone(),
            Data::Array(element, _) => return self.spelling(element),

            Data::Named(place) => match &self.types[*place] {
                Named { spelling: Some(spelling), .. } => return spelling.clone(),
                Named { body: Body::Enum { scalar, .. }, .. } => {
                    return self.spelling(&Data::Scalar(*scalar));
                }
                _ => unreachable!("the members of a struct without a name are checked one by one"),
            },
        };
        self.numbers.insert(number.clone());
        number
    }

    fn conditions(&mut self, spelling: &str, named: &Named) -> Vec<String> {
        let mut conditions = vec![format!("sizeof({spelling}) == {}", named.size)];
        if let Body::Enum { constants, .. } = &named.body {
            conditions.extend(constants.iter().map(|(name, value)| format!("{name} == {value}")));
        }
        self.members(spelling, ("", 0), named.body.fields(), &mut conditions);
        conditions
    }

    /// `path` leads from the type `owner` to these members, and `start` is their offset in it.
    fn members(
        &mut self,
        owner: &str,
        (path, start): (&str, usize),
        fields: &[Field],
        conditions: &mut Vec<String>,
    ) {
        let types = self.types;
        for Field { name, offset, data, .. } in fields {
            let (offset, mut data) = (start + offset, data);
            let inner = |data: &Data| data.named().map(|place| &types[place]);
            let Some(mut member) = name.as_ref().map(|name| format!("{path}{name}")) else {
                self.members(
                    owner,
                    (path, offset),
                    inner(data).map_or(&[], |named| named.body.fields()),
                    conditions,
                );
                continue;
            };
            conditions.push(format!("__builtin_offsetof({owner}, {member}) == {offset}"));
            let value = |member: &str| format!("(({owner} *)0)->{member}");
            let size = |member: &str, data: &Data| {
                format!("sizeof({}) == {}", value(member), data.layout(types).0)
            };
            while let Data::Array(element, _) = data {
                conditions.push(size(&member, data));
                (member, data) = (format!("{member}[0]"), element);
            }
            match inner(data).filter(|named| {
                named.spelling.is_none() && !matches!(named.body, Body::Enum { .. })
            }) {
                Some(named) => {
                    conditions.push(size(&member, data));
                    self.members(
                        owner,
                        (&format!("{member}."), offset),
                        named.body.fields(),
                        conditions,
                    );
                }
                // An atomic cannot be read as a value.
                None if matches!(data, Data::Atomic(..)) => conditions.push(size(&member, data)),
                None => conditions.push(format!(
                    "CLBIND_SAME({}, {})",
                    value(&member),
                    self.spelling(data)
                )),
            }
        }
    }

    /// A second declaration conflicts with the first unless their types are the same.
    fn prototype(&mut self, kernel: &Kernel) -> String {
        let spelling = |(_, parameter): &(String, Parameter)| match parameter {
            Parameter::Value(data) => self.spelling(data),
            Parameter::Pointer(Pointer { qualifiers, target, .. }) => match target {
                Target::Data(data) => {
                    format!("{qualifiers} {} {}", self.spelling(data), pointer(data))
                }
                Target::Opaque(name) => format!("{qualifiers} {name} *"),
            },
            Parameter::Image(image, access) => format!("{access} {image}"),
            Parameter::Sampler => "sampler_t".to_owned(),
            Parameter::Pipe(spelling) => spelling.clone(),
            Parameter::Queue => "queue_t".to_owned(),
        };
        let parameters: Vec<String> = kernel.parameters.iter().map(spelling).collect();
        format!(
            "__kernel void {}({});",
            kernel.name,
            if parameters.is_empty() { "void".to_owned() } else { parameters.join(", ") }
        )
    }
}

/// What follows the elements' type in a pointer to `data`.
fn pointer(mut data: &Data) -> String {
    let mut lengths = String::new();
    while let Data::Array(element, length) = data {
        lengths += &format!("[{length}]");
        data = element;
    }
    if lengths.is_empty() { "*".to_owned() } else { format!("(*){lengths}") }
}
