//! Full disks, closed pipes and huge files.

#![cfg(target_os = "linux")]

use std::fs::{self, File};
use std::process::{Command, Stdio};

use crate::harness::{folder_with, hungry, realgar};

const PROGRAM: &str = env!("CARGO_BIN_EXE_realgar");

#[test]
fn a_write_that_is_cut_short_keeps_the_older_output() {
    // The signal of the limit on a file's size is an interrupt; ignored, it leaves a full disk.
    for (trap, status) in [("", None), ("trap '' XFSZ;", Some(1))] {
        let folder = folder_with(&[("a.comp", &hungry(50)), ("a.s", "older")]);
        let script =
            format!("{trap} ulimit -c 0; ulimit -f 1; exec \"$0\" compile -S a.comp -o a.s");
        let done = Command::new("sh").args(["-c", &script, PROGRAM]).current_dir(&folder).output();
        assert_eq!(done.unwrap().status.code(), status);
        assert_eq!(fs::read_to_string(folder.path().join("a.s")).unwrap(), "older");
    }
}

#[test]
fn a_closed_pipe_is_no_failure_and_a_full_device_is_one() {
    let folder = folder_with(&[("a.comp", &hungry(5))]);
    let closed = || Stdio::from(std::io::pipe().unwrap().1);
    let full = || Stdio::from(File::create("/dev/full").unwrap());
    for arguments in ["stats a.comp", "report a.comp -o -", "completions bash", "gpus"] {
        let status = |output: Stdio| {
            let mut command = Command::new(PROGRAM);
            command.args(arguments.split(' ')).current_dir(&folder).stdout(output);
            command.output().unwrap().status.code()
        };
        assert_eq!([status(closed()), status(full())], [Some(0), Some(1)], "{arguments}");
    }
}

#[test]
fn a_huge_or_endless_file_is_refused_by_the_limit() {
    let folder = folder_with(&[]);
    File::create(folder.path().join("a.spv")).unwrap().set_len(65 << 20).unwrap();
    for input in ["a.spv", "/dev/zero"] {
        let (status, _, errors) = realgar(folder.path(), &format!("check {input}"));
        assert!(status == 1 && errors.contains("more than 64 MiB"), "{errors}");
    }
}
