//! The module `owned` on real drivers. Only launches, and the crossings to other bindings, are `unsafe` here.

mod buffers;
mod crossing;
mod devices;
mod events;
mod extensions;
mod guards;
mod images;
mod kernels;
mod numbers;
mod odd_calls;
mod random;
mod rig;
mod sequence;
