//! Loads and stores may be merged and moved, but each load sees what was last stored.

use std::fmt::Write;

use realgar_device::{BufferRange, Resources};
use realgar_memory::Memory;

use crate::harness::{
    after, check_function, check_glsl, check_input, compiled, count, dispatch, final_ir, glsl,
    on_gpu, shader,
};

const CELLS: usize = 12;

fn module(declarations: &str, body: &str) -> Vec<u8> {
    glsl(&format!("{declarations} void main() {{ {body} }}"))
}

#[test]
fn a_load_does_not_rise_past_a_store_that_has_sunk() {
    let block = "layout(binding = 0) coherent buffer B { uint a, b, c, unused[5], sum; };";
    let body = "b = 20; uint y = a; c = 30; uint w = b; sum = y + w;";
    check_input(
        &module(block, body),
        &[1, 2, 3, 0, 0, 0, 0, 0, 0],
        &[1, 20, 30, 0, 0, 0, 0, 0, 21],
    );
}

/// The cells are followed by an index that the compiler cannot know, and by a hash of each load.
#[test]
fn random_sequences_of_neighbouring_accesses_keep_their_order() {
    for seed in 0..300 {
        let mut random = fastrand::Rng::with_seed(seed);
        let (index, mut hash, mut body) = (random.usize(..4), 1u32, String::new());
        let data: Vec<u32> = (100..100 + CELLS as u32).chain([index as u32, 0]).collect();
        let mut expected = data.clone();
        for step in 0..14 {
            let at = random.usize(..CELLS / 2);
            let (place, cell) = match random.bool() {
                true => (format!("cells[i + {at}]"), index + at),
                false => (format!("cells[{at}]"), at),
            };
            if random.bool() {
                expected[cell] = step;
                write!(body, "{place} = {step};").unwrap();
            } else {
                hash = hash.wrapping_mul(131).wrapping_add(expected[cell]);
                write!(body, "h = h * 131 + {place};").unwrap();
            }
        }
        expected[CELLS + 1] = hash;
        let qualifier = ["", "coherent", ""][seed as usize % 3];
        let block = format!(
            "layout(binding = 0) {qualifier} buffer B {{ uint cells[{CELLS}], index, hash; }};"
        );
        let module = module(&block, &format!("uint i = index & 3, h = 1; {body} hash = h;"));
        let mut options = on_gpu("gfx1100");
        options.robust = seed % 3 == 2;
        assert_eq!(dispatch(&compiled(&module, &options), &data), expected, "{seed}: {body}");
    }
}

#[test]
fn a_buffer_is_read_again_after_a_store_to_an_image_that_may_alias_it() {
    let loads = |access: &str| {
        let body = format!(
            "%texels:deref = deref_resource 0:32 variable=@4
            image_store %texels %id %x dimension=buffer number=uint mask=1 {access}
            %again:32 = load_deref %own align=4
            %y:32 = iadd %x %again
            store_deref %own %y align=4"
        );
        let texels = "variable @4 space=image binding=0,2,1 kind=storage_texels\n%f = block";
        after("memory", &shader(&body).replace("%f = block", texels)).matches("load_buffer").count()
    };
    assert_eq!((loads(""), loads("access=restrict")), (2, 1));
}

#[test]
fn the_address_of_push_constants_is_not_their_contents() {
    let body = "%at:64 = deref_address %shared
        %contents:64 = load_deref %shared align=8 access=unchanging
        %difference:64 = ixor %at %contents
        store_deref %own %difference align=4";
    let lowered = after("lower", &shader(body).replace("space=shared", "space=push"));
    assert!(lowered.contains("ixor"), "{lowered}");
}

#[test]
fn what_is_read_only_by_one_name_may_be_written_by_another() {
    let names = "layout(binding = 1) readonly buffer R { uint r; } rs[2];
        layout(binding = 1) buffer W { uint w; } ws[2];";
    check_glsl(names, "uint x = rs[0].r; ws[0].w = x + 5; d[0] = rs[0].r;", &[0], &[1005]);

    let loads = |middle: &str| {
        let code = format!(
            "layout(buffer_reference) readonly buffer R {{ uint v; }};
            layout(buffer_reference) buffer W {{ uint v; }};
            layout(push_constant) uniform P {{ R r; W w; }};
            layout(binding = 0) buffer D {{ uint d[]; }};
            void main() {{ uint x = r.v; {middle} = x + 5; d[0] = r.v; }}"
        );
        let lowered = final_ir(&code);
        lowered
            .lines()
            .filter(|it| it.contains("load_global") && !it.contains("unchanging"))
            .count()
    };
    assert_eq!((loads("w.v"), loads("d[1]")), (2, 0));
}

#[test]
fn an_array_of_one_buffer_is_one_buffer_however_it_is_indexed() {
    let code = "layout(binding = 0) buffer B { uint index, x, result; } all[1];
        void main() {
            uint i = all[0].index; all[0].x = 1; all[i].x = 2; all[0].result = all[0].x;
        }";
    check_input(&glsl(code), &[0; 3], &[0, 2, 2]);
}

#[test]
fn a_descriptor_is_not_loaded_before_its_index_has_been_tested() {
    let buffers = "layout(binding = 1) buffer B { uint e[]; } all[2];";
    let body = "uint i = d[0], n = 7; if (i < 2) n = all[i].e.length(); d[0] = n;";
    check_glsl(buffers, body, &[1_000_000], &[7]);
    check_glsl(buffers, body, &[1], &[64]);
}

#[test]
fn a_shader_that_waits_for_another_sees_what_that_wrote() {
    let spin = "layout(binding = 0) coherent buffer F { uint flag, data; };
        void main() { while (flag == 0) {} data = 1; }";
    assert_eq!(count(&final_ir(spin), "loop"), 1);
    let spin = "layout(binding = 0, r32ui) coherent uniform uimage2D flag;
        void main() { while (imageLoad(flag, ivec2(0)).x == 0) {} }";
    assert_eq!(count(&final_ir(spin), "loop"), 1);
    let message = "#pragma use_vulkan_memory_model
        layout(binding = 0) nonprivate buffer D { uint data; };
        layout(binding = 1) buffer F { uint flag, result; };
        void main() {
            uint before = data;
            atomicLoad(flag, gl_ScopeDevice, gl_StorageSemanticsBuffer, gl_SemanticsAcquire);
            result = data - before;
        }";
    assert_eq!(count(&final_ir(message), "load_buffer"), 3);
}

#[test]
fn an_index_may_step_back_from_a_member() {
    let body = "%member:deref = deref_member %data offset=264
        %thousand:32 = load_deref %other align=4
        %start:32 = isub 934:32 %thousand
        %hidden:32 = imin %start 0:32
        %back:32 = iadd %hidden %id
        %place:deref = deref_index %member %back stride=4
        %y:32 = load_deref %place align=4";
    check_function(body, |x| x);
}

#[test]
fn a_read_only_image_is_read_again_if_it_may_have_changed() {
    let loads = |qualifier: &str, written: u32| {
        let code = format!(
            "layout(binding = 0) buffer D {{ uint d[]; }};
            layout(binding = 1, r32ui) uniform readonly {qualifier} uimage2D r;
            layout(binding = {written}, r32ui) uniform writeonly uimage2D w;
            void main() {{
                d[0] = imageLoad(r, ivec2(0)).x;
                imageStore(w, ivec2(0), uvec4(7));
                d[1] = imageLoad(r, ivec2(0)).x;
            }}"
        );
        count(&final_ir(&code), "texture_load")
    };
    assert_eq!([loads("", 2), loads("coherent", 2), loads("", 1)], [1, 2, 2]);
}

/// With this many descriptors, each is loaded where it is used, and so `e`'s is loaded twice.
#[test]
fn a_buffer_is_the_same_buffer_however_often_its_descriptor_is_loaded() {
    let code = "layout(binding = 0) buffer D { uint d[]; };
        layout(binding = 1) buffer E { uint e[]; };
        layout(binding = 2) buffer F { uint f[]; };
        layout(binding = 3) buffer G { uint g[]; } many[14];
        shared uint s;
        void main() {
            uint i = d[1];
            s = 1;
            if (s == 1) { f[0] = 5; e[i] = 7; }
            d[3] = e[0];
            if (i == 9) for (int k = 0; k < 14; k++) many[k].g[0] = 1;
        }";
    let mut memory = Memory::new();
    let mut buffers = |count| {
        let buffer = |_| BufferRange { address: memory.allocate(vec![0; 16]), size: 16 };
        Vec::from_iter((0..count).map(buffer))
    };
    let buffers = [(0, 1), (1, 1), (2, 1), (3, 14)].map(|(at, count)| ((0, at), buffers(count)));
    let result = buffers[0].1[0].address + 12;
    let resources = Resources { buffers: buffers.into(), ..Resources::default() };
    let program = compiled(&glsl(code), &on_gpu("gfx1100"));
    program.dispatch(&resources, &mut memory, [1; 3], 1000).unwrap();
    assert_eq!(memory.read(result), Ok(7u32.to_le_bytes()));
}
