//! What each instruction and temp was made for. It is kept only for a listing.

use realgar_ir::Value;
use rustc_hash::FxHashMap;

use super::{InstId, Program, Temp};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    Value(Value),
    Spill,
}

#[derive(Clone, Debug, Default)]
pub struct Origins {
    /// Ids grow as instructions are made, so each origin holds from its id up to the next one.
    runs: Vec<(InstId, Option<Origin>)>,
    /// The value that a temp is a dword of.
    pub values: FxHashMap<Temp, Value>,
}

impl Origins {
    pub fn of(&self, inst: InstId) -> Option<Origin> {
        self.runs[..self.runs.partition_point(|run| run.0 <= inst)].last()?.1
    }
}

impl Program {
    /// Says what the instructions that are made from now on are for.
    #[inline]
    pub fn attribute(&mut self, origin: Origin) {
        if let Some(origins) = &mut self.origins {
            origins.runs.push((InstId(self.args.len() as u32), Some(origin)));
        }
    }

    /// Likewise, for instructions that stand for an older one.
    pub fn attribute_as(&mut self, older: InstId) {
        if let Some(origins) = &mut self.origins {
            origins.runs.push((InstId(self.args.len() as u32), origins.of(older)));
        }
    }

    /// Notes that `copy` holds what `original` does.
    pub fn note_copy(&mut self, copy: Temp, original: Temp) {
        if let Some(origins) = &mut self.origins {
            origins.values.extend(origins.values.get(&original).map(|&value| (copy, value)));
        }
    }
}
