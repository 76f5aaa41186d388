//! What a shader does that its language forbids, told in its author's terms.

use std::fmt;

use realgar_ir::{Attribute, Op, Shader, Spaces, Value, VariableId};

use crate::launch::Launch;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Mistake {
    pub message: String,
    /// The file and the line, if the shader has them.
    pub place: Option<(String, u32)>,
}

impl fmt::Display for Mistake {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&self.message)
    }
}

/// One invocation's access to memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Act {
    pub instruction: Value,
    /// Its index in its workgroup or its wave.
    pub invocation: u32,
}

/// Puts mistakes into words.
#[derive(Clone, Copy)]
pub struct Narrator<'a> {
    pub shader: &'a Shader,
    pub launch: Launch<'a>,
}

impl Narrator<'_> {
    pub fn out_of_bounds(self, act: Act, detail: impl fmt::Display) -> Mistake {
        let (who, does, what) = (self.who(act), self.does(act), self.what(act));
        self.at(act, format!("{who} {does} {what} out of bounds: {detail}"))
    }

    pub fn race(self, act: Act, earlier: Act) -> Mistake {
        let (who, does, what) = (self.who(act), self.does(act), self.what(act));
        let there = self.place(earlier).map(|(file, line)| format!(" at {file}:{line}"));
        let (other, did) = (self.local_id(earlier), self.does(earlier));
        let message = format!(
            "a race on shared memory: {who} {does} {what}, which invocation {other} {did}{} \
            with no barrier between",
            there.unwrap_or_default()
        );
        self.at(act, message)
    }

    fn at(self, act: Act, message: String) -> Mistake {
        Mistake { message, place: self.place(act) }
    }

    fn place(self, act: Act) -> Option<(String, u32)> {
        let (file, line) = self.shader.body[act.instruction].line.get()?;
        Some((self.shader.source_files.get(file as usize)?.clone(), line))
    }

    fn local_id(self, Act { invocation, .. }: Act) -> String {
        let [width, height, _] = self.shader.workgroup_size;
        let id = (invocation % width, invocation / width % height, invocation / (width * height));
        format!("{id:?}")
    }

    fn who(self, act: Act) -> String {
        let lane = act.invocation as usize;
        match self.launch {
            Launch::Workgroup { id: [x, y, z], .. } => {
                format!("invocation {} of workgroup {:?}", self.local_id(act), (x, y, z))
            }
            Launch::Vertices(wave) => format!("vertex {}", wave.vertices[lane].index),
            Launch::Fragments(wave) => {
                let [x, y, ..] = wave.fragments[lane].position.map(|at| at as u32);
                format!("the fragment at {:?}", (x, y))
            }
        }
    }

    fn does(self, act: Act) -> &'static str {
        match self.shader.body[act.instruction].op {
            Op::load_deref => "reads",
            Op::store_deref => "writes",
            _ => "updates",
        }
    }

    fn what(self, act: Act) -> String {
        let function = &self.shader.body;
        match function[function.deref_root(function.operands(act.instruction)[0])].attribute {
            Attribute::Root { variable, .. } => self.name(variable),
            _ => "through a pointer".into(),
        }
    }

    fn name(self, id: VariableId) -> String {
        let variable = &self.shader.variables[id];
        match (&variable.name, variable.binding) {
            (Some(name), _) => format!("`{name}`"),
            (None, Some(at)) => format!("the buffer at {}:{}", at.set, at.binding),
            _ if variable.space == Spaces::PUSH => "the push constants".into(),
            _ if variable.space == Spaces::SHARED => "a shared block".into(),
            _ => "an array".into(),
        }
    }
}
