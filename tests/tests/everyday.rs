//! Names, handles, vectors, plain structs and file descriptors, none of which needs a driver.

use clbind::{Error, khr_semaphore::Properties, names, sys::*};
use std::collections::HashSet;

#[test]
fn values_print_by_name_and_read_back() {
    macro_rules! round_trips {
        ($($group:ident($value:expr) = $text:literal,)*) => {$(
            assert_eq!(names::$group($value).to_string(), $text);
            assert_eq!(names::parse::$group($text), Some($value));
        )*};
    }
    round_trips! {
        cl_device_type(6) = "CL_DEVICE_TYPE_CPU | CL_DEVICE_TYPE_GPU",
        cl_device_type(0x502) = "CL_DEVICE_TYPE_CPU | 0x500",
        cl_device_type(0xFFFF_FFFF) = "CL_DEVICE_TYPE_ALL",
        cl_device_type(1 << 63) = "0x8000000000000000",
        cl_mem_flags(0) = "0",
        cl_kernel_arg_type_qualifier(0) = "CL_KERNEL_ARG_TYPE_NONE",
        cl_bool(1) = "CL_TRUE",
        cl_channel_order(0x10B5) = "CL_RGBA",
        cl_channel_order(0x10B5 | 0x10B0_0000) = "0x10b010b5",
        cl_command_type(0x2043) = "CL_COMMAND_SEMAPHORE_SIGNAL_KHR",
        cl_device_info(0x106A) = "CL_DEVICE_UUID",
        cl_queue_properties(0x1093) = "CL_QUEUE_PROPERTIES",
        cl_command_queue_info(0x1093) = "CL_QUEUE_PROPERTIES",
        cl_build_status(-2) = "CL_BUILD_ERROR",
        cl_int(-30) = "CL_INVALID_VALUE",
        cl_int(-31337) = "-31337",
        cl_int_execution_status(0) = "CL_COMPLETE",
        cl_int_execution_status(-5) = "CL_OUT_OF_RESOURCES",
        cl_mem_flags(1 << 23) = "CL_MEM_ALLOW_UNRESTRICTED_SIZE_INTEL",
        cl_svm_mem_flags(1 << 23) = "CL_MEM_ALLOW_UNRESTRICTED_SIZE_INTEL",
        cl_svm_mem_flags_arm(1 << 10 | 4) = "CL_MEM_READ_ONLY | CL_MEM_SVM_FINE_GRAIN_BUFFER_ARM",
    }
    assert_eq!(
        format!("[{:>9}|{:<6}]", names::cl_bool(1), names::cl_mem_flags(0)),
        "[  CL_TRUE|0     ]"
    );
    assert_eq!(names::cl_int(-30).as_str(), Some("CL_INVALID_VALUE"));
    assert_eq!(names::cl_device_type(6).as_str(), None);
    assert_eq!(names::parse::cl_device_info("CL_DEVICE_UUID_KHR"), Some(0x106A));
    for wrong in
        ["", "CL_RGBA |", "CL_RGBA | CL_R", "CL_DEVICE_NAME", "cl_rgba", "0x100000000", "-1"]
    {
        assert_eq!(names::parse::cl_channel_order(wrong), None, "{wrong}");
    }
}

#[test]
fn debug_shows_the_names_of_statuses_and_keys() {
    assert_eq!(
        format!("{:?}", Error::Driver { command: "clFinish", status: -36 }),
        "Driver(clFinish failed: CL_INVALID_COMMAND_QUEUE (-36), which can mean: the queue is null or \
         released; it is an on-device queue)"
    );
    // A value that equals a key is no key.
    let device = cl_device_id::from_raw(std::ptr::without_provenance_mut(0x203D));
    let properties = Properties::binary().device_handle_list_khr(&[device]).with(0x9999, 0x203D);
    assert_eq!(
        format!("{properties:?}"),
        "Properties([CL_SEMAPHORE_TYPE_KHR, 0x1, CL_SEMAPHORE_DEVICE_HANDLE_LIST_KHR, 0x203d, 0x0, 0x9999, 0x203d, 0x0])"
    );
}

#[test]
fn vectors_convert_and_are_indexed() {
    let mut vector = cl_float4::from([1.0, 2.0, 3.0, 4.0]);
    vector[3] += vector[0];
    assert_eq!(<[f32; 4]>::from(vector), [1.0, 2.0, 3.0, 5.0]);
    assert_eq!(cl_int3::from([1, 2, 3]).s, [1, 2, 3, 0]);
    assert_eq!(<[f32; 3]>::from(vector), [1.0, 2.0, 3.0]);
    assert_eq!(clbind::bytemuck::cast::<cl_uchar2, [u8; 2]>([1, 2].into()), [1, 2]);
}

#[test]
fn plain_structs_are_keys() {
    let format = |image_channel_order| cl_image_format {
        image_channel_order,
        image_channel_data_type: CL_FLOAT,
    };
    assert_eq!(HashSet::from([format(CL_R), format(CL_RG), format(CL_R)]).len(), 2);
    let mut littered = cl_name_version::default();
    littered.name[9] = 1;
    assert_eq!(HashSet::from([littered, cl_name_version::default()]).len(), 1);
}

#[test]
fn handles_are_shared_between_threads_and_cross_as_slices() {
    fn is_shareable<T: Copy + Send + Sync>(_: T) {}
    let raw = [std::ptr::without_provenance_mut(8), std::ptr::null_mut()];
    let events = cl_event::from_raw_slice(&raw);
    is_shareable(events[0]);
    assert_eq!(events, [cl_event::from_raw(raw[0]), cl_event::NULL]);
    assert!(std::ptr::eq(cl_event::as_raw_slice(events), &raw));
}

#[test]
fn a_3_vector_is_laid_out_as_a_4_vector() {
    #[repr(C)]
    struct Particle(u8, cl_float3);
    assert_eq!((size_of::<[cl_float3; 2]>(), align_of::<cl_float3>()), (32, 16));
    assert_eq!(std::mem::offset_of!(Particle, 1), 16);
}

#[test]
fn text_in_a_struct_is_compared_up_to_its_nul() {
    let (clean, mut other) = (cl_name_version_khr::default(), cl_name_version_khr::default());
    other.name[1] = 7;
    assert_eq!(clean, other);
    assert_ne!(clean, cl_name_version_khr { version: 1, ..other });
    other.name[0] = 7;
    assert_ne!(clean, other);
    let mut family = cl_queue_family_properties_intel::default();
    family.name[63] = 7;
    assert_eq!(family, Default::default());
}

/// These follow from private fields, which the listing of the released interface does not see.
#[test]
fn released_types_keep_their_automatic_traits() {
    use clbind::*;
    fn is_shareable<T: Send + Sync + Unpin>() {}
    is_shareable::<(Error, Failure<sys::cl_program>, Extension, Library, OpenError)>();
    is_shareable::<(core_api::Functions, khr_semaphore::Functions, properties::MemProperties)>();
    is_shareable::<Capabilities>();
    is_shareable::<query::Key<query::MemInfo, *mut u8, [usize]>>();
}

/// The reading end of a pipe sees its end exactly when the writing end is closed.
#[cfg(unix)]
#[test]
fn a_descriptor_is_closed_only_if_its_import_fails() {
    use std::{
        fs::File,
        io::{Read, Write},
    };
    let (mut reader, writer) = std::io::pipe().unwrap();
    let kept = clbind::fd::import(writer.into(), Ok::<_, ()>).unwrap();
    let exported =
        unsafe { clbind::fd::export(|fd| Ok::<_, ()>(std::mem::replace(&mut fd[0], kept))) }
            .unwrap()
            .unwrap();
    let mut file = File::from(exported);
    file.write_all(b"open").unwrap();
    assert_eq!(clbind::fd::import(file.into(), |_| Err::<(), _>(-64)), Err(-64));
    let mut all = String::new();
    reader.read_to_string(&mut all).unwrap();
    assert_eq!(all, "open");
    assert!(unsafe { clbind::fd::export(|_| Ok::<_, ()>(())) }.unwrap().is_none());
}
