//! The hand-written files of `support/`, which are copied into the output, and what each needs of
//! the registry in order to compile.

pub mod owned;

/// One hand-written file.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Support {
    /// Its path in the output's folder `support`, without `.rs`.
    pub name: &'static str,
    pub text: &'static str,
    pub needs: &'static [Need],
}

/// An item that a file needs of the registry. Types are given in C, and compared without their aliases.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub enum Need {
    Handle(&'static str),
    /// A type's name, and what it stands for.
    Alias(&'static str, &'static str),
    /// A type, and constants that have it and differ from each other.
    Constants(&'static str, &'static [&'static str]),
    /// A struct, and declarations of some of its members.
    Struct(&'static str, &'static [&'static str]),
    /// A command, and its type.
    Command(&'static str, &'static str),
}

use Need::{Alias, Command, Constants, Handle, Struct};

macro_rules! support {
    ($folder:ident::$name:ident $(, $need:expr)* $(,)?) => {
        Support {
            name: stringify!($name),
            text: include_str!(concat!("../support/", stringify!($folder), "/", stringify!($name), ".rs")),
            needs: &[$($need),*],
        }
    };
}

// What several files need.
const PLATFORM_IDS: Need =
    Command("clGetPlatformIDs", "int32_t (*)(uint32_t, cl_platform_id *, uint32_t *)");
const PLATFORM_INFO: Need =
    Command("clGetPlatformInfo", "int32_t (*)(cl_platform_id, uint32_t, size_t, void *, size_t *)");
const DEVICE_IDS: Need = Command(
    "clGetDeviceIDs",
    "int32_t (*)(cl_platform_id, uint64_t, uint32_t, cl_device_id *, uint32_t *)",
);
const DEVICE_INFO: Need =
    Command("clGetDeviceInfo", "int32_t (*)(cl_device_id, uint32_t, size_t, void *, size_t *)");
const CONTEXT_INFO: Need =
    Command("clGetContextInfo", "int32_t (*)(cl_context, uint32_t, size_t, void *, size_t *)");
const FUNCTION_ADDRESS: Need = Command("clGetExtensionFunctionAddress", "void *(*)(const char *)");
const FUNCTION_ADDRESS_FOR_PLATFORM: Need =
    Command("clGetExtensionFunctionAddressForPlatform", "void *(*)(cl_platform_id, const char *)");
const NAME_VERSION: Need = Struct("cl_name_version", &["uint32_t version", "char name[64]"]);
const VERSION_BITS: Need =
    Constants("uint32_t", &["CL_VERSION_MINOR_BITS", "CL_VERSION_PATCH_BITS"]);

pub const ALWAYS: [Support; 6] = [
    support!(wrappers::call),
    support!(wrappers::error),
    support!(wrappers::marshal),
    support!(wrappers::properties),
    support!(wrappers::query),
    PROPERTY_WALK,
];
/// The files behind `for_platform` and `for_device`. The output has all of these or none.
pub const CONSTRUCTORS: [Support; 5] = [EXTENSION, LIBRARY, EXTENSION_RULES, OWNER, PLATFORM];
pub const IMAGE_QUERY: &str = "clGetImageInfo";

pub const CLOSURE: Support = support!(wrappers::closure);
pub const DESCRIPTORS: Support = support!(wrappers::fd);
#[rustfmt::skip]
pub const DRIVER: Support = support!(
    tables::driver,
    Handle("cl_context"),
    Handle("cl_command_queue"),
    CONTEXT_INFO,
    Command("clGetCommandQueueInfo", "int32_t (*)(cl_command_queue, uint32_t, size_t, void *, size_t *)"),
    Constants("uint32_t", &["CL_CONTEXT_DEVICES", "CL_QUEUE_DEVICE"]),
);
#[rustfmt::skip]
pub const EVENTS: Support = support!(
    wrappers::events,
    Handle("cl_event"),
    Command("clSetEventCallback", "int32_t (*)(cl_event, int32_t, void (*)(cl_event, int32_t, void *), void *)"),
    Command("clReleaseEvent", "int32_t (*)(cl_event)"),
    Command("clGetEventInfo", "int32_t (*)(cl_event, uint32_t, size_t, void *, size_t *)"),
    CONTEXT_INFO,
    DEVICE_INFO,
    PLATFORM_INFO,
    Constants("uint32_t", &[
        "CL_EVENT_COMMAND_EXECUTION_STATUS", "CL_EVENT_CONTEXT", "CL_CONTEXT_DEVICES", "CL_DEVICE_PLATFORM",
        "CL_PLATFORM_NAME",
    ]),
    Constants("int32_t", &["CL_COMPLETE"]),
);
pub const EXPORTED: Support = support!(tables::exported);
pub const EXTENSION: Support = support!(
    tables::extension,
    VERSION_BITS,
    Constants("uint32_t", &["CL_PLATFORM_EXTENSIONS", "CL_PLATFORM_EXTENSIONS_WITH_VERSION"]),
    Constants("uint32_t", &["CL_DEVICE_EXTENSIONS", "CL_DEVICE_EXTENSIONS_WITH_VERSION"]),
    Constants("int32_t", &["CL_INVALID_VALUE"]),
    NAME_VERSION,
);
pub const EXTENT: Support = support!(wrappers::extent);
pub const HOST: Support = support!(
    wrappers::host,
    Alias("cl_mem_flags", "uint64_t"),
    Constants("uint64_t", &["CL_MEM_COPY_HOST_PTR"]),
    Constants("uint32_t", &["CL_MEM_FLAGS"]),
);
#[rustfmt::skip]
pub const IMAGE: Support = support!(
    wrappers::image,
    Handle("cl_mem"),
    Command(IMAGE_QUERY, "int32_t (*)(cl_mem, uint32_t, size_t, void *, size_t *)"),
    Constants("uint32_t", &["CL_IMAGE_ELEMENT_SIZE", "CL_IMAGE_HEIGHT"]),
    Struct("cl_image_format", &["uint32_t image_channel_order", "uint32_t image_channel_data_type"]),
    Struct("cl_image_desc", &[
        "uint32_t image_type", "size_t image_width", "size_t image_height", "size_t image_depth",
        "size_t image_array_size", "size_t image_row_pitch", "size_t image_slice_pitch",
    ]),
    Constants("uint32_t", &[
        "CL_MEM_OBJECT_IMAGE1D", "CL_MEM_OBJECT_IMAGE1D_BUFFER", "CL_MEM_OBJECT_IMAGE1D_ARRAY",
        "CL_MEM_OBJECT_IMAGE2D", "CL_MEM_OBJECT_IMAGE2D_ARRAY", "CL_MEM_OBJECT_IMAGE3D",
    ]),
    Constants("uint32_t", &[
        "CL_R", "CL_A", "CL_DEPTH", "CL_LUMINANCE", "CL_INTENSITY", "CL_RG", "CL_RA", "CL_Rx",
        "CL_RGB", "CL_RGx", "CL_sRGB", "CL_RGBA", "CL_ARGB", "CL_BGRA", "CL_ABGR", "CL_RGBx",
        "CL_sRGBA", "CL_sBGRA", "CL_sRGBx",
    ]),
    Constants("uint32_t", &[
        "CL_UNORM_SHORT_565", "CL_UNORM_SHORT_555", "CL_UNORM_INT_101010", "CL_UNORM_INT_101010_2",
        "CL_SNORM_INT8", "CL_UNORM_INT8", "CL_SIGNED_INT8", "CL_UNSIGNED_INT8", "CL_SNORM_INT16",
        "CL_UNORM_INT16", "CL_SIGNED_INT16", "CL_UNSIGNED_INT16", "CL_HALF_FLOAT",
        "CL_SIGNED_INT32", "CL_UNSIGNED_INT32", "CL_FLOAT",
    ]),
);
pub const LIBRARY: Support = support!(tables::library, FUNCTION_ADDRESS);
pub const LINK: Support = support!(tables::link, PLATFORM_IDS);
pub const EXTENSION_RULES: Support = support!(tables::extension_rules);
pub const LOADER: Support = support!(tables::loader);
pub const SEARCH: Support = support!(tables::search);
pub const NAMES: Support = support!(wrappers::names);
pub const OWNER: Support = support!(
    tables::owner,
    Handle("cl_platform_id"),
    Handle("cl_device_id"),
    PLATFORM_INFO,
    DEVICE_INFO,
    DEVICE_IDS,
    Constants("uint32_t", &["CL_PLATFORM_VERSION", "CL_DEVICE_VERSION", "CL_DEVICE_PLATFORM"]),
    Constants("uint64_t", &["CL_DEVICE_TYPE_ALL"]),
    Constants("int32_t", &["CL_DEVICE_NOT_FOUND"]),
);
pub const PROPERTY_WALK: Support = support!(wrappers::property_walk);
pub const PADDING: Support = support!(wrappers::padding);
pub const POINTERS: Support = support!(wrappers::pointers);
pub const PLATFORM: Support = support!(tables::platform, FUNCTION_ADDRESS_FOR_PLATFORM,);

/// What helps to write a driver or a double.
pub const IMPLEMENT: [Support; 2] = [ANSWER, support!(layers::entries)];
pub const ANSWER: Support = support!(
    layers::answer,
    Constants("int32_t", &["CL_SUCCESS", "CL_INVALID_VALUE", "CL_INVALID_OPERATION"]),
);
pub const NEXT: Support = support!(layers::next, PLATFORM_IDS);
/// One of the files with the types of a command's facts, which are the model's own.
const fn fact(place: usize) -> Support {
    let (name, text) = clbind_registry::api::FACT_SOURCES[place];
    Support { name, text, needs: &[] }
}

/// What a layer is made of, beside those and the constructors.
#[rustfmt::skip]
pub const LAYER: [Support; 17] = [
    fact(0), fact(1), fact(2), fact(3), fact(4), fact(5),
    support!(layers::list),
    support!(layers::exit),
    support!(layers::changes),
    support!(layers::description),
    support!(
        layers::entry_points,
        Constants("uint32_t", &["CL_LAYER_API_VERSION", "CL_LAYER_NAME", "CL_LAYER_API_VERSION_100"]),
        Constants("int32_t", &["CL_INVALID_PROPERTY"]),
    ),
    support!(layers::extension_queries),
    support!(layers::loaded),
    NEXT,
    support!(layers::pinning),
    support!(layers::site, Constants("int32_t", &["CL_OUT_OF_RESOURCES"])),
    support!(layers::words),
];
/// The commands whose slots the support code names, each with the name of its method there.
pub const LAYER_METHODS: [[&str; 2]; 6] = [
    ["clGetDeviceIDs", "get_device_ids"],
    ["clGetPlatformIDs", "get_platform_ids"],
    ["clGetPlatformInfo", "get_platform_info"],
    ["clGetDeviceInfo", "get_device_info"],
    ["clGetExtensionFunctionAddress", "get_extension_function_address"],
    ["clGetExtensionFunctionAddressForPlatform", "get_extension_function_address_for_platform"],
];

/// What a stand-in crate has in the place of `EXPORTED` when it opens OpenCL at run time.
pub const STAND_IN_LOADER: [Support; 2] = [support!(stand_in::opened), SEARCH];

/// The files with which a stand-in crate finds its functions.
#[rustfmt::skip]
pub const STAND_IN: [Support; 5] = [
    EXTENSION_RULES,
    PROPERTY_WALK,
    support!(stand_in::lookup, Constants("int32_t", &["CL_SUCCESS", "CL_INVALID_OPERATION"])),
    support!(stand_in::object_platforms),
    support!(
        stand_in::platform_functions,
        Handle("cl_platform_id"),
        Handle("cl_device_id"),
        PLATFORM_IDS,
        PLATFORM_INFO,
        DEVICE_IDS,
        DEVICE_INFO,
        FUNCTION_ADDRESS,
        FUNCTION_ADDRESS_FOR_PLATFORM,
        Constants("uint32_t", &["CL_PLATFORM_VERSION", "CL_PLATFORM_EXTENSIONS", "CL_PLATFORM_EXTENSIONS_WITH_VERSION"]),
        Constants("uint32_t", &["CL_DEVICE_VERSION", "CL_DEVICE_EXTENSIONS", "CL_DEVICE_EXTENSIONS_WITH_VERSION"]),
        VERSION_BITS,
        Constants("uint64_t", &["CL_DEVICE_TYPE_ALL"]),
        NAME_VERSION,
    ),
];

impl Support {
    /// The commands that the file calls.
    pub fn commands(self) -> impl Iterator<Item = &'static str> {
        self.needs
            .iter()
            .filter_map(|need| if let Command(name, _) = need { Some(*name) } else { None })
    }

    /// The registry's items that the file uses.
    pub fn items<'a>(self) -> impl Iterator<Item = &'a str> {
        self.needs.iter().flat_map(Need::names).map(|name| &**name)
    }
}

impl Need {
    pub fn names(&self) -> &[&'static str] {
        match self {
            Constants(_, names) => names,
            Handle(name) | Alias(name, _) | Struct(name, _) | Command(name, _) => {
                std::slice::from_ref(name)
            }
        }
    }
}
