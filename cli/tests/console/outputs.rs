//! Outputs that cannot be written: the error is clear, and nothing is damaged.

use crate::workshop::Workshop;

#[test]
fn a_path_that_cannot_be_written_is_refused_before_the_work() {
    let workshop = Workshop::new();
    workshop.write("a.toml", "program = 'hello'");
    workshop.write("folder/file", "kept");
    let mut permissions = workshop.path("folder/file").metadata().unwrap().permissions();
    permissions.set_readonly(true);
    std::fs::set_permissions(workshop.path("folder/file"), permissions).unwrap();
    for command in ["run hello --headless --screenshot", "test --junit"] {
        for (path, cause) in
            [("folder", "directory"), ("folder/file", "read-only"), ("no/file", "does not exist")]
        {
            assert_eq!(workshop.xgkick(&format!("{command} {path}")).ends(125).says(&[path, cause]).out, "");
        }
    }
    assert_eq!(workshop.read("folder/file"), "kept");
}

#[test]
fn a_closed_pipe_ends_each_command_with_an_error() {
    let workshop = Workshop::new();
    workshop.write("a.toml", "program = 'hello'");
    for arguments in ["list", "test", "run hello --headless", "completions bash"] {
        let (_, writer) = std::io::pipe().unwrap();
        let output = workshop.command().args(arguments.split(' ')).stdout(writer).output().unwrap();
        let errors = String::from_utf8_lossy(&output.stderr);
        assert!(
            output.status.code() == Some(125) && errors.contains("cannot write"),
            "{arguments}: {errors}"
        );
    }
}

#[test]
fn a_closed_standard_error_changes_no_status() {
    let workshop = Workshop::new();
    workshop.write("bad.vsm", "nop");
    for (arguments, status) in [("asm bad.vsm", 1), ("debug bad.vsm", 1), ("run missing.elf", 125)] {
        let (_, writer) = std::io::pipe().unwrap();
        let ended = workshop.command().args(arguments.split(' ')).stderr(writer).status().unwrap();
        assert_eq!(ended.code(), Some(status), "{arguments}");
    }
}

#[test]
fn a_project_that_cannot_be_written_whole_leaves_no_file() {
    let workshop = Workshop::new();
    workshop.write("game/tests", "in the way");
    workshop.xgkick("new game --lang c").ends(125).says(&["cannot make the folder"]);
    std::fs::remove_file(workshop.path("game/tests")).unwrap();
    workshop.xgkick("new game --lang c").ends(0);
}

#[test]
#[cfg(target_os = "linux")]
fn totals_sent_to_standard_output_follow_the_text_there() {
    let workshop = Workshop::new();
    let log = std::fs::File::create(workshop.path("log")).unwrap();
    workshop
        .command()
        .args("run hello --headless --stats /dev/stdout".split(' '))
        .stdout(log)
        .status()
        .unwrap();
    assert!(workshop.read("log").starts_with("Hello from the Emotion Engine!\n{"));
}

#[test]
#[cfg(unix)]
fn a_write_that_runs_out_of_room_keeps_the_old_golden_frame() {
    let workshop = Workshop::new();
    workshop.write("a.toml", "program = 'cube'\nflips = 2");
    workshop.write("a.png", "old");
    let mut shell = std::process::Command::new("sh");
    shell.args(["-c", "trap '' XFSZ; ulimit -f 1; exec \"$0\" test --bless", env!("CARGO_BIN_EXE_xgkick")]);
    let output = shell.current_dir(workshop.path("")).output().unwrap();
    assert_eq!(output.status.code(), Some(1));
    assert!(String::from_utf8_lossy(&output.stdout).contains("cannot write a.png"));
    assert_eq!((workshop.read("a.png"), workshop.path("").read_dir().unwrap().count()), ("old".into(), 2));
}
