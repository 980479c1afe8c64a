//! What all kernels of one name in one build have in common. It is asked of the driver once, since programs such as
//! OpenCV make a kernel for each launch.

use super::{
    attachments::Attachment,
    driver::Driver,
    handle_types::PROGRAM,
    limits::KernelLimits,
    locks::locked,
    signature::{self, FromCopies, Signature},
};
use clbind::sys::CL_KERNEL_NUM_ARGS;
use clbind_observe::Object;
use std::{
    collections::BTreeMap,
    sync::{Arc, Mutex},
};

/// A `kernel` function of a built program.
pub struct KernelFunction {
    pub signature: Option<Signature>,
    pub parameter_count: usize,
    /// One entry for each device that it has been launched on.
    pub limits: Mutex<Vec<Arc<KernelLimits>>>,
}

/// What is known of a program's latest build.
#[derive(Default)]
struct LatestBuild {
    functions: BTreeMap<String, Arc<KernelFunction>>,
    from_copies: FromCopies,
}

impl Attachment for Mutex<LatestBuild> {}

impl KernelFunction {
    /// The function of a live `kernel`.
    pub fn of(driver: &Driver, kernel: &Object) -> Arc<Self> {
        let ask = |from_copies: &mut FromCopies| {
            Arc::new(Self {
                signature: signature::of(driver, kernel, from_copies),
                parameter_count: driver.kernel(kernel.key.1, CL_KERNEL_NUM_ARGS).number() as usize,
                limits: Mutex::default(),
            })
        };
        let Some((program, name)) = kernel.ancestor(PROGRAM).zip(kernel.name.as_ref()) else {
            return ask(&mut FromCopies::default());
        };
        let LatestBuild { functions, from_copies } =
            &mut *locked(Mutex::get_or_attach(program, Mutex::default));
        functions.entry(name.clone()).or_insert_with(|| ask(from_copies)).clone()
    }
}

/// Whether the driver has made a kernel of this `name` from the latest build of `program`.
pub fn is_known(program: &Object, name: &[u8]) -> bool {
    let (build, name) = (Mutex::<LatestBuild>::attached_to(program), str::from_utf8(name).ok());
    build.zip(name).is_some_and(|(build, name)| locked(build).functions.contains_key(name))
}

/// Forgets what is known of the last build of `program`. With the same options a new one may differ, by its headers.
pub fn forget(program: &Object) {
    if let Some(build) = Mutex::<LatestBuild>::attached_to(program) {
        *locked(build) = LatestBuild::default();
    }
}
