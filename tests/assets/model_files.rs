//! Writes glTF files.

use serde_json::{Value, json};

pub struct Gltf {
    pub json: Value,
    bytes: Vec<u8>,
}

impl Gltf {
    /// A square from -1 to 1 that faces +z, with a whole texture upright on it, and material 0.
    pub fn square() -> Gltf {
        let json = json!({
            "asset": { "version": "2.0" },
            "scene": 0,
            "scenes": [{ "nodes": [0] }],
            "nodes": [{ "mesh": 0 }],
            "materials": [{}],
            "accessors": [],
            "bufferViews": [],
        });
        let mut file = Gltf { json, bytes: Vec::new() };
        let positions =
            file.floats("VEC3", &[-1.0, -1.0, 0.0, 1.0, -1.0, 0.0, 1.0, 1.0, 0.0, -1.0, 1.0, 0.0]);
        let uvs = file.floats("VEC2", &[0.0, 1.0, 1.0, 1.0, 1.0, 0.0, 0.0, 0.0]);
        let indices = file.accessor("SCALAR", 5121, 6, &[0, 1, 2, 0, 2, 3]);
        let attributes = json!({ "POSITION": positions, "TEXCOORD_0": uvs });
        file.json["meshes"] =
            json!([{ "primitives": [{ "attributes": attributes, "indices": indices, "material": 0 }] }]);
        file
    }

    /// The square, with this PNG inside the file, unfiltered.
    pub fn textured(png: &[u8]) -> Gltf {
        let mut file = Gltf::square();
        file.json["images"] = json!([{ "bufferView": file.view(png), "mimeType": "image/png" }]);
        file.json["samplers"] = json!([{ "magFilter": 9728 }]);
        file.json["textures"] = json!([{ "source": 0, "sampler": 0 }]);
        file.base()["baseColorTexture"] = json!({ "index": 0 });
        file
    }

    pub fn primitive(&mut self) -> &mut Value {
        &mut self.json["meshes"][0]["primitives"][0]
    }

    pub fn base(&mut self) -> &mut Value {
        &mut self.json["materials"][0]["pbrMetallicRoughness"]
    }

    pub fn push(&mut self, list: &str, item: Value) -> usize {
        let list = self.json[list].as_array_mut().unwrap();
        list.push(item);
        list.len() - 1
    }

    fn view(&mut self, bytes: &[u8]) -> usize {
        let view = json!({ "buffer": 0, "byteOffset": self.bytes.len(), "byteLength": bytes.len() });
        self.bytes.extend(bytes);
        self.bytes.resize(self.bytes.len().next_multiple_of(4), 0);
        self.json["buffers"] = json!([{ "byteLength": self.bytes.len() }]);
        self.push("bufferViews", view)
    }

    pub fn accessor(&mut self, kind: &str, component: u32, count: usize, bytes: &[u8]) -> Value {
        let view = self.view(bytes);
        self.push(
            "accessors",
            json!({ "bufferView": view, "componentType": component, "count": count, "type": kind }),
        )
        .into()
    }

    /// Whole numbers that stand for fractions of their largest.
    pub fn fractions(&mut self, kind: &str, component: u32, count: usize, bytes: &[u8]) -> Value {
        let accessor = self.accessor(kind, component, count, bytes);
        self.json["accessors"][accessor.as_u64().unwrap() as usize]["normalized"] = true.into();
        accessor
    }

    pub fn floats(&mut self, kind: &str, numbers: &[f32]) -> Value {
        let width = if kind == "MAT4" { 16 } else { kind[3..].parse().unwrap() };
        self.accessor(kind, 5126, numbers.len() / width, bytemuck::cast_slice(numbers))
    }

    pub fn glb(&self) -> Vec<u8> {
        let header = gltf::binary::Header { magic: *b"glTF", version: 2, length: 0 };
        let (json, bin) = (self.json.to_string().into_bytes().into(), Some(self.bytes.as_slice().into()));
        gltf::Glb { header, json, bin }.to_vec().unwrap()
    }
}

/// The same square as an OBJ, in the material `paint` of `a.mtl`.
pub const OBJ_SQUARE: &str = "mtllib a.mtl\nv -1 -1 0\nv 1 -1 0\nv 1 1 0\nv -1 1 0
vt 0 0\nvt 1 0\nvt 1 1\nvt 0 1\nusemtl paint\nf 1/1 2/2 3/3 4/4\n";
