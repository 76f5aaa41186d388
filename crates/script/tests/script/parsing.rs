use std::path::Path;

use realgar_script::model::{Action, BufferId, Descriptor};
use realgar_script::{Error, Script};

fn parse(text: &str) -> Result<Script, Error> {
    realgar_script::parse(text, Path::new("."))
}

const AMBER: &str = "#!amber
SHADER compute s SPIRV-HEX
03 02 23 07
END
BUFFER a DATA_TYPE vec3<int8> DATA 1 2 # a comment
  -3 END
BUFFER b DATA_TYPE uint8 SIZE 3 SERIES_FROM 254 INC_BY 1
PIPELINE compute p
  ATTACH s SPECIALIZE 7 AS float 1.0
  BIND BUFFER_ARRAY a b AS storage DESCRIPTOR_SET 1 BINDING 2 \\
    DESCRIPTOR_OFFSET 0 1 DESCRIPTOR_RANGE 2 -1
END
RUN p 4 5 6
";

#[test]
fn amber_declares_buffers_and_binds_parts_of_them() {
    let script = parse(AMBER).unwrap();
    assert_eq!(script.buffers[0].bytes, [1, 2, 253, 0]);
    assert_eq!(script.buffers[1].bytes, [254, 255, 0]);
    let shader = &script.pipelines[0].shaders[0];
    assert_eq!(shader.to_spirv().unwrap(), [3, 2, 0x23, 7]);
    assert_eq!(shader.specialization[&7], 0x3f80_0000);
    let part = |id, offset, size| Descriptor::Buffer { buffer: BufferId(id), offset, size };
    let Action::Dispatch { bindings, groups: [4, 5, 6], .. } = &script.commands[0].action else {
        panic!("{:?}", script.commands[0]);
    };
    assert_eq!(bindings.descriptors[&(1, 2)], [part(0, 0, Some(2)), part(1, 1, None)]);
}

#[test]
fn line_endings_do_not_matter() {
    assert_eq!(parse(&AMBER.replace('\n', "\r\n")), parse(AMBER));
}

#[test]
fn an_unknown_word_makes_the_file_unsupported() {
    for line in ["DEBUG p", "EXPECT a NEAR_BUFFER b", "EXPECT a EQ_BUFFER b ROUGHLY"] {
        let result = parse(&format!("{AMBER}{line}"));
        assert!(matches!(result, Err(Error::Unsupported(why)) if why.starts_with("line 14: ")));
    }
    assert!(matches!(parse("[test]\ndraw rect patch 0 0 1 1"), Err(Error::Unsupported(_))));
}

#[test]
fn a_huge_buffer_is_refused() {
    let result = parse("#!amber\nBUFFER a DATA_TYPE mat4x4<double> SIZE 4000000000 FILL 0");
    assert_eq!(result, Err(Error::Unsupported("line 2: more than 1024 MiB of buffers".into())));
}

#[test]
fn a_script_names_only_files_in_its_folder() {
    for name in ["../a.txt", "/a.txt", "inner/../../a.txt"] {
        let result = parse(&format!("#!amber\nSHADER compute s GLSL FILE {name}"));
        assert!(matches!(result, Err(Error::Failed(why)) if why.contains("outside the script's")));
    }
}

#[test]
fn a_script_cut_short_never_panics() {
    let whole = (0..AMBER.len()).filter(|&end| parse(&AMBER[..end]).is_ok()).count();
    assert!(whole < AMBER.len() / 4);
}

#[test]
fn vkscript_sizes_a_buffer_by_its_furthest_write() {
    let script = parse("[test]\nssbo 2 4\nssbo 0:2 subdata u8vec3 8 1 2 3").unwrap();
    assert_eq!(script.buffers[0].bytes, [0; 12]);
    let write = Action::Write { buffer: BufferId(0), offset: 8, bytes: vec![1, 2, 3] };
    assert_eq!(script.commands[0].action, write);
}
