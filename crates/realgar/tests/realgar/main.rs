mod arguments;
mod arithmetic;
mod atomics;
mod code;
mod glsl;
mod harness;
mod modules;
mod passes;
