//! Plans the OpenCL C that is added to a source at run time. It compiles only if the device's compiler sees the same
//! constants, layouts and signatures as clang did.

use crate::kernels::{
    declared::{
        Body, Constant, Data, Declared, DeclaredType, Field, Kernel, Number, Parameter,
        ParameterType, Pointee, Pointer,
    },
    lexer,
};
use std::collections::BTreeSet;

/// The start of the checks. It turns on the extensions that a source may have turned off, and silences warnings, which
/// a build may treat as errors.
const PREAMBLE: &str = "#pragma clang diagnostic ignored \"-Weverything\"
#ifdef cl_khr_fp16
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#endif
#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif
#define CLBIND_SAME(value, type) __builtin_types_compatible_p(__typeof__(((void)0, value)), type)";

/// All the code that tests whether a device agrees with a generated module.
pub struct Checks {
    /// Code that goes before the source. It saves the state of the macros that would disturb the checks.
    pub prologue: String,
    /// The checks of the constants and the types, in the order in which they follow the source.
    pub facts: Vec<DeviceCheck>,
    /// A second declaration of each kernel.
    pub prototypes: Vec<String>,
}

/// The test of one constant or type, as OpenCL C that fails to compile if the device differs.
pub struct DeviceCheck {
    /// What is tested, in words for an error message.
    pub subject: String,
    /// Code that compiles if the device has the subject at all.
    pub exists: String,
    /// Code that compiles if the subject is the same on the device.
    pub holds: String,
}

pub fn all(declared: &Declared) -> Checks {
    let mut checker = Checker { types: &declared.types, numbers: BTreeSet::new() };
    let mut types = Vec::new();
    for named in &declared.types {
        let Some(spelling) = &named.spelling else { continue };
        let what =
            if matches!(named.body, Body::Enum { .. }) { "the values" } else { "the layout" };
        // NVIDIA's compiler warns of `&&` between constants.
        let conditions = format!("({})", checker.conditions(spelling, named).join(")\n  & ("));
        let subject = format!("{what} of `{spelling}`");
        types.push([subject.clone(), format!("sizeof({spelling})"), conditions]);
        // A device without the enumeration may have its constants in another.
        for [name, condition] in enumerators(named) {
            types.push([subject.clone(), name, condition]);
        }
        let tag = spelling.rsplit(' ').next();
        types.extend(named.names.iter().filter(|name| Some(name.as_str()) != tag).map(|name| {
            let is_same = format!("__builtin_types_compatible_p({name}, {spelling})");
            [format!("what `{name}` stands for"), format!("sizeof({name})"), is_same]
        }));
    }
    let prototypes =
        Vec::from_iter(declared.kernels.iter().map(|kernel| checker.prototype(kernel)));

    // A macro of the source may have the name of a member. So may one of the driver, which has then renamed that.
    let code = types.iter().map(|[.., conditions]| conditions).chain(&prototypes);
    let words = code.flat_map(|code| lexer::texts(&lexer::tokens(code)));
    let hiding = BTreeSet::from_iter(words.filter(|word| declared.macros.contains(*word)));
    let prologue = hiding.iter().map(|name| format!("#pragma push_macro(\"{name}\")\n")).collect();
    let restored =
        hiding.iter().map(|name| format!("#undef {name}\n#pragma pop_macro(\"{name}\")\n"));
    // An option may have made one type of number a macro for another.
    let restored = restored.chain(checker.numbers.iter().map(|name| format!("#undef {name}\n")));

    let mut number = 0;
    let mut fact = |[subject, value, condition]: [String; 3]| {
        number += 1;
        DeviceCheck {
            subject,
            exists: format!("enum {{ clbind_exists_{number} = ({value}) != 0 }};"),
            holds: format!("enum {{ clbind_holds_{number} = 1 / ({condition}) }};"),
        }
    };
    let setup = |holds| DeviceCheck {
        subject: "the types of numbers".to_owned(),
        exists: String::new(),
        holds,
    };
    let mut facts = vec![setup(PREAMBLE.to_owned())];
    facts.extend(declared.constants.iter().map(value).map(&mut fact));
    facts.push(setup(restored.collect()));
    facts.extend(types.into_iter().map(fact));
    Checks { prologue, facts, prototypes }
}

/// The description of a constant, its name, and the C condition that it has its value.
fn value(Constant { name, value, .. }: &Constant) -> [String; 3] {
    let condition = match *value {
        // As unsigned numbers, the least ones have a literal too.
        Number::Integer(scalar, value) if scalar.size() == 8 => {
            format!("({name}) == {}UL", value as u64)
        }
        Number::Integer(_, value) => format!("({name}) == {}U", value as u32),
        Number::Float(value) => format!("({name}) == {value:e}f"),
        // A device without `double` rounds each step in another way, so there it need only be near.
        Number::Double(value) => {
            let [near, far] =
                [0.999, 1.001].map(|factor| (value * factor).clamp(f64::MIN, f64::MAX));
            let (least, most) = (near.min(far), near.max(far));
            format!(
                "sizeof(1.0) < 8 ? (({name}) >= {least:e}) & (({name}) <= {most:e}) : ({name}) == {value:e}"
            )
        }
    };
    [format!("the value of `{name}`"), name.clone(), condition]
}

/// Writes the C conditions for types and kernels, and notes which built-in types they name.
struct Checker<'a> {
    types: &'a [DeclaredType],
    /// The names of the built-in types that the checks use.
    numbers: BTreeSet<String>,
}

impl Checker<'_> {
    /// The C name of a type or, for an array, of its innermost elements.
    fn spelling(&mut self, data: &Data) -> String {
        let number = match data {
            Data::Scalar(scalar) => scalar.c_name().to_owned(),
            Data::Vector(scalar, lanes) => format!("{}{lanes}", scalar.c_name()),
            Data::HeldAs(_, name) => return name.clone(),
            Data::Array(element, _) => return self.spelling(element),

            Data::Named(place) => match &self.types[*place] {
                DeclaredType { spelling: Some(spelling), .. } => return spelling.clone(),
                DeclaredType { body: Body::Enum { scalar, .. }, .. } => {
                    return self.spelling(&Data::Scalar(*scalar));
                }
                _ => unreachable!("the members of a struct without a name are checked one by one"),
            },
        };
        self.numbers.insert(number.clone());
        number
    }

    fn conditions(&mut self, spelling: &str, named: &DeclaredType) -> Vec<String> {
        let mut conditions = vec![format!("sizeof({spelling}) == {}", named.size)];
        conditions.extend(enumerators(named).map(|[_, condition]| condition));
        self.members(spelling, ("", 0), named.body.fields(), &mut conditions);
        conditions
    }

    /// Adds the conditions for `fields`. `path` leads from the type `owner` to these members, and `start` is their
    /// offset in it.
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
                let fields = inner(data).map_or(&[][..], |named| named.body.fields());
                self.members(owner, (path, offset), fields, conditions);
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
            let nameless = inner(data).filter(|named| named.spelling.is_none());
            if let Some(named) = nameless {
                conditions.extend(enumerators(named).map(|[_, condition]| condition));
            }
            match nameless.filter(|named| !matches!(named.body, Body::Enum { .. })) {
                Some(named) => {
                    conditions.push(size(&member, data));
                    let path = format!("{member}.");
                    self.members(owner, (&path, offset), named.body.fields(), conditions);
                }
                // The host knows only its size.
                None if matches!(data, Data::HeldAs(..)) => conditions.push(size(&member, data)),
                None => {
                    let spelling = self.spelling(data);
                    conditions.push(format!("CLBIND_SAME({}, {spelling})", value(&member)));
                }
            }
        }
    }

    /// A second declaration of a kernel, which conflicts with the source's unless their types are the same.
    fn prototype(&mut self, kernel: &Kernel) -> String {
        let spelling = |parameter: &Parameter| match &parameter.ty {
            ParameterType::Value(data) => self.spelling(data),
            ParameterType::Pointer(Pointer { qualifiers, target, .. }) => match target {
                Pointee::Data(data) => {
                    format!("{} {qualifiers} {}", self.spelling(data), pointer(data))
                }
                Pointee::Opaque(name) => format!("{qualifiers} {name} *"),
            },
            ParameterType::Image(image, access) => format!("{access} {image}"),
            ParameterType::Sampler => "sampler_t".to_owned(),
            ParameterType::Pipe(spelling) => spelling.clone(),
            ParameterType::Queue => "queue_t".to_owned(),
        };
        let parameters: Vec<String> = kernel.parameters.iter().map(spelling).collect();
        let parameters =
            if parameters.is_empty() { "void".to_owned() } else { parameters.join(", ") };
        let mut code = format!("__kernel void {}({parameters});", kernel.name);
        for (place, parameter) in kernel.parameters.iter().enumerate() {
            let Some(data) = parameter.ty.data() else { continue };
            if let Data::HeldAs(scalar, spelling) = data.element() {
                let (name, size) = (&kernel.name, scalar.size());
                code += &format!(
                    "\nenum {{ clbind_size_{place}_{name} = 1 / (sizeof({spelling}) == {size}) }};"
                );
            }
        }
        code
    }
}

/// Each constant of an enumeration, and the condition that it has its value.
fn enumerators(named: &DeclaredType) -> impl Iterator<Item = [String; 2]> {
    let constants =
        if let Body::Enum { constants, .. } = &named.body { &constants[..] } else { &[] };
    constants.iter().map(|(name, value)| [name.clone(), format!("{name} == {value}")])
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
