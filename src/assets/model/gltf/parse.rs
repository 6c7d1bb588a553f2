//! Parses a file. The gltf crate insists on some fields that the specification makes optional, and
//! on parts that a shape does not need, so the JSON is tidied before the crate sees it.

use std::borrow::Cow;

use gltf::json::validation::{Error, Validate};
use gltf::{Document, Glb};
use serde_json::{Map, Value, json};

use crate::assets::model::file::damaged;
use crate::error::Result;
use crate::limits::{Budget, Lease};

const GLB_HEADER_BYTES: u32 = 12;
/// What the JSON's tree and then the document hold for each value, at about the most.
const BYTES_PER_VALUE: usize = 200;
const SHAPE: [&str; 9] =
    ["asset", "scene", "scenes", "nodes", "meshes", "skins", "accessors", "bufferViews", "buffers"];
/// Extensions with one of these in their names are understood, or leave the shape as it is.
const HARMLESS: [&str; 9] = [
    "material",
    "texture",
    "light",
    "animation",
    "xmp",
    "KHR_interactivity",
    "KHR_node_",
    "KHR_mesh_quantization",
    "EXT_mesh_gpu_instancing",
];

pub(super) struct Parsed {
    /// What gives the shape, validated.
    pub document: Document,
    pub blob: Option<Vec<u8>>,
    /// The file's other fields, unchecked.
    pub rest: Value,
    /// For each node, and null for none.
    pub node_extensions: Vec<Value>,
    /// For each primitive of each mesh, and null for none.
    pub materials: Vec<Vec<Value>>,
    _lease: Lease,
}

/// `painted` keeps the attributes that only materials need.
pub(super) fn parse(bytes: &[u8], painted: bool, budget: &Budget) -> Result<Parsed> {
    let (text, blob) = split(bytes)?;
    let values = memchr::memchr3_iter(b',', b'[', b'{', &text).count();
    let lease = budget.lease(values * BYTES_PER_VALUE, "reading it")?;
    let mut rest: Map<String, Value> = serde_json::from_slice(&text).map_err(damaged)?;
    let mut shape: Value = SHAPE.iter().filter_map(|name| rest.remove_entry(*name)).collect();
    let rest = Value::Object(rest);
    let mut required = rest["extensionsRequired"].as_array().into_iter().flatten().filter_map(Value::as_str);
    if let Some(name) = required.find(|name| !HARMLESS.iter().any(|part| name.contains(part))) {
        return Err(needs(name));
    }

    for scene in objects(shape.get_mut("scenes")) {
        scene.entry("nodes").or_insert(json!([]));
    }
    let node_extensions = objects(shape.get_mut("nodes")).map(|node| {
        node.remove("camera");
        node.remove("extensions").unwrap_or_default()
    });
    let node_extensions = node_extensions.collect();
    let has_data: Vec<bool> = objects(shape.get_mut("accessors"))
        .map(|accessor| accessor.contains_key("bufferView") || accessor.contains_key("sparse"))
        .collect();
    let materials = objects(shape.get_mut("meshes")).map(|mesh| {
        objects(mesh.get_mut("primitives")).map(|primitive| tidy(primitive, painted, &has_data)).collect()
    });
    let materials = materials.collect::<Result<_>>()?;

    let root: gltf::json::Root = serde_json::from_value(shape).map_err(damaged)?;
    let mut errors = Vec::new();
    root.validate(&root, gltf::json::Path::new, &mut |path, error| {
        // That is a primitive with no positions, an accessor with no data, or bounds that we do not use.
        if error != Error::Missing {
            errors.push((path(), error));
        }
    });
    if !errors.is_empty() {
        errors.truncate(3);
        return Err(damaged(gltf::Error::Validation(errors)));
    }
    let document = Document::from_json_without_validation(root);
    Ok(Parsed { document, blob, rest, node_extensions, materials, _lease: lease })
}

fn needs(extension: &str) -> crate::error::Fault {
    damaged(format!("it needs the extension {extension:.60}; export it without compression"))
}

/// The JSON, and a GLB's buffer.
type Chunks<'a> = (Cow<'a, [u8]>, Option<Vec<u8>>);

fn split(bytes: &[u8]) -> Result<Chunks<'_>> {
    let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes);
    if !bytes.starts_with(b"glTF") {
        return Ok((bytes.into(), None));
    }
    if let Some(&[.., a, b, c, d]) = bytes.first_chunk::<12>()
        && u32::from_le_bytes([a, b, c, d]) < GLB_HEADER_BYTES
    {
        return Err(damaged("its header gives an impossible length"));
    }
    let Glb { json, bin, .. } = Glb::from_slice(bytes).map_err(damaged)?;
    Ok((json, bin.map(Cow::into_owned)))
}

fn objects(list: Option<&mut Value>) -> impl Iterator<Item = &mut Map<String, Value>> {
    list.and_then(Value::as_array_mut).into_iter().flatten().filter_map(Value::as_object_mut)
}

/// Leaves a primitive only the attributes that will be read, and takes its material.
fn tidy(primitive: &mut Map<String, Value>, painted: bool, has_data: &[bool]) -> Result<Value> {
    const DRACO: &str = "KHR_draco_mesh_compression";
    let is_compressed =
        primitive.remove("extensions").is_some_and(|extensions| extensions.get(DRACO).is_some());
    if let Some(Value::Object(attributes)) = primitive.get_mut("attributes") {
        attributes.retain(|name, _| match name.split_once('_') {
            None => name == "POSITION" || name == "NORMAL",
            Some(("JOINTS" | "WEIGHTS", set)) => set.parse::<u32>().is_ok(),
            Some(("TEXCOORD" | "COLOR", set)) => painted && set.parse::<u32>().is_ok(),
            Some(_) => false,
        });
        for accessor in attributes.values() {
            match accessor.as_u64().and_then(|index| has_data.get(usize::try_from(index).ok()?)) {
                None => return Err(damaged("a mesh uses an accessor that does not exist")),
                Some(false) if is_compressed => return Err(needs(DRACO)),
                Some(_) => {}
            }
        }
    }
    Ok(primitive.remove("material").unwrap_or_default())
}
