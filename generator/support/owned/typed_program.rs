//! The program behind a module of typed kernels.

extern crate alloc;

use super::{
    error::{Error, Result},
    launch::Launch,
};
use crate::owned::{Context, Device, Kernel, Program, info};
use alloc::{format, string::String, vec::Vec};

/// The file that a check seems to be in, so that the log tells which has failed.
const CHECK_FILE: &str = "clbind-check-";

/// The name of each kernel, and those of its parameters.
type Names = &'static [(&'static str, &'static [&'static str])];

/// The kernels of a module that `clbind-gen kernels` has written. Only such a module calls it.
#[derive(Debug)]
pub struct TypedProgram {
    program: Program,
    names: Names,
    /// Each with the size of work-group that it requires, or zeros.
    kernels: Vec<(Kernel, [usize; 3])>,
}

fn mismatch<T>(subject: String, log: String) -> Result<T> {
    Err(Error::Mismatch { subject, log })
}

/// NVIDIA's log pays no heed to `#line`, so its places are translated.
#[inline]
fn built(context: &Context, source: &str, options: &str) -> Result<Program> {
    Program::from_source(context, source, options).map_err(|mut error| {
        if let Error::Build { log, .. } = &mut error {
            let own = |line: &str| relocated(line, source).unwrap_or_else(|| line.into());
            *log = log.split_inclusive('\n').map(own).collect();
        }
        error
    })
}

/// A message that starts with a line's number in all of `source`, with the file and the line that it came from.
#[inline]
fn relocated(message: &str, source: &str) -> Option<String> {
    let (number, rest) = message.strip_prefix("<kernel>:")?.split_once(':')?;
    let before: Vec<&str> =
        source.lines().take(number.parse::<usize>().ok()?.checked_sub(1)?).collect();
    before.iter().rev().enumerate().find_map(|(distance, line)| {
        let (first, file) = line.strip_prefix("#line ")?.split_once(' ')?;
        Some(format!(
            "{}:{}:{rest}",
            file.trim_matches('"'),
            first.parse::<usize>().ok()? + distance
        ))
    })
}

impl TypedProgram {
    /// Builds `source` with `checks` behind it. Each check has its subject in words, and OpenCL C that compiles only
    /// if the device agrees with the module on that.
    #[inline]
    pub fn build(
        context: &Context,
        source: &str,
        options: &str,
        checks: &[[&str; 2]],
        names: Names,
    ) -> Result<Self> {
        for device in context.info(info::ContextDevices)? {
            if device.info(info::DeviceEndianLittle)? != cfg!(target_endian = "little") {
                return mismatch("the order of bytes".into(), String::new());
            }
        }
        let mut checked = String::from(source);
        checked.extend(
            (0..)
                .zip(checks)
                .map(|(place, [_, code])| format!("\n#line 1 \"{CHECK_FILE}{place}\"\n{code}\n")),
        );
        match built(context, &checked, options) {
            Ok(program) => Self::of(program, names),
            Err(Error::Build { log, .. }) => {
                // A mistake in the source or the options makes the checks fail too, and is reported without them.
                built(context, source, options)?;
                let has_failed = |place| {
                    log.lines().any(|line| {
                        line.contains(&format!("{CHECK_FILE}{place}:")) && line.contains("error")
                    })
                };
                let subjects: Vec<&str> = (0..)
                    .zip(checks)
                    .filter(|(place, _)| has_failed(*place))
                    .map(|(_, check)| check[0])
                    .collect();
                mismatch(
                    if subjects.is_empty() {
                        "a type or a kernel".into()
                    } else {
                        subjects.join(", and ")
                    },
                    log,
                )
            }
            Err(error) => Err(error),
        }
    }

    #[inline]
    fn of(program: Program, names: Names) -> Result<Self> {
        let devices: Vec<Device> = program.context().info(info::ContextDevices)?;
        let mut kernels = Vec::new();
        for (name, parameters) in names {
            let kernel = match program.kernel(name) {
                Err(error) if error.status() == Some(crate::sys::CL_INVALID_KERNEL_NAME) => {
                    return mismatch(format!("whether there is a kernel `{name}`"), String::new());
                }
                kernel => kernel?,
            };
            // The checks compare types, and would not notice that two parameters of one type have changed places.
            let is_elsewhere = |(place, own): (u32, &&str)| {
                let seen = kernel.arg_info(place, info::KernelArgName);
                seen.is_ok_and(|seen| {
                    !seen.is_empty() && seen != *own && parameters.contains(&&*seen)
                })
            };
            if (0..).zip(*parameters).any(is_elsewhere) {
                return mismatch(format!("the parameters of the kernel `{name}`"), String::new());
            }
            let required =
                kernel.work_group_info(devices.first(), info::KernelCompileWorkGroupSize)?;
            kernels.push((kernel, required));
        }
        Ok(Self { program, names, kernels })
    }

    /// Further instances of the kernels, without a build.
    #[inline]
    pub fn try_clone(&self) -> Result<Self> {
        Self::of(self.program.clone(), self.names)
    }

    /// The program that was built.
    #[inline]
    pub fn program(&self) -> &Program {
        &self.program
    }

    /// Starts to give arguments to the kernel at this place among the names.
    #[inline]
    pub fn kernel(&mut self, place: usize) -> Launch<'_> {
        let (kernel, required) = &mut self.kernels[place];
        Launch::new(kernel, required)
    }
}
