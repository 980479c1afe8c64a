//! Replies of every shape, and of the wrong size.

use crate::fixtures::*;
use clbind::{
    core_api::info,
    query::{DeviceInfo, Key},
};

fn bad_size(size: usize, expected: usize) -> Error {
    Error::ReplySize { command: "clGetDeviceInfo", size, expected }
}

#[test]
fn a_scalar_must_have_its_size() {
    let cl = table!(core_api);
    for size in [0, 4, 16] {
        fails!(cl.get_device_info(DEVICE, info::DeviceDeviceEnqueueCapabilities) => bad_size(size, 8);
            call!(clGetDeviceInfo(DEVICE, 0x1070, 8, writes(&1u32), writes(&size))));
    }
    passes!(cl.get_device_info(DEVICE, info::DeviceAvailable) => true;
        call!(clGetDeviceInfo(DEVICE, 0x1027, 4, writes(&2u32), writes(&4usize))));
}

#[test]
fn only_the_items_that_were_written_are_returned() {
    let (cl, word) = (table!(core_api), size_of::<usize>());
    passes!(cl.get_device_info(DEVICE, info::DeviceMaxWorkItemSizes) => [7];
        call!(clGetDeviceInfo(DEVICE, 0x1005, 0, NULL, writes(&(3 * word)))),
        call!(clGetDeviceInfo(DEVICE, 0x1005, 3 * word, writes(&7usize), writes(&word))));
    passes!(cl.get_device_ids(PLATFORM, CL_DEVICE_TYPE_GPU) => [DEVICE];
        call!(clGetDeviceIDs(PLATFORM, 4, 0, NULL, writes(&3))),
        call!(clGetDeviceIDs(PLATFORM, 4, 3, writes(&DEVICE), writes(&1))));
}

#[test]
fn items_that_are_announced_and_not_written_are_zero() {
    let (cl, size) = (table!(core_api), 2 * size_of::<usize>());
    passes!(cl.get_device_info(DEVICE, info::DeviceMaxWorkItemSizes) => [7, 0];
        call!(clGetDeviceInfo(DEVICE, 0x1005, 0, NULL, writes(&size))),
        call!(clGetDeviceInfo(DEVICE, 0x1005, size, writes(&7usize), writes(&size))));
}

#[test]
fn a_reply_never_goes_past_its_room() {
    let (cl, word) = (table!(core_api), size_of::<usize>());
    let announces = |size: usize| call!(clGetDeviceInfo(DEVICE, 0x1005, 0, NULL, writes(&size)));
    let key = info::DeviceMaxWorkItemSizes;
    fails!(cl.get_device_info(DEVICE, key) => bad_size(2 * word, word);
        announces(word), call!(clGetDeviceInfo(DEVICE, 0x1005, word, NonNull, writes(&(2 * word)))));
    fails!(cl.get_device_info(DEVICE, key) => bad_size(word + 1, word); announces(word + 1));
    let absurd = usize::MAX - word + 1;
    fails!(cl.get_device_info(DEVICE, key) => bad_size(absurd, word); announces(absurd));
    fails!(cl.get_device_info_into(DEVICE, CL_DEVICE_NAME, &mut [0u8; 4]) => bad_size(5, 4);
        call!(clGetDeviceInfo(DEVICE, 0x102B, 4, NonNull, writes(&5usize))));
    passes!(cl.get_platform_ids() => [PLATFORM];
        call!(clGetPlatformIDs(0, NULL, writes(&1))), call!(clGetPlatformIDs(1, writes(&PLATFORM), writes(&2))));
}

#[test]
fn nothing_is_fetched_when_there_is_nothing_or_no_room() {
    let cl = table!(core_api);
    let announces = |size: usize| call!(clGetDeviceInfo(DEVICE, 0x102B, 0, NULL, writes(&size)));
    passes!(cl.get_device_info(DEVICE, info::DeviceName) => ""; announces(0));
    passes!(cl.get_device_info_into(DEVICE, CL_DEVICE_NAME, &mut [0u8; 0]) => 12; announces(12));
    passes!(cl.get_platform_ids() => []; call!(clGetPlatformIDs(0, NULL, writes(&0))));
}

#[test]
fn an_error_of_the_second_call_is_reported() {
    let cl = table!(core_api);
    fails!(cl.get_device_info(DEVICE, info::DeviceName) => Error::Driver { command: "clGetDeviceInfo", status: -30 };
        call!(clGetDeviceInfo(DEVICE, 0x102B, 0, NULL, writes(&4usize))),
        call!(clGetDeviceInfo(DEVICE, 0x102B, 4, NonNull, NonNull) => -30));
}

#[test]
fn text_ends_at_its_nul_or_its_size() {
    let cl = table!(core_api);
    let replies: [(&[u8], &str); 4] =
        [(b"gpu\0", "gpu"), (b"gpu\0\0x", "gpu"), (b"gpu", "gpu"), (b"g\xFFu\0", "g\u{FFFD}u")];
    for (reply, text) in replies {
        let [ask, fill] = sized_reply("clGetDeviceInfo", DEVICE, 0x102B, reply);
        passes!(cl.get_device_info(DEVICE, info::DeviceName) => text; ask, fill);
    }
}

#[test]
fn il_is_bytes_and_spirv_names_are_strings() {
    let cl = table!(core_api);
    let [ask, fill] = sized_reply("clGetProgramInfo", PROGRAM, 0x1169, &[3u8, 0, 255, 0]);
    passes!(cl.get_program_info(PROGRAM, info::ProgramIl) => [3, 0, 255, 0]; ask, fill);
    let [ask, fill] =
        sized_reply("clGetDeviceInfo", DEVICE, 0x12BA, &[c"SPV_A".as_ptr(), c"SPV_B".as_ptr()]);
    passes!(cl.get_device_info(DEVICE, info::DeviceSpirvExtensions) => ["SPV_A", "SPV_B"]; ask, fill);
}

#[test]
fn binaries_get_a_buffer_each() {
    let (cl, size) = (table!(core_api), 3 * size_of::<usize>());
    let [ask, fill] = sized_reply("clGetProgramInfo", PROGRAM, 0x1165, &[2usize, 0, 3]);
    passes!(cl.get_program_info(PROGRAM, info::ProgramBinaries) => [vec![1, 2], vec![], vec![3, 4, 5]]; ask, fill,
        call!(clGetProgramInfo(PROGRAM, 0x1166, size, Each(vec![writes(&[1u8, 2]), NULL, writes(&[3u8, 4, 5])]), writes(&size))));
}

#[test]
fn sub_group_queries_pass_their_input() {
    let (cl, khr, word) = (table!(core_api), table!(khr_subgroups), size_of::<usize>());
    passes!(cl.get_kernel_sub_group_info(KERNEL, None, info::KernelMaxNumSubGroups, &()) => 5;
        call!(clGetKernelSubGroupInfo(KERNEL, NULL, 0x11B9, 0, NULL, word, writes(&5usize), writes(&word))));
    let call = || {
        call!(clGetKernelSubGroupInfoKHR(
            KERNEL,
            DEVICE,
            0x2034,
            2 * word,
            sizes([8, 4]),
            word,
            writes(&2usize),
            writes(&word)
        ))
    };
    let key = clbind::khr_subgroups::info::KernelSubGroupCountForNdrange;
    passes!(khr.get_kernel_sub_group_info(KERNEL, Some(DEVICE), key, &[8, 4]) => 2; call());
    passes!(khr.get_kernel_sub_group_info_into(KERNEL, Some(DEVICE), key.as_raw(), &[8, 4], &mut [0usize]) => word; call());
}

#[test]
fn a_key_of_ones_own_can_be_typed() {
    let cl = table!(core_api);
    let key: Key<DeviceInfo, [u16; 2]> = unsafe { Key::from_raw(0x7777) };
    answers!(cl.get_device_info / get_device_info_into(DEVICE), key => [1u16, 2]; clGetDeviceInfo(DEVICE), 0x7777);
}
