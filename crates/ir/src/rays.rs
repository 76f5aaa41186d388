//! What the shaders of a ray-tracing pipeline agree on with whoever launches them.

use crate::{Attribute, Builder, Op, Stage, Type, Value};

/// One of the four parts of the shader binding table.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Table {
    Generation,
    Miss,
    Hit,
    Callable,
}

impl Table {
    pub const ALL: [Self; 4] = [Self::Generation, Self::Miss, Self::Hit, Self::Callable];

    /// A record starts with the handles of its shaders. The shader's own data follows here.
    pub const DATA_OFFSET: u32 = 32;
}

/// A fault that the code finds by itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Trap {
    TooDeep,
    Outside(Table),
    /// A record that must name a shader names none.
    NoShader(Table),
}

impl Trap {
    /// The operand of `trap`. Runtimes have uses for the lowest numbers.
    pub fn number(self) -> u32 {
        match self {
            Self::TooDeep => 0x10,
            Self::Outside(table) => 0x14 + table as u32,
            Self::NoShader(table) => 0x18 + table as u32,
        }
    }

    pub fn numbered(number: u32) -> Option<Self> {
        let of_tables =
            Table::ALL.into_iter().flat_map(|it| [Self::Outside(it), Self::NoShader(it)]);
        of_tables.chain([Self::TooDeep]).find(|trap| trap.number() == number)
    }
}

/// A *handle* names a place to run from, in a dword. From the top it has a priority, the page of a
/// shader's first instruction, and which of the shader's calls returns, or zero to start it.
pub mod handle {
    pub const PAGE: u32 = 1 << 12;
    pub const CALL_BITS: u32 = 10;
    pub const PRIORITY_BITS: u32 = 2;
}

impl Stage {
    /// Of the shaders that lanes wait for, the highest runs first. So lanes finish traversing
    /// before any is shaded, and come back to the ray generation shader together.
    pub fn priority(self) -> u32 {
        match self {
            Self::AnyHit | Self::Intersection => 3,
            Self::Traversal => 2,
            Self::ClosestHit | Self::Miss | Self::Callable => 1,
            _ => 0,
        }
    }
}

impl Builder {
    pub fn trap_if(&mut self, condition: Value, trap: Trap) {
        let anywhere = self.emit(Op::vote_any, Type::B1, &[condition], Attribute::None);
        self.if_then(anywhere, |b| {
            let number = b.u32(trap.number());
            b.emit(Op::trap, Type::Void, &[number], Attribute::None);
        });
    }

    /// The first `N` handles of a record.
    pub fn load_sbt<const N: usize>(&mut self, table: Table, index: Value) -> [Value; N] {
        let place = Attribute::Table { table, offset: 0 };
        let loaded = self.emit_many(Op::load_sbt, Type::B32, N, &[index], place);
        std::array::from_fn(|at| loaded.at(at))
    }

    /// The address of the shader's own data in a record.
    pub fn shader_record(&mut self, table: Table, index: Value) -> Value {
        let place = Attribute::Table { table, offset: Table::DATA_OFFSET };
        self.emit(Op::sbt_address, Type::B64, &[index], place)
    }
}
