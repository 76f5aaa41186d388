//! `seed CORPUS FOLDER...` makes each target's first inputs from the shaders and scripts in the
//! folders: the files themselves, and the SPIR-V, IR, objects and code that they compile to.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::path::{Path, PathBuf};
use std::{env, fs};

use fastrand::Rng;
use realgar::{Abi, Compiler};
use realgar_device::Program;
use realgar_fuzz::{choice, survey};
use realgar_glsl::{Dialect, Input};
use realgar_isa::Target;
use realgar_script::model::Code;
use realgar_script::shader::{Language, Source};
use realgar_script::{SUFFIXES, opencl};

/// Larger inputs slow the search more than they widen it.
const MAX_BYTES: usize = 12_000;
/// Tests in one folder are often much alike.
const FILES_PER_FOLDER: usize = 400;
const CODE_BYTES: usize = 64;

struct Seeds {
    corpus: PathBuf,
    rng: Rng,
}

fn main() {
    let mut arguments = env::args_os().skip(1);
    let corpus = arguments.next().expect("usage: seed CORPUS FOLDER...").into();
    let mut seeds = Seeds { corpus, rng: Rng::with_seed(0) };
    for folder in arguments {
        let mut files: Vec<_> = walkdir::WalkDir::new(folder).into_iter().flatten().collect();
        seeds.rng.shuffle(&mut files);
        let used = files.iter().filter_map(|file| seeds.file(file.path()));
        println!("{} files", used.take(FILES_PER_FOLDER).count());
    }
}

impl Seeds {
    fn write(&self, target: &str, parts: &[&[u8]]) {
        let (folder, bytes) = (self.corpus.join(target), parts.concat());
        let name = BuildHasherDefault::<DefaultHasher>::new().hash_one(&bytes);
        if bytes.len() <= MAX_BYTES {
            fs::create_dir_all(&folder).unwrap();
            fs::write(folder.join(format!("{name:016x}")), bytes).unwrap();
        }
    }

    /// A GPU and flags, as bytes that can stand in a comment.
    fn choice(&mut self) -> [u8; 2] {
        [self.rng.u8(b' '..=b'~'), self.rng.u8(b'@'..=b'_')]
    }

    fn file(&mut self, path: &Path) -> Option<()> {
        let suffix = path.extension()?.to_str()?;
        let bytes = fs::read(path).ok().filter(|bytes| bytes.len() <= MAX_BYTES)?;
        let mut is_known = true;
        survey::run(&bytes, |bytes| match suffix {
            "spv" => self.module(bytes.to_vec()),
            "rir" => self.write("ir", &[bytes, b"\n; ", b"@@"]),
            _ if choice::STAGES.contains(&suffix) => self.glsl(bytes, suffix),
            _ if SUFFIXES.contains(&suffix) => self.script(path, bytes, suffix),
            _ if opencl::SUFFIXES.contains(&suffix) => self.kernels(path, bytes),
            _ => is_known = false,
        });
        is_known.then_some(())
    }

    fn script(&mut self, path: &Path, text: &[u8], suffix: &str) {
        let language = SUFFIXES.iter().position(|&each| each == suffix).unwrap() as u8;
        self.write("script", &[text, b"\n#", &[b'0' + language], b"  "]);
        let pipelines = realgar_script::load(path).into_iter().flat_map(|it| it.pipelines);
        for shader in pipelines.flat_map(|pipeline| pipeline.shaders) {
            match &*shader.code {
                Code::Text(Source { language: Language::Glsl(stage), text, .. }) => {
                    self.glsl(text.as_bytes(), stage)
                }
                _ => shader.to_spirv().into_iter().for_each(|module| self.module(module)),
            }
        }
    }

    fn kernels(&mut self, path: &Path, text: &[u8]) {
        self.write("script", &[text, b"\n#7  "]);
        let test = opencl::ProgramTest::parse(&String::from_utf8_lossy(text)).unwrap_or_default();
        test.to_spirv(path, None).into_iter().for_each(|module| self.module(module));
    }

    fn glsl(&mut self, bytes: &[u8], suffix: &str) {
        let stage = choice::STAGES.iter().position(|&each| each == suffix).unwrap_or(0);
        let letters = [Dialect::Vulkan, Dialect::OpenGl].map(|it| choice::glsl_letter(stage, it));
        let compiled = letters.into_iter().find_map(|letter| {
            let (stage, options) = choice::glsl(letter);
            let input = Input { path: "shader".as_ref(), bytes, stage };
            Some((letter, realgar_glsl::compile(input, &options).result?))
        });
        let (letter, choice) = (compiled.as_ref().map_or(letters[1], |it| it.0), self.choice());
        self.write("glsl", &[bytes, b"\n//", &[letter], &choice]);
        compiled.into_iter().for_each(|(_, module)| self.module(module.spirv));
    }

    fn module(&mut self, mut module: Vec<u8>) {
        let choice = self.choice();
        let mut options = choice::options(choice[0], choice[1]);
        let Ok(mut entries) = realgar::entry_points(&module) else { return };
        options.entry = entries.pop().map(|entry| entry.name);
        options.abi = (self.rng.u8(..8) == 0).then_some(Abi::Hsa);
        module[choice::IN_MODULE..][..2].copy_from_slice(&choice);
        let mut stages = Vec::new();
        let observe = &mut |_: &str, shader: &realgar_ir::Shader| stages.push(shader.to_string());
        let Ok(compiled) = Compiler::new().compile_observed(&module, &options, observe) else {
            return;
        };
        self.write("spirv", &[&module]);
        let ir = self.rng.choice(&stages).unwrap();
        self.write("ir", &[ir.as_bytes(), b"; ", &choice]);
        self.write("object", &[&compiled.object()]);
        if let Ok(Program::Vulkan(object)) = Program::load(&compiled.object()) {
            let wanted = Target::by_name(options.gpu.name(), object.description.wave_size).unwrap();
            let target = Target::all().position(|each| each == wanted).unwrap() as u32;
            for piece in object.image.bytes[object.entry as usize..].chunks(CODE_BYTES).take(4) {
                self.write("code", &[&target.to_le_bytes(), piece]);
            }
        }
    }
}
