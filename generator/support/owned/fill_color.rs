//! Checks that a fill colour suits its image. A driver reads the colour's bytes as the image's kind of number, whatever
//! their Rust type.

use super::{
    checked::Checked,
    error::{Reason, Result},
    image::Image,
};
use crate::{Data, owned::lane_type, support::marshal::element_type, sys};
use core::any::TypeId;

/// The `TypeId` of `T`, if `ty` is `T` or an array of them that could be meant as a colour.
fn number_in<T: 'static>(ty: TypeId) -> Option<TypeId> {
    let arrays = [
        TypeId::of::<[T; 1]>(),
        TypeId::of::<[T; 2]>(),
        TypeId::of::<[T; 4]>(),
        TypeId::of::<[T; 8]>(),
        TypeId::of::<[T; 16]>(),
    ];
    (ty == TypeId::of::<T>() || arrays.contains(&ty)).then(TypeId::of::<T>)
}

/// The type of the numbers in a value of the type `ty`. There is none for a struct of the program's own.
#[inline]
fn numbers_in(ty: TypeId) -> Option<TypeId> {
    let signed = [number_in::<i8>, number_in::<i16>, number_in::<i32>, number_in::<i64>];
    let unsigned = [number_in::<u8>, number_in::<u16>, number_in::<u32>, number_in::<u64>];
    let others = [number_in::<f32>, number_in::<f64>, number_in::<isize>, number_in::<usize>];
    let all: [[fn(TypeId) -> Option<TypeId>; 4]; 3] = [signed, unsigned, others];
    all.as_flattened().iter().find_map(|number_in| number_in(lane_type(ty)))
}

/// The type of the numbers that fill channels of this type. There is none for a vendor's type.
#[inline]
fn numbers_for(channel_type: u32) -> Option<TypeId> {
    match channel_type {
        sys::CL_SIGNED_INT8..=sys::CL_SIGNED_INT32 => Some(TypeId::of::<i32>()),
        sys::CL_UNSIGNED_INT8..=sys::CL_UNSIGNED_INT32 => Some(TypeId::of::<u32>()),
        sys::CL_SNORM_INT8..=LAST_CORE_TYPE => Some(TypeId::of::<f32>()),
        _ => None,
    }
}

/// `CL_UNORM_INT_101010_2`, which the core has only from OpenCL 2.1 on.
const LAST_CORE_TYPE: u32 = 0x10E0;

impl Checked<'_> {
    /// Refuses a colour that is not four numbers of the image's kind, or one for an image of one channel.
    pub fn fill_color<T: Data + ?Sized>(
        &self,
        argument: &'static str,
        image: &Image,
        color: &T,
    ) -> Result<()> {
        let format = image.format();
        let given = numbers_in(element_type::<T>());
        let needed = numbers_for(format.data_type.as_raw());
        let is_of_kind = given.zip(needed).is_none_or(|(given, needed)| given == needed);
        let has_one_channel = [sys::CL_R, sys::CL_DEPTH].contains(&format.order.as_raw());
        let is_whole = size_of_val(color) == size_of::<[f32; 4]>() || has_one_channel;
        self.require(is_of_kind && is_whole, argument, Reason::WrongColor)
    }
}
