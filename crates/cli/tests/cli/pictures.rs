//! The commands that read and write PNG files.

use std::fs;
use std::path::Path;

use realgar_script::Picture;
use tempfile::TempDir;

/// Shows the texture, with the second coordinate in alpha.
const VIEWER: &str = r#"realgar-ir 1
shader "main" stage=fragment
input location=0 components=2 width=32 number=float interpolation=perspective
output location=0 components=4 width=32 number=float
variable @0 space=image size=0 align=1 binding=0,0,1 kind=sampled_image
variable @1 space=image size=0 align=1 binding=0,1,1 kind=sampler
%function = block
  %i:32 = system_value value=perspective_center
  %j:32 = system_value value=perspective_center axis=1
  %u:32 = interpolate %i %j location=0
  %v:32 = interpolate %i %j location=0 component=1
  %image:deref = deref_resource 0:32 variable=@0
  %sampler:deref = deref_resource 0:32 variable=@1
  %r:32 = image_sample %image %sampler %u %v dimension=2d mask=1
  store_output %r location=0
  store_output 0:32 location=0 component=1
  store_output 0:32 location=0 component=2
  store_output %v location=0 component=3
  exit to=%function
end
"#;

/// The exit status, and standard error.
fn realgar(folder: &Path, arguments: &str) -> (i32, String) {
    let (status, _, errors) =
        crate::harness::realgar(folder, &format!("{arguments} --engine interpreter"));
    (status, errors)
}

fn saved(folder: &Path, name: &str) -> Picture {
    Picture::from_png(&fs::read(folder.join(name)).unwrap()).unwrap()
}

fn viewer_and_texture() -> TempDir {
    let folder = TempDir::new().unwrap();
    let bytes = [10, 20, 30, 100].map(|red| [red, 1, 2, 3]).concat();
    fs::write(folder.path().join("in.png"), Picture { size: [2, 2], bytes }.to_png().unwrap())
        .unwrap();
    fs::write(folder.path().join("viewer.rir"), VIEWER).unwrap();
    folder
}

#[test]
fn a_fragment_shader_is_drawn_with_a_texture_that_has_mipmaps() {
    let folder = viewer_and_texture();
    let draw = |size: &str| {
        let line =
            format!("run viewer.rir --draw {size} --png out.png --bind 0:0=png:in.png:copy.png");
        assert_eq!(realgar(folder.path(), &line), (0, String::new()));
        saved(folder.path(), "out.png").bytes
    };
    assert_eq!(
        draw("2,2"),
        [[10, 0, 0, 64], [20, 0, 0, 64], [30, 0, 0, 191], [100, 0, 0, 191]].concat()
    );
    assert_eq!(draw("1,1")[0], 40);
    assert_eq!(saved(folder.path(), "copy.png"), saved(folder.path(), "in.png"));
}

#[test]
fn a_bad_drawing_is_refused_and_leaves_no_file() {
    let folder = viewer_and_texture();
    for (arguments, status, words) in [
        ("--draw 2,2 --png out.png", 1, "--bind 0:0=png:FILE"),
        ("--draw 2,2 --png out.png --bind 0:0=png:viewer.rir", 1, "viewer.rir: error"),
        ("--draw 2,99999 --png out.png", 2, "16384"),
        ("--draw 2,2", 2, "--png"),
        ("--groups 1 --png out.png", 2, "--png"),
        ("--groups 1 --bind 0:0=png:in.png", 1, "needs --draw"),
    ] {
        let outcome = realgar(folder.path(), &format!("run viewer.rir {arguments}"));
        assert!(outcome.0 == status && outcome.1.contains(words), "{arguments}: {outcome:?}");
        assert!(!folder.path().join("out.png").exists());
    }
}

#[test]
fn a_flat_picture_does_not_serve_as_a_cube() {
    let folder = viewer_and_texture();
    let cube = VIEWER.replace("%v dimension=2d", "%v %v dimension=cube");
    fs::write(folder.path().join("cube.rir"), cube).unwrap();
    let line = "run cube.rir --draw 2,2 --png out.png --bind 0:0=png:in.png";
    let (status, said) = realgar(folder.path(), line);
    assert!(status == 1 && said.contains("other dimensions"), "{said}");
}

#[test]
fn a_failed_test_saves_its_framebuffer_the_right_way_up() {
    let folder = TempDir::new().unwrap();
    let script = "[require]\nGLSL >= 1.30\nSIZE 1 2\n[vertex shader passthrough]\n[fragment shader]
void main() { gl_FragColor = vec4(1, 0, 0, 1); }\n[test]\ndraw rect -1 -1 2 1\nprobe all rgb 1 0 0";
    fs::write(folder.path().join("half.shader_test"), script).unwrap();
    assert_eq!(realgar(folder.path(), "test . --png out.png"), (1, String::new()));
    assert_eq!(saved(folder.path(), "out.png").bytes, [0, 0, 0, 0, 255, 0, 0, 255]);
}
