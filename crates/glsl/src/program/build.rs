//! Makes nodes. Each is folded as it is made, and learns how early its value is known.

use smallvec::SmallVec;
use spirv::Op;

use super::{Constness, Contents, Node, NodeId, Operation, Program, Scalar, Type, Values, opcodes};
use crate::fold::{Constant, fold};

/// The most scalars that folding may make and read, in all. Past that, nothing more is folded.
const MAX_SCALARS: u64 = 1 << 22;
const MAX_SCALARS_READ: usize = 1 << 26;

impl Program {
    pub fn constant(&mut self, ty: Type, bits: &[u64]) -> NodeId {
        let values = self.store(bits);
        self.known(Operation::Constant, ty, values)
    }

    /// A constant or a specialisation constant.
    pub fn known(&mut self, operation: Operation, ty: Type, values: Values) -> NodeId {
        let node = self.add(operation, &[], ty);
        self.nodes[node].value = Some(values);
        self.nodes[node].constness = if operation == Operation::Constant {
            Constness::Constant
        } else {
            Constness::Specialized
        };
        node
    }

    /// A scalar of any type.
    pub fn number(&mut self, scalar: Scalar, value: i64) -> NodeId {
        let bits = if scalar.is_float() { scalar.from_real(value as f64) } else { value as u64 };
        self.constant(Type::scalar(scalar), &[bits & scalar.mask()])
    }

    /// The value of an integer scalar that no specialisation changes.
    pub fn integer(&self, node: NodeId) -> Option<i128> {
        let Node { ty, constness, .. } = self.nodes[node];
        let scalar =
            ty.numeric().filter(|_| ty.is_integer_scalar() && constness == Constness::Constant)?;
        Some(scalar.scalar.to_whole(self.value(node)?[0]))
    }

    fn store(&mut self, bits: &[u64]) -> Values {
        let values = Values { start: self.scalars.len() as u32, length: bits.len() as u32 };
        self.scalars.extend_from_slice(bits);
        values
    }

    pub fn add(&mut self, operation: Operation, operands: &[NodeId], ty: Type) -> NodeId {
        let nodes = || operands.iter().map(|&operand| &self.nodes[operand]);
        let latest = nodes().map(|node| node.constness).min().unwrap_or(Constness::Runtime);
        let is_non_uniform =
            operation == Operation::NonUniform || nodes().any(|it| it.is_non_uniform);
        let value =
            (latest > Constness::Runtime).then(|| self.evaluate(operation, operands, ty)).flatten();
        let constness = match (value, latest) {
            (Some(values), Constness::Constant) => {
                return self.known(Operation::Constant, ty, values);
            }
            (Some(_), Constness::Specialized) if self.is_specializable(operation, operands, ty) => {
                latest
            }
            (Some(_), _) => Constness::Derived,
            (None, _) => Constness::Runtime,
        };
        if constness == Constness::Specialized {
            // Equal ones are one node, so that two arrays of size `N + 1` have one type.
            let identity = |&it: &NodeId| match self.value(it) {
                Some(&[bits]) if self.nodes[it].constness == Constness::Constant => (None, bits),
                _ => (Some(it), 0),
            };
            let (key, next) =
                ((operation, ty, operands.iter().map(identity).collect()), self.nodes.next_key());
            let known = *self.specialized.entry(key).or_insert(next);
            if known != next {
                return known;
            }
        }
        let operands = SmallVec::from_slice(operands);
        self.nodes.push(Node {
            operation,
            operands,
            ty,
            constness,
            value,
            is_non_uniform,
            is_precise: false,
        })
    }

    fn evaluate(&mut self, operation: Operation, operands: &[NodeId], ty: Type) -> Option<Values> {
        let (types, base) = (&self.types, &self.nodes[operands[0]]);
        let skipped = match operation {
            Operation::Member(index) if let Type::Struct(id) = base.ty => {
                types[id].scalars_before(index)
            }
            Operation::Member(index) => u64::from(index) * types.scalars(ty),
            Operation::Index => {
                let index = self.value(operands[1])?[0];
                (index < types.parts(base.ty).into()).then(|| index * types.scalars(ty))?
            }
            _ if types.scalars(ty).saturating_add(self.scalars.len() as u64) > MAX_SCALARS
                || self.scalars_read > MAX_SCALARS_READ =>
            {
                return None;
            }
            _ => {
                let constant =
                    |&node| Some(Constant { ty: self.nodes[node].ty, bits: self.value(node)? });
                let constants: SmallVec<[_; 4]> =
                    operands.iter().map(constant).collect::<Option<_>>()?;
                let read: usize = constants.iter().map(|it| it.bits.len()).sum();
                let bits = fold(types, operation, &constants, ty);
                drop(constants);
                self.scalars_read += read;
                return Some(self.store(&bits?));
            }
        };
        Some(Values { start: base.value?.start + skipped as u32, length: types.scalars(ty) as u32 })
    }

    /// Whether a shader's `OpSpecConstantOp` or `OpSpecConstantComposite` can do it.
    fn is_specializable(&self, operation: Operation, operands: &[NodeId], ty: Type) -> bool {
        use Op::*;
        let from = self.nodes[operands[0]].ty;
        let is_float = |ty: Type| ty.numeric().map(|it| it.scalar.is_float());
        match operation {
            _ if self.types.has(ty, Contents::REFERENCE) => false,
            Operation::Construct | Operation::Splat | Operation::Diagonal | Operation::Resize => {
                true
            }
            Operation::Member(_) | Operation::Swizzle(_) | Operation::And | Operation::Or => true,
            Operation::Index => self.nodes[operands[1]].constness == Constness::Constant,
            Operation::Convert => is_float(from).is_some() && is_float(from) == is_float(ty),
            Operation::Conditional => ty.numeric().is_some_and(|it| !it.is_matrix()),
            Operation::Equal | Operation::NotEqual => {
                from.numeric().is_some_and(|it| it.is_scalar() && !it.scalar.is_float())
            }
            Operation::Core(op) => {
                matches!(op, SNegate | IAdd | ISub | IMul | UDiv | SDiv | UMod | SMod)
                    || opcodes::is_bitwise(op)
                    || opcodes::is_logical(op)
            }
            _ => false,
        }
    }
}
