//! Copies an image operation without the results that nothing uses, and without the optional
//! operands that are zero.

use realgar_ir::{Attribute, ImageAccess, ImageOperands, Type, Value, float};

use super::Copier;

impl Copier<'_> {
    pub(super) fn copy_image(&mut self, value: Value, old: ImageAccess) {
        let (op, ty) = (self.source[value].op, self.source[value].ty);
        let (layout, mut operands, mut new) = (old.layout(op), self.operands(value), old);
        for (kind, index, is_float) in [
            // A sampler moves a level of zero, but not the first level of a plain gather.
            (ImageOperands::LOD, layout.lod.filter(|_| !op.is_gather()), op.takes_sampler()),
            (ImageOperands::BIAS, layout.bias, true),
            (ImageOperands::OFFSET, layout.offset, false),
        ] {
            let is_zero = |&index: &usize| {
                let (ty, bits) =
                    (self.b.type_of(operands[index]), self.b.constant(operands[index]));
                bits.is_some_and(|bits| bits == 0 || (is_float && float::to_host(ty, bits) == 0.0))
            };
            if let Some(index) = index.filter(is_zero) {
                operands.remove(index);
                new.operands.remove(kind);
            }
        }
        if ty == Type::Void {
            self.b.emit(op, ty, &operands, Attribute::Image(new));
            return;
        }

        let results = || old.components().zip(self.source.results(value));
        let used = results().filter(|&(_, result)| self.liveness.is_used(result));
        new.mask = used.map(|(component, _)| 1 << component).sum();
        // A gather has all its texels, and anything else at least one component.
        if op.is_gather() {
            new.mask |= ImageAccess::ALL_COMPONENTS;
        } else if new.mask & ImageAccess::ALL_COMPONENTS == 0 {
            new.mask |= 1 << old.mask.trailing_zeros();
        }
        let kept: realgar_ir::List = results()
            .filter(|&(component, _)| new.mask >> component & 1 != 0)
            .map(|(_, result)| result)
            .collect();
        let made = self.b.emit_many(op, ty, kept.len(), &operands, Attribute::Image(new));
        kept.into_iter().zip(made).for_each(|(old, new)| self.set(old, new));
    }
}
