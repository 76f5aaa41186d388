//! The SSA intermediate representation. Internal to realgar: no stable interface.
//!
//! A [`Shader`] has one [`Function`]: a flat array of instructions in program order, in which a
//! [`Value`] is the index of the instruction that defines it. Arithmetic is scalar, and a
//! [`Type`] is only a width; the operation says whether bits are an integer or a float.
//!
//! # Control flow
//!
//! There are no basic blocks. Three kinds of *region* nest, each closed by `end`:
//!
//! ```text
//! block        ... end            a label to exit to
//! if c ... else ... end           two arms
//! loop(inits)  ... end            followed by its parameters
//! ```
//!
//! Every arm finishes with a terminator: `exit R(values)` goes to the end of any enclosing region
//! `R` and gives its results, `continue L(values)` goes to the start of any enclosing loop, and
//! `unreachable` is never run. Nothing falls through. The function is itself a `block`, so a
//! return is an exit from that.
//!
//! A value is visible from its definition to the end of its arm, so dominance is scoping, and a
//! value leaves a loop only as one of its results. Constants and `undef` alone are visible
//! everywhere after their definition.
//!
//! Lanes of a subgroup that enter a region together meet again at its end, and lanes that
//! continue a loop start its next iteration together.
//!
//! # Making IR
//!
//! Instructions are only ever appended, by a [`Builder`], which simplifies as it goes. A pass
//! reads one function and builds another. What each operation means is in [`Op`].

pub mod abi;
pub mod analysis;
mod attribute;
mod build;
mod facts;
pub mod float;
mod function;
pub mod generic;
mod image;
mod io;
mod kernel;
mod op;
pub mod rays;
mod shader;
pub mod simplify;
pub mod text;
mod types;
mod verify;

pub use attribute::{
    Access, Alignment, AtomicOp, Attribute, Barrier, Hint, MemoryAccess, Scope, Spaces, SystemValue,
};
pub use build::{Builder, List, Mode};
pub use facts::Facts;
pub use function::{Flags, Function, Instruction, Region, SourceLine, Value, Values};
pub use image::{Dimension, ImageAccess, ImageLayout, ImageOperands};
pub use io::{FragmentModes, Interpolation, IoDeclaration, IoSlot, Location, Number};
pub use kernel::{ArgumentKind, Kernel, KernelArgument};
pub use op::{Addressing, Evaluation, Op, OpInfo, Properties, Slot};
pub use shader::{Binding, Shader, Stage, Variable, VariableId};
pub use types::Type;
pub use verify::{VerifyError, verify, verify_declarations, verify_loose};
