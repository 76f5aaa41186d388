//! piglit's storage buffers and atomic counters.

use super::Parser;
use super::program::Units;
use crate::data::{Kind, Layout, Scalar, Spelling, Type};
use crate::expect::{Comparison, Probe, Tolerance};
use crate::model::{Action, BufferId, Descriptor};
use crate::words::unknown;
use crate::{Error, Result};

const COUNTER: Scalar = Scalar { kind: Kind::Unsigned, size: 4 };

impl Parser<'_> {
    pub(super) fn storage_buffer(&mut self) -> Result<()> {
        let unit = self.words.integer()?;
        if !self.words.accept("subdata") {
            let size = self.words.integer()?;
            return self.new_buffer(Units::StorageBuffers, unit, size);
        }
        let (scalar, offset) = (self.scalar()?, self.words.integer::<u32>()? as usize);
        self.write(self.buffer_at(Units::StorageBuffers, unit)?, offset, scalar)
    }

    pub(super) fn atomic_counters(&mut self) -> Result<()> {
        let [unit, count]: [u32; 2] = if self.words.accept("counters") {
            [0, self.words.integer()?]
        } else if self.words.accept_phrase("counter buffer") {
            self.words.integers()?
        } else {
            self.words.expect("counter")?;
            let [unit, index]: [u32; 2] = self.words.integers()?;
            let buffer = self.buffer_at(Units::Counters, unit)?;
            return self.write(buffer, index as usize * COUNTER.size, COUNTER);
        };
        self.new_buffer(Units::Counters, unit, count as usize * COUNTER.size)
    }

    pub(super) fn probe_storage_buffer(&mut self) -> Result<()> {
        let (scalar, [unit, offset]) = (self.scalar()?, self.words.integers::<u32, 2>()?);
        self.probe(self.buffer_at(Units::StorageBuffers, unit)?, offset as usize, scalar)
    }

    /// With a unit the place is in bytes, and without one in counters.
    pub(super) fn probe_counter(&mut self) -> Result<()> {
        let (unit, scale) =
            self.words.integer_after("buffer")?.map_or((0, COUNTER.size), |it| (it, 1));
        let offset = self.words.integer::<u32>()? as usize * scale;
        self.probe(self.buffer_at(Units::Counters, unit)?, offset, COUNTER)
    }

    fn scalar(&mut self) -> Result<Scalar> {
        let name = self.words.word("a type")?;
        (Scalar::named(name, Spelling::Glsl).or(Scalar::named(name, Spelling::Amber)))
            .ok_or_else(|| unknown("the type", name))
    }

    fn new_buffer(&mut self, kind: Units, unit: u32, size: usize) -> Result<()> {
        let noun = if kind == Units::Counters { "counter" } else { "storage" };
        let buffer = self.script.add_buffer(&format!("{noun} buffer {unit}"))?;
        self.bound.insert((kind, unit), Descriptor::whole(buffer));
        self.script.grow(buffer, size).map(drop)
    }

    fn buffer_at(&self, kind: Units, unit: u32) -> Result<BufferId> {
        match self.bound.get(&(kind, unit)) {
            Some(&Descriptor::Buffer { buffer, .. }) => Ok(buffer),
            _ => Err(Error::Failed(format!("there is no buffer {unit}"))),
        }
    }

    fn write(&mut self, buffer: BufferId, offset: usize, scalar: Scalar) -> Result<()> {
        let bits = scalar.parse_bits(self.words.word("a number")?)?;
        self.push(Action::Write {
            buffer,
            offset,
            bytes: bits.to_le_bytes()[..scalar.size].into(),
        });
        Ok(())
    }

    fn probe(&mut self, buffer: BufferId, offset: usize, scalar: Scalar) -> Result<()> {
        let mut comparison = Comparison::of_sign(self.words.word("a comparison")?)?;
        if let (Comparison::Equal(tolerances), Kind::Float) = (&mut comparison, scalar.kind) {
            tolerances.push(Tolerance::Absolute(0.0));
        }
        let value = scalar.read(&scalar.parse_bits(self.words.word("a number")?)?.to_le_bytes());
        let format = Type::Vector(scalar, 1).format(Layout::Std430)?;
        let probe = Probe { offset, format, comparison, values: vec![value] };
        self.push(Action::ExpectValues { buffer, probe });
        Ok(())
    }
}
