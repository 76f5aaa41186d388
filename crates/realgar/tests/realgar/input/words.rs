//! Small modules, written word by word, so that they can be wrong in any way.

use spirv::{AddressingModel, Capability, ExecutionMode, ExecutionModel, MemoryModel, Op};

pub type Instruction = (Op, Vec<u32>);

/// The ids that every module has. Those from `FREE` on are the test's own.
pub const MAIN: u32 = 1;
pub const VOID: u32 = 2;
pub const PROCEDURE: u32 = 3;
pub const BOOL: u32 = 4;
pub const UINT: u32 = 5;
pub const FLOAT: u32 = 6;
pub const TRUE: u32 = 7;
pub const ONE: u32 = 8;
pub const ENTRY: u32 = 9;
pub const FREE: u32 = 10;

pub fn op<const N: usize>(op: Op, operands: [u32; N]) -> Instruction {
    (op, operands.into())
}

/// A compute shader. `code` starts in the block `ENTRY`, and its last block returns.
pub fn module(globals: &[Instruction], code: &[Instruction]) -> Vec<u8> {
    module_of(ExecutionModel::GLCompute, globals, code)
}

pub fn kernel(globals: &[Instruction], code: &[Instruction]) -> Vec<u8> {
    module_of(ExecutionModel::Kernel, globals, code)
}

fn module_of(model: ExecutionModel, globals: &[Instruction], code: &[Instruction]) -> Vec<u8> {
    let name = u32::from_le_bytes(*b"main");
    let (capability, addressing, memory) = match model {
        ExecutionModel::Kernel => {
            (Capability::Kernel, AddressingModel::Physical64, MemoryModel::OpenCL)
        }
        _ => (Capability::Shader, AddressingModel::Logical, MemoryModel::GLSL450),
    };
    let start = [
        op(Op::Capability, [capability as u32]),
        op(Op::MemoryModel, [addressing as u32, memory as u32]),
        op(Op::EntryPoint, [model as u32, MAIN, name, 0]),
        op(Op::ExecutionMode, [MAIN, ExecutionMode::LocalSize as u32, 1, 1, 1]),
        op(Op::TypeVoid, [VOID]),
        op(Op::TypeFunction, [PROCEDURE, VOID]),
        op(Op::TypeBool, [BOOL]),
        op(Op::TypeInt, [UINT, 32, 0]),
        op(Op::TypeFloat, [FLOAT, 32]),
        op(Op::ConstantTrue, [BOOL, TRUE]),
        op(Op::Constant, [UINT, ONE, 1]),
    ];
    let open = [op(Op::Function, [VOID, MAIN, 0, PROCEDURE]), op(Op::Label, [ENTRY])];
    let close = [op(Op::Return, []), op(Op::FunctionEnd, [])];
    let mut words = vec![spirv::MAGIC_NUMBER, 0x1_0300, 0, 1 << 19, 0];
    for (op, operands) in [&start[..], globals, &open, code, &close].into_iter().flatten() {
        words.push((operands.len() as u32 + 1) << 16 | *op as u32);
        words.extend(operands);
    }
    words.into_iter().flat_map(u32::to_le_bytes).collect()
}
