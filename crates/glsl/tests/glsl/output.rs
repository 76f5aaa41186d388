//! What the SPIR-V says, where running it could not show that.

use realgar_glsl::{Consumer, Options};
use spirv::{Capability, Decoration, Op};

use crate::harness::{find, messages, opengl, spirv};

fn compute(code: &str) -> Vec<u8> {
    spirv("a.comp", &format!("#version 460\n{code}"), &Options::default())
}

fn decorations(module: &[u8], decoration: Decoration) -> Vec<Vec<u32>> {
    let whole = find(module, Op::Decorate).into_iter().map(|it| it[1..].to_vec());
    let members = find(module, Op::MemberDecorate).into_iter().map(|it| it[2..].to_vec());
    whole
        .chain(members)
        .filter(|it| it[0] == decoration as u32)
        .map(|it| it[1..].to_vec())
        .collect()
}

#[test]
fn every_sample_compiles() {
    for entry in std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/shaders")).unwrap() {
        let path = entry.unwrap().path();
        let text = std::fs::read_to_string(&path).unwrap();
        assert_eq!(
            messages(path.to_str().unwrap(), &text, &Options::default()),
            [""; 0],
            "{path:?}"
        );
    }
}

#[test]
fn members_lie_where_each_packing_puts_them() {
    for (packing, offsets, strides) in [
        ("std140", [0, 16, 28, 32, 64, 112, 128], [16, 16]),
        ("std430", [0, 16, 28, 32, 40, 64, 128], [4, 8]),
        ("scalar", [0, 4, 16, 20, 28, 56, 128], [4, 8]),
    ] {
        let module = compute(&format!(
            "#extension GL_EXT_scalar_block_layout : require
            layout(binding = 0, {packing}) buffer B {{
                float a; vec3 b; bool c; float d[2]; layout(row_major) mat2x3 e; double f;
                layout(align = 128) int g;
            }};
            void main() {{}}"
        ));
        assert_eq!(decorations(&module, Decoration::Offset).concat(), offsets, "{packing}");
        let found = [Decoration::ArrayStride, Decoration::MatrixStride]
            .map(|it| decorations(&module, it)[0][0]);
        assert_eq!(found, strides, "{packing}");
    }
}

#[test]
fn precise_reaches_back_through_variables_and_no_further() {
    let module = compute(
        "layout(binding = 0) buffer B { float a, b, c; };
        void main() { float t = a * a; precise float p = t + a; b = p - 1.0; }",
    );
    let exact = find(&module, Op::Decorate)
        .into_iter()
        .filter(|it| it[1] == Decoration::NoContraction as u32);
    let expected = [Op::FMul, Op::FAdd].map(|op| find(&module, op)[0][1]);
    assert_eq!(exact.map(|it| it[0]).collect::<Vec<_>>(), expected);
}

#[test]
fn moving_halves_needs_only_the_capability_to_store_them() {
    let needs_arithmetic = |value: &str| {
        let module = compute(&format!(
            "#extension GL_EXT_shader_explicit_arithmetic_types : require
            layout(binding = 0) buffer B {{ float16_t h; }}; void main() {{ h = {value}; }}"
        ));
        find(&module, Op::Capability).concat().contains(&(Capability::Float16 as u32))
    };
    assert!(!needs_arithmetic("float16_t(float(h) + 1.0)") && needs_arithmetic("h + h"));
}

#[test]
fn a_compare_and_swap_of_floats_is_only_for_realgar() {
    let text = "#version 450\n#extension GL_INTEL_shader_atomic_float_minmax : require
        shared float f; void main() { atomicCompSwap(f, 1.0, 2.0); }";
    let refusal = "writing `atomicCompSwap` of floats as SPIR-V is not supported";
    assert_eq!(messages("a.comp", text, &Options::default()), [refusal]);
    let options = Options { consumer: Consumer::Realgar, ..Options::default() };
    assert_eq!(find(&spirv("a.comp", text, &options), Op::AtomicCompareExchange).len(), 1);
}

#[test]
fn loose_uniforms_stay_loose_for_opengl_and_are_gathered_for_realgar() {
    let text = "#version 330\nuniform float a; uniform vec3 b; void main() {}";
    let loose = spirv("a.vert", text, &opengl());
    assert_eq!(decorations(&loose, Decoration::Location).concat(), [0, 1]);
    let gathered = spirv(
        "a.vert",
        &text.replace("{}", "{ a; }"),
        &Options { consumer: Consumer::Realgar, ..opengl() },
    );
    assert_eq!(decorations(&gathered, Decoration::Offset).concat(), [0, 16]);
}
