//! Reduces glTF's materials to a colour and one texture.

use std::collections::BTreeMap;

use ::gltf::json::material::AlphaMode;
use ::gltf::json::texture::{Info, WrappingMode};
use ::gltf::json::validation::Checked::Valid;
use ::gltf::json::{self, Index};
use anyhow::{Context, Result, bail};
use glam::{Affine2, Vec3, Vec4};
use scene_format::Style;

use super::accessor::Document;
use super::{Notes, image};
use crate::{Image, Material, Model};

/// What a material does to its vertices.
#[derive(Clone, Copy)]
pub struct Surface {
    pub material: usize,
    /// In linear light.
    pub color: Vec4,
    pub glow: f32,
    pub is_opaque: bool,
    pub texture_set: u32,
    pub texture_matrix: Affine2,
}

/// The model's images, by glTF's number and whether their alpha is ignored.
#[derive(Default)]
pub struct Surfaces(BTreeMap<(usize, bool), Option<usize>>);

impl Surfaces {
    pub fn add(
        &mut self,
        document: &Document,
        index: Option<Index<json::Material>>,
        model: &mut Model,
        notes: &mut Notes,
    ) -> Result<Surface> {
        let plain = json::Material::default();
        let source = index.map_or(Ok(&plain), |index| document.get("material", index))?;
        let (metal, extensions) = (&source.pbr_metallic_roughness, source.extensions.as_ref());
        let (color, texture) = match extensions.and_then(|all| all.pbr_specular_glossiness.as_ref()) {
            Some(glossy) => (glossy.diffuse_factor.0, &glossy.diffuse_texture),
            None => (metal.base_color_factor.0, &metal.base_color_texture),
        };
        // A sign or a screen is black, and shows only what it emits.
        let only_emits = color[..3] == [0.0; 3] && source.emissive_texture.is_some();
        let texture = if only_emits { &source.emissive_texture } else { texture };
        let others = [
            source.normal_texture.is_some(),
            source.occlusion_texture.is_some(),
            source.emissive_texture.is_some(),
        ];
        if others.contains(&true) || metal.metallic_roughness_texture.is_some() {
            notes.insert("a material keeps one texture, its colour; other maps are left out".into());
        }
        let emitted =
            Vec3::from(source.emissive_factor.0) * f32::from(only_emits || source.emissive_texture.is_none());
        let is_unlit = extensions.is_some_and(|all| all.unlit.is_some());

        let mut material = Material::PLAIN;
        material.style.set(Style::TWO_SIDED, source.double_sided);
        material.style.set(Style::BLENDED, source.alpha_mode == Valid(AlphaMode::Blend));
        if source.alpha_mode == Valid(AlphaMode::Mask) {
            material.cutoff = (source.alpha_cutoff.unwrap_or_default().0 * 255.0) as u8;
        }
        let mut surface = Surface {
            material: model.materials.len(),
            color: Vec4::from(color).max(emitted.extend(0.0)),
            glow: if is_unlit { 1.0 } else { emitted.max_element() },
            is_opaque: !material.style.contains(Style::BLENDED) && material.cutoff == 0,
            texture_set: 0,
            texture_matrix: Affine2::IDENTITY,
        };
        if let Some(info) = texture {
            let texture = document.get("texture", info.index)?;
            place_texture(&mut surface, info);
            material.image = self.image(document, texture.source, surface.is_opaque, model, notes);
            if let Some(sampler) = texture.sampler {
                let sampler = document.get("sampler", sampler)?;
                for (wrap, clamp) in [(sampler.wrap_s, Style::CLAMP_S), (sampler.wrap_t, Style::CLAMP_T)] {
                    material.style.set(clamp, wrap == Valid(WrappingMode::ClampToEdge));
                    if wrap == Valid(WrappingMode::MirroredRepeat) {
                        notes.insert("mirrored textures repeat unmirrored".into());
                    }
                }
            }
        }
        model.materials.push(material);
        Ok(surface)
    }

    fn image(
        &mut self,
        document: &Document,
        index: Index<json::Image>,
        is_opaque: bool,
        model: &mut Model,
        notes: &mut Notes,
    ) -> Option<usize> {
        *self.0.entry((index.value(), is_opaque)).or_insert_with(|| {
            let image = decode(document, index);
            let mut image =
                image.map_err(|error| notes.insert(format!("a texture is left out: {error:#}"))).ok()?;
            image.texels.iter_mut().filter(|_| is_opaque).for_each(|texel| texel[3] = u8::MAX);
            model.images.push(image);
            Some(model.images.len() - 1)
        })
    }
}

fn place_texture(surface: &mut Surface, info: &Info) {
    surface.texture_set = info.tex_coord;
    if let Some(moved) = info.extensions.as_ref().and_then(|all| all.texture_transform.as_ref()) {
        surface.texture_set = moved.tex_coord.unwrap_or(info.tex_coord);
        surface.texture_matrix = Affine2::from_scale_angle_translation(
            moved.scale.0.into(),
            -moved.rotation.0,
            moved.offset.0.into(),
        );
    }
}

fn decode(document: &Document, index: Index<json::Image>) -> Result<Image> {
    let source = document.root.get(index).context("it has no PNG or JPEG image")?;
    let image = || match (&source.uri, source.buffer_view) {
        (Some(uri), _) => image::decode(&document.fetch(uri)?),
        (_, Some(view)) => image::decode(document.view(view)?.0),
        _ => bail!("it has no data"),
    };
    image().with_context(|| format!("image {index}"))
}
