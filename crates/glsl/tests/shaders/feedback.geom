#version 460

layout(lines) in;
layout(points, max_vertices = 2) out;
layout(location = 0, xfb_buffer = 1, xfb_offset = 0, stream = 1) out Captured { float f; dvec2 d; };
out gl_PerVertex { invariant vec4 gl_Position; float gl_ClipDistance[2]; };

void main() {
    for (int i = 0; i < gl_in.length(); i++) {
        gl_Position = gl_in[i].gl_Position;
        gl_ClipDistance[i] = f = gl_in[i].gl_ClipDistance[1];
        d = dvec2(gl_PrimitiveIDIn);
        EmitStreamVertex(1);
    }
}
