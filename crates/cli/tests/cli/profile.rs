use crate::harness::{compute, folder_with, output};

const BODY: &str = "uint x = data[i];\n\
    if (i % 4 == 0) for (uint n = data[0] + 10; n != 0; n--)\n\
    x = bitfieldReverse(x);\n\
    data[i + 1] = x;";

/// The count and the active lanes, of the row that has `word`.
fn row<'a>(table: &'a str, word: &str) -> (u64, &'a str) {
    let row = table.lines().find(|line| line.contains(word)).unwrap_or_else(|| panic!("{table}"));
    let cells: Vec<&str> = row.split_whitespace().collect();
    (cells[0].parse().unwrap(), cells[2])
}

#[test]
fn each_line_has_its_count_and_its_share_of_lanes() {
    let folder = folder_with(&[("a.comp", &compute("", BODY))]);
    let table = output(&folder, "run a.comp --groups 3 --bind 0:0=zero:260 --profile --gpu gfx900");
    assert_eq!(row(&table, "x = bitfieldReverse(x);"), (3 * 10, "25.0%"));
    assert_eq!(row(&table, "a.comp:9").1, "100.0%");
    let counts = table.lines().skip(1).map(|line| line.split_whitespace().next().unwrap());
    let sum: u64 = counts.map(|count| count.parse::<u64>().unwrap()).sum();
    assert_eq!(sum, 2 * row(&table, "total").0);
}

#[test]
fn an_object_has_a_row_for_each_instruction() {
    let folder = folder_with(&[("a.comp", &compute("", BODY))]);
    output(&folder, "compile a.comp --wave 32 -o a.o");
    let table = output(&folder, "run a.o --groups 1 --bind 0:0=zero:260 --profile");
    assert_eq!(row(&table, "v_bfrev_b32"), (2 * 10, "25.0%"));
}

#[test]
fn a_drawing_profiles_its_fragment_shader() {
    let source = "#version 450\nlayout(location = 0) out vec4 c;\nvoid main() {\n\
        float x = fract(gl_FragCoord.x * 0.3);\nc = vec4(x); }";
    let folder = folder_with(&[("a.frag", source)]);
    assert!(
        row(&output(&folder, "run a.frag --draw 16,16 --png a.png --profile"), "a.frag:4").0 >= 16
    );
}
