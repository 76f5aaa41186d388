//! The descriptor through which a ray is tested against the nodes of a bounding volume hierarchy.

use super::{DescriptorField, field};

const BASE: DescriptorField = field(0, 40);
const BASE_SHIFT: u32 = 8;
const SORTS_BOXES: DescriptorField = field(63, 1);
const LAST_NODE: DescriptorField = field(64, 42);
const GIVES_WEIGHTS: DescriptorField = field(120, 1);
const KIND: DescriptorField = field(124, 4);
const BVH: u64 = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct BvhDescriptor {
    pub base: u64,
    /// In units of 64 bytes.
    pub last_node: u64,
    /// Whether a box gives its nearest child first.
    pub sorts_boxes: bool,
    /// Whether a triangle gives the weights of its corners, rather than its id.
    pub gives_weights: bool,
}

impl BvhDescriptor {
    /// With this, a pointer to a node is just its address.
    pub const EVERYWHERE: Self =
        Self { base: 0, last_node: (1 << 42) - 1, sorts_boxes: true, gives_weights: true };

    pub fn pack(&self) -> [u32; 4] {
        super::pack([
            (BASE, self.base >> BASE_SHIFT),
            (SORTS_BOXES, self.sorts_boxes.into()),
            (LAST_NODE, self.last_node),
            (GIVES_WEIGHTS, self.gives_weights.into()),
            (KIND, BVH),
        ])
    }

    /// `None` if it is of another kind, or asks for anything more.
    pub fn unpack(words: [u32; 4]) -> Option<Self> {
        let found = Self {
            base: BASE.get(&words) << BASE_SHIFT,
            last_node: LAST_NODE.get(&words),
            sorts_boxes: SORTS_BOXES.get(&words) != 0,
            gives_weights: GIVES_WEIGHTS.get(&words) != 0,
        };
        (found.pack() == words).then_some(found)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The words are those that Mesa's code is seen to build.
    #[test]
    fn the_usual_descriptor_is_what_drivers_write() {
        assert_eq!(BvhDescriptor::EVERYWHERE.pack(), [0, 0x8000_0000, u32::MAX, 0x8100_03ff]);
    }
}
