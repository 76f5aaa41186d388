use realgar_glsl::{Consumer, Linked, Options, ResourceKind, link};
use spirv::{Decoration, Op};

use crate::harness::{find, input, opengl};

fn linked(files: &[(&str, &str)]) -> Result<Linked, String> {
    let texts: Vec<String> = files.iter().map(|it| format!("#version 430\n{}", it.1)).collect();
    let inputs: Vec<_> = files.iter().zip(&texts).map(|(file, text)| input(file.0, text)).collect();
    let outcome = link(&inputs, &Options { consumer: Consumer::Realgar, ..opengl() });
    outcome.result.ok_or_else(|| outcome.diagnostics[0].message.clone())
}

fn location(module: &[u8], name: u8) -> u32 {
    let id = find(module, Op::Name).into_iter().find(|it| it[1] == name.into()).unwrap()[0];
    find(module, Op::Decorate)
        .into_iter()
        .find(|it| it[..2] == [id, Decoration::Location as u32])
        .unwrap()[2]
}

#[test]
fn varyings_match_by_name_around_those_with_locations() {
    let Linked { modules, .. } = linked(&[
        ("a.frag", "in float c; in mat2 b; in vec4 a; void main() {}"),
        ("a.vert", "layout(location = 1) out vec4 a; out mat2 b; out float c; void main() {}"),
    ])
    .unwrap();
    for module in modules {
        assert_eq!(b"abc".map(|name| location(&module.spirv, name)), [1, 2, 0]);
    }
}

#[test]
fn stages_share_uniforms_and_each_resource_has_its_own_binding() {
    let Linked { reflection, .. } = linked(&[
        (
            "a.vert",
            "struct S { float x; vec2 y[2]; }; uniform S s[2]; uniform int n = 7;
            layout(binding = 0) uniform sampler2D t; void main() {}",
        ),
        (
            "a.frag",
            "uniform int n; layout(binding = 0, offset = 8) uniform atomic_uint c;
            layout(binding = 0) buffer B { int i; }; void main() {}",
        ),
    ])
    .unwrap();
    let uniforms: Vec<_> =
        reflection.uniforms.iter().map(|it| (&*it.name, it.offset, &it.initial[..])).collect();
    let none = &[][..];
    assert_eq!(
        uniforms,
        [
            ("s[0].x", 0, none),
            ("s[0].y", 16, none),
            ("s[1].x", 48, none),
            ("s[1].y", 64, none),
            ("n", 96, &[7]),
            ("i", 0, none),
            ("c", 8, none)
        ]
    );
    let resources: Vec<_> =
        reflection.resources.iter().map(|it| (it.kind, it.binding, it.unit)).collect();
    use ResourceKind::*;
    assert_eq!(
        resources,
        [
            (Texture, 0, Some(0)),
            (DefaultBlock, 2, None),
            (StorageBlock, 1, Some(0)),
            (AtomicCounters, 3, Some(0))
        ]
    );
}

#[test]
fn the_files_of_a_stage_share_functions_globals_and_structures() {
    let caller = ("a.comp", "struct S { int i; }; int g; void f(S s); void main() { f(S(g)); }");
    let callee = ("b.comp", "struct S { int i; }; int g; void f(S s) { g = s.i; }");
    let module = &linked(&[caller, callee]).unwrap().modules[0].spirv;
    let private = |it: &Vec<u32>| it[2] == spirv::StorageClass::Private as u32;
    assert_eq!(find(module, Op::Variable).into_iter().filter(private).count(), 1);
    assert_eq!(linked(&[caller]).unwrap_err(), "`f` has no body");
    assert_eq!(linked(&[callee]).unwrap_err(), "the shader has no function `main`");
}

#[test]
fn stages_that_disagree_do_not_link() {
    let with = |vertex| {
        linked(&[
            ("a.vert", vertex),
            ("a.frag", "in vec2 v; uniform int u; out vec2 c; void main() { c = v; }"),
        ])
    };
    assert!(with("out vec2 v; void main() {}").is_ok());
    assert_eq!(with("void main() {}").unwrap_err(), "the stage before has no output of this name");
    assert_eq!(
        with("out vec3 v; void main() {}").unwrap_err(),
        "the stage before gives this another type"
    );
    assert_eq!(
        with("out vec2 v; uniform float u; void main() {}").unwrap_err(),
        "another stage gives this uniform another type"
    );
}

#[test]
fn a_structure_with_samplers_is_taken_apart() {
    let Linked { reflection, .. } = linked(&[(
        "a.frag",
        "struct S { float gain; sampler2D maps[3]; }; uniform S s[2]; out vec4 c;
        vec4 f(S s) { return s.gain * texture(s.maps[2], c.xy); } void main() { c = f(s[1]); }",
    )])
    .unwrap();
    let maps = &reflection.resources[0];
    assert_eq!((&*maps.name, &maps.dimensions[..]), ("s.maps", &[2, 3][..]));
    let uniforms: Vec<_> = reflection.uniforms.iter().map(|it| (&*it.name, it.offset)).collect();
    assert_eq!(uniforms, [("s[0].gain", 0), ("s[1].gain", 16)]);
}
