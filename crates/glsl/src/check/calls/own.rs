//! The shader's own functions, kept so that a call looks only at those which it could mean.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::builtins::Overload;
use crate::names::Name;
use crate::program::{Scalar, Type};

/// A name, and the types of the parameters but for their scalars, which alone can be converted.
type Shape = (Name, SmallVec<[Type; 4]>);

#[derive(Default)]
pub struct Own {
    by_name: FxHashMap<Name, Vec<Overload>>,
    /// Indices among those of the name.
    by_shape: FxHashMap<Shape, SmallVec<[u32; 4]>>,
}

fn shape(name: Name, types: impl Iterator<Item = Type>) -> Shape {
    (name, types.map(|ty| ty.numeric().map_or(ty, |it| it.with_scalar(Scalar::F32))).collect())
}

impl Own {
    pub fn add(&mut self, name: Name, overload: Overload) {
        let shape = shape(name, overload.parameters.iter().map(|it| it.ty));
        let named = self.by_name.entry(name).or_default();
        self.by_shape.entry(shape).or_default().push(named.len() as u32);
        named.push(overload);
    }

    pub fn named(&self, name: Name) -> &[Overload] {
        self.by_name.get(&name).map_or(&[], Vec::as_slice)
    }

    /// Those whose parameters differ from `types` at most in their scalars.
    pub fn alike(&self, name: Name, types: impl Iterator<Item = Type>) -> Vec<&Overload> {
        let named = self.named(name);
        let indices = (!named.is_empty()).then(|| self.by_shape.get(&shape(name, types))).flatten();
        indices.into_iter().flatten().map(|&index| &named[index as usize]).collect()
    }
}
