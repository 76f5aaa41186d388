//! Describes vertex and fragment shaders for the note.

use realgar_ir::abi::{self, Content};
use realgar_ir::{FragmentModes, Location, Stage};
use realgar_object::vulkan::{self, Mode, VertexKind};

use crate::Compiled;

const MODES: [(FragmentModes, Mode); 9] = [
    (FragmentModes::EARLY_TESTS, Mode::EarlyTests),
    (FragmentModes::EARLY_AND_LATE_TESTS, Mode::EarlyAndLateTests),
    (FragmentModes::POST_DEPTH_COVERAGE, Mode::PostDepthCoverage),
    (FragmentModes::PER_SAMPLE, Mode::PerSample),
    (FragmentModes::ORIGIN_LOWER_LEFT, Mode::OriginLowerLeft),
    (FragmentModes::INTEGER_CENTER, Mode::IntegerCenter),
    (FragmentModes::DEPTH_GREATER, Mode::DepthGreater),
    (FragmentModes::DEPTH_LESS, Mode::DepthLess),
    (FragmentModes::DEPTH_UNCHANGED, Mode::DepthUnchanged),
];

pub fn describe(compiled: &Compiled) -> vulkan::Stage {
    let (shader, interface) = (&compiled.shader, &compiled.shader.interface);
    let [parameters, exports] =
        [&interface.parameters, &interface.exports].map(|rows| rows.iter().map(transfer).collect());
    match shader.stage {
        Stage::Compute => vulkan::Stage::Compute,
        Stage::Vertex => {
            let buffer = |&abi::VertexDescriptor { binding, extent }| vulkan::VertexBuffer {
                binding,
                extent,
            };
            let buffers = interface.vertex_descriptors.iter().map(buffer).collect();
            let kind = match interface.find_argument(Content::GroupInfo) {
                Some(_) => VertexKind::Primitive,
                None if interface.is_primitive_shader() => VertexKind::SilentPrimitive,
                None => VertexKind::Legacy,
            };
            vulkan::Stage::Vertex(vulkan::Vertex { kind, buffers, parameters, exports })
        }
        Stage::Fragment => {
            let input_enable =
                interface.arguments.values().fold(0, |bits, row| match row.content {
                    Content::Pixel(input) => bits | 1 << input as u32,
                    _ => bits,
                });
            let declared = MODES.map(|(flag, mode)| (shader.fragment_modes.contains(flag), mode));
            let found =
                [(compiled.discards, Mode::Discards), (compiled.writes_memory, Mode::WritesMemory)];
            let modes =
                declared.into_iter().chain(found).filter(|it| it.0).map(|it| it.1).collect();
            vulkan::Stage::Fragment(vulkan::Fragment { input_enable, parameters, exports, modes })
        }
        stage => {
            let kind = same_variant!(stage, Stage => vulkan::RayKind {
                RayGeneration, AnyHit, ClosestHit, Miss, Intersection, Callable, RayLaunch;
                _ => vulkan::RayKind::Traversal,
            });
            let (priority, stack_size) = (stage.priority(), interface.stack_size);
            vulkan::Stage::RayTracing(vulkan::RayTracing { kind, priority, stack_size })
        }
    }
}

fn transfer(row: &abi::Transfer) -> vulkan::Transfer {
    let location = same_variant!(row.first.location, Location => vulkan::Location {
        SecondColor, Position, PointSize, ClipDistance, CullDistance, Layer, Viewport, PrimitiveId,
        PointCoord, Depth, Stencil, SampleMask;
        Location::Numbered(number) => vulkan::Location::Numbered(number),
    });
    let packing = same_variant!(row.packing, abi::Packing => vulkan::Packing {
        Flat, PerVertex, Blended, Blended16, R32, Gr32, Ar32, Abgr32, Float16, Unorm16, Snorm16,
        Uint16, Sint16;
    });
    vulkan::Transfer { location, first_component: row.first.component, mask: row.mask, packing }
}
