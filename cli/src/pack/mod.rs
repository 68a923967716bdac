//! `xgkick pack`.

mod map;

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use scene_format::animation::Motion;
use scene_format::{Common, Quadword};
use scene_pack::quake::{self, Assets};
use scene_pack::{Cut, Extras, Model, Notes, Options, Rail};
use xgkick_io::{files, terminal};

/// Turn a glTF or OBJ model, or a Quake 3 map, into a scene that the GL library loads with one call
#[derive(clap::Args)]
#[command(after_help = "Examples:
  xgkick pack ship.glb -o ship.xgs
  xgkick run rail --host-dir . -- ship.xgs           # look at it
  xgkick pack island.gltf --hexagons 60 -o island.xgs
  xgkick pack mine.obj --rail camera.txt -o mine.xgs
  xgkick pack oa_dm1.bsp --assets baseoa -o dm1.xgs  # a map in one of that folder's .pk3 files
  xgkick run walk --host-dir . -- dm1.xgs            # walk through it
  xgkick pack hexworld -o hexworld.xgs               # a demo's generated scene")]
pub struct Args {
    /// A .gltf, .glb or .obj model; a .bsp map, or a .pk3 with one; or `hexworld`, `rail` or `walk`, for that demo's scene
    model: PathBuf,
    /// The scene to write
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,
    /// A folder or .pk3 file with a map's scripts and images, and perhaps the map. Later ones hide earlier ones
    #[arg(long, value_name = "PATH")]
    assets: Vec<PathBuf>,
    /// Cut it into hexagons to stream, of this radius in the model's units
    #[arg(long, value_name = "RADIUS", value_parser = radius, conflicts_with = "rail")]
    hexagons: Option<f32>,
    /// Work out what can be seen along a rail through these points, one `x y z` a line
    #[arg(long, value_name = "FILE")]
    rail: Option<PathBuf>,
    /// The side of an atlas, and of the largest texture
    #[arg(long, value_name = "TEXELS", value_parser = texture_size, default_value_t = Options::default().texture_size)]
    texture_size: u32,
    /// Store normals for GL's lights, and bake no light into the colours
    #[arg(long)]
    normals: bool,
    /// Store no mipmaps, which leaves more room for atlases in the GS
    #[arg(long)]
    no_mipmaps: bool,
    /// Leave out animations and morph targets, and keep the pose that the file has
    #[arg(long)]
    no_animations: bool,
    /// Cut it so that it is drawn from back to front, and needs no depth buffer
    #[arg(long, conflicts_with = "rail")]
    sorted: bool,
}

fn radius(text: &str) -> Result<f32, &'static str> {
    text.parse()
        .ok()
        .filter(|radius: &f32| radius.is_normal() && *radius > 0.0)
        .ok_or("expected a number above 0")
}

fn texture_size(text: &str) -> Result<u32, &'static str> {
    let is_allowed = |side: &u32| side.is_power_of_two() && (16..=512).contains(side);
    text.parse().ok().filter(is_allowed).ok_or("expected a power of two from 16 to 512")
}

/// A model names its other files itself, and opening a pipe would wait for ever.
fn read_named(path: &Path) -> Result<Vec<u8>> {
    ensure!(path.is_file() || !path.exists(), "{} is not a file", path.display());
    files::read(path)
}

/// What is to be packed.
enum Input {
    Model(Vec<u8>),
    GeneratedModel(fn() -> (Model, Options)),
    Map(Vec<u8>, Assets),
}

/// A scene's bytes, and a line or two about it.
struct Output {
    file: Vec<u8>,
    summary: String,
}

fn read_input(args: &Args) -> Result<Input> {
    let input = match args.model.to_str().and_then(roms::World::of_demo).map(|world| world.source) {
        Some(roms::Source::Model(generate)) => Input::GeneratedModel(generate),
        Some(roms::Source::Map(generate)) => {
            let (map, assets) = generate();
            Input::Map(map, assets)
        }
        None if files::has_extension(&args.model, &["bsp", "pk3"]) => {
            let (map, assets) = map::open(&args.model, &args.assets)?;
            Input::Map(map, assets)
        }
        None => Input::Model(files::read(&args.model)?),
    };
    if let Input::Map(..) = input {
        let has_model_option = args.hexagons.is_some()
            || args.rail.is_some()
            || args.normals
            || args.no_mipmaps
            || args.no_animations
            || args.sorted;
        ensure!(
            !has_model_option,
            "--hexagons, --rail, --sorted, --normals, --no-mipmaps and --no-animations are for models, not for maps"
        );
    } else {
        ensure!(args.assets.is_empty(), "--assets is for Quake 3 maps; a model names its own files");
    }
    Ok(input)
}

fn pack(args: &Args, input: &mut Input, cut: Option<Cut>, notes: &mut Notes) -> Result<Output> {
    let options = |cut| Options { cut, texture_size: args.texture_size, normals: args.normals };
    let mut extras = Extras::default();
    extras.sorted = args.sorted;
    let file = match input {
        Input::Map(map, assets) => {
            let level = quake::pack(map, assets, args.texture_size, notes)?;
            return Ok(Output { summary: map::summary(&level)?, file: level.file });
        }
        Input::GeneratedModel(generate) => {
            // As the demo gets it, which is with no mipmaps.
            let (model, own) = generate();
            scene_pack::pack_with(model, &options(cut.unwrap_or(own.cut)), &extras, notes)?
        }
        Input::Model(source) => {
            extras.mipmaps = !args.no_mipmaps;
            let model = if cut.is_some() || args.sorted || args.no_animations {
                scene_pack::import(&args.model, source, &read_named, notes)?
            } else {
                let (model, motion) = scene_pack::import_animated(&args.model, source, &read_named, notes)?;
                extras.motion = motion;
                model
            };
            scene_pack::pack_with(model, &options(cut.unwrap_or_default()), &extras, notes)?
        }
    };
    Ok(Output { summary: summary(&file)?, file })
}

pub fn execute(args: Args) -> Result<ExitCode> {
    files::check_outputs([&args.output])?;
    let mut input = read_input(&args)?;
    let rail =
        args.rail.as_deref().map(|path| files::read_text(path).map(|text| (path, text))).transpose()?;

    let mut notes = Notes::new();
    let rail =
        rail.map(|(path, text)| Rail::parse(&text).with_context(|| path.display().to_string())).transpose();
    let packed = rail.and_then(|rail| {
        let cut = rail.map(Cut::Rail).or(args.hexagons.map(Cut::Hexagons));
        pack(&args, &mut input, cut, &mut notes).with_context(|| args.model.display().to_string())
    });
    if let Input::Map(_, assets) = &input {
        xgkick_io::inputs::note(assets.opened())?;
    }
    // A texture that cannot be read is only left out, so its clash with the output would pass for a note.
    xgkick_io::inputs::protect(&args.output)?;
    notes.iter().for_each(|note| terminal::say(&format!("{}: note: {note}", args.model.display())));
    match packed {
        Ok(Output { file, summary }) => {
            files::write(&args.output, &file)?;
            files::print(&format!("{}: {summary}\n", args.output.display()))?;
            Ok(ExitCode::SUCCESS)
        }
        Err(error) => {
            terminal::say(&format!("{error:#}"));
            Ok(ExitCode::FAILURE)
        }
    }
}

fn summary(file: &[u8]) -> Result<String> {
    let block: Vec<_> = file[..Common::size(file)?].as_chunks().0.iter().copied().map(Quadword).collect();
    let common = Common::find(&block)?;
    let counts = [
        (common.header.triangles as usize, "triangle", "triangles"),
        (common.materials.len(), "material", "materials"),
        (common.atlases.len(), "atlas", "atlases"),
        (common.joints.len().saturating_sub(1), "joint", "joints"),
        (Motion::find(&common)?.map_or(0, |motion| motion.animations.len()), "animation", "animations"),
        (if common.header.hexagon_radius == 0.0 { 0 } else { common.pieces.len() }, "hexagon", "hexagons"),
        (common.stretches(), "stretch of rail", "stretches of rail"),
    ];
    let counted = |&(count, one, many): &(usize, &str, &str)| {
        format!("{count} {}, ", if count == 1 { one } else { many })
    };
    let parts: String = counts.iter().filter(|(count, ..)| *count > 0).map(counted).collect();
    Ok(format!("{parts}{} KB; positions are rounded to {}", file.len().div_ceil(1024), common.header.step))
}
