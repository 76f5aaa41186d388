//! Looks at each access before it is made, and stops at one that is out of bounds or in a race.

mod mistakes;
mod races;

use realgar_ir::{Attribute, Function, Op, Shader, Spaces, Value};

pub use self::mistakes::Mistake;
use self::mistakes::{Act, Narrator};
use self::races::{Effect, Races};
use crate::access::{Place, Storage};
use crate::launch::Launch;
use crate::subgroup::Subgroup;

pub struct Guard {
    pub races: Races,
    /// For each value. A swizzle loads a whole vector, but does not read the rest of it.
    is_used: Vec<bool>,
}

impl Guard {
    pub fn new(shader: &Shader, shared_size: usize) -> Self {
        let function = &shader.body;
        let mut is_used = vec![false; function.len()];
        let operands = function.values().flat_map(|value| function.operands(value));
        operands.for_each(|operand| is_used[operand.index()] = true);
        Self { races: Races::new(shader, shared_size), is_used }
    }

    /// All the invocations of a workgroup are at its start, or at a barrier.
    pub fn meet(&mut self) {
        self.races.meet();
    }
}

/// The scalars that an access loads or stores, in order.
fn scalars(function: &Function, access: Value) -> impl Iterator<Item = Value> {
    let is_store = function[access].op == Op::store_deref;
    let stored = if is_store { &function.operands(access)[1..] } else { &[] };
    stored.iter().copied().chain(function.results(access))
}

impl Storage<'_> {
    pub fn guard(
        &mut self,
        subgroup: &Subgroup,
        access: Value,
        lane: usize,
        place: Place,
        launch: Launch,
    ) -> Result<(), Mistake> {
        let (shader, function) = (self.shader, &self.shader.body);
        let act = Act { instruction: access, invocation: place.invocation as u32 };
        let narrator = Narrator { shader, launch };
        self.locals.guard.iter_mut().for_each(|guard| guard.races.synchronize(shader, act));
        // What a helper lane reads is never seen.
        if place.is_robust || subgroup.shaded.survivors >> lane & 1 == 0 {
            return Ok(());
        }
        let size = scalars(function, access).map(|scalar| function[scalar].ty.bytes()).sum();
        let at = check_indices(subgroup, function.operands(access)[0], lane)
            .and_then(|()| self.check_bounds(place, size))
            .map_err(|detail| narrator.out_of_bounds(act, detail))?;
        let is_shared = place.spaces == Spaces::SHARED;
        let rival = is_shared.then(|| self.find_race(subgroup, act, lane, at as usize)).flatten();
        rival.map_or(Ok(()), |earlier| Err(narrator.race(act, earlier)))
    }

    /// Gives where the bytes are, or else how they miss.
    fn check_bounds(&self, place: Place, size: u32) -> Result<u64, String> {
        let Some(at) = self.locate(place, size) else {
            let id = place.variable.expect("only a variable has bounds");
            let whole = match self.shader.variables[id].binding {
                Some(_) => self.buffer(id, place.deref).size,
                None => self.shader.variables[id].size.into(),
            };
            let offset = place.deref.wrapping_sub(self.locals.starts[id.as_u32() as usize]) as i32;
            return Err(format!("{size} bytes at offset {offset} of {whole}"));
        };
        if place.spaces.may_be(Spaces::DEVICE) {
            self.memory.bytes(at, size as usize).map_err(|fault| fault.to_string())?;
        }
        Ok(at)
    }

    /// Notes an access to shared memory, and gives an earlier one that it races with.
    fn find_race(&mut self, subgroup: &Subgroup, act: Act, lane: usize, at: usize) -> Option<Act> {
        let (function, guard) = (&self.shader.body, self.locals.guard.as_mut()?);
        scalars(function, act.instruction).enumerate().find_map(|(index, scalar)| {
            let width = function[scalar].ty.bytes() as usize;
            let bytes = at + index * width..at + (index + 1) * width;
            let old = self.locals.shared.get(bytes.clone())?;
            let effect = match function[act.instruction].op {
                Op::load_deref => guard.is_used[scalar.index()].then_some(Effect::Read)?,
                Op::store_deref if subgroup.get(scalar, lane).to_le_bytes().starts_with(old) => {
                    Effect::Repeat
                }
                _ => Effect::Change,
            };
            guard.races.access(self.shader, act, bytes, effect)
        })
    }
}

/// An index can leave its array, or wrap right round, and still reach the same variable.
fn check_indices(subgroup: &Subgroup, mut deref: Value, lane: usize) -> Result<(), String> {
    let function = &subgroup.shader.body;
    let can_wrap = function[function.deref_root(deref)].op != Op::deref_cast;
    while matches!(function[deref].op, Op::deref_member | Op::deref_index) {
        let operands = function.operands(deref);
        if let Attribute::Array { length, stride } = function[deref].attribute {
            let index = function[operands[1]].ty.signed(subgroup.get(operands[1], lane));
            if length > 0 && !(0..length.into()).contains(&index) {
                return Err(format!("index {index} of {length}"));
            } else if can_wrap && index.unsigned_abs().saturating_mul(stride.into()) >> 31 != 0 {
                return Err(format!("index {index}"));
            }
        }
        deref = operands[0];
    }
    Ok(())
}
