//! Has other programs read what `realgar` writes for them: Chromium its reports, Graphviz its
//! graphs, and Make and Ninja its depfiles.

use std::fs;
use std::path::Path;
use std::process::Command;
use std::time::{Duration, SystemTime};

use anyhow::{Context, Result, ensure};
use serde::Deserialize;
use tempfile::TempDir;

use crate::tools::run;

const NAME: &str = "<marquee>&amp;.comp";
const LINE: &str = r#"x = bitfieldReverse(x); // </script><img src=x> "]; &lt; \N"#;
const LARGE: usize = 20_000;

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Seen {
    load_ms: f64,
    click_ms: f64,
    title: String,
    holders: Vec<String>,
    divergent: Vec<String>,
    code_of_line: Vec<String>,
    line_of_code: Vec<String>,
    end: Vec<String>,
    painted: f64,
    instructions: usize,
    bars: usize,
    elements: usize,
    intruders: usize,
}

fn shader(statements: usize) -> String {
    let filler = (0..statements).map(|at| format!("x = x * y + (x >> {}) ^ {at};\n", at % 31));
    format!(
        "#version 450\nlayout(local_size_x = 64) in;\n\
        layout(binding = 0) buffer B {{ uint data[]; }};\nvoid main() {{\n\
        uint i = gl_LocalInvocationID.x, x = data[i], y = data[i + 64];\n\
        if (x > y) data[x] = y;\n{LINE}\n{}data[i] = x;\n}}\n",
        filler.collect::<String>()
    )
}

pub fn check(program: &Path) -> Result<()> {
    let (program, folder) = (program.canonicalize()?, TempDir::new()?);
    let folder = folder.path();
    let realgar =
        |arguments: &[&str]| run(Command::new(&program).args(arguments).current_dir(folder));
    for statements in [2, LARGE / 3] {
        fs::write(folder.join(NAME), shader(statements))?;
        let seen = browse(&realgar(&["report", NAME, "-o", "-"])?, folder)?;
        judge(&seen, 3 * statements).with_context(|| format!("{seen:#?}"))?;
        let Seen { instructions, load_ms: load, click_ms: click, elements, .. } = seen;
        println!(
            "{instructions} instructions: loads in {load:.0} ms, a click takes {click:.0} ms, \
            {elements} elements"
        );
    }

    fs::write(folder.join(NAME), shader(2))?;
    realgar(&["compile", NAME, "--emit", "dot", "-g", "-o", "graph.dot"])?;
    let drawn = run(Command::new("dot").arg("-Tsvg").arg(folder.join("graph.dot")))?;
    let as_text = r"&lt;/script&gt;&lt;img src=x&gt; &quot;]; &amp;lt; \N";
    ensure!(drawn.contains(as_text), "Graphviz did not draw the source as it is:\n{drawn}");
    ["make", "ninja"].into_iter().try_for_each(|tool| builds(tool, &program))
}

fn browse(page: &str, folder: &Path) -> Result<Seen> {
    let probe = format!("<script>{}</script></body>", include_str!("probe.js"));
    fs::write(folder.join("page.html"), page.replace("</body>", &probe))?;
    let mut chromium = Command::new("chromium");
    chromium.args(["--headless", "--disable-gpu", "--no-first-run", "--window-size=1400,900"]);
    chromium.args(["--disable-background-networking", "--disable-component-update"]);
    chromium.args(["--disable-sync", "--disable-quic", "--dump-dom"]);
    // It will not start as root otherwise.
    chromium.args((run(Command::new("id").arg("-u"))?.trim() == "0").then_some("--no-sandbox"));
    chromium.arg(format!("--user-data-dir={}", folder.join("profile").display()));
    let dump = run(chromium.arg(folder.join("page.html")))?;
    let bytes = dump.split_once("data-seen=\"").and_then(|(_, rest)| rest.split('"').next());
    let bytes: Vec<u8> = serde_json::from_str(bytes.context("the page's script failed")?)?;
    Ok(serde_json::from_slice(&bytes)?)
}

fn judge(seen: &Seen, instructions: usize) -> Result<()> {
    let has = |texts: &[String], part: &str| texts.iter().any(|text| text.contains(part));
    ensure!(seen.title == NAME && seen.intruders == 0, "a user's text became markup");
    ensure!(has(&seen.holders, "y"), "the peak lacks a variable");
    ensure!(has(&seen.divergent, "if (x > y)"), "the button misses the divergent branch");
    ensure!(has(&seen.code_of_line, "v_bfrev"), "a line does not lead to its code");
    ensure!(seen.line_of_code == [LINE], "an instruction does not lead to its line");
    ensure!(has(&seen.end, "s_endpgm"), "the plot does not lead to the code");
    ensure!(seen.painted > 0.02 && seen.bars == 1, "a chart is missing");
    ensure!(seen.instructions >= instructions, "the shader is too small");
    ensure!(seen.elements < 2000, "there are elements for rows that are out of view");
    Ok(())
}

/// With the manual's rules, a change to a header builds the shader again, and nothing else does.
fn builds(tool: &str, program: &Path) -> Result<()> {
    let manual = include_str!("../../../docs/builds.md");
    let rules = manual.split_once(&format!("```{tool}\n")).and_then(|it| it.1.split("```").next());
    let folder = TempDir::new()?;
    let file = |name: &str| folder.path().join(name);
    fs::write(file("rules"), rules.context("the manual has no such example")?)?;
    fs::write(file("blur.comp"), "#version 450\n#include \"a b.h\"\n")?;
    fs::write(file("a b.h"), "void main() {}\n")?;
    let paths = std::env::var_os("PATH").unwrap_or_default();
    let paths = program.parent().map(Into::into).into_iter().chain(std::env::split_paths(&paths));
    let mut build = Command::new(tool);
    build.args(["-f", "rules"]).env("PATH", std::env::join_paths(paths)?).current_dir(&folder);
    let mut compiles = || run(&mut build).map(|said| said.contains("realgar compile"));
    ensure!(compiles()? && !compiles()?, "{tool} does not build the shader just once");
    fs::File::open(file("a b.h"))?.set_modified(SystemTime::now() + Duration::from_secs(9))?;
    ensure!(compiles()?, "{tool} misses a change to a header");
    fs::remove_file(file("a b.h"))?;
    fs::write(file("blur.comp"), "#version 450\nvoid main() {}\n")?;
    ensure!(compiles()?, "{tool} misses the loss of a header");
    Ok(())
}
