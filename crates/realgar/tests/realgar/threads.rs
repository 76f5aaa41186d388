//! Many threads at once.

use std::sync::Barrier;
use std::thread;

use realgar::launch::Launch;
use realgar::{Compiled, Compiler, Error, Glsl, Options, PipelineState};

use crate::harness::on_each_gpu;

const THREADS: usize = 8;

fn compile(compiler: &mut Compiler, factor: usize, options: &Options) -> (Vec<u8>, String) {
    let source = format!(
        "#version 450
        layout(local_size_x = 64) in;
        layout(binding = 0) buffer D {{ uint d[]; }};
        void main() {{ for (uint at = d[0]; at < 99; at++) d[at] = d[at + 1] * {factor} / at; }}"
    );
    let spirv = Glsl::new("a.comp").to_spirv(source.as_bytes()).unwrap().bytes;
    let compiled = compiler.compile(&spirv, options).unwrap();
    (compiled.object(), compiled.assembly())
}

#[test]
fn output_depends_neither_on_other_threads_nor_on_what_a_compiler_did_before() {
    const fn is_shareable<T: Send + Sync>() {}
    is_shareable::<(Compiler, Compiled, Error, Glsl, Launch, Options, PipelineState)>();

    let jobs: Vec<(usize, Options)> = (3..).zip(on_each_gpu()).collect();
    let (jobs, together) = (&jobs, &Barrier::new(THREADS));
    let work = move |first: usize| {
        let mut compiler = Compiler::new();
        together.wait();
        let order = (first..).take(jobs.len()).map(|at| at % jobs.len());
        let done = order.map(|at| {
            compiler.compile(b"not a shader", &jobs[at].1).unwrap_err();
            (at, compile(&mut compiler, jobs[at].0, &jobs[at].1))
        });
        done.collect::<Vec<_>>()
    };
    let done: Vec<_> = thread::scope(|scope| {
        let threads: Vec<_> = (0..THREADS).map(|at| scope.spawn(move || work(at))).collect();
        threads.into_iter().flat_map(|thread| thread.join().unwrap()).collect()
    });
    let alone = |(factor, options): &(usize, _)| compile(&mut Compiler::new(), *factor, options);
    let expected: Vec<_> = jobs.iter().map(alone).collect();
    done.iter().for_each(|(at, output)| assert_eq!(*output, expected[*at]));
}
