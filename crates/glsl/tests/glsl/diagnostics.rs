use realgar_glsl::{Options, check};

use crate::harness::{input, messages};

fn shown(path: &str, text: &str) -> String {
    let outcome = check(input(path, text), &Options::default());
    outcome.diagnostics.iter().map(|it| format!("{it}\n")).collect()
}

#[test]
fn an_error_has_its_place_its_line_and_a_suggestion() {
    let text = "#version 450\nvoid main() {\n    float radius = 1.0; /* é */ radus *= 2.0;\n}";
    let expected = "\
a.comp:3:33: error: `radus` is not declared
  |
3 |     float radius = 1.0; /* é */ radus *= 2.0;
  |                                 ^^^^^
  = help: did you mean `radius`?
";
    assert_eq!(shown("a.comp", text), expected);
}

#[test]
fn what_an_extension_brings_says_which() {
    for (code, extension) in [
        ("void main() { float16_t x; }", "GL_EXT_shader_explicit_arithmetic_types_float16"),
        ("void main() { subgroupAdd(1); }", "GL_KHR_shader_subgroup_arithmetic"),
        ("void main() { gl_SubgroupID; }", "GL_KHR_shader_subgroup_basic"),
        ("layout(scalar) buffer;", "GL_EXT_scalar_block_layout"),
        ("void main() { nonuniformEXT int i; }", "GL_EXT_nonuniform_qualifier"),
    ] {
        let shown = shown("a.comp", &format!("#version 450\n{code}"));
        assert!(shown.contains(&format!("add `#extension {extension} : require`")), "{shown}");
    }
}

#[test]
fn several_errors_come_in_one_run_and_none_follows_from_another() {
    let errors =
        |code: &str| messages("a.comp", &format!("#version 450\n{code}"), &Options::default());
    assert_eq!(
        errors("Foo f; void main() { f.x = 1; int a = 1.5; a++; if (a) { b = b + 1; b--; } }"),
        [
            "`Foo` is not declared",
            "expected `int`, found `float`",
            "expected `bool`, found `int`",
            "`b` is not declared",
        ]
    );
    assert_eq!(
        errors("void f() { int a = ; for (;; +) { } a = 1\n }\nvoid g() { ) }"),
        [
            "expected an expression, found `;`",
            "expected an expression, found `)`",
            "expected `;`, found `}`",
            "expected an expression, found `)`",
        ]
    );
}

#[test]
fn an_error_in_a_header_shows_the_chain_of_includes() {
    let root = tempfile::tempdir().unwrap();
    std::fs::write(root.path().join("outer.h"), "\n#include \"inner.h\"").unwrap();
    std::fs::write(root.path().join("inner.h"), "int a = true;").unwrap();
    let path = root.path().join("a.comp");
    let shown = shown(path.to_str().unwrap(), "#version 450\n\n#include \"outer.h\"");
    let shown = shown.replace(&*root.path().join("").to_string_lossy(), "");
    assert!(shown.starts_with("inner.h:1:9: error:"), "{shown}");
    assert!(
        shown.contains("= included from outer.h:2:10\n  = included from a.comp:3:10\n"),
        "{shown}"
    );
}

#[test]
fn a_line_directive_moves_the_place_and_text_cannot_steer_a_terminal() {
    let shown = shown("a.comp", "#version 450\n#line 70 \"b\u{1b}[2J\"\nint a = b; // \u{1b}[2J");
    assert!(shown.starts_with("b\u{fffd}[2J:70:9: error:") && !shown.contains('\u{1b}'), "{shown}");
}

#[test]
fn a_warning_fails_only_if_warnings_are_denied() {
    let text = "#version 450\n#extension GL_X_y : enable\nvoid main() {}";
    assert!(check(input("a.comp", text), &Options::default()).result.is_some());
    assert!(shown("a.comp", text).starts_with("a.comp:2:12: warning:"));
    let strict = Options { denies_warnings: true, ..Options::default() };
    assert!(check(input("a.comp", text), &strict).result.is_none());
}
