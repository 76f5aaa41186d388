//! An export reads its registers, and EXEC, as late as its counter allows.

use std::mem::discriminant;

use realgar_isa::{ExportTarget, Reg};

use crate::{Result, Stop};

#[derive(Clone, Default)]
pub struct PendingExports(Vec<(ExportTarget, Vec<Reg>)>);

impl PendingExports {
    #[inline]
    pub fn check(&self, writes: &[Reg]) -> Result {
        for (_, sources) in &self.0 {
            if let Some(&reg) = writes.iter().find(|reg| sources.contains(reg)) {
                return Err(Stop::StillExported(reg));
            }
        }
        Ok(())
    }

    pub fn issue(&mut self, target: ExportTarget, sources: &[Reg]) {
        // All that a pixel exports goes one way.
        let kind = match target {
            ExportTarget::Depth | ExportTarget::DualSource(_) | ExportTarget::Null => {
                ExportTarget::Color(0)
            }
            other => other,
        };
        self.0.push((kind, [sources, &[Reg::EXEC, Reg::EXEC_HI]].concat()));
    }

    /// Only exports of one kind finish in order, so each kind may have `left` to go.
    pub fn wait(&mut self, left: u8) {
        for index in (0..self.0.len()).rev() {
            let kind = discriminant(&self.0[index].0);
            let later = self.0[index + 1..].iter().filter(|each| discriminant(&each.0) == kind);
            if later.count() >= left.into() {
                self.0.remove(index);
            }
        }
    }
}
