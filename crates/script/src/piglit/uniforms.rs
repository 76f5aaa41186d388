//! piglit's `uniform`, and the uniforms that OpenGL sets by itself.

use realgar_glsl::Uniform;

use super::Parser;
use crate::data::{Kind, Scalar, Type};
use crate::model::{Action, BufferId};
use crate::words::{integer, unknown};
use crate::{Error, Result};

/// By column.
pub type Matrix = [[f32; 4]; 4];

pub const IDENTITY: Matrix =
    [[1.0, 0.0, 0.0, 0.0], [0.0, 1.0, 0.0, 0.0], [0.0, 0.0, 1.0, 0.0], [0.0, 0.0, 0.0, 1.0]];

impl Parser<'_> {
    pub(super) fn uniform(&mut self) -> Result<()> {
        let (ty, name) = (self.words.word("a type")?, self.words.word("a name")?);
        let shape = Type::named(ty).and_then(|ty| ty.columns_and_rows());
        let (scalar, [columns, rows]) = shape.ok_or_else(|| unknown("the type", ty))?;
        let mut values = vec![scalar.parse_bits(self.words.word("a number")?)?];
        for word in self.words.rest() {
            values.push(scalar.parse_bits(word)?);
        }
        // piglit lets a test give too many numbers, or too few.
        values.resize(columns * rows, 0);
        if let Some(unit) = self.unit_of(name) {
            *unit = values[0] as u32;
            return Ok(());
        }
        let missing = || Error::Failed(format!("there is no uniform `{name}`"));
        let mut all = self.program.uniforms.iter();
        let found = all.find_map(|(it, buffers)| Some((it, element_named(it, name)?, buffers)));
        let (uniform, element, buffers) = found.ok_or_else(missing)?;
        let is_boolean = uniform.scalar == realgar_glsl::Scalar::Bool;
        if is_boolean {
            values.iter_mut().for_each(|bits| *bits = is_true(scalar, *bits).into());
        }
        let is_alike = size_of_scalar(uniform) == scalar.size
            && uniform.scalar.is_float() == (scalar.kind == Kind::Float);
        // piglit does not check the type of a block's member, and tests name too long a vector.
        let own = [uniform.columns, uniform.rows].map(usize::from);
        let fits = own == [columns, rows] || [own[0], columns] == [1; 2] && own[1] < rows;
        values.truncate(own[0] * own[1]);
        if !(fits && (is_alike || is_boolean)) {
            return Err(Error::Failed(format!("the uniform `{name}` is not a {ty}")));
        }
        let index = if buffers.len() > 1 { self.block_index } else { 0 };
        let writes = writes(uniform, *buffers.get(index).ok_or_else(missing)?, element, &values);
        writes.into_iter().for_each(|write| self.push(write));
        Ok(())
    }

    /// The unit of the sampler or the image that `name` is.
    fn unit_of(&mut self, name: &str) -> Option<&mut u32> {
        // `a[1].b[2]` is of `a.b`, with the indices 1 and 2.
        let array: String = name.split(['[', ']']).step_by(2).collect();
        let mut parts = name.split(['[', ']']).skip(1).step_by(2);
        let resource = self.program.resources.iter_mut().find(|it| it.name == array)?;
        let index = resource.dimensions.iter().try_fold(0, |outer: u32, &length| {
            let index = parts.next().map_or(Some(0), |it| integer(it).ok())?;
            (index < length).then(|| outer * length + index)
        })?;
        resource.units.get_mut(index as usize).filter(|_| parts.next().is_none())
    }

    pub(super) fn block_setting(&mut self) -> Result<()> {
        // The rest say where a uniform is, for SPIR-V, which has no names.
        let places = ["binding", "offset", "matrix stride", "row major"];
        if self.words.accept_phrase("array index") {
            self.block_index = self.words.integer()?;
        } else if places.iter().any(|phrase| self.words.accept_phrase(phrase)) {
            self.words.number()?;
        } else {
            return Err(unknown("the block setting", self.words.word("a setting")?));
        }
        Ok(())
    }

    pub(super) fn initialise_uniforms(&mut self) {
        let all = self.program.uniforms.iter();
        let all: Vec<_> =
            all.flat_map(|(it, buffers)| writes(it, buffers[0], 0, &it.initial)).collect();
        all.into_iter().for_each(|write| self.push(write));
    }

    /// The only matrix that a test can change is the `projection`.
    pub(super) fn set_built_in_uniforms(&mut self, projection: Matrix, samples: u32) -> Result<()> {
        let mut all = Vec::new();
        for (uniform, buffers) in
            self.program.uniforms.iter().filter(|it| it.0.name.starts_with("gl_"))
        {
            let side = usize::from(uniform.rows);
            let of_matrix = |matrix: Matrix| -> Vec<u64> {
                let one = matrix[..side].iter().flat_map(|column| &column[..side]);
                let one: Vec<u64> = one.map(|float| float.to_bits().into()).collect();
                one.repeat(uniform.length.unwrap_or(1) as usize)
            };
            let values = match uniform.name.split_once("Matrix").unwrap_or((&uniform.name, "")) {
                ("gl_ModelView" | "gl_Texture" | "gl_Normal", _) => of_matrix(IDENTITY),
                ("gl_Projection" | "gl_ModelViewProjection", "") => of_matrix(projection),
                ("gl_DepthRange.near", _) => vec![0],
                ("gl_DepthRange.far" | "gl_DepthRange.diff", _) => vec![1f32.to_bits().into()],
                ("gl_NumSamples", _) => vec![samples.into()],
                _ => return Err(unknown("the built-in uniform", &uniform.name)),
            };
            all.extend(writes(uniform, buffers[0], 0, &values));
        }
        all.into_iter().for_each(|write| self.push(write));
        Ok(())
    }
}

/// Which element of `uniform` a name or a location stands for, if any.
fn element_named(uniform: &Uniform, name: &str) -> Option<usize> {
    let index = match (name.parse::<u32>(), name.strip_prefix(&uniform.name)) {
        (Ok(location), _) => location.checked_sub(uniform.location?)?,
        (_, Some("")) => 0,
        (_, rest) => {
            let digits = rest?.strip_prefix('[')?.strip_suffix(']')?;
            digits.parse().ok().filter(|_| uniform.length.is_some())?
        }
    };
    (index < uniform.length.unwrap_or(1)).then_some(index as usize)
}

fn is_true(scalar: Scalar, bits: u64) -> bool {
    scalar.read(&bits.to_le_bytes()).to_f64() != 0.0
}

fn size_of_scalar(uniform: &Uniform) -> usize {
    uniform.scalar.bits() as usize / 8
}

/// Stores `values`, which go by element and then by column, from the element `first` on.
fn writes(uniform: &Uniform, buffer: BufferId, first: usize, values: &[u64]) -> Vec<Action> {
    let (size, rows) = (size_of_scalar(uniform), usize::from(uniform.rows));
    let (scalars, stride) = (rows * usize::from(uniform.columns), uniform.matrix_stride as usize);
    let [per_column, per_row] = if uniform.is_row_major { [size, stride] } else { [stride, size] };
    let write = |(index, bits): (usize, &u64)| {
        let (element, within) = (first + index / scalars, index % scalars);
        let start = uniform.offset as usize + element * uniform.array_stride as usize;
        let offset = start + within / rows * per_column + within % rows * per_row;
        Action::Write { buffer, offset, bytes: bits.to_le_bytes()[..size].into() }
    };
    values.iter().enumerate().map(write).collect()
}
