//! `cl_khr_command_buffer` and the extensions on top of it.

use crate::fixtures::*;
use clbind::{khr_command_buffer_mutable_dispatch::info, properties::CommandProperties};

const BUFFER: cl_command_buffer_khr = cl_command_buffer_khr::from_raw(address(0xB00));
const COMMAND: cl_mutable_command_khr = cl_mutable_command_khr::from_raw(address(0xC00));

#[test]
fn records_commands() {
    let khr = table!(khr_command_buffer);
    // Every command starts and ends alike.
    macro_rules! records {
        ($wrapper:ident($($given:expr),*); $command:ident($($arg:expr),*)) => {
            let mut point = 0;
            passes!(khr.$wrapper(BUFFER, None, &[], $($given,)* &[1, 2], Some(&mut point), None);
                call!($command(BUFFER, NULL, NULL, $($arg,)* 2, reads(&[1, 2]), writes(&3), NULL)));
            assert_eq!(point, 3);
        };
    }
    let (from, to, region) = ([1, 2, 3], [4, 5, 6], [7, 8, 9]);
    records!(command_barrier_with_wait_list(); clCommandBarrierWithWaitListKHR());
    records!(command_copy_buffer(MEM, OTHER_MEM, 1, 2, 3); clCommandCopyBufferKHR(MEM, OTHER_MEM, 1, 2, 3));
    records!(command_copy_buffer_rect(MEM, OTHER_MEM, &from, &to, &region, 10, 11, 12, 13);
        clCommandCopyBufferRectKHR(MEM, OTHER_MEM, sizes(from), sizes(to), sizes(region), 10, 11, 12, 13));
    records!(command_copy_buffer_to_image(MEM, OTHER_MEM, 10, &to, &region); clCommandCopyBufferToImageKHR(MEM, OTHER_MEM, 10, sizes(to), sizes(region)));
    records!(command_copy_image(MEM, OTHER_MEM, &from, &to, &region); clCommandCopyImageKHR(MEM, OTHER_MEM, sizes(from), sizes(to), sizes(region)));
    records!(command_copy_image_to_buffer(MEM, OTHER_MEM, &from, &region, 10); clCommandCopyImageToBufferKHR(MEM, OTHER_MEM, sizes(from), sizes(region), 10));
    records!(command_fill_buffer(MEM, &7u16, 4, 8); clCommandFillBufferKHR(MEM, reads(&7u16), 2, 4, 8));
    records!(command_fill_image(MEM, &[0.5f32; 4], &from, &region); clCommandFillImageKHR(MEM, reads(&[0.5f32; 4]), sizes(from), sizes(region)));
    records!(command_nd_range_kernel(KERNEL, None, &[8, 4], Some(&[2, 1])); clCommandNDRangeKernelKHR(KERNEL, 2, NULL, sizes([8, 4]), sizes([2, 1])));
    records!(command_svm_memcpy(POINTER, OTHER_POINTER, 8); clCommandSVMMemcpyKHR(POINTER, OTHER_POINTER, 8));
    records!(command_svm_mem_fill(POINTER, &7u32, 8); clCommandSVMMemFillKHR(POINTER, reads(&7), 4, 8));
}

#[test]
fn mutates_a_command() {
    let khr = table!(khr_command_buffer);
    let mutable = table!(khr_command_buffer_mutable_dispatch);
    let mut command = cl_mutable_command_khr::NULL;
    let properties = CommandProperties::new().mutable_dispatch_updatable_fields_khr(2);
    passes!(khr.command_nd_range_kernel(BUFFER, Some(QUEUE), &properties, KERNEL, None, &[8], None, &[], None, Some(&mut command));
        call!(clCommandNDRangeKernelKHR(BUFFER, QUEUE, words([0x12B1, 2, 0]), KERNEL, 1, NULL, sizes([8]), NULL, 0, NULL, NULL, writes(&COMMAND))));
    answers!(mutable.get_mutable_command_info / get_mutable_command_info_into(command), info::MutableDispatchKernel => KERNEL;
        clGetMutableCommandInfoKHR(COMMAND), 0x12A3);
    passes!(mutable.update_mutable_commands(BUFFER, &[CL_STRUCTURE_TYPE_MUTABLE_DISPATCH_CONFIG_KHR], &[POINTER]);
        call!(clUpdateMutableCommandsKHR(BUFFER, 1, reads(&0), reads(&POINTER))));
    refuses!(mutable.update_mutable_commands(BUFFER, &[0, 0], &[POINTER])
        => "configs", Problem::LengthMismatch { length: 1, other: "config_types", expected: 2 });
}

#[test]
fn remaps_a_buffer() {
    let khr = table!(khr_command_buffer_multi_device);
    let mut remapped = [cl_mutable_command_khr::NULL];
    passes!(khr.remap_command_buffer(BUFFER, true, &[QUEUE], &[COMMAND], &mut remapped) => BUFFER;
        call!(clRemapCommandBufferKHR(BUFFER, 1, 1, reads(&QUEUE), 1, reads(&COMMAND), writes(&COMMAND), success()) => BUFFER));
    assert_eq!(remapped, [COMMAND]);
    refuses!(khr.remap_command_buffer(BUFFER, true, &[QUEUE], &[COMMAND], &mut [])
        => "handles_ret", Problem::LengthMismatch { length: 0, other: "handles", expected: 1 });
}

#[test]
fn describes_a_buffer() {
    let khr = table!(khr_command_buffer);
    answers!(khr.get_command_buffer_info / get_command_buffer_info_into(BUFFER), clbind::khr_command_buffer::info::Context => CONTEXT;
        clGetCommandBufferInfoKHR(BUFFER), 0x1299);
}
