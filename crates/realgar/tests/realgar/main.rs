mod arguments;
mod arithmetic;
mod atomics;
mod code;
mod harness;
mod modules;
mod passes;
