//! Checks that a shader is well formed: its structure, the scope of its values, and their types.

mod declarations;
mod graphics;
mod rays;

pub use self::declarations::verify_declarations;
use crate::abi::RegisterFile;
use crate::{
    Access, AtomicOp, Attribute, Function, Op, Properties, Region, Shader, Slot, Spaces, Type,
    Value,
};

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{problem}, in `{op}` ({value})")]
pub struct VerifyError {
    pub value: Value,
    pub op: &'static str,
    pub problem: &'static str,
}

type Check = Result<(), &'static str>;

fn require(holds: bool, problem: &'static str) -> Check {
    if holds { Ok(()) } else { Err(problem) }
}

pub fn verify(shader: &Shader) -> Result<(), VerifyError> {
    Verifier::run(shader, false)
}

/// Like [`verify`], for what has been read: a number may be used after its arm has ended.
pub fn verify_loose(shader: &Shader) -> Result<(), VerifyError> {
    Verifier::run(shader, true)
}

/// Whether `op` takes these operands, and gives the type `to`.
#[inline]
pub(crate) fn signature(function: &Function, op: Op, to: Type, operands: &[Value]) -> Check {
    let slots = op.info().operands;
    let repeats = op.has(Properties::MANY_OPERANDS) && operands.len() > slots.len();
    require(operands.len() == slots.len() || repeats, "the number of operands is wrong")?;
    let mut working = None;
    for (index, &operand) in operands.iter().enumerate() {
        let (slot, ty) = (slots[index.min(slots.len() - 1)], function[operand].ty);
        let agrees = matches!(slot, Slot::Exactly(_)) || *working.get_or_insert(ty) == ty;
        require(slot.admits(ty) && agrees, "an operand has the wrong type")?;
    }
    require(op.admits(working.unwrap_or(to), to), "the result has the wrong type")
}

/// Each access walks the whole chain of its derefs.
fn is_too_long(function: &Function, deref: Value) -> bool {
    const MAX_STEPS: usize = 1024;
    let parent = |&step: &Value| {
        matches!(function[step].op, Op::deref_member | Op::deref_index)
            .then(|| function.operands(step)[0])
    };
    std::iter::successors(Some(deref), parent).nth(MAX_STEPS + 1).is_some()
}

struct Verifier<'a> {
    shader: &'a Shader,
    function: &'a Function,
    is_loose: bool,
    /// The open regions, each with where its current arm ends.
    open: Vec<(Region, Value)>,
    /// Where each value stops being visible.
    visible_until: Vec<Value>,
}

impl Verifier<'_> {
    fn run(shader: &Shader, is_loose: bool) -> Result<(), VerifyError> {
        let function = &shader.body;
        let visible_until = Vec::with_capacity(function.len());
        let mut verifier = Verifier { shader, function, is_loose, open: Vec::new(), visible_until };
        function.values().try_for_each(|value| {
            verifier.instruction(value).map_err(|problem| VerifyError {
                value,
                op: function[value].op.name(),
                problem,
            })
        })
    }

    fn instruction(&mut self, value: Value) -> Check {
        let function = self.function;
        let (op, operands) = (function[value].op, function.operands(value));
        let everywhere = function.end(Region::FUNCTION);
        let is_global = self.is_loose && function[value].ty != Type::Deref
            || matches!(op, Op::constant | Op::undef);
        self.visible_until
            .push(self.open.last().filter(|_| !is_global).map_or(everywhere, |open| open.1));
        let is_visible =
            |&operand: &Value| operand < value && value < self.visible_until[operand.index()];
        require(operands.iter().all(is_visible), "an operand is not in scope")?;
        if op.has(Properties::STRUCTURE) {
            return self.structure(value);
        }
        if let Attribute::Image(image) = function[value].attribute {
            return graphics::image(self.shader, value, image);
        }
        signature(function, op, function[value].ty, operands)?;
        graphics::stage(self.shader, value, self.open.len() == 1)?;
        rays::operation(self.shader, value)?;
        self.attribute(value)
    }

    fn structure(&mut self, value: Value) -> Check {
        let function = self.function;
        let (op, operands) = (function[value].op, function.operands(value));
        require(
            operands.iter().all(|&operand| function[operand].ty.bits() > 0),
            "an operand is not a number",
        )?;
        match op {
            Op::block | Op::r#loop => self.open.push((Region(value), function.end(Region(value)))),
            Op::r#if => {
                require(function[operands[0]].ty == Type::B1, "the condition is not a boolean")?;
                require(
                    function.otherwise(Region(value)) != function.end(Region(value)),
                    "there is no second arm",
                )?;
                self.open.push((Region(value), function.otherwise(Region(value))));
            }
            Op::r#else | Op::end => {
                let (region, _) = self.open.pop().ok_or("no region is open")?;
                let is_terminated =
                    function[Value::from_u32(value.as_u32() - 1)].op.has(Properties::TERMINATOR);
                require(is_terminated, "the arm has no terminator")?;
                self.open.extend((op == Op::r#else).then_some((region, function.end(region))));
            }
            Op::exit | Op::r#continue => {
                let region = function.target(value);
                let is_open = self.open.binary_search_by_key(&region, |open| open.0).is_ok();
                require(is_open, "the region is not open")?;
                let owner = if op == Op::exit { function.end(region) } else { region.0 };
                require(
                    op == Op::exit || function[owner].op == Op::r#loop,
                    "the region is not a loop",
                )?;
                let wanted = function.results(owner).map(|result| function[result].ty);
                require(
                    wanted.eq(operands.iter().map(|&each| function[each].ty)),
                    "the values do not fit the region",
                )?;
            }
            _ => {}
        }
        Ok(())
    }

    fn attribute(&self, value: Value) -> Check {
        let (function, shader) = (self.function, self.shader);
        let (instruction, operands) = (&function[value], function.operands(value));
        let is_address = |ty: Type, spaces: Spaces| {
            ty == Type::B64 || ty == Type::B32 && matches!(spaces, Spaces::SHARED | Spaces::PRIVATE)
        };
        match (instruction.op, instruction.attribute) {
            (op, Attribute::Root { variable, space }) => {
                let exists = space != Spaces::GLOBAL || shader.kernel.is_some();
                let variable =
                    shader.variables.get(variable).filter(|each| each.space == space && exists);
                require(
                    variable
                        .is_some_and(|each| each.binding.is_some() == (op == Op::deref_resource)),
                    "the variable is not of this kind",
                )
            }
            (_, Attribute::Pointer { spaces, .. }) => require(
                is_address(function[operands[0]].ty, spaces)
                    && !spaces.is_empty()
                    && spaces.must_be(Spaces::GENERIC),
                "the address has the wrong width",
            ),
            (_, Attribute::System(system, _))
                if system.is_of_kernel() && shader.kernel.is_none() =>
            {
                Err("only a kernel has this value")
            }
            (Op::acceleration_structure, _) => Ok(()),
            (Op::deref_member | Op::deref_index, _) if is_too_long(function, value) => {
                Err("a pointer is moved more than 1024 times")
            }
            (op, _)
                if op.info().operands.first() == Some(&Slot::Exactly(Type::Deref))
                    && function.spaces(operands[0]).may_be(Spaces::IMAGE) =>
            {
                Err("only an image operation reaches an image")
            }
            (Op::deref_address, _) => require(
                is_address(instruction.ty, function.spaces(operands[0])),
                "the address has the wrong width",
            ),
            (Op::deref_array_length, _) => require(
                function[function.deref_root(operands[0])].op == Op::deref_resource,
                "the array is not in a buffer",
            ),
            (Op::store_deref, Attribute::Memory(memory)) => require(
                !function.spaces(operands[0]).may_be(Spaces::READ_ONLY)
                    && !memory.access.contains(Access::UNCHANGING),
                "the memory is read-only",
            ),
            (op, Attribute::Atomic(atomic, _)) => {
                let swaps = matches!(atomic, AtomicOp::CompareSwap | AtomicOp::FCompareSwap);
                require(
                    swaps == op.name().ends_with("_swap"),
                    "the atomic operation does not fit",
                )?;
                let on_deref = matches!(op, Op::deref_atomic | Op::deref_atomic_swap);
                let is_reachable = !on_deref
                    || function.spaces(operands[0]).must_be(Spaces::LOCAL | Spaces::DEVICE);
                require(
                    instruction.ty >= Type::B32 && is_reachable,
                    "an atomic needs 32 or 64 bits of writable memory",
                )
            }
            (_, Attribute::Reduction { op, cluster }) => {
                let combines =
                    op.identity(Type::B32).is_some() && op.info().result.admits(instruction.ty);
                require(
                    combines && cluster.is_power_of_two() && cluster <= 64,
                    "lanes cannot be combined in this way",
                )
            }
            (op, Attribute::Argument { argument, .. }) => {
                let row =
                    shader.interface.arguments.get(argument).ok_or("there is no such argument")?;
                let is_scalar = matches!(op, Op::load_scalar_arg | Op::store_scalar_arg);
                require(
                    is_scalar == (row.file == RegisterFile::Scalar),
                    "the argument is in the other register file",
                )?;
                let dwords = operands.len().max(function.results(value).len());
                require(dwords == row.dwords as usize, "the argument has another size")?;
                require(
                    operands.is_empty() || self.open.len() == 1,
                    "an argument is stored inside control flow",
                )
            }
            _ => Ok(()),
        }
    }
}
