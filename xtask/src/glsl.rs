//! Holds the GLSL front end to `spirv-val` and to glslang, and times it.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Instant;

use anyhow::{Context, Result, bail, ensure};
use rayon::prelude::*;
use realgar::{Compiler, Glsl, Options, Specialization};
use realgar_ir::{Mode, Spaces};
use realgar_verify::{Tolerance, Verdict, on_made_up_inputs};
use serde::Deserialize;

use crate::tools::{run, run_on};

/// A line of the corpus's index, or a file that stands for one.
#[derive(Deserialize)]
struct Subject {
    glsl: Option<PathBuf>,
    #[serde(default)]
    glslang_args: Option<Vec<String>>,
    /// The module that ships.
    path: Option<PathBuf>,
}

/// How a compute shader with buffers compares with glslang's.
struct Comparison {
    verdict: Verdict,
    /// Whether floats had to be given a tolerance.
    is_rounded: bool,
    size_ratio: f64,
}

/// A folder with an `index.jsonl` is a corpus. Other GLSL is for Vulkan 1.3.
fn gather(inputs: &[PathBuf]) -> Result<Vec<Subject>> {
    let mut subjects = Vec::new();
    for input in inputs {
        if let Ok(index) = std::fs::read_to_string(input.join("index.jsonl")) {
            for line in index.lines() {
                let Subject { glsl, glslang_args, path } = serde_json::from_str(line)?;
                let [glsl, path] = [glsl, path].map(|it| it.map(|it| input.join(it)));
                subjects.extend(glsl.is_some().then_some(Subject { glsl, glslang_args, path }));
            }
            continue;
        }
        for entry in walkdir::WalkDir::new(input).sort_by_file_name() {
            let glsl = Some(entry?.into_path()).filter(|it| realgar::Stage::of_path(it).is_some());
            subjects.extend(glsl.is_some().then_some(Subject {
                glsl,
                glslang_args: None,
                path: None,
            }));
        }
    }
    ensure!(!subjects.is_empty(), "there is no GLSL there");
    Ok(subjects)
}

impl Subject {
    fn file(&self) -> &Path {
        self.glsl.as_deref().expect("the others were left out")
    }

    fn arguments(&self) -> Vec<&str> {
        let given = self.glslang_args.as_ref().map(|all| all.iter().map(String::as_str).collect());
        given.unwrap_or(vec!["--target-env", "vulkan1.3"])
    }

    fn environment(&self) -> &str {
        self.arguments().into_iter().find(|it| it.starts_with("vulkan")).unwrap_or("vulkan1.0")
    }

    fn ours(&self) -> Result<Vec<u8>> {
        let (mut glsl, has) = (Glsl::new(self.file()), |flag| self.arguments().contains(&flag));
        (glsl.environment, glsl.portable, glsl.relaxed) =
            (self.environment().parse()?, true, has("-R"));
        (glsl.auto_bindings, glsl.auto_locations) =
            (has("--auto-map-bindings"), has("--auto-map-locations"));
        Ok(glsl.to_spirv(&std::fs::read(self.file())?)?.bytes)
    }

    fn check(&self) -> Result<Option<Comparison>> {
        let (ours, mut validator) = (self.ours()?, Command::new("spirv-val"));
        run_on(
            validator.args(["--scalar-block-layout", "--target-env", self.environment()]),
            &ours,
        )?;
        if realgar::entry_points(&ours)?[0].stage != "comp" {
            return Ok(None);
        }
        let module = tempfile::NamedTempFile::new()?;
        run(Command::new("glslang")
            .args(self.arguments())
            .arg("-o")
            .args([module.path(), self.file()]))?;
        self.compare(&ours, &std::fs::read(module.path())?)
    }

    /// Where the application chooses the workgroup's width, it is that of the module that ships.
    fn options(&self, compiler: &mut Compiler) -> Result<Options> {
        let (mut options, text) = (Options::default(), std::fs::read_to_string(self.file())?);
        let after =
            text.split_once("local_size_x_id").map(|it| it.1.trim_start_matches([' ', '=']));
        let id = after.and_then(|it| it[..it.find(|c: char| !c.is_ascii_digit())?].parse().ok());
        if let Some((id, path)) = id.zip(self.path.as_ref())
            && let Ok(shipped) = compiler.read(&std::fs::read(path)?, &options, Mode::Plain)
        {
            options
                .specializations
                .insert(id, Specialization::Integer(shipped.workgroup_size[0].into()));
        }
        Ok(options)
    }

    fn compare(&self, ours: &[u8], theirs: &[u8]) -> Result<Option<Comparison>> {
        let mut compiler = Compiler::new();
        let mut options = self.options(&mut compiler)?;
        match compiler.read(theirs, &options, Mode::Plain) {
            Ok(shader) if shader.variables.values().all(|it| it.space != Spaces::IMAGE) => {}
            Err(error) if error.kind() != realgar::ErrorKind::Unsupported => bail!(error),
            _ => return Ok(None),
        }
        let mut size = |module| {
            compiler.compile(module, &options).map(|it| f64::from(it.statistics().code_size))
        };
        let size_ratio = size(ours)? / size(theirs)?;
        options.robust = true;
        let [ours, theirs] =
            [ours, theirs].map(|module| compiler.read(module, &options, Mode::Plain));
        let (ours, mut is_rounded) = (ours?, false);
        let verdict = on_made_up_inputs(&theirs?, 0, |trial| {
            let found = trial.interpret(&ours);
            if trial.judge(found.clone(), |_| Tolerance::Exact) == Verdict::Pass {
                return Verdict::Pass;
            }
            // glslang folds constants in double precision, and realgar in their own.
            let tolerances = trial.tolerances();
            is_rounded = true;
            trial.judge(found, |buffer| tolerances[buffer])
        });
        Ok(Some(Comparison { verdict, is_rounded, size_ratio }))
    }
}

pub fn check(inputs: &[PathBuf], every: usize, exceptions: usize) -> Result<()> {
    let subjects: Vec<Subject> = gather(inputs)?.into_iter().step_by(every).collect();
    let outcomes: Vec<_> = subjects.par_iter().map(Subject::check).collect();
    let ([mut exact, mut rounded, mut inconclusive, mut failed], mut ratios) = ([0; 4], Vec::new());
    for (subject, outcome) in subjects.iter().zip(outcomes) {
        let name = subject.file().display();
        let Comparison { verdict, is_rounded, size_ratio } = match outcome {
            Ok(Some(comparison)) => comparison,
            Ok(None) => continue,
            Err(error) => {
                println!("FAIL {name}: {error}");
                failed += 1;
                continue;
            }
        };
        ratios.push((size_ratio, name.to_string()));
        match verdict {
            Verdict::Pass if is_rounded => rounded += 1,
            Verdict::Pass => exact += 1,
            Verdict::Inconclusive(_) => inconclusive += 1,
            Verdict::Fail(why) => {
                println!("FAIL {name}: {why}");
                failed += 1;
            }
        }
    }
    ratios.sort_by(|one, other| other.0.total_cmp(&one.0));
    ratios.iter().take(5).for_each(|(ratio, name)| println!("size {ratio:.3}: {name}"));
    let mean = (ratios.iter().map(|it| it.0.ln()).sum::<f64>() / ratios.len().max(1) as f64).exp();
    println!("{} files, {failed} failed", subjects.len());
    println!(
        "{} beside glslang's: {exact} the same to the bit, {rounded} but for rounding, \
         {inconclusive} inconclusive; code size {mean:.4} of theirs",
        ratios.len()
    );
    ensure!(failed <= exceptions, "the front end failed");
    Ok(())
}

/// Prints the seconds that one thread takes to read the files and make their SPIR-V.
pub fn time(inputs: &[PathBuf]) -> Result<()> {
    let (subjects, start) = (gather(inputs)?, Instant::now());
    for subject in &subjects {
        subject.ours().with_context(|| subject.file().display().to_string())?;
    }
    println!("{}", start.elapsed().as_secs_f64());
    Ok(())
}
