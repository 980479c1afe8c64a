//! Random structs and signatures go to a kernel and back. Each number has a value of its own, which the kernel and
//! the host reach by its name, so nothing here knows a layout.

use crate::project::Project;
use clbind_testkit::{assert_mentions, need};
use fastrand::Rng;

/// The names in OpenCL C and in Rust, and the size. `half` is last, since not every device has it.
const SCALARS: [(&str, &str, usize); 11] = [
    ("char", "i8", 1),
    ("uchar", "u8", 1),
    ("short", "i16", 2),
    ("ushort", "u16", 2),
    ("int", "i32", 4),
    ("uint", "u32", 4),
    ("long", "i64", 8),
    ("ulong", "u64", 8),
    ("float", "f32", 4),
    ("double", "f64", 8),
    ("half", "f16", 2),
];
const MODULES: u64 = 6;
const RECORDS: usize = 20;
/// Every device takes parameters of this many bytes.
const PARAMETER_ROOM: usize = 1024;

/// A random OpenCL C type. Scalars and records are named by their index.
#[derive(Clone)]
enum Type {
    Scalar(usize),
    Vector(usize, usize),
    Array(Box<Type>, usize),
    Enum,
    Record(usize),
}

/// A random struct or union.
struct Record {
    fields: Vec<Type>,
    /// If it is a union, the member that is used.
    used: Option<usize>,
    /// It has no more bytes than this.
    room: usize,
}

/// One number in a value.
struct Leaf {
    in_c: String,
    /// A Rust expression of type `f64`.
    in_rust: String,
    value: u8,
}

/// A random OpenCL C source while it is being written, with the Rust statements that call its kernels.
struct Module {
    rng: Rng,
    scalars: usize,
    records: Vec<Record>,
    source: String,
    /// Statements in Rust.
    calls: String,
    numbers: usize,
}

fn declaration(ty: &Type, name: &str) -> String {
    match ty {
        Type::Scalar(scalar) => format!("{} {name}", SCALARS[*scalar].0),
        Type::Vector(scalar, lanes) => format!("{}{lanes} {name}", SCALARS[*scalar].0),
        Type::Array(element, length) => declaration(element, &format!("{name}[{length}]")),
        Type::Enum => format!("choice {name}"),
        Type::Record(number) => format!("R{number} {name}"),
    }
}

impl Module {
    fn new(seed: u64, has_half: bool) -> Self {
        let pragma = if has_half { "#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n" } else { "" };
        let mut module = Self {
            rng: Rng::with_seed(seed),
            scalars: SCALARS.len() - usize::from(!has_half),
            records: Vec::new(),
            source: format!("{pragma}typedef enum {{ LEAST = -1, MOST = 127 }} choice;\n"),
            calls: String::new(),
            numbers: 0,
        };
        (0..RECORDS).for_each(|_| module.add_record());
        (0..RECORDS).for_each(|number| module.add_kernel(number));
        module
    }

    /// The most bytes that it takes, with the padding before it.
    fn room(&self, ty: &Type) -> usize {
        match ty {
            Type::Scalar(scalar) => 2 * SCALARS[*scalar].2,
            Type::Vector(scalar, lanes) => 2 * SCALARS[*scalar].2 * lanes.next_power_of_two(),
            Type::Array(element, length) => self.room(element) * length,
            Type::Enum => 8,
            Type::Record(number) => self.records[*number].room,
        }
    }

    fn any_type(&mut self, can_be_array: bool, room: usize) -> Type {
        let scalar = self.rng.usize(..self.scalars);
        let ty = match self.rng.u8(..12) {
            0..3 => Type::Vector(scalar, self.rng.choice([2, 3, 3, 3, 4, 8, 16]).unwrap()),
            3..5 if can_be_array => {
                Type::Array(Box::new(self.any_type(true, room)), self.rng.usize(1..4))
            }
            5..8 if !self.records.is_empty() => Type::Record(self.rng.usize(..self.records.len())),
            8 => Type::Enum,
            _ => Type::Scalar(scalar),
        };
        if self.room(&ty) <= room { ty } else { self.any_type(can_be_array, room) }
    }

    fn attribute(&mut self, one_in: u8) -> (String, usize) {
        let alignment = 1 << self.rng.u8(..6);
        match self.rng.u8(..3 * one_in) {
            0 => ("__attribute__((packed))".into(), 0),
            1 => (format!("__attribute__((aligned({alignment})))"), alignment),
            2 => (format!("__attribute__((packed, aligned({alignment})))"), alignment),
            _ => (String::new(), 0),
        }
    }

    fn add_record(&mut self) {
        let fields = Vec::from_iter((0..self.rng.usize(1..6)).map(|_| self.any_type(true, 300)));
        let used = (self.rng.u8(..5) == 0).then(|| self.rng.usize(..fields.len()));
        let ((outer, mut room), mut members) = (self.attribute(2), String::new());
        for (number, field) in fields.iter().enumerate() {
            let (attribute, alignment) = self.attribute(6);
            members += &format!("{} {attribute}; ", declaration(field, &format!("m{number}")));
            room += self.room(field) + alignment;
        }
        let keyword = if used.is_some() { "union" } else { "struct" };
        self.source +=
            &format!("typedef {keyword} {outer} {{ {members}}} R{};\n", self.records.len());
        self.records.push(Record { fields, used, room: 2 * room });
    }

    /// A Rust expression for a random value. Its numbers are added to `leaves`.
    fn value(&mut self, ty: &Type, in_c: &str, in_rust: &str, leaves: &mut Vec<Leaf>) -> String {
        let mut number = |in_c: String, in_rust: String| {
            leaves.push(Leaf { in_c, in_rust, value: self.rng.u8(1..128) });
            leaves[leaves.len() - 1].value
        };
        match ty {
            Type::Scalar(scalar) if SCALARS[*scalar].0 == "half" => {
                let value = number(in_c.into(), format!("f16::from_bits({in_rust}.0).to_f64()"));
                format!("Half::from(f16::from({value}u8))")
            }
            Type::Scalar(scalar) => {
                let value = number(in_c.into(), format!("{in_rust} as f64"));
                format!("{value}{}", SCALARS[*scalar].1)
            }
            Type::Enum => {
                let value = number(in_c.into(), format!("{in_rust}.value as f64"));
                format!("choice {{ value: {value} }}")
            }
            Type::Vector(scalar, lanes) => {
                let (c_type, rust_type, _) = SCALARS[*scalar];
                let lane = |lane: usize| {
                    let in_c = format!("{in_c}.s{lane:x}");
                    let in_rust = format!("{in_rust}.s[{lane}]");
                    match c_type {
                        _ if lane == *lanes => format!("0{}", rust_type.replace("f16", "u16")),
                        "half" => {
                            let value = number(in_c, format!("f16::from_bits({in_rust}).to_f64()"));
                            format!("f16::from({value}u8).to_bits()")
                        }
                        _ => format!("{}{rust_type}", number(in_c, format!("{in_rust} as f64"))),
                    }
                };
                let values = Vec::from_iter((0..lanes.next_power_of_two()).map(lane));
                format!("sys::cl_{c_type}{lanes} {{ s: [{}] }}", values.join(", "))
            }
            Type::Array(element, length) => {
                let each = (0..*length).map(|at| {
                    let in_c = format!("{in_c}[{at}]");
                    let in_rust = format!("{in_rust}[{at}]");
                    self.value(element, &in_c, &in_rust, leaves)
                });
                format!("[{}]", Vec::from_iter(each).join(", "))
            }
            Type::Record(record) => {
                let fields = self.records[*record].fields.clone();
                let used = self.records[*record].used;
                let mut member = |at: usize, access: &str| {
                    let in_c = format!("{in_c}.m{at}");
                    let in_rust = format!("{in_rust}.m{at}{access}");
                    self.value(&fields[at], &in_c, &in_rust, leaves)
                };
                match used {
                    Some(at) => format!("R{record}::from_m{at}({})", member(at, "()")),
                    None => {
                        let members = (0..fields.len())
                            .map(|at| format!("m{at}: {}.into(), ", member(at, ".get()")));
                        let members = String::from_iter(members);
                        format!("R{record} {{ {members}..Default::default() }}")
                    }
                }
            }
        }
    }

    /// The kernel notes the number of a leaf that came wrong, and writes the second of two records.
    fn add_kernel(&mut self, record: usize) {
        let (mut parameters, mut arguments, mut sent) = (Vec::new(), Vec::new(), Vec::new());
        let (mut room, mut body) = (PARAMETER_ROOM - 128, String::new());
        let (count, mut has_constant) = (self.rng.usize(2..8), false);
        let own = self.rng.usize(..count);
        for at in 0..count {
            let name = format!("p{at}");
            let ty = if at == own { Type::Record(record) } else { self.any_type(false, 600) };
            let space = match self.rng.u8(..8) {
                0..5 if self.room(&ty) <= room => "",
                5 if at != own => "local",
                6 if !has_constant => "constant",
                _ => "global const",
            };
            has_constant |= space == "constant";
            let declarator = if space.is_empty() { name.clone() } else { format!("*{name}") };
            parameters.push(format!("{space} {}", declaration(&ty, &declarator)));
            arguments.push(match space {
                "" => {
                    room -= self.room(&ty);
                    self.value(&ty, &name, "", &mut sent)
                }
                "local" => {
                    body += &format!("((local char *)({name} + 3))[-1] = 1;\n");
                    "3".to_owned()
                }
                _ => format!(
                    "&Buffer::from_slice(context, &[Default::default(), {}])?",
                    self.value(&ty, &format!("{name}[1]"), "", &mut sent)
                ),
            });
        }
        let mut returned = Vec::new();
        self.value(&Type::Record(record), "out[1]", "got", &mut returned);
        for (at, leaf) in (1..).zip(&sent) {
            body += &format!("if ({} != {}) *wrong = {at};\n", leaf.in_c, leaf.value);
        }
        for leaf in &returned {
            body += &format!("{} = {};\n", leaf.in_c, leaf.value);
        }
        self.source += &format!(
            "kernel void k{record}({}, global R{record} *out, global int *wrong) {{\n*wrong = 0;\n{body}}}\n",
            parameters.join(", ")
        );
        let found = returned.iter().map(|leaf| &*leaf.in_rust);
        let expected = returned.iter().map(|leaf| f64::from(leaf.value));
        self.calls +=
            &format!(
            "let (out, wrong) = (Buffer::zeroed(context, 2)?, Buffer::from_slice(context, &[-1])?);
            unsafe {{ program.k{record}({}, &out, &wrong)?.launch(queue, [1]) }}?;
            assert_eq!(queue.read_to_vec(&wrong)?, [0], \"what came to k{record}\");
            let got: R{record} = queue.read_to_vec(&out)?[1];
            assert_eq!([{}], {:?}, \"what came from k{record}\");\n",
            arguments.join(", "), Vec::from_iter(found).join(", "), Vec::from_iter(expected),
        );
        self.numbers += sent.len() + returned.len();
    }
}

/// `CLBIND_SEED` chooses other modules.
#[test]
fn every_field_goes_to_a_kernel_and_back() {
    let first: u64 = std::env::var("CLBIND_SEED").map_or(0, |seed| seed.parse().unwrap());
    let project = need!(Project::new("kernel_random"));
    let mut modules = String::new();
    let mut calls = String::new();
    for seed in first..first + MODULES {
        let (has_half, name) = (seed == first, format!("seed{seed}"));
        let module = Module::new(seed, has_half);
        assert_eq!(project.generate(&name, &module.source, &[]).succeeded().stderr, "");
        modules += &format!("mod {name};\n");
        calls += &format!(
            "if !{has_half} || device.capabilities().has(\"cl_khr_fp16\") {{
                use {name}::*;
                let mut program = Program::build(context)?;
                {} println!(\"seed {seed}: {} numbers are right\");
            }}\n",
            module.calls, module.numbers
        );
    }
    let main = format!(
        "mod each; {modules} use clbind::{{half::f16, owned::{{Buffer, Half}}, sys}};
        /// A member is read in one way, whether it is `Unaligned` or not.
        trait Get: Copy {{ fn get(self) -> Self {{ self }} }}
        impl<T: Copy> Get for T {{}}
        fn main() {{ each::device(|device, context, queue| {{ {calls} Ok(()) }}) }}"
    );
    let printed = need!(project.on_each_device(&main));
    println!("{printed}");
    (first..first + MODULES)
        .for_each(|seed| assert_mentions(&printed, &[&format!("seed {seed}: ")]));
}
