//! Everyday work on the device that `CLBIND_DEVICE` names, or else on a GPU, beside opencl3 and ocl.

use crate::{
    builds::{OCL, OPENCL3},
    measure::Row,
    owned::times,
};
use clbind_testkit::clbind_dependency;

/// The most that a figure may take of the faster peer's time on NVIDIA's GPUs.
const ON_GPU: [(&str, f64); 8] = [
    ("Writing, 256 MiB", 0.33),
    ("`from_slice`, 256 MiB", 0.33),
    ("Reading, 256 MiB", 0.5),
    ("`read_to_vec`, 256 MiB", 0.33),
    ("A zeroed buffer, 256 MiB", 1.2),
    ("A zeroed image, 256 MiB", 1.2),
    ("Writing from `Pinned`, 256 MiB", 1.05),
    ("Reading into `Pinned`, 256 MiB", 1.05),
];
/// For all else: the same time, with room for noise.
const ELSEWHERE: f64 = 1.5;

pub fn report() {
    let project = tempfile::tempdir().unwrap();
    let dependencies = clbind_dependency(&["owned"]) + OCL + OPENCL3;
    let main = include_str!("programs/transfers.rs");
    let mut figures = times(project.path(), &dependencies, main).into_iter();
    let (device, is_gpu) = figures.next().unwrap();
    let is_nvidia = is_gpu == [1.] && device.contains("NVIDIA");
    println!("| On {device} | | | | |");
    for (figure, times) in figures {
        let peers = ["opencl3", "ocl"].into_iter().zip(&times[1..]);
        let (peer, time) = peers.min_by(|one, other| one.1.total_cmp(other.1)).unwrap();
        let stricter = ON_GPU.iter().find(|(own, _)| *own == figure && is_nvidia);
        let budget = stricter.map_or(ELSEWHERE, |it| it.1);
        Row::ratio(&figure, "us", times[0] / 1e3, (peer, time / 1e3)).within(budget);
    }
}
