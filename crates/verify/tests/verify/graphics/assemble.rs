//! Assembles SPIR-V from a short form of its text.
//!
//! `*Input%vec2` is a pointer type, and `0.5f`, `2u` and `-1i` are constants: each is declared
//! where it is first needed. `@Location=1` after an instruction decorates its result.

use std::collections::HashMap;
use std::sync::LazyLock;

use spirv::{BuiltIn, Capability, Decoration, ExecutionMode, ExecutionModel, Op, StorageClass};

static OPCODES: LazyLock<HashMap<String, u32>> = LazyLock::new(|| {
    (0..7000).filter_map(Op::from_u32).map(|op| (format!("{op:?}"), op as u32)).collect()
});

const PRELUDE: &str = "%void = TypeVoid; %procedure = TypeFunction %void; %bool = TypeBool
    %float = TypeFloat 32; %int = TypeInt 32 1; %uint = TypeInt 32 0
    %vec2 = TypeVector %float 2; %vec3 = TypeVector %float 3; %vec4 = TypeVector %float 4
    %ivec2 = TypeVector %int 2; %ivec3 = TypeVector %int 3; %uvec4 = TypeVector %uint 4";

#[derive(Default)]
struct Assembler {
    ids: HashMap<String, u32>,
    interface: Vec<u32>,
    globals: Vec<u32>,
    code: Vec<u32>,
}

fn encoded(op: u32, operands: &[u32]) -> Vec<u32> {
    [&[(operands.len() as u32 + 1) << 16 | op], operands].concat()
}

fn string(text: &str) -> Vec<u32> {
    let padded = [text.as_bytes(), &[0; 4]].concat();
    padded.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)).collect()
}

impl Assembler {
    fn id(&mut self, word: &str) -> u32 {
        if let Some(&known) = self.ids.get(word) {
            return known;
        }
        let id = self.ids.len() as u32 + 1;
        self.ids.insert(word.into(), id);
        let (number, suffix) = word.split_at(word.len() - 1);
        let declaration = match (word.strip_prefix('*'), suffix) {
            _ if word.starts_with('%') => return id,
            (Some(pointer), _) => format!("TypePointer {}", pointer.replace('%', " %")),
            (_, "f") => format!("Constant %float {}", number.parse::<f32>().unwrap().to_bits()),
            (_, "i") => format!("Constant %int {}", number.parse::<i32>().unwrap() as u32),
            _ => format!("Constant %uint {number}"),
        };
        self.line(&format!("{word} = {declaration}"), false);
        id
    }

    fn operand(&mut self, op: &str, word: &str) -> Vec<u32> {
        vec![match (word.parse(), op) {
            (Ok(number), _) => number,
            _ if word.starts_with('"') => return string(word.trim_matches('"')),
            _ if !word.starts_with(char::is_alphabetic) => self.id(word),
            (_, "Capability") => word.parse::<Capability>().unwrap() as u32,
            (_, "ExecutionMode") => word.parse::<ExecutionMode>().unwrap() as u32,
            (_, "TypePointer" | "Variable") => word.parse::<StorageClass>().unwrap() as u32,
            _ => word
                .parse::<Decoration>()
                .map_or_else(|()| word.parse::<BuiltIn>().unwrap() as u32, |it| it as u32),
        }]
    }

    fn line(&mut self, line: &str, is_code: bool) {
        let mut parts = line.split('@');
        let words: Vec<&str> = parts.next().unwrap().split_whitespace().collect();
        let (result, op, rest) = match words[..] {
            [] => return,
            [result, "=", op, ref rest @ ..] => (Some(result), op, rest),
            [op, ref rest @ ..] => (None, op, rest),
        };
        let mut operands: Vec<u32> = rest.iter().flat_map(|word| self.operand(op, word)).collect();
        if let Some(result) = result {
            let has_type = !op.starts_with("Type") && !matches!(op, "Label" | "ExtInstImport");
            let id = self.id(result);
            operands.insert(has_type.into(), id);
            self.interface.extend((op == "Variable" && !is_code).then_some(id));
            parts.for_each(|each| {
                self.line(&format!("Decorate {result} {}", each.replace('=', " ")), false)
            });
        }
        (if is_code { &mut self.code } else { &mut self.globals })
            .extend(encoded(OPCODES[op], &operands));
    }

    fn lines(&mut self, text: &str, is_code: bool) {
        text.split(['\n', ';']).for_each(|line| self.line(line, is_code));
    }
}

/// `body` is the code of `%main`, without its last `Return`.
pub fn module(model: ExecutionModel, globals: &str, body: &str) -> Vec<u8> {
    let mut assembler = Assembler::default();
    assembler
        .lines(&format!("%glsl = ExtInstImport \"GLSL.std.450\"; {PRELUDE}; {globals}"), false);
    let main = "%main = Function %void 0 %procedure; %entry = Label";
    assembler.lines(&format!("{main}; {body}; Return; FunctionEnd"), true);
    let entry = [vec![model as u32, assembler.id("%main")], string("main"), assembler.interface];
    let header = vec![spirv::MAGIC_NUMBER, 0x1_0400, 0, assembler.ids.len() as u32 + 1, 0];
    let entry = encoded(Op::EntryPoint as u32, &entry.concat());
    let words = [header, entry, assembler.globals, assembler.code].concat();
    words.into_iter().flat_map(u32::to_le_bytes).collect()
}

/// It has loaded location 0 as `%xy`, which is `%x` and `%y`, and can store to `%color`.
pub fn fragment(globals: &str, body: &str) -> Vec<u8> {
    let own = "%pixel = Variable *Input%vec2 Input @Location=0
        %color = Variable *Output%vec4 Output @Location=0";
    let start = "%xy = Load %vec2 %pixel
        %x = CompositeExtract %float %xy 0; %y = CompositeExtract %float %xy 1";
    module(ExecutionModel::Fragment, &format!("{own}; {globals}"), &format!("{start}; {body}"))
}

pub fn vertex(globals: &str, body: &str) -> Vec<u8> {
    module(ExecutionModel::Vertex, globals, body)
}
