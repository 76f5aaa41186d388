//! Past a limit the refusal names it. Within the limits everything fits a small stack.

use realgar::{Compiler, Error, Glsl, Options};
use spirv::{Decoration, Op};

use super::words::{FREE, Instruction, UINT, module, op};
use crate::harness::shader;

const STACK_BYTES: usize = 1 << 20;

fn compile(input: &[u8]) -> Result<(), Error> {
    let whole = || {
        let is_glsl = input.starts_with(b"#version");
        let module = is_glsl.then(|| Glsl::new("a.comp").to_spirv(input)).transpose()?;
        let input = module.as_ref().map_or(input, |module| &module.bytes);
        Compiler::new().compile(input, &Options::default()).map(drop)
    };
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().stack_size(STACK_BYTES);
        thread.spawn_scoped(scope, whole).unwrap().join().unwrap()
    })
}

#[track_caller]
fn assert_refused(input: impl AsRef<[u8]>, limit: &str) {
    let error = compile(input.as_ref()).unwrap_err().to_string();
    assert!(error.contains(limit), "{error}");
}

/// Finds the deepest input of a kind that is not refused, and so compiles that one.
#[track_caller]
fn assert_nests(least: usize, limit: &str, nested: impl Fn(usize) -> String) {
    let refusal = |depth| compile(nested(depth).as_bytes()).err().map(|error| error.to_string());
    assert_eq!(refusal(least), None);
    let deeper = (least + 1..least + 16).find_map(refusal);
    assert!(deeper.as_ref().is_some_and(|error| error.contains(limit)), "{deeper:?}");
}

fn each(count: usize, piece: impl Fn(usize) -> String) -> String {
    (0..count).map(piece).collect()
}

/// `code` works on `x`, and sees the buffer `v`.
fn glsl(globals: &str, code: &str) -> String {
    format!(
        "#version 460\nlayout(local_size_x = 64) in;\nlayout(binding = 0) buffer B {{ int v[]; }};
        {globals}
        void main() {{ int x = v[gl_LocalInvocationIndex]; {code} v[x] = x; }}"
    )
}

#[test]
fn expressions_nest_to_the_limit() {
    for (before, after) in [
        ("(", " + 1)"),
        ("~ ", ""),
        ("abs(", ")"),
        ("square(", ")"),
        ("v[", "]"),
        ("", ".x"),
        ("x += ", ""),
        ("v[x]++ > 0 ? x : ", ""),
    ] {
        assert_nests(192, "nesting over 200 deep", |depth| {
            let code = format!("x = {}x{};", before.repeat(depth), after.repeat(depth));
            glsl("int square(int y) { return y * y; }", &code)
        });
    }
}

#[test]
fn statements_nest_to_the_limit() {
    for (before, after) in [
        ("{", "}"),
        ("if (v[x]++ > 0) ", " else x++;"),
        ("while (v[x]++ > 0) ", ""),
        ("do ", " while (v[x]++ > 0);"),
        ("switch (v[x]++) { case 1: ", "}"),
    ] {
        assert_nests(192, "nest", |depth| {
            glsl("", &format!("{}x++;{}", before.repeat(depth), after.repeat(depth)))
        });
    }
}

#[test]
fn arms_and_calls_nest_to_the_limit() {
    assert_nests(250, "nesting more than 256 deep", |depth| {
        glsl("", &(each(depth, |n| format!("if (x == {n}) v[{n}]++; else ")) + "x++;"))
    });
    assert_nests(250, "nesting more than 256 deep", |depth| {
        let link = |n| format!("int f{}(int y) {{ return y > {n} ? y : f{n}(v[y]); }}", n + 1);
        let links = each(depth / 2, link);
        glsl(&format!("int f0(int y) {{ return y; }} {links}"), &format!("x = f{}(x);", depth / 2))
    });
    let cases = each(400, |n| format!("case {n}: v[{n}]++;"));
    assert_refused(glsl("", &format!("switch (x) {{ {cases} }}")), "over 400 nested regions");
}

#[test]
fn types_and_macros_nest_to_the_limit() {
    assert_nests(58, "a type nested over 60 deep", |depth| {
        let (sides, element) = ("[1]".repeat(depth), "[x]".repeat(depth));
        glsl("", &format!("mat2 m{sides}; m{element} = mat2(x); x = int(m{element}[0][0]);"))
    });
    assert_nests(57, "a type nested over 60 deep", |depth| {
        let inner = each(depth, |n| format!("struct S{} {{ S{n} s; }};", n + 1));
        let block = format!("layout(binding = 1) buffer C {{ S{depth} a, b; }};");
        glsl(&format!("struct S0 {{ mat2 m; }}; {inner} {block}"), "if (a != b) a = b;")
    });
    assert_nests(126, "128 deep", |depth| {
        glsl("#define F(y) y", &format!("x += {}x{};", "F(".repeat(depth), ")".repeat(depth)))
    });
}

#[test]
fn regions_and_derefs_of_ir_nest_to_the_limit() {
    let test = "%old:32 = deref_atomic %own 1:32 op=iadd align=4\n%c:1 = ieq %old 0:32\n";
    assert_nests(398, "more than 400 deep", |depth| {
        let close = |n| format!("exit to=%{0}\nelse\nexit to=%{0}\nend\n", depth - 1 - n);
        shader(&(each(depth, |n| format!("{test}%{n} = if %c\n")) + test + &each(depth, close)))
    });
    assert_nests(1022, "more than 1024 times", |depth| {
        shader(&("%own:deref = deref_index %own %x stride=4\n".repeat(depth) + test))
    });
}

#[test]
fn short_loops_within_one_another_are_not_unrolled_for_ever() {
    let twice = each(100, |n| format!("for (int i{n} = 0; i{n} < 2; i{n}++) "));
    compile(glsl("", &format!("{twice} x = v[x];")).as_bytes()).unwrap();
    let open = each(40, |n| format!("int i{n} = 0; do {{"));
    let close = each(40, |n| format!("}} while (i{}++ < 1);", 39 - n));
    compile(glsl("", &format!("{open} x = ~x; {close}")).as_bytes()).unwrap();
}

#[test]
fn what_inlining_multiplies_is_refused() {
    let doubling = each(40, |n| format!("void f{}() {{ f{n}(); f{n}(); }}", n + 1));
    let text = glsl(&format!("void f0() {{}} {doubling}"), "f40();");
    assert_refused(text, "more than 2097152 instructions after inlining");

    // Moving a composite makes no instruction.
    let [length, array, zeros] = [FREE, FREE + 1, FREE + 2];
    let globals = [
        op(Op::Constant, [UINT, length, 1 << 18]),
        op(Op::TypeArray, [array, UINT, length]),
        op(Op::ConstantNull, [array, zeros]),
    ];
    let copies = vec![op(Op::CopyLogical, [array, FREE + 3, zeros]); 100];
    assert_refused(module(&globals, &copies), "more than 33554432 scalars and operands");
}

#[test]
fn one_store_to_a_huge_array_makes_no_table_of_it() {
    let code = "int huge[500000000]; huge[499999999] = 1; x = huge[x];";
    assert_refused(glsl("", code), "more than 131072 bytes of private arrays");
}

#[test]
fn a_group_of_decorations_cannot_multiply_itself() {
    let mut globals = vec![op(Op::Decorate, [FREE, Decoration::Flat as u32])];
    globals.extend(vec![op(Op::GroupDecorate, [FREE, FREE]); 100]);
    assert_refused(module(&globals, &[]), "more than 64 decorations of one id");
}

#[test]
fn a_module_that_is_too_large_is_refused() {
    let mut bytes = module(&[], &[]);
    bytes[12..16].copy_from_slice(&u32::to_le_bytes(1 << 22));
    assert_refused(&bytes, "an id bound above 4194303");
    bytes.resize(65 << 20, 0);
    assert_refused(bytes, "more than 64 MiB");

    let block = |id| [op(Op::Branch, [id]), op(Op::Label, [id])];
    let blocks: Vec<Instruction> = (FREE..FREE + (1 << 18)).flat_map(block).collect();
    assert_refused(module(&[], &blocks), "more than 262144 blocks");
    assert_refused(module(&[op(Op::TypeVector, [FREE, UINT, 1025])], &[]), "1024 components");
    assert_refused(shader(&" ".repeat(16 << 20)), "more than 16 MiB of IR");
}
