//! What compute shaders and kernels can do.

mod arguments;
mod arithmetic;
mod atomics;
mod kernels;
mod memory;
mod pointers;
mod subgroups;
