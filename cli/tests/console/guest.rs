//! C and C++ programs, built by `xgkick build` and run on the emulator. They need clang, so `.ci/run` runs
//! them and a plain `cargo test` does not.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use crate::test_dir::{Picture, Run, TestDir};

pub fn root(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(path)
}

#[track_caller]
fn succeed(folder: &TestDir, arguments: &[&str]) -> String {
    folder.xgkick_with(arguments).ends(0).out
}

/// Returns the console's text.
fn build_and_run(folder: &TestDir, source: &Path, options: &[&str]) -> String {
    succeed(folder, &["build", source.to_str().unwrap(), "-o", "program.elf"]);
    run(folder, options)
}

fn run(folder: &TestDir, options: &[&str]) -> String {
    succeed(folder, &[&["run", "program.elf", "--headless", "--check", "--timeout", "60"], options].concat())
}

fn folder_with(files: &[(&str, &str)]) -> TestDir {
    let folder = TestDir::new();
    files.iter().for_each(|(name, text)| folder.write(name, text));
    folder
}

/// The sources, or folders of them, in `folder` that have a file with `extension` beside them, and that file.
pub fn cases(folder: &str, extension: &str) -> Vec<(PathBuf, PathBuf)> {
    let paths = fs::read_dir(root(folder)).unwrap().map(|entry| entry.unwrap().path());
    let sources = paths.filter(|path| match path.extension() {
        Some(kind) => kind == "c" || kind == "cpp",
        None => path.with_extension(extension).exists(),
    });
    let mut cases: Vec<_> =
        sources.map(|source| (source.clone(), source.with_extension(extension))).collect();
    assert!(!cases.is_empty());
    cases.sort();
    cases
}

/// The share of places where either picture has a pixel that the other has nothing like within one pixel.
pub fn wrong_share(ours: &Picture, theirs: &Picture) -> f64 {
    const TOLERANCE: u8 = 12;
    let width = theirs.width;
    let height = theirs.height();
    assert_eq!((ours.width, ours.height()), (width, height));
    let is_matched = |pixel: [u8; 3], other: &Picture, x: usize, y: usize| {
        let rows = other.rows().take(y + 2).skip(y.saturating_sub(1));
        let mut near = rows.flat_map(|row| &row[x.saturating_sub(1)..width.min(x + 2)]);
        near.any(|near| near.iter().zip(pixel).all(|(a, b)| a.abs_diff(b) <= TOLERANCE))
    };
    let places = (0..height).flat_map(|y| (0..width).map(move |x| (x, y)));
    let wrong = places.filter(|&(x, y)| {
        !is_matched(ours.at(x, y), theirs, x, y) || !is_matched(theirs.at(x, y), ours, x, y)
    });
    wrong.count() as f64 / (width * height) as f64
}

#[test]
#[ignore = "needs clang"]
fn gl_programs_look_as_they_do_with_mesa() {
    let share = |(source, reference): (PathBuf, PathBuf)| {
        let folder = TestDir::new();
        let text = build_and_run(&folder, &source, &["--flips", "2", "--screenshot", "ours.png"]);
        assert_eq!(text, "", "{}", source.display());
        (source, wrong_share(&folder.picture("ours.png"), &Picture::read(&reference)))
    };
    let wrong: Vec<_> =
        cases("tests/gl", "png").into_iter().map(share).filter(|(_, share)| *share > 0.01).collect();
    assert_eq!(wrong, []);
}

#[test]
#[ignore = "needs clang"]
fn c_programs_print_what_is_expected() {
    for (source, expected) in cases("tests/c", "expected") {
        let pad = source.with_extension("pad");
        let options = if pad.exists() { vec!["--input", pad.to_str().unwrap()] } else { vec![] };
        let text = build_and_run(&TestDir::new(), &source, &options);
        assert_eq!(text, fs::read_to_string(expected).unwrap(), "{}", source.display());
    }
}

#[test]
#[ignore = "needs clang"]
fn the_hardware_does_what_has_been_published_of_it() {
    for (source, expected) in cases("tests/hardware", "expected") {
        let text = succeed(&TestDir::new(), &["run", source.to_str().unwrap(), "--headless"]);
        assert_eq!(text, fs::read_to_string(expected).unwrap(), "{}", source.display());
    }
}

#[test]
#[ignore = "needs clang"]
fn flags_objects_and_archives_are_passed_on() {
    let folder = folder_with(&[
        ("one.c", "int shared; int one(void) { int mips = FORCED, restrict = 0; return mips + restrict; }"),
        ("two.c", "int shared; int two(void) { return 2; }"),
        ("main.c", "int one(void), two(void); int main(void) { return 10 * one() + two(); }"),
        ("forced.h", "#define FORCED 1"),
    ]);
    folder.xgkick("build -c one.c -std=gnu89 -fcommon -include forced.h").ends(0);
    folder.xgkick("build -c two.c -fcommon").ends(0);
    let mut archiver = std::process::Command::new("ar");
    assert!(
        archiver.current_dir(folder.path(".")).args(["rcs", "libtwo.a", "two.o"]).status().unwrap().success()
    );
    for library in ["libtwo.a", "-L. -ltwo"] {
        folder.xgkick(&format!("build -Wall main.c one.o {library} -lm -lGL -o main.elf")).ends(0);
        folder.xgkick("run main.elf --headless").ends(12);
    }
}

#[test]
#[ignore = "needs clang"]
fn only_what_has_changed_is_compiled_again() {
    let folder = folder_with(&[
        ("a.c", "#warning compiling a\n#include \"a.h\"\nint b(void); int main(void) { return A + b(); }"),
        ("b.c", "#warning compiling b\nint b(void) { return 10; }"),
        ("a.h", "#define A 1"),
    ]);
    let compiled = |flags: &str, status| {
        let messages = folder.xgkick(&format!("build . -o p.elf{flags}")).ends(0).errors;
        folder.xgkick("run p.elf --headless").ends(status);
        ["compiling a", "compiling b"].map(|warning| messages.contains(warning))
    };
    assert_eq!(compiled("", 11), [true, true]);
    assert_eq!(compiled("", 11), [false, false]);
    folder.write("a.h", "#define A 2");
    assert_eq!(compiled("", 12), [true, false]);
    assert_eq!(compiled(" -DOTHER", 12), [true, true]);
    let commands: serde_json::Value = serde_json::from_str(&folder.read("compile_commands.json")).unwrap();
    assert_eq!(commands[1]["file"], "./b.c");
    assert!(commands[1]["arguments"].as_array().unwrap().contains(&"-DOTHER".into()));
}

#[test]
#[ignore = "needs clang"]
fn a_new_header_and_an_embedded_file_are_noticed() {
    let embed = r#"__asm__(".pushsection .rodata\n.globl byte\nbyte: .incbin \"byte.bin\"\n.popsection");"#;
    let folder = folder_with(&[
        ("a.c", "#include \"a.h\"\nextern const char byte; int main(void) { return A + byte; }"),
        ("b.c", embed),
        ("far/a.h", "#define A 1"),
        ("byte.bin", "A"),
    ]);
    let ends_with = |status| {
        folder.xgkick("build a.c b.c -I far -l m -o p.elf").ends(0);
        folder.xgkick("run p.elf --headless").ends(status);
    };
    ends_with(66);
    folder.write("a.h", "#define A 2");
    ends_with(67);
    folder.write("byte.bin", "K");
    ends_with(77);

    folder.xgkick("build -c b.c -o libb.a").ends(0);
    folder.xgkick("build a.c -L . -lb -o libb.a").ends(125).says(&["libb.a is an input"]);
}

/// The reds of what `stripes.c` shows.
fn stripes(signal: &str, bits: u32, filter: f32, offsets: Option<&str>) -> Vec<Vec<u8>> {
    let folder = TestDir::new();
    let source = root("tests/gl/screen/stripes.c");
    let mut macros =
        vec![format!("-DSIGNAL=GLUT_{signal}_PS2"), format!("-DBITS={bits}"), format!("-DFILTER={filter}")];
    macros.extend(offsets.map(|offsets| format!("-DOFFSETS={offsets}")));
    let macros: Vec<_> = macros.iter().map(String::as_str).collect();
    succeed(&folder, &[&["build", source.to_str().unwrap(), "-o", "program.elf"], &macros[..]].concat());
    run(&folder, &["--screenshot", "shown.png"]);
    folder.picture("shown.png").rows().map(|row| row.iter().map(|[red, ..]| *red).collect()).collect()
}

#[test]
#[ignore = "needs clang"]
fn each_video_mode_shows_all_its_rows() {
    for (signal, height) in [("NTSC", 448), ("PAL", 512), ("480P", 480)] {
        let expected: Vec<_> = (0..height).map(|y| vec![if y % 4 == 0 { 255 } else { 64 }; 640]).collect();
        assert!(stripes(signal, 32, 0.0, None) == expected, "{signal}");
    }
}

#[test]
#[ignore = "needs clang"]
fn the_flicker_filter_mixes_in_the_row_below() {
    let column: Vec<_> = stripes("NTSC", 32, 0.25, None)[100..104].iter().map(|row| row[320]).collect();
    // 3/4 of 255 and 1/4 of 64, and the other way round.
    assert_eq!(column, [207, 64, 64, 112]);
}

#[test]
#[ignore = "needs clang"]
fn sixteen_bit_buffers_are_dithered_by_the_matrix() {
    // Five bits keep 64 if the offset is not negative, and else drop to 56.
    let shown = stripes("NTSC", 16, 0.0, Some("0,0,0,0, -1,0,3,-4"));
    assert_eq!([&shown[1][..4], &shown[2][..4]], [[56, 64, 64, 56], [64; 4]]);
    assert_eq!(stripes("PAL", 16, 0.0, None)[1][..4], [64, 56, 64, 56]);
}

/// A function, as a header declares it.
pub struct Declaration {
    pub result: String,
    pub name: String,
    /// Each with its type.
    pub parameters: Vec<String>,
}

pub fn declarations(header: &str) -> Vec<Declaration> {
    let text = fs::read_to_string(root("guest-gl/include/GL").join(header)).unwrap();
    let parse = |declaration: &str| {
        let (head, list) = declaration.rsplit("*/").next()?.split_once('(')?;
        let head = head.lines().last()?;
        let name = head.rsplit([' ', '*']).next().filter(|name| name.starts_with("gl"))?;
        // A callback's own parameters are inside brackets.
        let mut depth = 0;
        let parameters = list.strip_suffix(')')?.split(|character| {
            depth += i32::from(character == '(') - i32::from(character == ')');
            character == ',' && depth == 0
        });
        Some(Declaration {
            result: head.strip_suffix(name)?.trim().into(),
            name: name.into(),
            parameters: parameters.map(str::trim).filter(|&one| one != "void").map(Into::into).collect(),
        })
    };
    text.split(';').filter_map(parse).collect()
}

/// A call of each function that `header` declares, with zeros for numbers and room for pointers.
fn calls(header: &str) -> BTreeMap<String, String> {
    let call = |Declaration { name, parameters, .. }| {
        let arguments: Vec<_> =
            parameters.iter().map(|one| if one.contains('*') { "(void *)room" } else { "0" }).collect();
        let call = format!("{name}({})", arguments.join(", "));
        (name, call)
    };
    declarations(header).into_iter().map(call).collect()
}

/// `a{b,c}` stands for `ab` and `ac`.
fn expand(pattern: &str) -> Vec<String> {
    let Some((head, rest)) = pattern.split_once('{') else { return vec![pattern.to_owned()] };
    let (choices, tail) = rest.split_once('}').unwrap();
    choices.split(',').flat_map(|choice| expand(&format!("{head}{choice}{tail}"))).collect()
}

/// The heading that each function stands under in the manual.
fn documented() -> BTreeMap<String, String> {
    let mut heading = String::new();
    let mut functions = BTreeMap::new();
    for line in fs::read_to_string(root("docs/gl-functions.md")).unwrap().lines() {
        if let Some(title) = line.strip_prefix("## ") {
            heading = title.to_owned();
        }
        let first_cell = line.split('|').nth(1).unwrap_or("");
        for name in first_cell.split('`').skip(1).step_by(2).flat_map(expand) {
            assert_eq!(functions.insert(name.clone(), heading.clone()), None, "{name} is listed twice");
        }
    }
    functions
}

#[test]
#[ignore = "needs clang"]
fn the_manual_lists_every_function_and_all_of_them_link() {
    assert_eq!(calls("gl.h").len(), 336, "OpenGL 1.1 has so many");
    let declared: BTreeMap<_, _> =
        ["gl.h", "glext.h", "glu.h", "glut.h"].into_iter().flat_map(calls).collect();
    let documented = documented();
    assert_eq!(declared.keys().filter(|name| !documented.contains_key(*name)).collect::<Vec<_>>(), [""; 0]);
    assert_eq!(documented.keys().filter(|name| !declared.contains_key(*name)).collect::<Vec<_>>(), [""; 0]);

    let table: String = declared.keys().map(|name| format!("(void *){name},")).collect();
    let program = format!(
        "#include <GL/glut.h>\nvoid *volatile all[] = {{{table}}};\nint main(void) {{ return !all[0]; }}"
    );
    assert_eq!(build_and_run(&folder_with(&[("all.c", &program)]), "all.c".as_ref(), &[]), "");
}

/// Runs `body` in a program where `CALL(call)` prints the name of a call that gives `GL_INVALID_OPERATION`.
fn refusals(body: &str) -> String {
    let program = format!(
        "#include <GL/glut.h>\n#include <stdio.h>\nstatic double room[64];\n\
         #define CALL(call) call; if (glGetError() == GL_INVALID_OPERATION) puts(#call);\nint main(void) {{ {body} }}"
    );
    build_and_run(&folder_with(&[("calls.c", &program)]), "calls.c".as_ref(), &[])
}

#[test]
#[ignore = "needs clang"]
fn only_functions_listed_as_unsupported_say_so_and_only_once() {
    let documented = documented();
    let (unsupported, others): (Vec<_>, Vec<_>) =
        calls("gl.h").into_iter().partition(|(name, _)| documented[name] == "Unsupported");
    let body = |calls: &[(String, String)]| {
        calls.iter().map(|(_, call)| format!("CALL({call})\n")).collect::<String>()
    };
    assert!(!refusals(&body(&others)).contains("not supported"));

    let text = refusals(&body(&unsupported).repeat(2));
    let (messages, refused): (Vec<_>, Vec<_>) =
        text.lines().partition(|line| line.ends_with("not supported on the PlayStation 2"));
    assert_eq!(refused, unsupported.iter().map(|(_, call)| call.as_str()).collect::<Vec<_>>().repeat(2));
    assert_eq!(messages.len(), 3, "colour indices, feedback and stipple: {messages:?}");
}

#[test]
#[ignore = "needs clang"]
fn a_program_may_replace_a_library_function_and_include_its_microcode() {
    let main = "#include <GL/glut.h>\n#include <cstdio>\n#include \"idle.vu.h\"\n\
                void glutFullScreen(void) { printf(\"%d\", (int)sizeof idle); }\n\
                int main(void) { glutFullScreen(); glFlush(); }";
    let folder = folder_with(&[("main.cpp", main), ("idle.vsm", "nop[E] nop\nnop nop\n")]);
    assert_eq!(build_and_run(&folder, ".".as_ref(), &[]), "16");
}

#[test]
#[ignore = "needs clang"]
fn faults_are_named_and_given_the_right_status() {
    let folder = folder_with(&[
        ("syntax.c", "int main(void) { return }"),
        ("undefined.c", "void absent(void);\nint main(void) { absent(); }"),
        ("twice.c", "int main(void) {}"),
        ("atomic.c", "int main(void) { __asm__(\"ll $2, 0($29)\"); }"),
        ("notes.txt", ""),
    ]);
    for (sources, status, message) in [
        (&["syntax.c"][..], 1, "syntax.c:1:25"),
        (&["undefined.c"], 1, "undefined symbol: absent"),
        (&["twice.c", "syntax.c", "-o", "twice.c"], 125, "twice.c: the output"),
        (&["twice.c", "atomic.c"], 1, "duplicate symbol: main"),
        (&["atomic.c"], 1, "the R5900 has no instruction 0xc3a20000"),
        (&["notes.txt"], 125, "notes.txt: not a .c"),
        (&["missing.c"], 125, "missing.c: "),
    ] {
        folder.xgkick_with(&[&["build"], sources].concat()).ends(status).says(&[message]);
    }
}

#[test]
fn the_benchmark_meets_its_targets_in_console_time() {
    let text = succeed(&TestDir::new(), &["run", "benchmark", "--headless", "--timeout", "10"]);
    let figures =
        |line: &str| line.split([' ', '%']).filter_map(|word| word.parse().ok()).collect::<Vec<f64>>();
    let [unlit, lit, immediate, eight_bits, four_bits] = &text.lines().map(figures).collect::<Vec<_>>()[..]
    else {
        panic!("{text}")
    };
    assert!(unlit[0] >= 15.0 && lit[0] >= 10.0 && immediate[0] >= 1.5, "{text}");
    assert!(unlit[1] < 20.0 && lit[1] < 20.0, "{text}");
    assert!(eight_bits[1] > 1.25 * eight_bits[0] && four_bits[1] > 2.0 * four_bits[0], "{text}");
}

#[test]
fn the_demos_of_the_extensions_are_clean_and_flip_at_every_blank() {
    for demo in ["sky", "shadows", "water", "skin", "backdoor", "crusher"] {
        let folder = TestDir::new();
        let [early, late] = ["5", "25"].map(|flips| {
            let checks = if flips == "5" { "--check" } else { "--threads=2" };
            let options = ["run", demo, "--headless", checks, "--flips", flips, "--stats", "stats.json"];
            assert_eq!(succeed(&folder, &options), "", "{demo}");
            let stats: serde_json::Value = serde_json::from_str(&folder.read("stats.json")).unwrap();
            stats["frames"].as_u64().unwrap()
        });
        assert_eq!(late - early, 20, "{demo}");
    }
}

#[test]
fn the_fast_paths_keep_to_their_cycles_a_vertex() {
    for (shading, vertices_a_pass, most) in [("0", 2, 8), ("2", 1, 16)] {
        let mut options = vu_asm::Options::default();
        options.defines = vec![("SHADING".into(), shading.into()), ("CULLING".into(), "0".into())];
        let loops = vu_asm::assemble_file(root("guest-gl/vu/fast.vcl"), &options).unwrap().loops();
        assert!(loops.iter().map(|each| each.cycles).max().unwrap() <= most * vertices_a_pass, "{loops:?}");
    }
}

/// `source` prints the same on the console as when the host's `compiler` builds it.
fn assert_as_on_the_host(compiler: &str, source: &str) {
    let folder = TestDir::new();
    let source = root(source);
    let native = folder.path("native");
    let built = std::process::Command::new(compiler).arg(&source).args(["-lm", "-o"]).arg(&native).status();
    assert!(built.unwrap().success());
    let expected = std::process::Command::new(native).env("TZ", "UTC").current_dir(folder.path("")).output();
    let expected = String::from_utf8(expected.unwrap().stdout).unwrap();
    let actual = build_and_run(&folder, &source, &[]);
    assert_eq!(actual.lines().count(), expected.lines().count());
    actual.lines().zip(expected.lines()).for_each(|(actual, expected)| assert_eq!(actual, expected));
}

#[test]
#[ignore = "needs clang"]
fn dates_numbers_and_files_are_as_in_the_hosts_library() {
    assert_as_on_the_host("cc", "tests/c/host/library.c");
}

#[test]
#[ignore = "needs clang and Zig"]
fn the_cpp_library_does_what_the_hosts_does() {
    assert_as_on_the_host("c++", "tests/c/host/library.cpp");
}

#[test]
#[ignore = "needs clang and Zig"]
fn a_program_gets_the_cpp_librarys_overloads_unless_it_has_its_own() {
    let own =
        "#include <math.h>\ninline float sqrt(float x) { return x; }\nint main() { return sqrt(9.0f); }";
    let theirs =
        "#include <cmath>\n#include <cstdlib>\nusing namespace std;\nint main() { return 2 * abs(-1.5f); }";
    for (source, status) in [(own, 9), (theirs, 3)] {
        let folder = folder_with(&[("a.cpp", source)]);
        assert_eq!(folder.xgkick("build -Wall -Werror a.cpp").ends(0).errors, "");
        folder.xgkick("run a.elf --headless").ends(status);
    }
}

#[test]
#[ignore = "needs clang and Zig"]
fn cpp_has_the_functions_that_visual_cpp_insists_on() {
    let source = r#"#include <cstdio>
        #include <ctime>
        int main() {
            char text[9]; FILE *file; tm date; time_t time = 4 * 86400;
            localtime_s(&date, &time);
            sprintf_s(text, "%d,", date.tm_mday);
            sprintf_s(text + 2, 4, "%d", fopen_s(&file, "absent", "r"));
            puts(text);
        }"#;
    assert_eq!(build_and_run(&folder_with(&[("a.cpp", source)]), "a.cpp".as_ref(), &[]), "5,2\n");
}

#[test]
#[ignore = "needs clang"]
fn without_the_cpp_library_only_its_own_headers_ask_for_it() {
    let folder = folder_with(&[
        ("wants.cpp", "#include <vector>\nint main() {}"),
        ("lost.cpp", "#include <lost.h>\nint main() {}"),
        ("plain.cpp", "#include <cstdio>\n#include <new>\nint main() { printf(\"%d\", *new int(7)); }"),
    ]);
    let without = |arguments: &[&str]| {
        Run::of(folder.command().env("XGKICK_ZIG", "absent").args(arguments).output().unwrap())
    };
    without(&["build", "wants.cpp"])
        .ends(125)
        .says(&["standard library is not installed: run `pip install ziglang"]);
    without(&["build", "lost.cpp"]).ends(1).says(&["'lost.h' file not found"]);
    assert_eq!(without(&["run", "plain.cpp", "--headless"]).ends(0).out, "7");
}

#[test]
#[ignore = "needs clang"]
fn the_read_circuits_show_the_mean_of_a_multisampled_windows_two_buffers() {
    // The rectangle's left and top sides go through the middles of pixels, and so between their two samples.
    let program = "#include <GL/glut.h>
        static void draw(void) { glClear(GL_COLOR_BUFFER_BIT); glRectf(100.5, 0, 640, 147.5); glutSwapBuffers(); }
        int main(void) {
            glutInitDisplayMode(GLUT_DOUBLE | GLUT_MULTISAMPLE);
            glutCreateWindow(\"\");
            gluOrtho2D(0, 640, 0, 448);
            glutDisplayFunc(draw);
            glutIdleFunc(draw);
            glutMainLoop();
        }";
    let folder = folder_with(&[("edges.c", program)]);
    build_and_run(&folder, "edges.c".as_ref(), &["--flips", "4", "--screenshot", "shot.png"]);
    let picture = folder.picture("shot.png");
    let halves = |(x, y)| (u32::from(picture.at(x, y)[0]) + 32) / 124;
    let places = [(99, 400), (100, 400), (101, 400), (300, 299), (300, 300), (300, 301), (639, 447)];
    assert_eq!(places.map(halves), [0, 1, 2, 0, 1, 2, 2]);
}
