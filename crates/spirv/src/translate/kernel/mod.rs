//! What only OpenCL's kernels have.
//!
//! Every pointer's value is a [generic](realgar_ir::generic) address, whatever its class. So a cast
//! between classes changes no bit, and only says more or less of where the pointer points.

mod arguments;
mod built_ins;
mod casts;
mod copies;
mod groups;
mod imports;
mod numbers;
mod standard;

use spirv::Op::{self, *};

use super::Translator;
use crate::Result;
use crate::module::Instruction;

type Translation<'a> = fn(&mut Translator<'a>, Instruction) -> Result;

/// For an instruction that shaders lack, or that means more in a kernel.
pub(super) fn translation<'a>(op: Op) -> Option<Translation<'a>> {
    Some(match op {
        Bitcast | PtrCastToGeneric | GenericCastToPtr => Translator::cast,
        GenericCastToPtrExplicit | GenericPtrMemSemantics => Translator::test_space,
        ConvertUToPtr => Translator::pointer_from_integer,
        SizeOf => Translator::size_of,
        CopyMemorySized => Translator::copy_sized,
        GroupAsyncCopy => Translator::copy_together,
        GroupWaitEvents => Translator::wait_for_copies,
        _ if (GroupAll..=GroupSMax).contains(&op) => Translator::group,
        _ if (SubgroupShuffleINTEL..=SubgroupShuffleXorINTEL).contains(&op) => {
            Translator::shuffle_lanes
        }
        SubgroupBlockReadINTEL | SubgroupBlockWriteINTEL => Translator::access_block,
        AtomicFlagTestAndSet | AtomicFlagClear => Translator::atomic_flag,
        _ => return None,
    })
}
