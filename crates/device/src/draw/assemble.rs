//! Groups a run of vertices into points, lines and triangles.

use super::state::{Provoking, Topology};

impl Topology {
    /// How many vertices a primitive has, adjacent ones aside.
    pub fn corners(self) -> usize {
        use Topology::*;
        match self {
            Points => 1,
            Lines | LineStrip | LineLoop | LinesAdjacent | LineStripAdjacent => 2,
            Triangles | TriangleStrip | TriangleFan | TrianglesAdjacent | TriangleStripAdjacent => {
                3
            }
        }
    }

    /// How many vertices the first primitive needs, and how many more each of the others.
    fn needs(self) -> (usize, usize) {
        use Topology::*;
        match self {
            Points => (1, 1),
            Lines => (2, 2),
            LineStrip | LineLoop => (2, 1),
            LinesAdjacent => (4, 4),
            LineStripAdjacent => (4, 1),
            Triangles => (3, 3),
            TriangleStrip | TriangleFan => (3, 1),
            TrianglesAdjacent => (6, 6),
            TriangleStripAdjacent => (6, 2),
        }
    }

    /// The primitives of a run of `length` vertices, as places in it. The provoking vertex comes
    /// first, and a triangle keeps its winding. Places past [`Self::corners`] mean nothing.
    pub(super) fn assemble(
        self,
        length: usize,
        provoking: Provoking,
    ) -> impl Iterator<Item = [usize; 3]> {
        use Topology::*;
        let (first, step) = self.needs();
        let closing = usize::from(self == LineLoop);
        let count = length.checked_sub(first).map_or(0, |rest| rest / step + 1 + closing);
        (0..count).map(move |number| {
            let (at, odd) = (number * step, number % 2);
            // Each is listed from the vertex that provokes first, with the one that provokes last.
            let (mut places, last) = match self {
                Points => ([at; 3], 0),
                Lines | LineStrip | LineLoop => ([at, (at + 1) % length, at], 1),
                LinesAdjacent | LineStripAdjacent => ([at + 1, at + 2, at], 1),
                Triangles => ([at, at + 1, at + 2], 2),
                TriangleStrip => ([at, at + 1 + odd, at + 2 - odd], 2 - odd),
                TriangleFan => ([at + 1, at + 2, 0], 1),
                TrianglesAdjacent => ([at, at + 2, at + 4], 2),
                TriangleStripAdjacent => ([at, at + 2 + 2 * odd, at + 4 - 2 * odd], 2 - odd),
            };
            if provoking == Provoking::Last {
                places[..self.corners()].rotate_left(last);
            }
            places
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn listed(topology: Topology, length: usize) -> Vec<Vec<usize>> {
        let corners = |places: [usize; 3]| places[..topology.corners()].to_vec();
        topology.assemble(length, Provoking::First).map(corners).collect()
    }

    #[test]
    fn topologies_follow_the_tables_of_vulkan() {
        use Topology::*;
        assert_eq!(listed(Points, 2), [[0], [1]]);
        assert_eq!(listed(Lines, 5), [[0, 1], [2, 3]]);
        assert_eq!(listed(LineStrip, 3), [[0, 1], [1, 2]]);
        assert_eq!(listed(LineLoop, 3), [[0, 1], [1, 2], [2, 0]]);
        assert_eq!(listed(LinesAdjacent, 9), [[1, 2], [5, 6]]);
        assert_eq!(listed(LineStripAdjacent, 5), [[1, 2], [2, 3]]);
        assert_eq!(listed(Triangles, 8), [[0, 1, 2], [3, 4, 5]]);
        assert_eq!(listed(TriangleStrip, 5), [[0, 1, 2], [1, 3, 2], [2, 3, 4]]);
        assert_eq!(listed(TriangleFan, 4), [[1, 2, 0], [2, 3, 0]]);
        assert_eq!(listed(TrianglesAdjacent, 12), [[0, 2, 4], [6, 8, 10]]);
        assert_eq!(listed(TriangleStripAdjacent, 9), [[0, 2, 4], [2, 6, 4]]);
        assert!(listed(TriangleFan, 2).is_empty() && listed(LineLoop, 1).is_empty());
    }

    #[test]
    fn the_last_provoking_vertex_is_the_newest() {
        for topology in [Topology::TriangleStrip, Topology::TriangleFan] {
            let all = topology.assemble(5, Provoking::Last);
            assert!(all.map(|places| places[0]).eq([2, 3, 4]));
        }
    }
}
