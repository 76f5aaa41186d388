//! Random statements: control flow and memory, over variables of every width.
//!
//! Each statement has a seed of its own, so leaving one out changes no other.

use std::collections::{BTreeMap, BTreeSet};

use fastrand::Rng;
use realgar_ir::{
    Access, Alignment, AtomicOp, Attribute, Barrier, Binding, Builder, Flags, Hint, List,
    MemoryAccess, Mode, Op, Region, Scope, Shader, Spaces, SystemValue, Type, Value, Variable,
    VariableId,
};

pub const BUFFER_BYTES: u32 = 1 << 17;
pub const PUSH_BYTES: u32 = 96;
/// What each invocation has to itself, of the buffers that are written and of shared memory.
const OWN_BYTES: u32 = 512;
pub const OWN_SHARED_BYTES: u32 = 32;
const MAX_DEPTH: usize = 5;

pub struct Generator<'a> {
    pub shader: Shader,
    pub b: Builder,
    pub random: Rng,
    /// The counters of the open loops.
    pub counters: Vec<Value>,
    pub raw_floats: BTreeMap<Value, Value>,
    /// Only a fragment shader has one.
    pub texture: Option<VariableId>,
    /// Whether lanes may still look at each other. A fragment shader has helpers until then.
    pub looks_across: bool,
    /// Each scalar variable, its type, and whether it starts uniform.
    variables: Vec<(VariableId, Type, bool)>,
    arrays: Vec<(VariableId, Type, u32)>,
    /// Read-only, scratch and final buffers; push constants; shared memory.
    pub memories: [VariableId; 5],
    /// In a program with generic pointers: a variable that holds one, and private memory for them.
    pub pointers: Option<[VariableId; 2]>,
    /// The regions that can be exited.
    pub open: Vec<Region>,
    left_out: &'a BTreeSet<u64>,
    statements: Vec<u64>,
}

impl<'a> Generator<'a> {
    /// The program, and the seeds of its statements.
    pub fn program(
        seed: u64,
        subgroup_size: u32,
        is_fragment: bool,
        left_out: &'a BTreeSet<u64>,
    ) -> (Shader, Vec<u64>) {
        let (mut shader, mut random) = (Shader::new("main", subgroup_size), Rng::with_seed(!seed));
        shader.workgroup_size = [[64, 1, 1], [32, 1, 1], [16, 8, 1], [13, 5, 1]][random.usize(..4)];
        let buffer = |binding| Variable {
            binding: Some(Binding { set: 0, binding, count: 1 }),
            ..Variable::new(Spaces::STORAGE, 0, 4)
        };
        let shared = Variable::new(Spaces::SHARED, shader.invocations() * OWN_SHARED_BYTES, 16);
        let texture = is_fragment.then(|| super::fragments::declare(&mut shader));
        let shared = if is_fragment { buffer(3) } else { shared };
        let memories =
            [buffer(0), buffer(1), buffer(2), Variable::new(Spaces::PUSH, PUSH_BYTES, 4), shared]
                .map(|each| shader.variables.push(each));
        let b = Builder::new(Mode::Plain, &shader);
        let (counters, raw_floats, variables, arrays, open, statements) = Default::default();
        let mut generator = Self {
            shader,
            b,
            random,
            counters,
            raw_floats,
            texture,
            looks_across: true,
            variables,
            arrays,
            memories,
            pointers: None,
            open,
            left_out,
            statements,
        };
        generator.b.flags = Flags::STRICT;
        if seed % 3 == 1 {
            generator.declare_pointers();
        }
        generator.body();
        generator.b.finish(&mut generator.shader.body);
        (generator.shader, generator.statements)
    }

    fn body(&mut self) {
        for _ in 0..[3, 6, 12, 60][self.random.usize(..4)] {
            let (ty, is_uniform) = (self.any_type(), self.random.bool());
            let variable =
                self.shader.variables.push(Variable::new(Spaces::PRIVATE, ty.bytes(), ty.bytes()));
            let first = self.load_input(ty.max(Type::B8), is_uniform);
            let (first, place) = (self.convert(first, ty), self.root(variable));
            self.store(place, &[first]);
            self.variables.push((variable, ty, is_uniform));
        }
        for length in [4, 40] {
            let ty = self.any_type();
            let variable = self.shader.variables.push(Variable::new(
                Spaces::PRIVATE,
                length * ty.bytes(),
                ty.bytes(),
            ));
            for at in 0..length {
                let bits = super::expressions::interesting(&mut self.random, ty);
                let (first, whole) = (self.b.int(ty, bits), self.root(variable));
                let place = self.b.deref_member(whole, at * ty.bytes());
                self.store(place, &[first]);
            }
            self.arrays.push((variable, ty, length));
        }
        let (place, zeros) =
            (self.own(self.memories[4]), [self.b.u32(0); OWN_SHARED_BYTES as usize / 4]);
        self.store(place, &zeros);
        for _ in 0..self.random.u8(1..4) {
            self.looks_across &= self.texture.is_none() || self.random.u8(..3) > 0;
            if let Some(texture) = self.texture {
                self.optional(|this| this.fragment_statement(texture));
            }
            self.labelled(|this| this.sequence(6));
            if self.texture.is_none() {
                self.optional(Self::exchange_through_shared_memory);
            }
        }
        for (index, (variable, ty, _)) in self.variables.clone().into_iter().enumerate() {
            self.optional(|this| {
                let (place, own) = (this.root(variable), this.own(this.memories[2]));
                let (value, place) =
                    (this.load(place, ty, 1)[0], this.b.deref_member(own, 8 * index as u32));
                let value = this.convert(value, ty.max(Type::B8));
                this.store(place, &[value]);
            });
        }
        if self.texture.is_some() {
            self.store_color();
        }
    }

    fn optional(&mut self, statement: impl FnOnce(&mut Self)) {
        let seed = self.random.u64(..);
        if !self.left_out.contains(&seed) && self.b.is_reachable() {
            self.statements.push(seed);
            let outer = std::mem::replace(&mut self.random, Rng::with_seed(seed));
            statement(self);
            self.random = outer;
        }
    }

    fn sequence(&mut self, most: u8) {
        (0..self.random.u8(1..=most)).for_each(|_| self.optional(Self::statement));
    }

    fn labelled(&mut self, body: impl FnOnce(&mut Self)) {
        let region = self.b.begin_block();
        self.open.push(region);
        body(self);
        self.b.exit(region, &[]);
        self.open.pop();
        self.b.end();
    }

    pub fn value(&mut self, ty: Type) -> Value {
        let (depth, is_uniform) = (self.random.u32(..4), self.random.u8(..3) == 0);
        self.expression(ty, depth, is_uniform)
    }

    fn statement(&mut self) {
        if let Some(texture) = self.texture
            && self.random.u8(..5) == 0
        {
            return self.fragment_statement(texture);
        }
        match self.random.u8(..if self.open.len() < MAX_DEPTH { 16 } else { 10 }) {
            0..=4 => {
                let (variable, ty, is_uniform) =
                    self.variables[self.random.usize(..self.variables.len())];
                let (value, place) = (self.expression(ty, 3, is_uniform), self.root(variable));
                self.store(place, &[value]);
            }
            5 => {
                let (place, ty) = self.element();
                let value = self.value(ty);
                self.store(place, &[value]);
            }
            6 | 7 => self.access_own_memory(),
            8 => self.atomic(),
            9 => {
                let (condition, target) =
                    (self.value(Type::B1), self.open[self.random.usize(..self.open.len())]);
                let region = self.b.begin_if(condition, Hint::None);
                self.open.push(region);
                self.optional(Self::statement);
                self.open.pop();
                self.b.exit(target, &[]);
                self.b.begin_else();
                self.b.exit(region, &[]);
                self.b.end();
            }
            10..=12 => self.conditional(),
            13 => self.labelled(|this| this.sequence(4)),
            _ => self.looping(),
        }
    }

    fn conditional(&mut self) {
        let condition = self.value(Type::B1);
        let region = self.b.begin_if(condition, Hint::None);
        self.open.push(region);
        self.sequence(3);
        self.b.exit(region, &[]);
        self.b.begin_else();
        if self.random.bool() {
            self.sequence(3);
        }
        self.b.exit(region, &[]);
        self.open.pop();
        self.b.end();
    }

    fn looping(&mut self) {
        let (trips, zero) = (self.value(Type::B32), self.b.u32(0));
        let trips = self.b.with_constant(Op::iand, trips, 3);
        let (region, counter) = self
            .b
            .begin_loop(&[zero], [Hint::None, Hint::None, Hint::Keep][self.random.usize(..3)]);
        let is_done = self.b.uge(counter.at(0), trips);
        self.b.if_then(is_done, |b| b.exit(region, &[]));
        self.open.push(region);
        self.counters.push(counter.at(0));
        self.labelled(|this| this.sequence(4));
        self.counters.pop();
        self.open.pop();
        let next = self.b.with_constant(Op::iadd, counter.at(0), 1);
        self.b.continue_loop(region, &[next]);
        self.b.end();
    }

    pub fn root(&mut self, variable: VariableId) -> Value {
        let (own, zero) = (&self.shader.variables[variable], self.b.u32(0));
        let attribute = Attribute::Root { variable, space: own.space };
        match own.binding {
            Some(_) => self.b.emit(Op::deref_resource, Type::Deref, &[zero], attribute),
            None => self.b.emit(Op::deref_var, Type::Deref, &[], attribute),
        }
    }

    fn index(&mut self, array: Value, index: Value, stride: u32, length: u32) -> Value {
        self.b.emit(
            Op::deref_index,
            Type::Deref,
            &[array, index],
            Attribute::Array { stride, length },
        )
    }

    /// The number of the workgroup, or of the invocation in it.
    pub fn id(&mut self, is_uniform: bool) -> Value {
        match (self.texture, is_uniform) {
            (None, true) => self.b.system_value(SystemValue::WorkgroupId, 0),
            (None, false) => self.b.system_value(SystemValue::LocalInvocationIndex, 0),
            (Some(_), true) => self.b.u32(1),
            (Some(_), false) => self.pixel(),
        }
    }

    /// This invocation's part of a buffer or of shared memory.
    pub fn own(&mut self, memory: VariableId) -> Value {
        let (whole, local) = (self.root(memory), self.id(false));
        if memory == self.memories[4] {
            return self.index(whole, local, OWN_SHARED_BYTES, 0);
        }
        let (part, group) = (self.index(whole, local, OWN_BYTES, 0), self.id(true));
        self.index(part, group, BUFFER_BYTES / 2, 0)
    }

    fn memory(&self, place: Value, ty: Type) -> MemoryAccess {
        let is_read_only = matches!(self.b[self.b.deref_root(place)].attribute,
            Attribute::Root { variable, .. }
                if [self.memories[0], self.memories[3]].contains(&variable));
        MemoryAccess::new(
            Alignment::of(ty.bytes()),
            if is_read_only { Access::UNCHANGING } else { Access::empty() },
        )
    }

    pub fn load(&mut self, place: Value, ty: Type, count: usize) -> List {
        self.b
            .emit_many(
                Op::load_deref,
                ty,
                count,
                &[place],
                Attribute::Memory(self.memory(place, ty)),
            )
            .collect()
    }

    pub fn store(&mut self, place: Value, values: &[Value]) {
        self.b.store_deref(place, values, self.memory(place, self.b.type_of(values[0])));
    }

    pub fn load_input(&mut self, ty: Type, is_uniform: bool) -> Value {
        let is_pushed = is_uniform && self.random.bool();
        let (mut place, size) =
            (self.root(self.memories[if is_pushed { 3 } else { 0 }]), ty.bytes());
        if !is_uniform || self.random.u8(..4) == 0 {
            let index = self.id(is_uniform);
            let stride = size * self.random.u32(1..3);
            place = self.index(place, index, stride, 0);
        }
        let reach =
            if is_pushed { PUSH_BYTES - 16 } else { [64, 64, 1 << 14][self.random.usize(..3)] };
        let place = self.b.deref_member(place, self.random.u32(..reach / size) * size);
        self.load(place, ty, 1)[0]
    }

    pub fn load_variable(&mut self, ty: Type, is_uniform: bool) -> Value {
        if !is_uniform && self.random.u8(..8) == 0 {
            let (place, ty) = self.element();
            return self.load(place, ty, 1)[0];
        }
        let picks = [(); 6].map(|()| self.variables[self.random.usize(..self.variables.len())]);
        let (variable, own, _) = picks
            .into_iter()
            .max_by_key(|pick| (pick.2 || !is_uniform, pick.1 == ty))
            .expect("there are six");
        let place = self.root(variable);
        self.load(place, own, 1)[0]
    }

    fn element(&mut self) -> (Value, Type) {
        let ((variable, ty, length), is_uniform) =
            (self.arrays[self.random.usize(..self.arrays.len())], self.random.bool());
        let (whole, index) = (self.root(variable), self.expression(Type::B32, 0, is_uniform));
        let index = self.b.with_constant(Op::umod, index, length.into());
        (self.index(whole, index, ty.bytes(), length), ty)
    }

    /// A place in this invocation's part of the scratch buffer, by descriptor or by address, or of
    /// shared memory, with room for `count` values.
    fn own_place(&mut self, ty: Type, count: u32) -> Value {
        let memory = self.memories[if self.random.bool() { 1 } else { 4 }];
        let mut place = self.own(memory);
        if let Some(pointers) = self.pointers.filter(|_| self.random.bool()) {
            place = self.generic_place(pointers);
        } else if memory == self.memories[1] && self.random.u8(..4) == 0 {
            let address = self.b.deref_address(Type::B64, place);
            place = self.b.deref_cast(address, Spaces::GLOBAL);
        }
        let choices = OWN_SHARED_BYTES / ty.bytes() - count + 1;
        if self.random.u8(..4) == 0 {
            let index = self.value(Type::B32);
            let index = self.b.with_constant(Op::umod, index, choices.into());
            return self.index(place, index, ty.bytes(), 0);
        }
        self.b.deref_member(place, self.random.u32(..choices) * ty.bytes())
    }

    pub fn assign(&mut self, value: Value) {
        let (variable, ty, _) = self.variables[self.random.usize(..self.variables.len())];
        let (value, place) = (self.convert(value, ty), self.root(variable));
        self.store(place, &[value]);
    }

    fn access_own_memory(&mut self) {
        for _ in 0..self.random.u8(1..4) {
            let (ty, count) = (self.any_type().max(Type::B8), self.random.u32(1..=4));
            let place = self.own_place(ty, count);
            if self.random.bool() {
                let values: List = (0..count).map(|_| self.value(ty)).collect();
                self.store(place, &values);
            } else {
                for value in self.load(place, ty, count as usize) {
                    let value = self.unless_helper(value);
                    self.assign(value);
                }
            }
        }
    }

    fn atomic(&mut self) {
        use AtomicOp::*;
        let (ty, op) = (
            self.any_type().max(Type::B32),
            [IAdd, And, Or, Xor, IMin, UMin, IMax, UMax, Exchange, CompareSwap]
                [self.random.usize(..10)],
        );
        let place = self.own_place(ty, 1);
        let (operands, attribute) = (
            [place, self.value(ty), self.value(ty)],
            Attribute::Atomic(op, self.memory(place, ty)),
        );
        let old = match op {
            CompareSwap => self.b.emit(Op::deref_atomic_swap, ty, &operands, attribute),
            _ => self.b.emit(Op::deref_atomic, ty, &operands[..2], attribute),
        };
        if self.random.bool() {
            let old = self.unless_helper(old);
            self.assign(old);
        }
    }

    fn exchange_through_shared_memory(&mut self) {
        let barrier = Barrier {
            execution: Scope::Workgroup,
            memory: Scope::Workgroup,
            spaces: Spaces::SHARED,
            acquire: true,
            release: true,
        };
        let (whole, index) = (self.root(self.memories[4]), self.value(Type::B32));
        let index = self.b.with_constant(
            Op::umod,
            index,
            (self.shader.invocations() * OWN_SHARED_BYTES / 4).into(),
        );
        let place = self.index(whole, index, 4, 0);
        self.b.barrier(barrier);
        let value = self.load(place, Type::B32, 1)[0];
        self.b.barrier(barrier);
        self.assign(value);
    }
}
