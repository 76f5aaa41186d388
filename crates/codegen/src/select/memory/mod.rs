//! Loads, stores, atomics and barriers.

mod barrier;
mod image;
mod opcodes;
mod record;

use realgar_ir::{Access, Addressing, AtomicOp, Attribute, MemoryAccess, Op, Type, Value};
use realgar_isa::Opcode::{self, *};
use realgar_isa::{Control, Feature, Format, Hazard, Modifiers, Target};
use smallvec::SmallVec;

use self::opcodes::{LOADS, SCALAR_LOADS, STORES, atomic_opcodes};
use super::Selector;
use super::emit::{Args, Pair, sources};
use crate::mir::{Arg, Bank, Memory, Order};

/// The operands and the modifiers that say where an access goes.
struct Address {
    kind: Addressing,
    vector: Args,
    /// A descriptor or a base.
    scalar: Args,
    scalar_offset: Arg,
    modifiers: Modifiers,
    order: Order,
}

fn order_of(access: Access, class: Memory, writes: bool) -> Order {
    match writes || access.contains(Access::VOLATILE) {
        true => Order::Store(class),
        false if access.contains(Access::UNCHANGING) => Order::Free,
        false => Order::Load(class),
    }
}

fn cache_control(target: Target, access: Access, writes: bool) -> Control {
    let (coherent, streaming) = match () {
        () if target.has(Feature::CACHE_SCOPES) => (Control::SCOPE_DEVICE, Control::GLC),
        // Stores go through the nearer caches anyway.
        () if writes => (Control::empty(), Control::SLC),
        () if target.has(Hazard::DLC_WITH_GLC) => (Control::GLC | Control::DLC, Control::SLC),
        () => (Control::GLC, Control::SLC),
    };
    let mut control = Control::empty();
    control.set(coherent, access.contains(Access::COHERENT));
    control.set(streaming, access.contains(Access::NON_TEMPORAL));
    control
}

/// Makes the cache policy of a store into that of an atomic.
fn make_atomic(target: Target, control: &mut Control, returns: bool) {
    control.set(Control::GLC, returns);
    control.set(Control::SCOPE_DEVICE, target.has(Feature::CACHE_SCOPES));
}

impl Selector<'_> {
    pub(super) fn access(&mut self, value: Value, memory: MemoryAccess) {
        let kind = self.f[value].op.addressing().expect("it is lowered");
        let (place, data) = self.f.operands(value).split_at(kind.operands());
        // The scalar unit ignores the two lowest bits of an address.
        let is_scalar = memory.access.contains(Access::UNCHANGING)
            && memory.alignment.bytes() >= 4
            && !self.divergence.is_divergent(value);
        match self.f[value].attribute {
            Attribute::Atomic(op, _) => {
                let address = self.address(kind, place, memory, true);
                self.atomic(value, op, address, data)
            }
            _ if !data.is_empty() => self.store(kind, place, data, memory),
            _ if is_scalar
                && self.f[value].ty == Type::B32
                && matches!(kind, Addressing::Buffer | Addressing::Global) =>
            {
                self.scalar_load(value, kind, place, memory)
            }
            _ => self.load(value, kind, place, memory),
        }
    }

    /// The hardware adds an SGPR and a constant without wrapping, so they are added first if it
    /// matters.
    fn scalar_offset(&mut self, offset: Value, constant: u32, limit: i32) -> (Arg, i32) {
        let arg = self.e.scalar(self.get(offset)[0]);
        match arg {
            Arg::Constant(bits) if bits.wrapping_add(constant) < limit as u32 => {
                (Arg::Constant(0), bits.wrapping_add(constant) as i32)
            }
            _ if constant == 0
                || (self.f.facts(offset).max + u64::from(constant) <= u32::MAX.into()
                    && constant < limit as u32) =>
            {
                (arg, constant as i32)
            }
            _ => (self.scalar_sum(offset, constant), 0),
        }
    }

    fn scalar_sum(&mut self, offset: Value, constant: u32) -> Arg {
        let arg = self.e.scalar(self.get(offset)[0]);
        self.e.dword(s_add_u32, sources![arg, constant])
    }

    /// A buffer instruction has no room for a literal.
    fn inline_or_sgpr(&mut self, arg: Arg) -> Arg {
        match arg {
            Arg::Constant(0) => arg,
            Arg::Constant(bits)
                if realgar_isa::is_inline(bits.into(), realgar_isa::Type::B32)
                    && self.e.target.has(Feature::CONSTANT_BUFFER_OFFSET) =>
            {
                arg
            }
            _ => self.e.group(Bank::Scalar, &[arg])[0],
        }
    }

    pub(super) fn scalar_base(&mut self, values: &[Value]) -> Args {
        let dwords = values
            .iter()
            .flat_map(|&each| self.get(each).into_iter().take(self.dwords(self.f[each].ty)));
        self.e.group(Bank::Scalar, &dwords.collect::<Args>())
    }

    fn scalar_load(
        &mut self,
        value: Value,
        kind: Addressing,
        place: &[Value],
        memory: MemoryAccess,
    ) {
        let (&offset, base) = place.split_last().expect("an address has an offset");
        let mut results = self.f.results(value);
        let limit = self.e.target.limits().scalar_buffer_offset.end - 4 * results.len() as i32;
        // The hardware rounds each part of the address down to a dword by itself.
        let has_whole_dwords =
            memory.offset.is_multiple_of(4) && self.f.facts(offset).trailing_zeros() >= 2;
        let (base, (register, mut constant)) = match kind {
            Addressing::Global if !has_whole_dwords => {
                let parts = [self.get(offset)[0], Arg::Constant(memory.offset)]
                    .map(|part| self.e.scalar(part));
                let start = self.scalar_base(base);
                let parts = parts.into_iter().filter(|&part| part != Arg::Constant(0));
                let sum = parts.fold([start[0], start[1]], |sum, part| {
                    self.e.binary64(Op::iadd, sum, [part, Arg::Constant(0)], true)
                });
                (Args::from_slice(&sum), (Arg::Constant(0), 0))
            }
            _ if !memory.offset.is_multiple_of(4) => {
                (self.scalar_base(base), (self.scalar_sum(offset, memory.offset), 0))
            }
            _ => (self.scalar_base(base), self.scalar_offset(offset, memory.offset, limit)),
        };
        let register = if register == Arg::Constant(0) {
            Args::new()
        } else {
            self.e.group(Bank::Scalar, &[register])
        };
        while results.len() > 0 {
            // Reading past the end is harmless only where bounds are checked.
            let rounds_up = kind == Addressing::Buffer
                && 4 * results.len() >= 3 * results.len().next_power_of_two();
            let (three, powers) = SCALAR_LOADS[kind as usize];
            let power =
                results.len().ilog2() + u32::from(rounds_up && !results.len().is_power_of_two());
            let has_three = results.len() == 3 && self.e.target.has(three);
            let opcode = if has_three { three } else { powers[power as usize] };
            let size = opcode.info().definitions[0].ty.dwords();
            let loaded: SmallVec<[Arg; 16]> =
                (0..size).map(|_| self.e.temp(Bank::Scalar)).collect();
            let (register, offset) = match register[..] {
                [offset] if constant != 0 && !self.e.target.has(Feature::TWO_SCALAR_OFFSETS) => {
                    let sum = self.e.dword(s_add_u32, sources![offset, constant as u32]);
                    (Args::from_slice(&[sum]), 0)
                }
                _ => (register.clone(), constant),
            };
            self.e.push(opcode, &[&loaded], &[&base, &register], Modifiers::from_offset(offset));
            loaded
                .into_iter()
                .zip(results.by_ref())
                .for_each(|(arg, result)| self.values[result.index()][0] = arg);
            constant += 4 * size as i32;
        }
    }

    /// The class of the device memory whose descriptor or address starts with `first`.
    fn class_of(&mut self, access: Access, first: Value) -> Memory {
        let is_alone = access & (Access::RESTRICT | Access::VOLATILE) == Access::RESTRICT;
        let Some(place) = is_alone.then(|| self.place_in_table(first)).flatten() else {
            return Memory::DEVICE;
        };
        let next = self.buffers.len();
        Memory::buffer(*self.buffers.entry(place).or_insert(next))
    }

    /// A descriptor may be loaded more than once, so it is known by where it is loaded from.
    fn place_in_table(&self, first: Value) -> Option<u32> {
        let (load, index) =
            self.f.owner(self.f.matches(first, Op::pack).map_or(first, |[low, _]| low));
        let (memory, offset) = (self.f[load].memory()?, *self.f.operands(load).last()?);
        Some((self.f.constant(offset)? as u32).wrapping_add(memory.offset) + 4 * index as u32)
    }

    fn address(
        &mut self,
        kind: Addressing,
        place: &[Value],
        memory: MemoryAccess,
        writes: bool,
    ) -> Address {
        let (&offset, base) = place.split_last().expect("an address has an offset");
        let (arg, limits) = (self.get(offset)[0], self.e.target.limits());
        let class = match kind {
            Addressing::Shared => Memory::SHARED,
            Addressing::Scratch => Memory::PRIVATE,
            _ => self.class_of(memory.access, base[0]),
        };
        let order = order_of(memory.access, class, writes);
        let mut modifiers = Modifiers::from_offset(memory.offset as i32);
        if matches!(kind, Addressing::Buffer | Addressing::Global) {
            modifiers.control = cache_control(self.e.target, memory.access, writes);
        }
        let mut address = Address {
            kind,
            vector: Args::new(),
            scalar: Args::new(),
            scalar_offset: Arg::Constant(0),
            modifiers,
            order,
        };
        let fits = |limit: i32| memory.offset < limit as u32;
        match kind {
            Addressing::Buffer => {
                address.scalar = self.scalar_base(base);
                // Accounts differ on whether the bounds check sees the scalar offset.
                let is_checked = memory.access.contains(Access::ROBUST)
                    && (arg != Arg::Constant(0) || !fits(limits.buffer_offset.end));
                if arg.is_vector() || is_checked {
                    address.vector.push(self.vector_offset(
                        arg,
                        &mut address.modifiers,
                        limits.buffer_offset.end,
                    ));
                    address.modifiers.control |= Control::OFFEN;
                } else {
                    (address.scalar_offset, address.modifiers.offset) =
                        self.scalar_offset(offset, memory.offset, limits.buffer_offset.end);
                    address.scalar_offset = self.inline_or_sgpr(address.scalar_offset);
                }
            }
            Addressing::Global => self.global_address(base[0], offset, &mut address),
            Addressing::Scratch if arg == Arg::Constant(0) => {}
            Addressing::Scratch if !arg.is_vector() && self.e.target.has(scratch_load_b32) => {
                address.scalar = self.e.group(Bank::Scalar, &[arg])
            }
            Addressing::Scratch | Addressing::Shared => address.vector.push(self.e.vgpr(arg)),
        }
        address
    }

    /// Moves what is too much of the constant offset into the VGPR.
    fn vector_offset(&mut self, arg: Arg, modifiers: &mut Modifiers, limit: i32) -> Arg {
        let excess = modifiers.offset - modifiers.offset.rem_euclid(limit);
        modifiers.offset -= excess;
        if excess == 0 { self.e.vgpr(arg) } else { self.e.offset(arg, excess as u32) }
    }

    fn global_address(&mut self, base: Value, offset: Value, address: &mut Address) {
        let limit = self.e.target.limits().global_offset.end;
        let has_bases = self.e.target.has(global_load_b32);
        let (mut base_args, mut offset_arg) = (self.get(base), self.get(offset)[0]);
        let is_split = |&(inner, other): &(Value, Value)| {
            !self.is_vector(other) && self.f.facts(inner).fits_bits(32)
        };
        if let Some((inner, other)) = self
            .orders(base)
            .filter(|_| self.f[base].op == Op::iadd && offset_arg == Arg::Constant(0))
            .find(is_split)
        {
            (base_args, offset_arg) = (self.get(other), self.get(inner)[0]);
        }
        let is_scalar = !base_args.iter().any(|arg| arg.is_vector());
        let excess = address.modifiers.offset - address.modifiers.offset.rem_euclid(limit);
        address.modifiers.offset -= excess;
        let mut add = |dword: Arg| {
            if dword != Arg::Constant(0) {
                let is_scalar = is_scalar && !dword.is_vector();
                base_args =
                    self.e.binary64(Op::iadd, base_args, [dword, Arg::Constant(0)], is_scalar);
            }
        };
        add(Arg::Constant(excess as u32));
        let takes_base = is_scalar && has_bases;
        if takes_base {
            (address.scalar, address.vector) =
                (self.e.group(Bank::Scalar, &base_args), self.e.group(Bank::Vector, &[offset_arg]));
        } else {
            add(offset_arg);
            address.vector = self.e.group(Bank::Vector, &base_args);
        }
    }

    fn emit_access(&mut self, opcode: Opcode, results: &[Arg], address: &Address, data: &[&[Arg]]) {
        let is_flat = address.kind == Addressing::Global && !self.e.target.has(opcode);
        let opcode = match is_flat {
            true => opcode.addressed_as(Format::Flat).expect("flat addresses have each access"),
            false => opcode,
        };
        let scalar_offset = [address.scalar_offset];
        let mut operands: SmallVec<[&[Arg]; 4]> = data.into();
        operands.insert(
            if address.kind == Addressing::Buffer { data.len() } else { 0 },
            &address.vector,
        );
        operands.extend((address.kind != Addressing::Shared).then_some(&address.scalar[..]));
        operands.extend((address.kind == Addressing::Buffer).then_some(&scalar_offset[..]));
        self.e.push(opcode, &[results], &operands, address.modifiers).order = address.order;
    }

    /// Where an LDS access is less aligned than its size, each half gets an offset of its own.
    fn split_in_two(
        &mut self,
        address: &mut Address,
        memory: MemoryAccess,
        dwords: usize,
    ) -> Option<usize> {
        let half = 2 * dwords as i32;
        if address.kind != Addressing::Shared
            || dwords < 2
            || memory.alignment.bytes() > half as u32
        {
            return None;
        }
        let offset = address.modifiers.offset;
        let near = offset % (half << 7) - offset % half;
        let excess =
            if offset == offset - offset % half && offset / half < 255 { 0 } else { offset - near };
        if excess != 0 {
            address.vector[0] = self.e.offset(address.vector[0], excess as u32);
        }
        let first = ((offset - excess) / half) as u8;
        address.modifiers = Modifiers::from_offset_pair(first, first + 1);
        Some(dwords / 4)
    }

    fn load(&mut self, value: Value, kind: Addressing, place: &[Value], mut memory: MemoryAccess) {
        let (ty, mut results) = (self.f[value].ty, self.f.results(value));
        while results.len() > 0 {
            let loaded: Args = results
                .by_ref()
                .take(4)
                .map(|result| {
                    self.values[result.index()][0] = self.e.temp(Bank::Vector);
                    self.values[result.index()][0]
                })
                .collect();
            let mut address = self.address(kind, place, memory, false);
            let opcode = match self.split_in_two(&mut address, memory, loaded.len()) {
                Some(size) => [ds_load_2addr_b32, ds_load_2addr_b64][size],
                None => LOADS[kind as usize][ty.bytes().ilog2() as usize + loaded.len() - 1],
            };
            self.emit_access(opcode, &loaded, &address, &[]);
            memory.offset += 4 * loaded.len() as u32;
        }
        self.narrow_loads.extend((ty < Type::B32).then(|| (value, self.e.code.len() - 1)));
    }

    fn store(&mut self, kind: Addressing, place: &[Value], data: &[Value], memory: MemoryAccess) {
        let has_twins = self.e.target.has(buffer_store_d16_hi_b16);
        let source = |value| if has_twins { self.half(value) } else { self.get(value).into() };
        let (ty, first) = (self.f[data[0]].ty, source(data[0]));
        let dwords: Args = data.iter().map(|&each| source(each).args[0]).collect();
        let mut address = self.address(kind, place, memory, true);
        if let Some(size) = self.split_in_two(&mut address, memory, dwords.len()) {
            let (low, high) = dwords.split_at(dwords.len() / 2);
            let [low, high] = [low, high].map(|half| self.e.group(Bank::Vector, half));
            return self.emit_access(
                [ds_store_2addr_b32, ds_store_2addr_b64][size],
                &[],
                &address,
                &[&low, &high],
            );
        }
        let opcode = STORES[kind as usize][ty.bytes().ilog2() as usize + dwords.len() - 1];
        let dwords = self.e.group(Bank::Vector, &dwords);
        self.emit_access(
            opcode.high_half_twin().filter(|_| first.high).unwrap_or(opcode),
            &[],
            &address,
            &[&dwords],
        );
    }

    /// The new value comes before the expected one.
    fn atomic_data(&self, data: &[Value]) -> Args {
        let dwords = |&each: &Value| self.get(each).into_iter().take(self.dwords(self.f[each].ty));
        data.iter().rev().flat_map(dwords).collect()
    }

    fn atomic(&mut self, value: Value, op: AtomicOp, mut address: Address, data: &[Value]) {
        let kind = address.kind;
        let (dwords, is_used) = (self.dwords(self.f[value].ty), self.liveness.is_used(value));
        let column =
            if kind == Addressing::Shared { 2 + usize::from(is_used) } else { kind as usize };
        let opcode = atomic_opcodes(op)[dwords - 1][column];
        let data = self.atomic_data(data);
        let groups: SmallVec<[Args; 2]> = data
            .chunks(if kind == Addressing::Shared { dwords } else { data.len() })
            .map(|part| self.e.group(Bank::Vector, part))
            .collect();
        if kind != Addressing::Shared {
            make_atomic(self.e.target, &mut address.modifiers.control, is_used);
        }
        let returns = if kind == Addressing::Shared {
            !opcode.info().definitions.is_empty()
        } else {
            is_used
        };
        let result = self.e.temps(Bank::Vector, if returns { dwords } else { 0 });
        self.emit_access(
            opcode,
            &result[..if returns { dwords } else { 0 }],
            &address,
            &groups.iter().map(|group| &group[..]).collect::<SmallVec<[_; 2]>>(),
        );
        self.e.last().tie = (returns && kind == Addressing::Buffer).then_some(0);
        self.values[value.index()] = result;
    }

    /// The distance is filled in when the code's size is known.
    pub(super) fn constant_data_address(&mut self) -> Pair {
        let here = self.e.alu(s_getpc_b64, &[]);
        let low = self.e.dword(s_add_u32, sources![here[0], crate::finish::UNKNOWN_DISTANCE]);
        self.e.last().is_glued = true;
        [low, self.e.dword(s_addc_u32, sources![here[1], 0])]
    }
}
