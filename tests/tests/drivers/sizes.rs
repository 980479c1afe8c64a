//! Every size that a wrapper derives, on seeded random shapes. The driver is given the shortest slice
//! that the wrapper accepts: it must stay within it, and with legal pitches reach its last byte.

use crate::{guarded::Guarded, images::has_images, rig::*};
use clbind::{Error, Problem};
use fastrand::Rng;

const ROUNDS: usize = 4;
const IMAGE_TYPES: [cl_mem_object_type; 6] = [
    CL_MEM_OBJECT_IMAGE1D,
    CL_MEM_OBJECT_IMAGE1D_BUFFER,
    CL_MEM_OBJECT_IMAGE1D_ARRAY,
    CL_MEM_OBJECT_IMAGE2D,
    CL_MEM_OBJECT_IMAGE2D_ARRAY,
    CL_MEM_OBJECT_IMAGE3D,
];

/// How a row or slice pitch compares with the bytes that the region needs.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Pitch {
    Zero,
    TooSmall,
    Exact,
    Padded,
}

impl Pitch {
    /// Every pair of a row pitch and a slice pitch, several times over.
    fn pairs() -> impl Iterator<Item = [Self; 2]> {
        const ALL: [Pitch; 4] = [Pitch::Zero, Pitch::TooSmall, Pitch::Exact, Pitch::Padded];
        (0..ROUNDS * 16).map(|n| [ALL[n % 4], ALL[n / 4 % 4]])
    }

    /// A multiple of `unit` for something of `count` units, which is more than one.
    fn bytes(self, count: usize, unit: usize, random: &mut Rng) -> usize {
        unit * match self {
            Self::Zero => 0,
            Self::TooSmall => random.usize(1..count.max(2)),
            Self::Exact => count,
            Self::Padded => count + random.usize(1..9),
        }
    }
}

/// The row and the slice pitch for rows of `width` pixels of `unit` bytes.
fn pitches(
    [row, slice]: [Pitch; 2],
    [width, rows]: [usize; 2],
    unit: usize,
    random: &mut Rng,
) -> [usize; 2] {
    let row_pitch = row.bytes(width, unit, random);
    let slice_pitch = match (slice, row_pitch.max(width * unit)) {
        (Pitch::TooSmall, whole) => slice.bytes(whole * rows / unit, unit, random),
        (_, whole) => slice.bytes(rows, whole, random),
    };
    [row_pitch, slice_pitch]
}

/// The length of the shortest slice that `call` accepts, which it names when given a shorter one.
#[track_caller]
fn shortest<T: std::fmt::Debug>(mut call: impl FnMut(&mut [u8]) -> clbind::Result<T>) -> usize {
    let Err(Error::InvalidArgument { problem: Problem::TooSmall { needed, .. }, .. }) =
        call(&mut [0])
    else {
        panic!("one byte was not refused")
    };
    assert!(matches!(call(&mut vec![0; needed - 1]), Err(Error::InvalidArgument { .. })));
    needed
}

/// Writes through `write` and reads back through `read`. What is not legal may be refused.
#[track_caller]
fn round_trip(
    memory: &mut Guarded,
    random: &mut Rng,
    legal_bytes: Option<usize>,
    write: impl Fn(&[u8]) -> clbind::Result<()>,
    read: impl Fn(&mut [u8]) -> clbind::Result<()>,
) {
    let length = shortest(&read);
    assert_eq!(shortest(|bytes| write(bytes)), length);
    let given = memory.source(length, random);
    let (written, given) = (write(given), given.to_vec());
    let (outcome, taken) = memory.target(length, read);
    match legal_bytes {
        Some(count) => {
            assert_eq!((written, outcome, taken.len()), (Ok(()), Ok(()), count));
            assert!(taken.iter().all(|(at, byte)| given[*at] == *byte));
            assert_eq!(taken.last().unwrap().0, length - 1);
        }
        None => assert!([written, outcome].iter().all(|outcome| matches!(
            outcome,
            Ok(())
                | Err(Error::Driver { .. }
                    | Error::InvalidArgument { problem: Problem::PitchTooSmall { .. }, .. })
        ))),
    }
}

pub unsafe fn rectangle_sizes(cl: &Rig) -> Outcome {
    let (mut memory, mut random) = (Guarded::new(), Rng::with_seed(1));
    let buffer = unsafe { cl.create_buffer(cl.context, 0, 4096) }?;
    for kinds in Pitch::pairs().chain(Pitch::pairs()) {
        let region = [random.usize(2..20), random.usize(1..6), random.usize(1..5)];
        let origin = [(); 3].map(|()| random.usize(0..4));
        let [row, slice] = pitches(kinds, [region[0], region[1]], 1, &mut random);
        println!("{origin:?} {region:?} {row} {slice}");
        round_trip(
            &mut memory,
            &mut random,
            (!kinds.contains(&Pitch::TooSmall)).then(|| region.iter().product()),
            |bytes| unsafe {
                cl.enqueue_write_buffer_rect(
                    cl.queue,
                    buffer,
                    &[0; 3],
                    &origin,
                    &region,
                    0,
                    0,
                    row,
                    slice,
                    bytes,
                    &[],
                    None,
                )
            },
            |bytes| unsafe {
                cl.enqueue_read_buffer_rect(
                    cl.queue,
                    buffer,
                    &[0; 3],
                    &origin,
                    &region,
                    0,
                    0,
                    row,
                    slice,
                    bytes,
                    &[],
                    None,
                )
            },
        );
    }
    Ok(unsafe { cl.release_mem_object(buffer) }?)
}

/// An image of random size in one of the driver's formats.
struct Image {
    format: cl_image_format,
    desc: cl_image_desc,
    handle: cl_mem,
    pixel: usize,
    /// As the region of a transfer.
    whole: [usize; 3],
}

impl Image {
    unsafe fn random(cl: &Rig, image_type: cl_mem_object_type, random: &mut Rng) -> Outcome<Self> {
        let formats =
            unsafe { cl.get_supported_image_formats(cl.context, CL_MEM_READ_WRITE, image_type) }?;
        // PoCL lists depth formats that it cannot create.
        let formats: Vec<_> =
            formats.into_iter().filter(|format| format.image_channel_order != CL_DEPTH).collect();
        let format = random.choice(formats).unwrap();
        let [width, height, layers] = [70, 6, 9].map(|bound| random.usize(2..bound));
        let mut desc = cl_image_desc { image_type, image_width: width, ..Default::default() };
        let whole = match image_type {
            CL_MEM_OBJECT_IMAGE1D_ARRAY => [width, layers, 1],
            CL_MEM_OBJECT_IMAGE2D => [width, height, 1],
            CL_MEM_OBJECT_IMAGE2D_ARRAY | CL_MEM_OBJECT_IMAGE3D => [width, height, layers],
            _ => [width, 1, 1],
        };
        match image_type {
            CL_MEM_OBJECT_IMAGE1D_BUFFER => {
                desc.mem_object = unsafe { cl.create_buffer(cl.context, 0, 16 * width) }?
            }
            CL_MEM_OBJECT_IMAGE1D_ARRAY => desc.image_array_size = layers,
            CL_MEM_OBJECT_IMAGE2D => desc.image_height = height,
            CL_MEM_OBJECT_IMAGE2D_ARRAY => {
                (desc.image_height, desc.image_array_size) = (height, layers)
            }
            CL_MEM_OBJECT_IMAGE3D => (desc.image_height, desc.image_depth) = (height, layers),
            _ => {}
        }
        let handle = unsafe { cl.create_image(cl.context, 0, &format, &desc) }?;
        let pixel = unsafe { cl.get_image_info(handle, info::ImageElementSize) }?;
        Ok(Self { format, desc, handle, pixel, whole })
    }

    /// The pitches for `region`, and whether every driver must take them to mean the same.
    fn pitches(
        &self,
        kinds: [Pitch; 2],
        region: [usize; 3],
        random: &mut Rng,
    ) -> ([usize; 2], bool) {
        let is_1d_array = self.desc.image_type == CL_MEM_OBJECT_IMAGE1D_ARRAY;
        let rows = if is_1d_array { 1 } else { region[1] };
        let [row, slice] = pitches(kinds, [region[0], rows], self.pixel, random);
        let suits_the_type = match kinds[1] {
            Pitch::Zero => true,
            slice => self.whole[2] > 1 || (is_1d_array && slice == Pitch::Exact),
        };
        ([row, slice], suits_the_type && !kinds.contains(&Pitch::TooSmall))
    }
}

pub unsafe fn image_transfer_sizes(cl: &Rig) -> Outcome {
    has_images(cl)?;
    let (mut memory, mut random) = (Guarded::new(), Rng::with_seed(2));
    for (image_type, kinds) in
        IMAGE_TYPES.into_iter().flat_map(|ty| Pitch::pairs().map(move |kinds| (ty, kinds)))
    {
        let image = unsafe { Image::random(cl, image_type, &mut random) }?;
        let region = image.whole.map(|size| random.usize(size.min(2)..=size));
        let origin = [0, 1, 2].map(|axis| random.usize(..=image.whole[axis] - region[axis]));
        let ([row, slice], is_legal) = image.pitches(kinds, region, &mut random);
        println!("{image_type:#x} of {} bytes: {origin:?} {region:?} {row} {slice}", image.pixel);
        round_trip(
            &mut memory,
            &mut random,
            is_legal.then(|| image.pixel * region.iter().product::<usize>()),
            |bytes| unsafe {
                cl.enqueue_write_image(
                    cl.queue,
                    image.handle,
                    &origin,
                    &region,
                    row,
                    slice,
                    bytes,
                    &[],
                    None,
                )
            },
            |bytes| unsafe {
                cl.enqueue_read_image(
                    cl.queue,
                    image.handle,
                    &origin,
                    &region,
                    row,
                    slice,
                    bytes,
                    &[],
                    None,
                )
            },
        );
        unsafe { cl.release_mem_object(image.handle) }?;
    }
    Ok(())
}

pub unsafe fn new_image_sizes(cl: &Rig) -> Outcome {
    has_images(cl)?;
    let (mut memory, mut random) = (Guarded::new(), Rng::with_seed(3));
    let types = IMAGE_TYPES.into_iter().filter(|ty| *ty != CL_MEM_OBJECT_IMAGE1D_BUFFER);
    for (round, (image_type, kinds)) in
        types.flat_map(|ty| Pitch::pairs().map(move |kinds| (ty, kinds))).enumerate()
    {
        let image = unsafe { Image::random(cl, image_type, &mut random) }?;
        let ([row, slice], is_legal) = image.pitches(kinds, image.whole, &mut random);
        let (context, format, [width, height, depth]) = (cl.context, &image.format, image.whole);
        let desc = &cl_image_desc { image_row_pitch: row, image_slice_pitch: slice, ..image.desc };
        println!("{image_type:#x} of {} bytes: {:?} {row} {slice}", image.pixel, image.whole);
        let create = |bytes: &[u8]| unsafe {
            match (round / 16 % ROUNDS, image_type) {
                (0, CL_MEM_OBJECT_IMAGE2D) => {
                    cl.create_image_2d_from_slice(context, 0, format, width, height, row, bytes)
                }
                (0, CL_MEM_OBJECT_IMAGE3D) => cl.create_image_3d_from_slice(
                    context, 0, format, width, height, depth, row, slice, bytes,
                ),
                (1, _) if cl.raw().clCreateImageWithProperties.is_some() => {
                    cl.create_image_with_properties_from_slice(context, &[], 0, format, desc, bytes)
                }
                _ => cl.create_image_from_slice(context, 0, format, desc, bytes),
            }
        };
        let length = shortest(|bytes| create(bytes));
        let given = memory.source(length, &mut random);
        match create(given) {
            Ok(created) if is_legal => {
                // The last row starts where the specification has it, and ends within its own pitches.
                let (step, packed) = (row.max(width * image.pixel), width * image.pixel);
                let start = (depth - 1) * slice.max(step * height) + (height - 1) * step;
                let layer = if depth > 1 { slice.max(step * height) } else { step * height };
                assert_eq!(length, depth * layer);
                let (origin, mut last) = ([0, height - 1, depth - 1], vec![0u8; packed]);
                unsafe {
                    cl.enqueue_read_image(
                        cl.queue,
                        created,
                        &origin,
                        &[width, 1, 1],
                        0,
                        0,
                        &mut last,
                        &[],
                        None,
                    )
                }?;
                assert_eq!(last, given[start..start + packed]);
                unsafe { cl.release_mem_object(created) }?;
            }
            Ok(created) => unsafe { cl.release_mem_object(created) }?,
            Err(error) => assert!(!is_legal && error.status().is_some(), "{error}"),
        }
        unsafe { cl.release_mem_object(image.handle) }?;
    }
    Ok(())
}

/// Sizes that are the bytes of a slice: of buffers, patterns and replies.
pub unsafe fn linear_sizes(cl: &Rig) -> Outcome {
    let (mut memory, mut random) = (Guarded::new(), Rng::with_seed(4));
    for _ in 0..16 * ROUNDS {
        let length = 16 * random.usize(1..100);
        let given = memory.source(length, &mut random).to_vec();
        let words: &[[u16; 4]] = bytemuck::cast_slice(memory.source(length, &mut random));
        unsafe {
            let buffer = cl.create_buffer_from_slice(cl.context, 0, words)?;
            assert_eq!(cl.get_mem_object_info(buffer, info::MemSize)?, length);
            cl.enqueue_write_buffer(cl.queue, buffer, 0, words, &[], None)?;
            cl.enqueue_fill_buffer(
                cl.queue,
                buffer,
                &words[words.len() - 2..],
                0,
                length,
                &[],
                None,
            )?;
            cl.enqueue_write_buffer(cl.queue, buffer, 0, &given, &[], None)?;
            let read = |bytes: &mut [u8]| {
                cl.enqueue_read_buffer(
                    cl.queue,
                    buffer,
                    0,
                    bytemuck::cast_slice_mut::<_, u32>(bytes),
                    &[],
                    None,
                )
            };
            assert_eq!(
                memory.target(length, read),
                (Ok(()), given.into_iter().enumerate().collect())
            );
            cl.release_mem_object(buffer)?;
            let size = cl.get_device_info_into(cl.device, CL_DEVICE_EXTENSIONS, &mut [0u8; 0])?;
            let room = size + 1 - random.usize(..3);
            let (reply, _) = memory.target(room, |bytes| {
                cl.get_device_info_into(cl.device, CL_DEVICE_EXTENSIONS, bytes)
            });
            assert_eq!(reply.ok(), (room >= size).then_some(size));
        }
    }
    Ok(())
}
