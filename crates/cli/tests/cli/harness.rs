use std::path::Path;

use assert_cmd::cargo::cargo_bin_cmd;
use tempfile::TempDir;

/// The exit status, standard output and standard error.
pub fn realgar(folder: &Path, arguments: &str) -> (i32, String, String) {
    let output =
        cargo_bin_cmd!("realgar").current_dir(folder).args(arguments.split(' ')).output().unwrap();
    (
        output.status.code().unwrap(),
        String::from_utf8(output.stdout).unwrap(),
        String::from_utf8(output.stderr).unwrap(),
    )
}

pub fn folder_with(files: &[(&str, &str)]) -> TempDir {
    let folder = TempDir::new().unwrap();
    for (name, text) in files {
        let path = folder.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, text).unwrap();
    }
    folder
}

/// Standard output, of a command that must succeed quietly.
pub fn output(folder: &TempDir, arguments: &str) -> String {
    let (status, output, errors) = realgar(folder.path(), arguments);
    assert_eq!((status, errors.as_str()), (0, ""), "{arguments}");
    output
}

/// A compute shader of 64 invocations. The declarations are on line 4, and the body starts on 6.
pub fn compute(declarations: &str, body: &str) -> String {
    format!(
        "#version 450\n\
        #extension GL_KHR_shader_subgroup_basic : enable\n\
        layout(local_size_x = 64) in; layout(binding = 0) buffer B {{ uint data[]; }};\n\
        {declarations}\n\
        void main() {{ uint i = gl_LocalInvocationID.x;\n\
        {body}\n}}\n"
    )
}

/// Keeps `count` values of the variable `kept` alive through a loop.
pub fn hungry(count: u32) -> String {
    let each = format!("[[unroll]] for (uint k = 0; k < {count}; k++)");
    let body = format!(
        "uint kept[{count}];\n\
        {each} kept[k] = data[i + 64 * k];\n\
        for (uint n = data[0]; n != 0; n--) {each} kept[k] ^= kept[k] >> n;\n\
        {each} data[i + 64 * k] = kept[k];"
    );
    compute("#extension GL_EXT_control_flow_attributes : enable", &body)
}
