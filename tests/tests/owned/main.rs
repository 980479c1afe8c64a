//! The module `owned` on real drivers. Only launches, and the crossings to other bindings, are `unsafe` here.

mod buffers;
mod cache;
mod crossing;
mod devices;
mod events;
mod everyday;
mod executors;
mod explanations;
mod extensions;
mod futures;
mod guards;
mod images;
mod kernels;
mod numbers;
mod nvidia;
mod odd_calls;
mod pool;
mod program_steps;
mod programs;
mod random;
mod releases;
mod rig;
mod sequence;
mod staging;
mod streaming;
mod user_events;
