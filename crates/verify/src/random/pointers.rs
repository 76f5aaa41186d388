//! Random generic pointers, each to the start of some memory that is the invocation's own.

use realgar_ir::{Op, Spaces, Type, Value, Variable, VariableId};

use super::statements::{Generator, OWN_SHARED_BYTES};

impl Generator<'_> {
    pub fn declare_pointers(&mut self) {
        let pointers = [Type::B64.bytes(), OWN_SHARED_BYTES]
            .map(|size| self.shader.variables.push(Variable::new(Spaces::PRIVATE, size, 16)));
        let ([holder, private], zero) = (pointers.map(|each| self.root(each)), self.b.u32(0));
        self.store(private, &[zero; OWN_SHARED_BYTES as usize / 4]);
        let first = self.address_of_own(pointers[1]);
        self.store(holder, &[first]);
        self.pointers = Some(pointers);
    }

    fn address_of_own(&mut self, private: VariableId) -> Value {
        let place = match self.random.u8(..3) {
            0 => self.root(private),
            1 => self.own(self.memories[1]),
            _ => self.own(self.memories[4]),
        };
        self.b.deref_address(Type::B64, place)
    }

    /// Where a pointer is kept. It may itself be reached through one.
    fn holder(&mut self, holder: VariableId) -> Value {
        let place = self.root(holder);
        if self.random.u8(..4) > 0 {
            return place;
        }
        let address = self.b.deref_address(Type::B64, place);
        self.b.deref_cast(address, Spaces::GENERIC)
    }

    fn pointer(&mut self, pointers @ [holder, private]: [VariableId; 2], depth: u32) -> Value {
        match self.random.u8(..if depth > 0 { 6 } else { 3 }) {
            0 | 1 => self.address_of_own(private),
            2 => {
                let place = self.holder(holder);
                self.load(place, Type::B64, 1)[0]
            }
            3 | 4 => {
                let [then, otherwise] = [(); 2].map(|()| self.pointer(pointers, depth - 1));
                let condition = self.value(Type::B1);
                self.b.select(condition, then, otherwise)
            }
            _ => {
                let (start, step) = (self.pointer(pointers, depth - 1), self.random.u64(1..64));
                let place = self.b.deref_cast(start, Spaces::GENERIC);
                let further = self.b.deref_member(place, step as u32);
                let further = self.b.deref_address(Type::B64, further);
                self.b.with_constant(Op::isub, further, step)
            }
        }
    }

    pub fn generic_place(&mut self, pointers: [VariableId; 2]) -> Value {
        let address = self.pointer(pointers, 2);
        let place = self.b.deref_cast(address, Spaces::GENERIC);
        match self.random.u8(..6) {
            0 | 1 => {
                let holder = self.holder(pointers[0]);
                self.store(holder, &[address]);
            }
            2 => {
                let spaces = Spaces::GENERIC.iter().filter(|_| self.random.bool()).collect();
                let is_there = self.b.deref_mode_is(place, spaces);
                self.assign(is_there);
            }
            3 => {
                let other = self.pointer(pointers, 1);
                let is_same = self.b.ieq(address, other);
                self.assign(is_same);
            }
            _ => {}
        }
        place
    }
}
