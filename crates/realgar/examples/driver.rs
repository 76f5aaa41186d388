//! Compiles a graphics pipeline, and prints what a driver would write to start each stage.
//!
//!     cargo run -p realgar --example driver

use realgar::{
    ColorTarget, Compiler, Error, Glsl, Options, PipelineState, VertexAttribute, VertexBuffer,
};

const VERTEX: &[u8] = b"#version 450
    layout(push_constant) uniform Placement { vec2 shift; };
    layout(location = 0) in vec2 corner;
    layout(location = 0) out vec2 place;
    void main() { place = corner; gl_Position = vec4(corner + shift, 0, 1); }";

const FRAGMENT: &[u8] = b"#version 450
    layout(binding = 0) uniform sampler2D picture;
    layout(location = 0) in vec2 place;
    layout(location = 0) out vec4 color;
    void main() { color = texture(picture, place); }";

fn main() -> Result<(), Error> {
    let vertex = Glsl::new("sprite.vert").to_spirv(VERTEX)?.bytes;
    let fragment = Glsl::new("sprite.frag").to_spirv(FRAGMENT)?.bytes;

    let (options, mut state) = (Options::default(), PipelineState::default());
    let corner = VertexAttribute::new(0, 0, "R16G16_UNORM");
    state.vertex_buffers = Some(vec![VertexBuffer::new(4, vec![corner])]);
    state.color_targets = Some([(0, ColorTarget::new("B8G8R8A8_SRGB"))].into());

    let shaders = [(&vertex[..], &options), (&fragment[..], &options)];
    for compiled in Compiler::new().compile_pipeline(&shaders, &state)? {
        let (code, launch) = (compiled.code(), compiled.launch());
        println!("{:?}: {} bytes, registers {:08x?}", launch.kind, code.len(), launch.registers);
        for row in launch.arguments.iter().filter(|row| row.is_user_data) {
            let end = row.first_register + row.dwords;
            println!("  SGPRs {:?}: {:?} {}", row.first_register..end, row.content, row.index);
        }
        for row in &launch.bindings {
            println!("  set {} at byte {}: {:?}", row.set, row.offset, row.kind);
        }
    }
    Ok(())
}
