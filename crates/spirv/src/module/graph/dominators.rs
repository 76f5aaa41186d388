//! A dominator tree that grows in reverse postorder. Blocks are known by their ranks in that order.

#[derive(Clone, Copy, Default)]
struct Node {
    parent: usize,
    depth: usize,
    /// A further ancestor. The lengths of such leaps are those of skew-binary digits, so any
    /// ancestor is a logarithmic number of steps away.
    leap: usize,
}

pub struct Dominators(Vec<Node>);

impl Dominators {
    /// With the entry alone.
    pub fn new(capacity: usize) -> Self {
        let mut nodes = Vec::with_capacity(capacity);
        nodes.push(Node::default());
        Self(nodes)
    }

    /// Adds the next block.
    pub fn push(&mut self, parent: usize) {
        let Node { depth, leap: near, .. } = self.0[parent];
        let far = self.0[near].leap;
        let are_equal = depth - self.0[near].depth == self.0[near].depth - self.0[far].depth;
        self.0.push(Node { parent, depth: depth + 1, leap: if are_equal { far } else { parent } });
    }

    /// The last block that dominates both.
    pub fn common(&self, mut a: usize, mut b: usize) -> usize {
        while a != b {
            let (earlier, Node { parent, leap, .. }) = (a.min(b), self.0[a.max(b)]);
            (a, b) = (earlier, if leap >= earlier { leap } else { parent });
        }
        a
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn leaps_find_what_a_walk_by_parents_does() {
        // Long chains, with a branch from far back now and then.
        let parent = |block: usize| if block.is_multiple_of(23) { block / 3 } else { block - 1 };
        let mut tree = Dominators::new(0);
        (1..200).for_each(|block| tree.push(parent(block)));
        for (a, b) in (0..200).flat_map(|a| (0..200).map(move |b| (a, b))) {
            let mut pair = [a, b];
            while pair[0] != pair[1] {
                pair = [pair[0].min(pair[1]), parent(pair[0].max(pair[1]))];
            }
            assert_eq!(tree.common(a, b), pair[0], "{a} and {b}");
        }
    }
}
