//! Questions that take a walk over all the code, and that few modules raise.

use std::cell::OnceCell;

use rustc_hash::FxHashSet;
use spirv::Op;

use super::Module;

/// The answers so far.
#[derive(Default)]
pub struct Searches {
    wide: OnceCell<FxHashSet<u32>>,
    indexes_at_run_time: OnceCell<bool>,
}

impl Module<'_> {
    /// Each opcode and its operands. A function that is never called may have any opcode.
    fn code(&self) -> impl Iterator<Item = (u32, &[u32])> {
        let mut rest = self.functions.values().min().map_or(&[][..], |&at| &self.words[at..]);
        std::iter::from_fn(move || {
            let first = *rest.first()?;
            Some((first & 0xffff, &rest.split_off(..(first >> 16).max(1) as usize)?[1..]))
        })
    }

    /// Whether a value is a 64-bit integer.
    pub(super) fn is_wide(&self, id: u32) -> bool {
        let find = || {
            let types = self.globals.iter().filter_map(|each| match (each.op, each.operands) {
                (Op::TypeInt, &[ty, 64, ..]) => Some(ty),
                _ => None,
            });
            let types: FxHashSet<u32> = types.collect();
            let globals = self.globals.iter().filter(|each| each.op != Op::TypeInt);
            let all = globals.map(|each| each.operands).chain(self.code().map(|each| each.1));
            let typed = all.take_while(|_| !types.is_empty()).filter_map(<[u32]>::first_chunk);
            typed.filter(|[ty, _]| types.contains(ty)).map(|&[_, id]| id).collect()
        };
        self.searches.wide.get_or_init(find).contains(&id)
    }

    /// Whether any access chain has an index that is not a constant.
    pub fn indexes_at_run_time(&self) -> bool {
        *self.searches.indexes_at_run_time.get_or_init(|| {
            let constants = self.globals.iter().filter(|each| each.op == Op::Constant);
            let constants: FxHashSet<_> = constants.filter_map(|it| it.operands.get(1)).collect();
            let chains = [Op::AccessChain, Op::InBoundsAccessChain].map(|op| op as u32);
            let chains = self.code().filter(|(opcode, _)| chains.contains(opcode));
            chains.flat_map(|each| each.1.iter().skip(3)).any(|index| !constants.contains(index))
        })
    }
}
