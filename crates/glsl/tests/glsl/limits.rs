use std::collections::BTreeSet;

use realgar_glsl::{Input, Options, Severity, check};
use spirv::Op;

use crate::harness::{find, input, messages, spirv};

fn in_main(code: &str) -> String {
    format!("#version 450\nlayout(binding = 0) buffer B {{ int a; }};\nvoid main() {{ {code} }}")
}

fn doubling(first: &str, next: impl Fn(u32, u32) -> String) -> String {
    format!("#version 450\n{first}\n{}", (1..64).map(|n| next(n, n - 1) + "\n").collect::<String>())
}

#[test]
fn input_past_a_limit_is_refused_by_name() {
    for text in [
        in_main(&format!("a = {}1;", "(".repeat(100_000))),
        in_main(&format!("a = {}1;", "- ".repeat(100_000))),
        in_main(&format!("a{};", ".x".repeat(100_000))),
        in_main(&"{".repeat(100_000)),
        format!("#if {}", "(".repeat(100_000)),
        doubling("#define M0 x", |n, last| format!("#define M{n} M{last} M{last}")) + "M63",
        doubling("struct S0 { int a; };", |n, last| format!("struct S{n} {{ S{last} a, b; }};")),
        " ".repeat(17 << 20),
    ] {
        let first = &check(input("a.comp", &text), &Options::default()).diagnostics[0];
        assert_eq!(first.severity, Severity::Unsupported, "{}", first.message);
    }
}

#[test]
fn what_would_be_too_much_to_write_is_refused_by_name() {
    let scalars = ["int", "uint", "float", "double", "bool"];
    let overload = |n: usize| {
        format!("void f({});", [1, 5, 25, 125].map(|unit| scalars[n / unit % 5]).join(", "))
    };
    let samplers = doubling("struct S0 { sampler2D s; };", |n, last| match n {
        ..=15 => format!("struct S{n} {{ S{last} a, b; }};"),
        _ => format!("uniform S15 u{n};"),
    });
    for (text, limit) in [
        (in_main(&";".repeat(1 << 22)), "more than 4194304 tokens"),
        (in_main(&format!("int p[60000]; {}", "p == p;".repeat(100))), "64 MiB of SPIR-V"),
        (in_main("") + &(0..257).map(overload).collect::<String>(), "more than 256 overloads"),
        (samplers + "void main() {}", "16 MiB of structures with samplers"),
    ] {
        let found = messages("a.comp", &text, &Options { relaxed: true, ..Options::default() });
        assert!(found[0].contains(limit), "{found:?}");
    }
}

#[test]
fn each_of_many_members_and_overloads_is_found() {
    let each = |piece: fn(u32) -> String| (0..5000).map(piece).collect::<String>();
    let text = format!(
        "#version 450\nlayout(binding = 0) buffer B {{ {} }} b; {} void main() {{ {} }}",
        each(|n| format!("int m{n};")),
        each(|n| format!("struct S{n} {{ int k; }}; int f(S{n} s, float x) {{ return s.k; }}")),
        each(|n| format!("b.m{n} = f(S{n}(1), 1);")),
    );
    let module = spirv("a.comp", &text, &Options::default());
    let distinct = |op, at: usize| {
        find(&module, op).iter().map(|operands| operands[at]).collect::<BTreeSet<_>>().len()
    };
    assert_eq!((distinct(Op::FunctionCall, 2), distinct(Op::AccessChain, 3)), (5000, 5000));
}

#[test]
fn includes_can_be_forbidden() {
    let text = concat!("#include \"", env!("CARGO_MANIFEST_DIR"), "/Cargo.toml\"");
    let found = messages("a.comp", text, &Options { reads_files: false, ..Options::default() });
    assert_eq!(found[0], "this shader may not include files");
}

#[test]
fn what_is_long_or_just_within_the_limit_compiles() {
    for code in [
        format!("a = a{};", " + a * 3".repeat(20_000)),
        format!("if (a > 0{}) a = 0;", " && a < 9".repeat(20_000)),
        format!("{} a = 0;", "if (a == 1) a++; else ".repeat(700)),
        format!("a = {}a{};", "abs(".repeat(190), ")".repeat(190)),
        format!("{}a++;", "while (a > 0) ".repeat(190)),
    ] {
        assert!(!spirv("a.comp", &in_main(&code), &Options::default()).is_empty());
    }
}

/// Any outcome serves but a panic, and a failure must say why.
#[test]
fn mangled_shaders_never_panic() {
    let mut random = fastrand::Rng::with_seed(5);
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/shaders");
    let mut paths: Vec<_> =
        std::fs::read_dir(folder).unwrap().map(|it| it.unwrap().path()).collect();
    paths.sort();
    for path in paths {
        let text = std::fs::read_to_string(&path).unwrap();
        let pieces: Vec<&str> =
            text.split_inclusive(|c: char| !c.is_alphanumeric() && c != '_').collect();
        for _ in 0..200 {
            let mut mangled = pieces.clone();
            mangled[random.usize(..pieces.len())] = pieces[random.usize(..pieces.len())];
            let text = mangled.concat();
            let outcome = check(Input { path: &path, ..input("", &text) }, &Options::default());
            assert!(
                outcome.result.is_some() || outcome.diagnostics[0].severity != Severity::Warning
            );
        }
    }
}
