//! Assembles the microprograms, and gives Rust the constants of the headers that C and VCL read.

use std::error::Error;
use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::{env, fs};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

/// The microprograms for VU1: the variant of `Program` that names each, its source in `vu`, and its macros.
const MICROPROGRAMS: &[(&str, &str, &str)] = &[
    ("General", "general", ""),
    ("OneColor", "fast", "SHADING=0 CULLING=0 FOGGY=0"),
    ("OneColorCulled", "fast", "SHADING=0 CULLING=1 FOGGY=0"),
    ("OneColorFoggy", "fast", "SHADING=0 CULLING=1 FOGGY=1"),
    ("OneColorHazy", "fast", "SHADING=0 CULLING=1 FOGGY=2"),
    ("VertexColors", "fast", "SHADING=1 CULLING=0 FOGGY=0"),
    ("VertexColorsCulled", "fast", "SHADING=1 CULLING=1 FOGGY=0"),
    ("VertexColorsFoggy", "fast", "SHADING=1 CULLING=1 FOGGY=1"),
    ("VertexColorsHazy", "fast", "SHADING=1 CULLING=1 FOGGY=2"),
    ("ThreeLights", "fast", "SHADING=2 CULLING=0 FOGGY=0"),
    ("ThreeLightsCulled", "fast", "SHADING=2 CULLING=1 FOGGY=0"),
    ("ThreeLightsFoggy", "fast", "SHADING=2 CULLING=1 FOGGY=1"),
    ("ThreeLightsHazy", "fast", "SHADING=2 CULLING=1 FOGGY=2"),
    ("TintedLights", "fast", "SHADING=3 CULLING=0 FOGGY=0"),
    ("TintedLightsCulled", "fast", "SHADING=3 CULLING=1 FOGGY=0"),
    ("TintedLightsFoggy", "fast", "SHADING=3 CULLING=1 FOGGY=1"),
    ("TintedLightsHazy", "fast", "SHADING=3 CULLING=1 FOGGY=2"),
    ("Gate", "stages/gate", ""),
    ("Convert", "stages/convert", ""),
    ("Widen", "stages/widen", ""),
    ("Morph", "stages/morph", ""),
    ("Skin", "stages/skin", ""),
    ("Instances", "stages/instances", ""),
    ("Patch", "stages/patch", ""),
    ("Normalize", "stages/normalize", ""),
    ("Clamp", "stages/clamp", ""),
    ("Lamps", "stages/lamps", ""),
    ("TexCoords", "stages/texcoords", ""),
    ("Bounds", "stages/bounds", ""),
    ("Second", "stages/second", ""),
    ("MorphedSkin", "stages/skin", "MORPHING=1"),
    ("SphereBounds", "stages/bounds", "SPHERE=1"),
    ("Particles", "particles", ""),
    ("Morphed", "fast", "SHADING=2 CULLING=0 MORPHING=1"),
    ("MorphedCulled", "fast", "SHADING=2 CULLING=1 MORPHING=1"),
    ("Levels", "stages/levels", ""),
    ("Glossy", "fast", "SHADING=4 CULLING=1"),
    ("Facing", "stages/facing", ""),
    ("TightGeneral", "general", "TIGHT=1"),
    ("CompactGeneral", "general", "COMPACT=1"),
    ("CoatingGeneral", "general", "COATS=1"),
    ("CompactCoatingGeneral", "general", "COMPACT=1 COATS=1"),
];

fn main() -> Result<()> {
    let out = PathBuf::from(env::var_os("OUT_DIR").ok_or("OUT_DIR is not set")?);
    println!("cargo::rerun-if-changed=vu");
    println!("cargo::rerun-if-changed=include/GL/constants.h");

    fs::write(out.join("layout.rs"), constants("vu/layout.h", |_| "u16")?)?;
    fs::write(out.join("cloth_layout.rs"), constants("vu/cloth/layout.h", |_| "usize")?)?;
    fs::write(out.join("vertex_program_format.rs"), vu_asm::VERTEX_PROGRAM_FORMAT)?;
    // GLUT's callbacks pass these as `int`.
    let passed = [
        "GLUT_KEY_",
        "_BUTTON",
        "GLUT_DOWN",
        "GLUT_UP",
        "GLUT_VISIBLE",
        "GLUT_NOT_",
        "GLUT_ENTERED",
        "GLUT_LEFT",
    ];
    let is_passed = |name: &str| passed.iter().any(|part| name.starts_with(part) || name.ends_with(part));
    let constants =
        constants("include/GL/constants.h", |name| if is_passed(name) { "i32" } else { "GLenum" })?;
    fs::write(out.join("constants.rs"), constants)?;

    let mut maps = String::new();
    let mut names = String::new();
    let mut programs = String::new();
    for &(name, source, defines) in MICROPROGRAMS {
        writeln!(names, "{name},")?;
        programs += &microprogram(source, defines, &mut maps)?;
    }
    let variants = format!("#[derive(Clone, Copy, PartialEq, Eq)]\npub enum Program {{ {names} User }}");
    fs::write(out.join("program.rs"), variants)?;
    fs::write(out.join("microprograms.rs"), format!("[{programs}]"))?;
    fs::write(out.join("cloth.rs"), format!("[{}]", microprogram("cloth/step", "", &mut maps)?))?;
    Ok(fs::write(out.join("maps.json"), maps)?)
}

/// A `pub const` for each `#define NAME NUMBER`.
fn constants(header: impl AsRef<Path>, kind: impl Fn(&str) -> &'static str) -> Result<String> {
    let mut rust = String::new();
    for line in fs::read_to_string(header)?.lines() {
        if let ["#define", name, value, ..] = line.split_whitespace().collect::<Vec<_>>()[..] {
            writeln!(rust, "pub const {name}: {} = {value};", kind(name))?;
        }
    }
    Ok(rust)
}

/// A `&[Qword]` and a comma. Its source map becomes a line of `maps`.
fn microprogram(source: &str, defines: &str, maps: &mut String) -> Result<String> {
    let mut options = vu_asm::Options::default();
    let definitions = defines.split(' ').filter_map(|definition| definition.split_once('='));
    options.defines.extend(definitions.map(|(name, value)| (name.into(), value.into())));
    let assembly = vu_asm::assemble_file(format!("vu/{source}.vcl"), &options)?;
    if let Some(warning) = assembly.warnings().first() {
        return Err(warning.to_string().into());
    }
    println!("{source} {defines:?}: {} bytes, {:?}", assembly.bytes().len(), assembly.loops());

    writeln!(maps, "{}", assembly.source_map().to_json())?;
    let mut code = assembly.bytes().to_vec();
    code.resize(code.len().next_multiple_of(16), 0);
    let words: Vec<u32> = code.as_chunks().0.iter().map(|&bytes| u32::from_le_bytes(bytes)).collect();
    let qwords: String = words.chunks(4).map(|qword| format!("Qword({qword:?}),")).collect();
    Ok(format!("&[{qwords}],\n"))
}
