//! Writes the text form.

use std::fmt::{self, Display, Formatter};

use super::names::{Named, content_words, flag_words};
use super::{HEADER, VERSION};
use crate::abi::Interface;
use crate::float::FloatMode;
use crate::{
    Attribute, Hint, ImageAccess, Interpolation, IoDeclaration, IoSlot, KernelArgument, Location,
    MemoryAccess, Op, Shader, Stage, Type, Value, Variable,
};

/// A string in quotes. Whatever could be taken for syntax is `%` and two hexadecimal digits.
fn quoted(text: &str) -> String {
    let escape = |byte: u8| match byte.is_ascii_graphic() && !b"\"%;=".contains(&byte) {
        true => char::from(byte).to_string(),
        false => format!("%{byte:02x}"),
    };
    format!("\"{}\"", text.bytes().map(escape).collect::<String>())
}

/// ` key=value`, unless the value is empty or zero.
fn field(out: &mut Formatter, key: &str, value: impl Display) -> fmt::Result {
    match &*value.to_string() {
        "" | "0" => Ok(()),
        value => write!(out, " {key}={value}"),
    }
}

fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("x{byte:02x}")).collect()
}

impl Display for Shader {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        let ([x, y, z], modes) = (self.workgroup_size, self.float_modes);
        writeln!(out, "{HEADER} {VERSION}")?;
        write!(out, "shader {}", quoted(&self.name))?;
        match self.stage {
            Stage::Compute => write!(out, " workgroup={x},{y},{z}")?,
            stage => field(out, "stage", stage.word())?,
        }
        field(out, "subgroup", self.subgroup_size)?;
        field(out, "modes", flag_words(&self.fragment_modes))?;
        for (key, mode) in [("f16", modes.f16), ("f32", modes.f32), ("f64", modes.f64)] {
            if mode != FloatMode::default() {
                write!(out, " {key}={},{}", mode.denormals.word(), mode.rounding.word())?;
            }
        }
        writeln!(out)?;
        if let Some(kernel) = &self.kernel {
            write!(out, "kernel")?;
            field(out, "sized_at_launch", u8::from(kernel.is_sized_at_launch))?;
            writeln!(out)?;
            for &KernelArgument { kind, offset, size } in &kernel.arguments {
                writeln!(out, "takes kind={} offset={offset} size={size}", kind.word())?;
            }
        }
        self.source_files.iter().try_for_each(|file| writeln!(out, "file {}", quoted(file)))?;
        self.inputs.iter().try_for_each(|input| declaration(out, "input", input))?;
        self.outputs.iter().try_for_each(|output| declaration(out, "output", output))?;
        for (id, each) in &self.variables {
            write!(out, "variable {id}")?;
            variable(out, each)?;
        }
        if self.interface != Interface::default() {
            interface(out, &self.interface)?;
        }
        Body::new(self).print(out)
    }
}

fn slot(out: &mut Formatter, slot: IoSlot) -> fmt::Result {
    match slot.location {
        Location::Numbered(number) => write!(out, " location={number}")?,
        built_in => field(out, "location", built_in.word())?,
    }
    field(out, "component", slot.component)
}

fn declaration(out: &mut Formatter, word: &str, row: &IoDeclaration) -> fmt::Result {
    write!(out, "{word}")?;
    slot(out, row.first)?;
    let (count, width, number) = (row.components, row.width.word(), row.number.word());
    write!(out, " components={count} width={width} number={number}")?;
    if row.interpolation != Interpolation::Flat {
        field(out, "interpolation", row.interpolation.word())?;
    }
    writeln!(out)
}

fn variable(out: &mut Formatter, variable: &Variable) -> fmt::Result {
    variable.name.iter().try_for_each(|name| write!(out, " {}", quoted(name)))?;
    write!(
        out,
        " space={} size={} align={}",
        flag_words(&variable.space),
        variable.size,
        variable.alignment
    )?;
    field(out, "access", flag_words(&variable.access))?;
    variable
        .binding
        .iter()
        .try_for_each(|at| write!(out, " binding={},{},{}", at.set, at.binding, at.count))?;
    variable.opaque.iter().try_for_each(|kind| field(out, "kind", kind.word()))?;
    field(out, "overlaid", u8::from(variable.overlaid))?;
    field(out, "contents", hex(&variable.contents))?;
    writeln!(out)
}

fn interface(out: &mut Formatter, interface: &Interface) -> fmt::Result {
    write!(out, "interface abi={}", interface.abi.word())?;
    field(out, "address_high", interface.address_high)?;
    field(out, "push_size", interface.push_constant_size)?;
    field(out, "push_offset", interface.push_constant_offset)?;
    interface
        .hidden_argument_offset
        .iter()
        .try_for_each(|offset| write!(out, " hidden_offset={offset}"))?;
    field(out, "shared", interface.shared_size)?;
    field(out, "scratch", interface.scratch_size)?;
    field(out, "stack", interface.stack_size)?;
    field(out, "contents", hex(&interface.constant_data))?;
    writeln!(out)?;
    for (id, row) in &interface.arguments {
        let (content, file) = (content_words(row.content), row.file.word());
        writeln!(
            out,
            "argument {id} holds={content} file={file} register={} dwords={}",
            row.register, row.dwords
        )?;
    }
    for row in &interface.vertex_descriptors {
        writeln!(out, "vertex_buffer binding={} extent={}", row.binding, row.extent)?;
    }
    for (word, rows) in [("parameter", &interface.parameters), ("export", &interface.exports)] {
        for row in rows {
            write!(out, "{word}")?;
            slot(out, row.first)?;
            writeln!(out, " mask={} packing={}", row.mask, row.packing.word())?;
        }
    }
    interface.bindings.iter().try_for_each(|row| {
        write!(
            out,
            "layout binding={},{},{} kind={}",
            row.set,
            row.binding,
            row.count,
            row.kind.word()
        )?;
        writeln!(out, " offset={} stride={}", row.offset, row.stride)
    })
}

struct Body<'a> {
    shader: &'a Shader,
    /// Values and regions are numbered in order, without the constants.
    numbers: Vec<u32>,
}

impl<'a> Body<'a> {
    fn new(shader: &'a Shader) -> Self {
        let mut next = 0;
        let number = |value| {
            let instruction = &shader.body[value];
            let has_name = match instruction.op {
                Op::constant | Op::undef => false,
                op => {
                    instruction.ty != Type::Void || matches!(op, Op::block | Op::r#if | Op::r#loop)
                }
            };
            next += u32::from(has_name);
            next.wrapping_sub(1)
        };
        Self { shader, numbers: shader.body.values().map(number).collect() }
    }

    fn name(&self, value: Value) -> String {
        let instruction = &self.shader.body[value];
        match (instruction.op, instruction.attribute) {
            (_, Attribute::Bits(bits @ ..4096)) => format!("{bits}:{}", instruction.ty.word()),
            (_, Attribute::Bits(bits)) => format!("{bits:#x}:{}", instruction.ty.word()),
            (Op::undef, _) => format!("undef:{}", instruction.ty.word()),
            _ => format!("%{}", self.numbers[value.index()]),
        }
    }

    fn print(&self, out: &mut Formatter) -> fmt::Result {
        let (function, mut depth) = (&self.shader.body, 0);
        for value in function.values() {
            let instruction = &function[value];
            let op = instruction.op;
            if matches!(op, Op::constant | Op::undef | Op::component | Op::parameter | Op::result) {
                continue;
            }
            let opens = matches!(op, Op::block | Op::r#if | Op::r#loop);
            depth -= usize::from(matches!(op, Op::r#else | Op::end));
            let typed = function
                .results(value)
                .map(|result| format!("{}:{}", self.name(result), function[result].ty.word()));
            let results: Vec<String> =
                opens.then(|| self.name(value)).into_iter().chain(typed).collect();
            let equals = if results.is_empty() { "" } else { " = " };
            write!(out, "{:1$}{2}{equals}{3}", "", 2 * depth, results.join(" "), op.name())?;
            function
                .operands(value)
                .iter()
                .try_for_each(|&operand| write!(out, " {}", self.name(operand)))?;
            if !matches!(op, Op::r#else | Op::end) {
                self.attribute(out, instruction.attribute)?;
                field(out, "flags", flag_words(&instruction.flags))?;
                instruction
                    .line
                    .get()
                    .iter()
                    .try_for_each(|(file, line)| write!(out, " line={file},{line}"))?;
            }
            writeln!(out)?;
            depth += usize::from(opens || op == Op::r#else);
        }
        Ok(())
    }

    fn attribute(&self, out: &mut Formatter, attribute: Attribute) -> fmt::Result {
        match attribute {
            Attribute::None
            | Attribute::Bits(_)
            | Attribute::Part { .. }
            | Attribute::Extent { hint: Hint::None, .. } => Ok(()),
            Attribute::Extent { hint, .. } => field(out, "hint", hint.word()),
            Attribute::Target(region) => field(out, "to", self.name(region.0)),
            Attribute::Root { variable, .. } => field(out, "variable", variable),
            Attribute::Offset(offset) => field(out, "offset", offset),
            Attribute::Array { stride, length } => {
                field(out, "stride", stride).and(field(out, "length", length))
            }
            Attribute::Pointer { spaces, alignment } => {
                field(out, "space", flag_words(&spaces))?;
                memory(out, MemoryAccess::new(alignment, crate::Access::empty()))
            }
            Attribute::Spaces(spaces) => field(out, "space", flag_words(&spaces)),
            Attribute::Memory(access) => memory(out, access),
            Attribute::Atomic(op, access) => field(out, "op", op.word()).and(memory(out, access)),
            Attribute::Barrier(barrier) => {
                write!(
                    out,
                    " execution={} memory={}",
                    barrier.execution.word(),
                    barrier.memory.word()
                )?;
                field(out, "space", flag_words(&barrier.spaces))?;
                field(out, "acquire", u8::from(barrier.acquire))?;
                field(out, "release", u8::from(barrier.release))
            }
            Attribute::System(value, axis) => {
                field(out, "value", value.word()).and(field(out, "axis", axis))
            }
            Attribute::Argument { argument, bound: u32::MAX } => field(out, "argument", argument),
            Attribute::Argument { argument, bound } => {
                write!(out, " argument={argument} bound={bound}")
            }
            Attribute::Reduction { op, cluster } => {
                write!(out, " op={} cluster={cluster}", op.name())
            }
            Attribute::Image(access) => image(out, access),
            Attribute::Io { slot: at, vertex } => slot(out, at).and(field(out, "vertex", vertex)),
            Attribute::Record { format, memory: access } => {
                field(out, "format", format).and(memory(out, access))
            }
            Attribute::Table { table, offset } => {
                field(out, "table", table.word()).and(field(out, "offset", offset))
            }
            Attribute::Parameter { attribute, channel } => {
                field(out, "attribute", attribute).and(field(out, "channel", channel))
            }
            Attribute::Export { target, mask, done, packed } => {
                write!(out, " target={target} mask={mask}")?;
                field(out, "done", u8::from(done)).and(field(out, "packed", u8::from(packed)))
            }
        }
    }
}

fn image(out: &mut Formatter, image: ImageAccess) -> fmt::Result {
    image.atomic.iter().try_for_each(|op| field(out, "op", op.word()))?;
    field(out, "dimension", image.dimension.word())?;
    field(out, "arrayed", u8::from(image.arrayed))?;
    field(out, "multisampled", u8::from(image.multisampled))?;
    field(out, "with", flag_words(&image.operands))?;
    field(out, "number", image.number.word())?;
    field(out, "mask", image.mask)?;
    field(out, "channel", image.channel)?;
    field(out, "access", flag_words(&image.access))
}

fn memory(out: &mut Formatter, memory: MemoryAccess) -> fmt::Result {
    field(out, "offset", memory.offset)?;
    field(out, "align", memory.alignment.modulus())?;
    field(out, "remainder", memory.alignment.remainder())?;
    field(out, "access", flag_words(&memory.access))
}
