//! Reads the text form.

use rustc_hash::FxHashMap;

use super::fields::{Fields, Result, named, number, operation, unquoted};
use super::names::CONTENTS;
use super::{HEADER, VERSION};
use crate::abi::{Argument, ArgumentId, BindingLayout, Interface, Transfer, VertexDescriptor};
use crate::float::FloatMode;
use crate::{
    Attribute, Barrier, Binding, Builder, Hint, Kernel, KernelArgument, List, Mode, Op, Properties,
    Region, Shader, SourceLine, Stage, Type, Value, Variable, VariableId,
};

const MAX_BYTES: usize = 16 << 20;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct ParseError {
    /// From 1.
    pub line: usize,
    pub message: String,
}

/// Reads a shader, and verifies it. It may be loose.
pub fn parse(text: &str) -> Result<Shader, ParseError> {
    parse_for(text, 32)
}

/// Likewise. A text that names no size of subgroup gets `subgroup_size`.
pub fn parse_for(text: &str, subgroup_size: u32) -> Result<Shader, ParseError> {
    if text.len() > MAX_BYTES {
        let message = format!("more than {} MiB of IR is not supported", MAX_BYTES >> 20);
        return Err(ParseError { line: 1, message });
    }
    let shader = Shader::new("main", subgroup_size);
    let b = Builder::new(Mode::Plain, &shader);
    let mut parser = Parser {
        shader,
        b,
        names: FxHashMap::default(),
        open: Vec::new(),
        lines: Vec::new(),
        is_lowered: false,
        is_finished: false,
    };
    let mut last = 0;
    for (line, text) in (1..).zip(text.lines()) {
        let words: Vec<&str> =
            text.split(';').next().unwrap_or_default().split_whitespace().collect();
        let outcome = match words[..] {
            [] => continue,
            [HEADER, version] if last == 0 && version.parse() == Ok(VERSION) => Ok(()),
            _ if last == 0 => Err(format!("the text must start with `{HEADER} {VERSION}`")),
            _ => parser.line(&words),
        };
        outcome.map_err(|message| ParseError { line, message })?;
        parser.lines.resize(parser.b.len().max(parser.lines.len()), line);
        last = line;
    }
    if !parser.is_finished {
        return Err(ParseError { line: last, message: "the function does not end".into() });
    }
    crate::verify_loose(&parser.shader).map_err(|error| {
        let line = parser.lines.get(error.value.index()).copied().unwrap_or(last);
        ParseError { line, message: error.problem.into() }
    })?;
    Ok(parser.shader)
}

struct Parser {
    shader: Shader,
    b: Builder,
    names: FxHashMap<String, Value>,
    /// The open regions, and whether each still needs an `else`.
    open: Vec<(Region, bool)>,
    /// Of each instruction.
    lines: Vec<usize>,
    is_lowered: bool,
    is_finished: bool,
}

impl Parser {
    fn line(&mut self, words: &[&str]) -> Result {
        let (results, rest) = match words.iter().position(|&word| word == "=") {
            Some(at) => (&words[..at], &words[at + 1..]),
            None => (&[][..], words),
        };
        let mut fields = Fields(rest.iter().filter_map(|word| word.split_once('=')).collect());
        let plain: Vec<&str> = rest.iter().copied().filter(|word| !word.contains('=')).collect();
        match plain[..] {
            _ if self.is_finished => return Err("the function has ended".into()),
            [] => return Err("the operation is missing".into()),
            _ if self.open.is_empty() => self.declaration(results, &plain, &mut fields)?,
            [name, ref operands @ ..] => {
                self.instruction(results, operation(name)?, operands, &mut fields)?
            }
        }
        fields.0.first().map_or(Ok(()), |(key, _)| Err(format!("`{key}=` does not belong here")))
    }

    fn declaration(&mut self, results: &[&str], words: &[&str], fields: &mut Fields) -> Result {
        let shader = &mut self.shader;
        let interface = &mut shader.interface;
        match (results, words) {
            ([name], ["block"]) => {
                crate::verify_declarations(shader)?;
                self.is_lowered = shader.interface != Interface::default();
                self.b.configure(Mode::Plain, shader);
                self.names.insert((*name).into(), Region::FUNCTION.0);
                self.open.push((Region::FUNCTION, false));
            }
            ([], ["shader", name]) => {
                shader.name = unquoted(name)?;
                shader.stage = fields.named_or("stage", Stage::Compute)?;
                shader.fragment_modes = fields.flags("modes")?;
                shader.workgroup_size = fields.numbers("workgroup")?.unwrap_or([1; 3]);
                shader.subgroup_size =
                    fields.take("subgroup").map_or(Ok(shader.subgroup_size), number)?;
                let invocations =
                    shader.workgroup_size.iter().try_fold(1u32, |all, &side| all.checked_mul(side));
                if invocations.is_none_or(|count| count == 0)
                    || !shader.subgroup_size.is_power_of_two()
                    || shader.subgroup_size > 64
                {
                    return Err("the size of the workgroup or of the subgroup is impossible".into());
                }
                let modes = &mut shader.float_modes;
                for (key, mode) in
                    [("f16", &mut modes.f16), ("f32", &mut modes.f32), ("f64", &mut modes.f64)]
                {
                    let (denormals, rounding) = fields
                        .take(key)
                        .unwrap_or("any,nearest")
                        .split_once(',')
                        .unwrap_or_default();
                    *mode = FloatMode { denormals: named(denormals)?, rounding: named(rounding)? };
                }
            }
            ([], ["kernel"]) => {
                let is_sized_at_launch = fields.number::<u8>("sized_at_launch")? != 0;
                shader.kernel = Some(Kernel { arguments: Vec::new(), is_sized_at_launch });
            }
            ([], ["takes"]) if let Some(kernel) = &mut shader.kernel => {
                let (offset, size) = (fields.number("offset")?, fields.number("size")?);
                kernel.arguments.push(KernelArgument { kind: fields.named("kind")?, offset, size });
            }
            ([], ["file", name]) => shader.source_files.push(unquoted(name)?),
            ([], ["input"]) => shader.inputs.push(fields.declaration()?),
            ([], ["output"]) => shader.outputs.push(fields.declaration()?),
            ([], ["variable", id, name @ ..]) if *id == shader.variables.next_key().to_string() => {
                shader.variables.push(Variable {
                    name: name.first().copied().map(unquoted).transpose()?,
                    access: fields.flags("access")?,
                    binding: fields.numbers("binding")?.map(|[set, binding, count]| Binding {
                        set,
                        binding,
                        count,
                    }),
                    opaque: fields.take("kind").map(named).transpose()?,
                    overlaid: fields.number::<u8>("overlaid")? != 0,
                    contents: fields.bytes("contents")?,
                    ..Variable::new(
                        fields.flags("space")?,
                        fields.number("size")?,
                        fields.number::<u32>("align")?.max(1),
                    )
                });
            }
            ([], ["interface"]) => {
                interface.abi = fields.named("abi")?;
                interface.address_high = fields.number("address_high")?;
                interface.push_constant_size = fields.number("push_size")?;
                interface.push_constant_offset = fields.number("push_offset")?;
                interface.hidden_argument_offset =
                    fields.take("hidden_offset").map(number).transpose()?;
                interface.shared_size = fields.number("shared")?;
                interface.scratch_size = fields.number("scratch")?;
                interface.stack_size = fields.number("stack")?;
                interface.constant_data = fields.bytes("contents")?;
            }
            ([], ["argument", id]) if *id == interface.arguments.next_key().to_string() => {
                let (word, index) = fields.required("holds")?.split_once(',').unwrap_or_default();
                let (_, make) = CONTENTS
                    .iter()
                    .find(|row| row.0 == word)
                    .ok_or("the argument's content is not known")?;
                let (register, dwords) = (
                    fields.number::<u8>("register")?.into(),
                    fields.number::<u8>("dwords")?.into(),
                );
                interface.arguments.push(Argument {
                    content: make(number(index)?),
                    file: fields.named("file")?,
                    register,
                    dwords,
                });
            }
            ([], ["vertex_buffer"]) => {
                let (binding, extent) = (fields.number("binding")?, fields.number("extent")?);
                interface.vertex_descriptors.push(VertexDescriptor { binding, extent });
            }
            ([], [word @ ("parameter" | "export")]) => {
                let rows = if *word == "export" {
                    &mut interface.exports
                } else {
                    &mut interface.parameters
                };
                let (first, mask) = (fields.slot()?, fields.number("mask")?);
                rows.push(Transfer { first, mask, packing: fields.named("packing")? });
            }
            ([], ["layout"]) => {
                let [set, binding, count] =
                    fields.numbers("binding")?.ok_or("`binding=` is missing")?;
                let (kind, offset, stride) =
                    (fields.named("kind")?, fields.number("offset")?, fields.number("stride")?);
                interface.bindings.push(BindingLayout {
                    set,
                    binding,
                    kind,
                    count,
                    offset,
                    stride,
                });
            }
            _ => return Err("a declaration in order, or the function's block, is expected".into()),
        }
        Ok(())
    }

    fn value(&mut self, word: &str) -> Result<Value> {
        match word.split_once(':') {
            None => self.names.get(word).copied().ok_or_else(|| format!("`{word}` is not defined")),
            Some(("undef", ty)) => Ok(self.b.undef(named(ty)?)),
            Some((text, ty)) => match text.parse::<f64>() {
                Ok(float) if text.contains('.') => Ok(self.b.float(named(ty)?, float)),
                _ => Ok(self.b.int(
                    named(ty)?,
                    text.parse::<i64>()
                        .map_or_else(|_| number(text), |signed| Ok(signed as u64))?,
                )),
            },
        }
    }

    fn instruction(
        &mut self,
        results: &[&str],
        op: Op,
        operands: &[&str],
        fields: &mut Fields,
    ) -> Result {
        // The builder writes this one itself, after a region that nothing exits.
        if op == Op::unreachable && !self.b.is_reachable() {
            return Ok(());
        }
        if op.is_lowered() && !self.is_lowered {
            return Err(format!("only lowered IR has `{}`", op.name()));
        }
        if self.b.is_reachable() == matches!(op, Op::r#else | Op::end) {
            return Err("an arm ends with one terminator".into());
        }
        let operands: List = operands.iter().map(|word| self.value(word)).collect::<Result<_>>()?;
        self.b.flags = fields.flags("flags")?;
        self.b.line = fields
            .numbers("line")?
            .map_or_else(SourceLine::default, |[file, line]| SourceLine::new(file, line));
        let defined: Vec<Value> = if op.has(Properties::STRUCTURE) {
            self.structure(op, &operands, fields)?
        } else {
            let attribute = self.attribute(op, fields)?;
            let ty = results.first().map_or(Ok(Type::Void), |first| {
                named(first.split_once(':').unwrap_or_default().1)
            })?;
            let count =
                if op.has(Properties::MANY_RESULTS) { results.len().clamp(1, 16) } else { 1 };
            self.b.emit_many(op, ty, count, &operands, attribute).take(results.len()).collect()
        };
        if defined.len() != results.len() {
            return Err(format!("there are {} results here", defined.len()));
        }
        let names =
            results.iter().map(|word| word.split(':').next().unwrap_or_default().to_owned());
        self.names.extend(names.zip(defined));
        Ok(())
    }

    fn structure(&mut self, op: Op, operands: &[Value], fields: &mut Fields) -> Result<Vec<Value>> {
        let hint = fields.take("hint").map_or(Ok(Hint::None), named)?;
        let needs_else = self.open.last().is_some_and(|open| open.1);
        let region = match (op, operands) {
            _ if self.b.nesting() > Builder::MAX_NESTING => {
                return Err(format!("regions nest more than {} deep", Builder::MAX_NESTING));
            }
            (Op::block, []) => self.b.begin_block(),
            (Op::r#if, &[condition]) => self.b.begin_if(condition, hint),
            (Op::r#loop, _) => self.b.begin_loop(operands, hint).0,
            (Op::end, []) if !needs_else => {
                self.open.pop();
                self.is_finished = self.open.is_empty();
                if !self.is_finished {
                    return Ok(self.b.end().collect());
                }
                self.b.finish(&mut self.shader.body);
                return Ok(Vec::new());
            }
            _ => return self.jump(op, operands, needs_else, fields).map(|()| Vec::new()),
        };
        self.open.push((region, op == Op::r#if));
        Ok([region.0].into_iter().chain(self.b.results(region.0)).collect())
    }

    fn jump(
        &mut self,
        op: Op,
        operands: &[Value],
        needs_else: bool,
        fields: &mut Fields,
    ) -> Result {
        match op {
            Op::r#else if needs_else => {
                self.open.last_mut().expect("an if is open").1 = false;
                self.b.begin_else();
            }
            Op::unreachable => self.b.unreachable(),
            Op::exit | Op::r#continue => {
                let region = Region(self.value(fields.required("to")?)?);
                if !self.open.iter().any(|open| open.0 == region) {
                    return Err("the region is not open".into());
                }
                if op == Op::exit {
                    self.b.exit(region, operands)
                } else {
                    self.b.continue_loop(region, operands)
                }
            }
            _ => return Err(format!("`{}` cannot stand here, or with these operands", op.name())),
        }
        Ok(())
    }

    fn attribute(&self, op: Op, fields: &mut Fields) -> Result<Attribute> {
        Ok(match op.info().attribute {
            "Root" => {
                let variable = VariableId::from_u32(
                    number::<u16>(fields.required("variable")?.trim_start_matches('@'))?.into(),
                );
                Attribute::Root {
                    variable,
                    space: self
                        .shader
                        .variables
                        .get(variable)
                        .ok_or("there is no such variable")?
                        .space,
                }
            }
            "Offset" => Attribute::Offset(fields.number("offset")?),
            "Array" => Attribute::Array {
                stride: fields.number("stride")?,
                length: fields.number("length")?,
            },
            "Pointer" => Attribute::Pointer {
                spaces: fields.flags("space")?,
                alignment: fields.memory()?.alignment,
            },
            "Spaces" => Attribute::Spaces(fields.flags("space")?),
            "Memory" => Attribute::Memory(fields.memory()?),
            "Atomic" => Attribute::Atomic(fields.named("op")?, fields.memory()?),
            "Barrier" => Attribute::Barrier(Barrier {
                execution: fields.named("execution")?,
                memory: fields.named("memory")?,
                spaces: fields.flags("space")?,
                acquire: fields.number::<u8>("acquire")? != 0,
                release: fields.number::<u8>("release")? != 0,
            }),
            "System" => Attribute::System(fields.named("value")?, fields.number("axis")?),
            "Image" => Attribute::Image(fields.image()?),
            "Io" => Attribute::Io { slot: fields.slot()?, vertex: fields.number("vertex")? },
            "Record" => {
                Attribute::Record { format: fields.number("format")?, memory: fields.memory()? }
            }
            "Table" => {
                Attribute::Table { table: fields.named("table")?, offset: fields.number("offset")? }
            }
            "Parameter" => Attribute::Parameter {
                attribute: fields.number("attribute")?,
                channel: fields.number("channel")?,
            },
            "Export" => Attribute::Export {
                target: fields.number("target")?,
                mask: fields.number("mask")?,
                done: fields.number::<u8>("done")? != 0,
                packed: fields.number::<u8>("packed")? != 0,
            },
            "Argument" => Attribute::Argument {
                argument: ArgumentId::from_u32(
                    number::<u16>(fields.required("argument")?.trim_start_matches("arg"))?.into(),
                ),
                bound: fields.take("bound").map_or(Ok(u32::MAX), number)?,
            },
            "Reduction" => Attribute::Reduction {
                op: operation(fields.required("op")?)?,
                cluster: fields.number("cluster")?,
            },
            "Bits" => return Err("a constant is written where it is used".into()),
            _ => Attribute::None,
        })
    }
}
