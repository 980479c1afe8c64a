//! What the checker knows of a memory object or an allocation, and how a command accesses it.

use super::{
    attachments::Attachment, driver::Driver, handle_types::MEMORY, red_zones::RedZones,
    region::Region, written::Written,
};
use clbind::sys::*;
use clbind_observe::{Object, memory::word};
use std::sync::Arc;

/// The flags that keep the host from reading or writing.
pub const HOST_LIMITS: u64 = CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_NO_ACCESS;
/// The flags of the core API that give new memory no contents.
pub const PLAIN_FLAGS: u64 =
    CL_MEM_READ_WRITE | CL_MEM_WRITE_ONLY | CL_MEM_READ_ONLY | HOST_LIMITS | CL_MEM_ALLOC_HOST_PTR;

/// The properties of a memory object or an allocation.
#[derive(Default)]
pub struct MemoryState {
    pub flags: u64,
    /// Where a sub-buffer starts in its buffer.
    pub offset: u64,
    pub image: Option<Image>,
    /// It is used only for an object that owns its storage.
    pub written: Written,
}

/// The type, size and format of an image.
pub struct Image {
    pub ty: u32,
    /// Its width, height and depth in pixels. The length of an image array is its last dimension.
    pub size: [u64; 3],
    /// The size of a pixel in bytes. None for an extension's format.
    pub pixel: Option<u64>,
    pub format: cl_image_format,
    /// Whether it has mipmap levels. An origin then includes a level, on which the size depends.
    pub has_levels: bool,
}

impl Attachment for MemoryState {}

impl MemoryState {
    pub fn of<'a>(driver: &Driver, object: &'a Object) -> &'a Self {
        Self::get_or_attach(object, || {
            let handle = object.key.1;
            if object.key.0 != MEMORY {
                return Self::default();
            }
            let image = (object.kind == "image").then(|| {
                let number = |key| driver.image(handle, key).number();
                let [width, height, depth, length] =
                    [CL_IMAGE_WIDTH, CL_IMAGE_HEIGHT, CL_IMAGE_DEPTH, CL_IMAGE_ARRAY_SIZE]
                        .map(number);
                let ty = driver.memory(handle, CL_MEM_TYPE).number() as u32;
                let channels = driver.image(handle, CL_IMAGE_FORMAT).0;
                let (order, data) = channels.split_at(channels.len() / 2);
                let format = cl_image_format {
                    image_channel_order: word(order) as u32,
                    image_channel_data_type: word(data) as u32,
                };
                Image {
                    ty,
                    size: dimensions(ty, [width, height, depth, length]),
                    pixel: is_core(&format).then(|| number(CL_IMAGE_ELEMENT_SIZE)),
                    format,
                    has_levels: number(CL_IMAGE_NUM_MIP_LEVELS) > 1,
                }
            });
            let zones = RedZones::attached_to(root(object));
            let offset = if is_sub_buffer(object) {
                let shift = zones.map_or(0, RedZones::shift);
                driver.memory(handle, CL_MEM_OFFSET).number().saturating_sub(shift)
            } else {
                0
            };
            let flags = driver.memory(handle, CL_MEM_FLAGS).number();
            let flags = zones.map_or(flags, |zones| zones.expected_flags(flags));
            Self { flags, offset, image, written: Written::default() }
        })
    }
}

/// Whether the format is one of the core API. An extension's may have planes, or pixels that share bytes.
pub fn is_core(format: &cl_image_format) -> bool {
    (CL_R..=CL_ABGR).contains(&format.image_channel_order)
        && (CL_SNORM_INT8..=CL_UNORM_INT_101010_2).contains(&format.image_channel_data_type)
}

pub fn dimensions(ty: u32, [width, height, depth, length]: [u64; 4]) -> [u64; 3] {
    match ty {
        CL_MEM_OBJECT_IMAGE1D_ARRAY => [width, length, 1],
        CL_MEM_OBJECT_IMAGE2D => [width, height, 1],
        CL_MEM_OBJECT_IMAGE2D_ARRAY => [width, height, length],
        CL_MEM_OBJECT_IMAGE3D => [width, height, depth],
        _ => [width, 1, 1],
    }
}

pub fn is_sub_buffer(object: &Object) -> bool {
    object.kind == "buffer" && object.parent.as_ref().is_some_and(|parent| parent.key.0 == MEMORY)
}

/// The object that owns the storage: a sub-buffer's buffer, or else the object itself.
pub fn root(object: &Object) -> &Object {
    object.parent.as_deref().filter(|_| is_sub_buffer(object)).unwrap_or(object)
}

/// The same, as a shared pointer.
pub fn shared_root(object: &Arc<Object>) -> &Arc<Object> {
    object.parent.as_ref().filter(|_| is_sub_buffer(object)).unwrap_or(object)
}

/// Whether a command reads or writes memory, from the weakest access to the strongest.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum AccessMode {
    Reads,
    MayWrite,
    Writes,
}

impl AccessMode {
    pub fn verb(self) -> &'static str {
        match self {
            Self::Reads => "reads",
            Self::MayWrite => "may write",
            Self::Writes => "writes",
        }
    }
}

/// A command's access to a memory object, an allocation or other host memory.
#[derive(Clone)]
pub struct MemoryAccess {
    /// None for host memory outside any allocation.
    pub memory: Option<Arc<Object>>,
    pub extent: RegionAccess,
}

/// The region and the mode of an access, without the object.
#[derive(Clone, Copy, PartialEq)]
pub struct RegionAccess {
    /// Offsets into the `root` object, or addresses for host memory and allocations.
    pub region: Region,
    pub mode: AccessMode,
    /// Whether all of the region is used. A kernel may use any part of its argument, or none.
    pub is_exact: bool,
}

impl MemoryAccess {
    /// An access that may be to any part of `object`.
    pub fn within(driver: &Driver, object: &Arc<Object>, mode: AccessMode) -> Self {
        let memory = MemoryState::of(driver, object);
        let start = if object.key.0 == MEMORY { memory.offset } else { object.key.1 };
        let length = memory
            .image
            .as_ref()
            .map_or(object.size.unwrap_or(0), |image| image.size.iter().product());
        let region = Region::contiguous(start, length);
        let extent = RegionAccess { region, mode, is_exact: false };
        Self { memory: Some(object.clone()), extent }
    }

    pub fn name(&self) -> String {
        match &self.memory {
            Some(object) => object.to_string(),
            None => format!("the host memory at {:#x}", self.extent.region.start),
        }
    }

    pub fn shares_storage(&self, other: &Self) -> bool {
        let storage = |access: &Self| access.memory.as_deref().map(|object| root(object).number);
        storage(self) == storage(other)
    }
}

impl RegionAccess {
    /// None if the two accesses may run at the same time. Otherwise, whether their conflict is certain.
    pub fn conflict(&self, other: &Self) -> Option<bool> {
        let strongest = self.mode.max(other.mode);
        (strongest > AccessMode::Reads && self.region.overlaps(&other.region))
            .then_some(strongest == AccessMode::Writes && self.is_exact && other.is_exact)
    }
}
