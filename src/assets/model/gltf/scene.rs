//! Which meshes a file's scene shows, and where.

use glam::{Affine3A, Mat4, Quat, Vec4};
use gltf::{Accessor, Node};

use super::accessors::Buffers;
use super::parse::Parsed;
use crate::assets::model::file::damaged;
use crate::error::Result;

/// One use of a mesh.
pub(super) struct Placement<'a> {
    pub mesh: gltf::Mesh<'a>,
    /// A file with no scene shows its meshes as they are.
    pub node: Option<Node<'a>>,
    /// The accessors of `EXT_mesh_gpu_instancing`, by name.
    instancing: Vec<(&'a str, Accessor<'a>)>,
}

/// Each node's place in the world. Joints need not be in the scene that is shown.
pub(super) fn world_transforms(parsed: &Parsed) -> Vec<Affine3A> {
    let nodes: Vec<Node> = parsed.document.nodes().collect();
    let mut is_child = vec![false; nodes.len()];
    nodes.iter().flat_map(Node::children).for_each(|child| is_child[child.index()] = true);
    let mut worlds = vec![None; nodes.len()];
    let roots = nodes.into_iter().filter(|node| !is_child[node.index()]);
    let mut pending: Vec<_> = roots.map(|node| (node, Affine3A::IDENTITY)).collect();
    while let Some((node, parent)) = pending.pop() {
        if worlds[node.index()].is_none() {
            let world = *worlds[node.index()].insert(parent * local_transform(&node));
            pending.extend(node.children().map(|child| (child, world)));
        }
    }
    worlds.into_iter().map(Option::unwrap_or_default).collect()
}

fn local_transform(node: &Node) -> Affine3A {
    Affine3A::from_mat4(Mat4::from_cols_array_2d(&node.transform().matrix()))
}

/// The meshes of the file's scene or, if that is empty, of the first that is not; each with its node's place.
pub(super) fn placements(parsed: &Parsed) -> Result<Vec<(Placement<'_>, Affine3A)>> {
    let document = &parsed.document;
    let mut scenes = document.default_scene().into_iter().chain(document.scenes());
    let Some(scene) = scenes.find(|scene| scene.nodes().len() > 0) else {
        let bare = |mesh| (Placement { mesh, node: None, instancing: Vec::new() }, Affine3A::IDENTITY);
        return Ok(document.meshes().map(bare).collect());
    };
    let mut pending: Vec<(Node, Affine3A)> = scene.nodes().map(|node| (node, Affine3A::IDENTITY)).collect();
    let mut seen = vec![false; document.nodes().len()];
    let mut placed = Vec::new();
    let mut next = 0;
    while let Some((node, parent)) = pending.get(next).cloned() {
        next += 1;
        let index = node.index();
        if std::mem::replace(&mut seen[index], true) {
            return Err(damaged(format!("node {index} appears twice in the scene")));
        }
        let extensions = parsed.node_extensions.get(index).unwrap_or_default();
        if extensions["KHR_node_visibility"]["visible"] == false {
            continue;
        }
        let world = parent * local_transform(&node);
        pending.extend(node.children().map(|child| (child, world)));
        let Some(mesh) = node.mesh() else { continue };
        let attributes =
            extensions["EXT_mesh_gpu_instancing"]["attributes"].as_object().into_iter().flatten();
        let instancing = attributes.map(|(name, accessor)| {
            let accessor = accessor.as_u64().and_then(|at| document.accessors().nth(at as usize));
            let missing = || damaged(format!("node {index}'s instances use an accessor that does not exist"));
            Ok((name.as_str(), accessor.ok_or_else(missing)?))
        });
        placed.push((
            Placement { mesh, node: Some(node), instancing: instancing.collect::<Result<_>>()? },
            world,
        ));
    }
    Ok(placed)
}

impl Placement<'_> {
    pub fn instance_count(&self) -> usize {
        self.instancing.iter().map(|(_, accessor)| accessor.count()).max().unwrap_or(1)
    }

    /// Each instance's place within the node, and its tint if the model is `painted`.
    pub fn instances(
        &self,
        buffers: &Buffers,
        painted: bool,
    ) -> Result<impl Iterator<Item = (Affine3A, Vec4)>> {
        let count = self.instance_count();
        let named = |name: &str| self.instancing.iter().find(|it| it.0 == name).map(|it| it.1.clone());
        let vectors = |name| named(name).map(|accessor| buffers.attribute::<3>(&accessor, count)).transpose();
        let (translations, scales) = (vectors("TRANSLATION")?, vectors("SCALE")?);
        let rotations =
            named("ROTATION").map(|accessor| buffers.attribute::<4>(&accessor, count)).transpose()?;
        let tints = buffers.colors(named("_COLOR_0").filter(|_| painted), count)?;
        Ok((0..count).map(move |at| {
            let rotation = rotations.as_ref().and_then(|all| Vec4::from(all[at]).try_normalize());
            let transform = Affine3A::from_scale_rotation_translation(
                scales.as_ref().map_or([1.0; 3], |all| all[at]).into(),
                rotation.map_or(Quat::IDENTITY, Quat::from_vec4),
                translations.as_ref().map_or([0.0; 3], |all| all[at]).into(),
            );
            (transform, tints[at].into())
        }))
    }
}
