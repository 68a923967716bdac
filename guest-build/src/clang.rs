//! C and C++ guests.

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{Mutex, OnceLock};
use std::time::SystemTime;

use object::read::elf::ElfFile32;
use object::{LittleEndian, Object as _, ObjectSymbol};

use crate::libcxx::{self, LIBCXX, Libcxx};
use crate::llvm::{self, CLANG, LINKER, linker};
use crate::object_cache::{Object, ObjectCache, hash_of};
use crate::{Error, r5900, target, write_if_changed};

const MACHINE: &[&str] = &[
    "--target=mipsel-unknown-none",
    "-march=mips2",
    "-mabi=32",
    "-msingle-float",
    "-mno-abicalls",
    "-mno-check-zero-division",
    "-fno-pic",
    "-G0",
    // The kernel saves quadwords on the stack, which o32 aligns only to 8.
    "-mstack-alignment=16",
    // A filled delay slot can trip the short-loop erratum.
    "-mllvm",
    "-disable-mips-delay-filler",
];
const CODE: &[&str] = &[
    "-O2",
    "-g",
    "-nostdlibinc",
    "-ffunction-sections",
    "-fdata-sections",
    "-fno-math-errno",
    "-fno-strict-aliasing",
    "-fno-stack-protector",
    "-D__XGKICK__",
    // A program may use these names.
    "-Umips",
    "-UMIPSEL",
];
/// Programs of OpenGL 1.1's time do what newer compilers refuse.
const C: &[&str] = &["-xc", "-Wno-error=implicit-function-declaration", "-Wno-error=implicit-int"];
const CPP: &[&str] = &["-xc++", "-fno-exceptions", "-fno-rtti", "-fno-threadsafe-statics"];

/// Compiles sources, then links them.
pub struct Clang {
    work_directory: PathBuf,
    options: Vec<OsString>,
    objects: Vec<PathBuf>,
    /// Archives and options, for after the objects.
    libraries: Vec<OsString>,
    headers: Vec<PathBuf>,
    /// With the compiler's version.
    cache: Option<(ObjectCache, String)>,
    kit: Option<PathBuf>,
    /// It is looked for when it is first wanted.
    libcxx: OnceLock<Option<Libcxx>>,
}

fn is_c(source: &Path) -> bool {
    source.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("c"))
}

impl Clang {
    /// Object files go in `work_directory`, which must exist.
    pub fn new(work_directory: &Path) -> Self {
        Self {
            work_directory: work_directory.to_owned(),
            options: Vec::new(),
            objects: Vec::new(),
            libraries: Vec::new(),
            headers: Vec::new(),
            cache: None,
            kit: None,
            libcxx: OnceLock::new(),
        }
    }

    /// Keeps object files in `directory`, and uses those whose sources, headers and options have not changed.
    pub fn cache_in(&mut self, directory: &Path) -> Result<(), Error> {
        let version = CLANG.run(llvm::clang().arg("--version"))?;
        self.cache = Some((ObjectCache::open(directory), version));
        Ok(())
    }

    /// Uses the headers of the guest library that is unpacked in `kit`, and the C++ standard library if that is
    /// installed. What is compiled of that is kept in `kit`.
    #[doc(hidden)]
    pub fn use_kit(&mut self, kit: &Path) {
        self.include_system(&kit.join("guest-gl/include"));
        self.kit = Some(kit.to_owned());
    }

    fn libcxx(&self) -> Option<&Libcxx> {
        self.libcxx.get_or_init(|| Libcxx::find(&self.kit.as_ref()?.join("guest-gl/libcxx"))).as_ref()
    }

    /// Does without the C++ standard library if `sources` only compile without it. Such a program may have its own
    /// overloads of `abs` or `sqrt`, which the library's headers would declare too.
    #[doc(hidden)]
    pub fn avoid_libcxx_if_it_clashes(&mut self, sources: &[&Path]) {
        let sources: Vec<_> = sources.iter().filter(|source| !is_c(source)).collect();
        let all_compile = |libcxx| {
            sources.iter().all(|source| {
                let mut command = self.command_with(source, libcxx);
                command.args(["-fsyntax-only", "-w"]).output().is_ok_and(|output| output.status.success())
            })
        };
        if !sources.is_empty() && self.libcxx().is_some() && all_compile(None) && !all_compile(self.libcxx())
        {
            self.libcxx = None.into();
        }
    }

    /// Passes an argument to the compiler, after its usual ones.
    pub fn flag(&mut self, argument: &str) {
        self.options.push(argument.into());
    }

    /// Passes an object file, an archive or an option to the linker.
    pub fn link_with(&mut self, argument: impl Into<OsString>) {
        self.libraries.push(argument.into());
    }

    /// Looks for the program's own headers in `directory`.
    pub fn include(&mut self, directory: &Path) {
        self.options.extend(["-I".into(), directory.into()]);
    }

    /// Looks for the library's headers in `directory`.
    pub fn include_system(&mut self, directory: &Path) {
        self.options.extend(["-isystem".into(), directory.into()]);
    }

    /// Leaves `directory` out of `__FILE__`, so that a program's size, and so its timing, does not depend on
    /// where it was built from.
    pub fn shorten_paths(&mut self, directory: &Path) {
        let prefix = with_slashes(&directory.join(""));
        self.options.push(format!("-fmacro-prefix-map={}=", prefix.display()).into());
    }

    /// Optimises as clang's `-O` does at `level`, and not at 2.
    pub fn optimize(&mut self, level: &str) {
        self.options.push(format!("-O{level}").into());
    }

    /// Defines a macro, given as `NAME` or `NAME=VALUE`.
    pub fn define(&mut self, definition: &str) {
        self.options.push(format!("-D{definition}").into());
    }

    /// The compiler and its arguments for `source`, all but the output.
    pub fn command(&self, source: &Path) -> Command {
        self.command_with(source, if is_c(source) { None } else { self.libcxx() })
    }

    fn command_with(&self, source: &Path, libcxx: Option<&Libcxx>) -> Command {
        let is_c = is_c(source);
        let language = if is_c { C } else { CPP };
        // A standard is for one of the two languages.
        let is_for_other = |option: &&OsString| {
            let option = option.to_string_lossy();
            option.starts_with("-std=") && option.contains("++") == is_c
        };
        let mut command = libcxx.map_or_else(llvm::clang, Libcxx::compiler);
        command.args(MACHINE).args(CODE).args(language);
        command.args(libcxx.into_iter().flat_map(Libcxx::first_options));
        command.args(self.options.iter().filter(|option| !is_for_other(option)));
        command.arg("-c").arg(as_operand(source));
        command
    }

    /// Compiles `source`: as C if its name ends in `.c` or `.C`, and otherwise as C++.
    pub fn compile(&mut self, source: &Path) -> Result<(), Error> {
        self.compile_all(&[source], || false)
    }

    /// Compiles several at once, one on each core. No more are started after a failure, or once it `should_stop`.
    pub fn compile_all(
        &mut self,
        sources: &[&Path],
        should_stop: impl Fn() -> bool + Sync,
    ) -> Result<(), Error> {
        let first = self.objects.len();
        let waiting = Mutex::new(sources.iter().zip(first..));
        let results = Mutex::new(Vec::new());
        let work = || {
            while let Some((source, number)) = waiting.lock().ok().and_then(|mut waiting| waiting.next()) {
                let result = self.object(source, number).map_err(|error| self.explain(source, error));
                let Ok(mut results) = results.lock() else { return };
                results.push((number, result));
                if should_stop() || results.iter().any(|(_, result)| result.is_err()) {
                    return;
                }
            }
        };
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        std::thread::scope(|scope| {
            // A thread that cannot be started leaves its share to the others.
            for _ in 1..cores.min(sources.len()) {
                _ = std::thread::Builder::new().spawn_scoped(scope, work);
            }
            work();
        });
        let mut results = results.into_inner().unwrap_or_default();
        results.sort_by_key(|&(number, _)| number);
        for (number, result) in results {
            let Object { bytes, inputs } = result?;
            let stem = sources[number - first].file_stem().unwrap_or_default().display();
            let path = self.work_directory.join(format!("{number}-{stem}.o"));
            fs::write(&path, bytes).map_err(Error::at(&path))?;
            self.objects.push(path);
            self.headers.extend(inputs.into_iter().skip(1));
        }
        Ok(())
    }

    /// Blames the missing C++ library, if `source` includes a header that can only be one of its.
    fn explain(&self, source: &Path, error: Error) -> Error {
        if is_c(source) || !error.is_in_program() || self.libcxx().is_some() {
            return error;
        }
        // This lists the headers that were not found as they are spelled, and the others with their paths.
        let listed = self.command(source).args(["-M", "-MG", "-MT", "."]).output();
        let listed =
            listed.map(|output| String::from_utf8_lossy(&output.stdout).into_owned()).unwrap_or_default();
        let is_bare = |name: &str| name.bytes().all(|byte| byte.is_ascii_lowercase() || byte == b'_');
        if listed.split_whitespace().any(is_bare) { LIBCXX.missing() } else { error }
    }

    /// The cache, and the key in it of `source`'s object. `None` if that must always be compiled.
    fn cache_entry(&self, source: &Path) -> Result<Option<(&ObjectCache, u64)>, Error> {
        let Some((cache, version)) = &self.cache else { return Ok(None) };
        // What is in the work directory is gone by the next build.
        let writes_dependencies =
            self.options.iter().any(|option| option.to_string_lossy().starts_with("-M"));
        if source.starts_with(&self.work_directory) || writes_dependencies {
            return Ok(None);
        }
        // Only the preprocessor knows which headers it would find now.
        let mut command = self.command(source);
        let text = CLANG.run(command.args(["-E", "-w"]))?;
        let assembler_reads_files = text.contains(".incbin") || text.contains(".include");
        let arguments: Vec<_> = command.get_args().collect();
        let key = hash_of((version, std::env::current_dir().ok(), arguments, text));
        Ok((!assembler_reads_files).then_some((cache, key)))
    }

    fn object(&self, source: &Path, number: usize) -> Result<Object, Error> {
        let entry = self.cache_entry(source)?;
        if let Some(object) = entry.and_then(|(cache, key)| cache.get(key)) {
            return Ok(object);
        }

        let mut command = self.command(source);
        let list = self.work_directory.join(format!("{number}-headers.txt"));
        let started = SystemTime::now();
        command.env("CC_PRINT_HEADERS", "1").env("CC_PRINT_HEADERS_FILE", &list);
        let bytes = CLANG.output(command.args(["-o", "-"]))?;
        let headers = fs::read(&list).unwrap_or_default();
        let headers = String::from_utf8_lossy(&headers);
        let inputs = [source].into_iter().chain(headers.lines().map(Path::new)).map(PathBuf::from).collect();
        let object = Object { bytes, inputs };
        // An editor may have saved a file while it was being compiled.
        let is_steady =
            |path: &Path| fs::metadata(path).and_then(|file| file.modified()).is_ok_and(|at| at <= started);
        entry.and_then(|(cache, key)| cache.put(key, &object, is_steady));
        Ok(object)
    }

    /// The files that the sources so far have included.
    pub fn headers(&self) -> Vec<PathBuf> {
        self.headers.clone()
    }

    /// Gives the program a section that tools can read, and that is not loaded.
    pub fn attach(&mut self, section: &str, bytes: &[u8]) -> Result<(), Error> {
        let row = |bytes: &[u8]| {
            let numbers: Vec<_> = bytes.iter().map(u8::to_string).collect();
            format!("\".byte {}\\n\"\n", numbers.join(","))
        };
        let rows: String = bytes.chunks(64).map(row).collect();
        let source = self.work_directory.join(format!("section{}.c", self.objects.len()));
        let text = format!("__asm__(\".pushsection {section}, \\\"\\\"\\n\"\n{rows}\".popsection\");\n");
        write_if_changed(&source, text.as_bytes())?;
        self.compile(&source)
    }

    /// The object file of the last source.
    pub fn into_object(mut self) -> Result<Vec<u8>, Error> {
        let path = self.objects.pop().unwrap_or_default();
        fs::read(&path).map_err(Error::at(&path))
    }

    /// Links what was compiled with the guest `library`, and returns the finished ELF file.
    /// Messages call the program `name`.
    pub fn link(self, name: &str, library: &Path) -> Result<Vec<u8>, Error> {
        let [merged, linked] = ["merged.o", "linked.elf"].map(|name| self.work_directory.join(name));
        // A program may define what the library does, as it may on a desktop; but not one thing twice.
        LINKER.make(linker().arg("--relocatable").args(&self.objects).args(&self.libraries), &merged)?;
        let standard_library = if wants_libcxx(&merged)? { self.libcxx_objects()? } else { Vec::new() };
        let mut command = linker();
        command.args(["--allow-multiple-definition", "--gc-sections", "-T"]);
        command.arg(target::linker_script(&self.work_directory)?);
        command.arg(merged).arg("--start-lib").args(standard_library).arg("--end-lib");
        LINKER.make(command.arg(library), &linked)?;
        r5900::finish(name, fs::read(&linked).map_err(Error::at(&linked))?)
    }

    /// The C++ library's object files, if it is installed. They are compiled the first time.
    fn libcxx_objects(&self) -> Result<Vec<PathBuf>, Error> {
        let (Some(libcxx), Some(kit)) = (self.libcxx(), &self.kit) else { return Ok(Vec::new()) };
        let sources = libcxx.sources();
        let folder = kit.join(format!("libcxx-{:016x}", hash_of(&sources)));
        let objects: Vec<_> = (0..sources.len()).map(|number| folder.join(format!("{number}.o"))).collect();
        if objects.iter().all(|object| object.is_file()) {
            return Ok(objects);
        }

        log::warn!("compiling the C++ standard library for the console, which takes a minute the first time");
        let work_directory = self.work_directory.join("libcxx");
        fs::create_dir_all(&work_directory).map_err(Error::at(&work_directory))?;
        let mut clang = Self::new(&work_directory);
        clang.use_kit(kit);
        clang.libcxx = Some(libcxx.clone()).into();
        clang.options.extend(libcxx.own_options());
        clang.shorten_paths(libcxx.folder());
        clang.compile_all(&sources.iter().map(PathBuf::as_path).collect::<Vec<_>>(), || false)?;
        for (made, kept) in clang.objects.iter().zip(&objects) {
            write_if_changed(kept, &fs::read(made).map_err(Error::at(made))?)?;
        }
        Ok(objects)
    }
}

fn wants_libcxx(object: &Path) -> Result<bool, Error> {
    let bytes = fs::read(object).map_err(Error::at(object))?;
    // The linker will say what is wrong with a file that cannot be read.
    let Ok(file) = ElfFile32::<LittleEndian>::parse(&*bytes) else { return Ok(false) };
    let mut undefined = file.symbols().filter(ObjectSymbol::is_undefined);
    Ok(undefined.any(|symbol| symbol.name().is_ok_and(libcxx::may_define)))
}

/// A dot keeps a name that begins with a dash from being read as an option.
pub(crate) fn as_operand(path: &Path) -> PathBuf {
    if path.to_string_lossy().starts_with('-') { Path::new(".").join(path) } else { with_slashes(path) }
}

/// Clang puts a path in `__FILE__` as it is spelt, and a program should not depend on the host that built it.
fn with_slashes(path: &Path) -> PathBuf {
    match path.to_str() {
        // A path that starts with two backslashes may need them all.
        Some(text) if cfg!(windows) && !text.starts_with(r"\\") => text.replace('\\', "/").into(),
        _ => path.into(),
    }
}
