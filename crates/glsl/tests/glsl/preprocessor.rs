use realgar_glsl::{Input, Options, preprocess};

use crate::harness::{input, messages, opengl, spirv};

#[track_caller]
fn expands(text: &str, expected: &str) {
    let outcome = preprocess(input("a.comp", text), &opengl());
    let found = outcome.result.unwrap_or_else(|| panic!("{}", outcome.diagnostics[0]));
    let lines = found.lines().filter(|line| !line.starts_with("#version"));
    assert_eq!(lines.flat_map(str::split_whitespace).collect::<Vec<_>>().join(" "), expected);
}

#[test]
fn each_stage_has_its_macro() {
    let macros =
        [("frag", "FRAGMENT_SHADER"), ("mesh", "MESH_SHADER_EXT"), ("rmiss", "MISS_SHADER_EXT")];
    for (suffix, name) in macros {
        let text = format!("#version 460\nGL_{name} GL_COMPUTE_SHADER");
        let found =
            preprocess(input(&format!("a.{suffix}"), &text), &Options::default()).result.unwrap();
        assert!(found.contains("1 GL_COMPUTE_SHADER"), "{found}");
    }
}

#[test]
fn macros_expand_as_in_c() {
    expands("#define A B + A\n#define B A\nA", "A + A");
    expands("#define F(x) x G\n#define G(x) [x]\nF(1)(2) G", "1 [2] G");
    expands("#define F(x, y) y x\nF((a, b),\n F(c, d))", "d c (a, b)");
    expands("#define F (x)\n#define N() 3\nF N() N", "(x) 3 N");
    expands("#define F(x) x\n#define G F(G)\nG", "G");
    expands("#define S(x) #x\nS(a  + \"b\")", r#""a + \"b\"""#);
    expands("#define M -\n-M M-", "- - - -");
}

#[test]
fn pasting_takes_arguments_unexpanded_and_may_take_none() {
    let paste = "#define P(a, b, c) a ## b ## c\n#define X 1\n#define Q(a) P(a, 2, )\n";
    expands(
        &format!("{paste}P(X, y, z) Q(X) P(, , k) P(<, <, =) P(p q, , r s)"),
        "Xyz 12 k <<= p qr s",
    );
}

#[test]
fn conditions_choose_one_arm_and_skip_what_is_wrong_in_the_rest() {
    expands("#if 1 + 2 * 3 == 7 && !defined X\na\n#else\nb\n#endif", "a");
    expands("#if 0\n#if 1/0\n#what @\n#endif\n#elif 0 && 1/0\n#elif -1 >> 1 < 0\nc\n#endif", "c");
    expands(
        "#define D defined(D)\n#if D\nyes\n#endif\n#undef D\n#ifndef D\ngone\n#endif",
        "yes gone",
    );
}

#[test]
fn lines_count_through_comments_continuations_and_renumbering() {
    expands(
        "#version 330\n/*\n*/ __LINE__ a\\\nb __LINE__\n#line 50 7\n__LINE__ __FILE__",
        "3 ab 4 50 7",
    );
    expands("#version 150\n#line 50\n__LINE__ __VERSION__ GL_core_profile", "51 150 1");
}

#[test]
fn faults_are_named() {
    for (text, message) in [
        ("#if 1", "this conditional has no `#endif`"),
        ("#else", "`#else` has no `#if`"),
        ("#if 1/0\n#endif", "division by zero"),
        ("/* never", "this comment has no end"),
        ("#define F(a) a\nF(1, 2)", "the macro `F` takes 1 arguments, not 2"),
        ("#define A 1\n#define A 2", "the macro `A` is defined again, differently"),
        ("#define P(a) a ## +\nP(x)", "`##` makes `x+`, which is not one token"),
        ("int a;\n#version 150", "`#version` must come before anything else"),
        ("#extension GL_X_y : require", "the extension `GL_X_y` is not supported"),
        ("#error out  of luck", "#error out of luck"),
    ] {
        assert_eq!(messages("a.vert", text, &opengl()), [message]);
    }
}

#[test]
fn includes_are_sought_beside_the_file_and_then_in_the_folders() {
    let root = tempfile::tempdir().unwrap();
    let write = |path: &str, text: &str| {
        let path = root.path().join(path);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(&path, text).unwrap();
        path
    };
    let near = write("my shaders/a.h", "#pragma once\nnear\n#include \"deep/b.h\"");
    let deep = write("my shaders/deep/b.h", "#include \"../a.h\"\ndeep");
    let far = write("lib/a.h", "far");
    let options = Options { include_folders: vec![root.path().join("lib")], ..opengl() };
    let path = root.path().join("my shaders/main.comp");
    let text = "#include \"a.h\"\n#include <a.h>\n#include \"a.h\"";
    let outcome = preprocess(input(path.to_str().unwrap(), text), &options);
    assert_eq!(outcome.result.unwrap(), "near\ndeep\nfar\n");
    assert_eq!(outcome.includes, [near, deep, far]);
}

const SHADER: &str = "#version 450\n#define TWICE(x) \\\n (2 * (x))\n// COMMENT\n\
    layout(binding = 0) buffer B { int a; };\nvoid main() { a = TWICE(a) + __LINE__; } // end\n";

#[test]
fn a_file_gives_the_same_module_however_it_was_saved() {
    let utf16 = |text: &str, bytes: fn(u16) -> [u8; 2]| {
        format!("\u{feff}{text}").encode_utf16().flat_map(bytes).collect::<Vec<u8>>()
    };
    let (start, end) = SHADER.split_once("COMMENT").unwrap();
    let windows = SHADER.replace('\n', "\r\n");
    let clean = spirv("a.comp", SHADER, &Options::default());
    for bytes in [
        windows.clone().into_bytes(),
        SHADER.replace('\n', "\r").into_bytes(),
        format!("\u{feff}{SHADER}").into_bytes(),
        SHADER.trim_end().into(),
        SHADER.replace("COMMENT", "注釈 تعليق 🙂").into_bytes(),
        [start.as_bytes(), b"d\xe9j\xe0 vu \xe9", end.as_bytes()].concat(),
        utf16(&windows, u16::to_le_bytes),
        utf16(SHADER, u16::to_be_bytes),
    ] {
        let input = Input { bytes: &bytes, ..input("my file.COMP.glsl", "") };
        assert_eq!(realgar_glsl::compile(input, &Options::default()).result.unwrap().spirv, clean);
    }
}

#[test]
fn preprocessed_text_compiles_to_the_same_module() {
    let options = Options::default();
    let text = preprocess(input("a.comp", SHADER), &options).result.unwrap();
    assert_eq!(spirv("a.comp", &text, &options), spirv("a.comp", SHADER, &options));
}
