//! `fx.image`, `fx.text`, and the images that they give.

use std::sync::Arc;

use glam::vec2;
use mlua::{IntoLua, Lua, MetaMethod, Table, UserData, UserDataFields, UserDataMethods, Value};

use super::assets::{collect_if_due, draws, image};
use super::{
    Record, as_handle, as_number, flag, function, key_name, number_where, one_of, text, vector_value, wrong,
};
use crate::assets::{
    Edge, Filter, Font, Image, MAX_FONT_BYTES, MAX_IMAGE_SIDE, Sampling, TextStyle, Texture,
};
use crate::error::{Fault, Result, unknown_name};
use crate::script::host::Host;

const METHODS: &str = "image methods";
const MEMBERS: [&str; 7] = ["width", "height", "coverage", "filter", "wrap", "at", "sample"];
pub(super) const FILTERS: [(&str, Filter); 2] = [("linear", Filter::Linear), ("nearest", Filter::Nearest)];

pub struct ImageHandle(pub Texture);

impl UserData for ImageHandle {
    fn add_fields<F: UserDataFields<Self>>(fields: &mut F) {
        fields.add_meta_field(MetaMethod::Type, "image");
    }

    fn add_methods<M: UserDataMethods<Self>>(methods: &mut M) {
        methods.add_meta_method(MetaMethod::Index, |lua, this, key: Value| {
            let Texture { image, sampling } = &this.0;
            match key_name(&key).as_str() {
                "width" => Ok(Value::Number(image.size()[0].into())),
                "height" => Ok(Value::Number(image.size()[1].into())),
                "coverage" => Ok(Value::Number(image.coverage())),
                "filter" => FILTERS[sampling.filter as usize].0.into_lua(lua),
                "wrap" => Ok(Value::Boolean(sampling.edges[0] == Edge::Repeat)),
                name if MEMBERS.contains(&name) => lua.named_registry_value::<Table>(METHODS)?.raw_get(name),
                name => Err(Fault::script(unknown_name("image field or method", name, MEMBERS)).into()),
            }
        });
        methods.add_meta_function(MetaMethod::NewIndex, |_, _: (Value, Value, Value)| {
            Err::<(), _>(Fault::script("an image is read-only").into())
        });
    }
}

pub fn as_texture(value: &Value) -> Option<Texture> {
    Some(as_handle::<ImageHandle>(value)?.0.clone())
}

/// An image, or the path of one.
pub(super) fn texture(host: &Host, name: &str, value: &Value) -> Result<Texture> {
    match as_texture(value) {
        Some(texture) => Ok(texture),
        None if value.is_string() => {
            Ok(Texture { image: image(host, &text(name, value)?)?, sampling: Sampling::default() })
        }
        None => Err(wrong(name, "an image, or its path as a string", value)),
    }
}

fn load(lua: &Lua, host: &Host, (source, given): (Value, Value)) -> Result<ImageHandle> {
    let record = Record::options(lua, host, "fx.image", given, &["filter", "wrap"])?;
    let filter = record.get("filter", |name, value| one_of(name, value, &FILTERS))?;
    let edges = record.get("wrap", flag)?.map(|wraps| [if wraps { Edge::Repeat } else { Edge::Clamp }; 2]);
    let Texture { image, sampling } = texture(host, "what fx.image is given", &source)?;
    let sampling =
        Sampling { filter: filter.unwrap_or(sampling.filter), edges: edges.unwrap_or(sampling.edges) };
    Ok(ImageHandle(Texture { image, sampling }))
}

fn write(lua: &Lua, host: &Host, (words, given): (Value, Value)) -> Result<ImageHandle> {
    let words = match as_number(&words) {
        Some(_) => lua.coerce_string(words)?.map_or(Value::Nil, Value::String),
        None => words,
    };
    if words.as_string().is_some_and(|words| words.to_str().is_err()) {
        return Err(Fault::script("the text is not UTF-8; to cut a string between letters, use utf8.offset"));
    }
    let words = text("the text", &words)?;
    let record = Record::options(lua, host, "fx.text", given, &["font", "height", "align"])?;
    let height = record.get("height", |name, value| {
        let range = 1.0..=f64::from(MAX_IMAGE_SIDE);
        number_where(name, value, "from 1 to 8,192 pixels", |height| range.contains(&height))
    })?;
    let aligns = [("left", 0.0), ("center", 0.5), ("right", 1.0)];
    let indent = record.get("align", |name, value| one_of(name, value, &aligns))?;
    let style = TextStyle { line_height: height.unwrap_or(128.0) as u32, indent: indent.unwrap_or(0.5) };
    let file = record.get("font", |name, value| {
        let path = host.files.resolve(text(name, value)?);
        Ok((host.files.read(&path, MAX_FONT_BYTES)?, path.display().to_string()))
    })?;
    let (bytes, name) =
        file.as_ref().map_or((Font::default_bytes(), "DejaVu Sans Bold"), |(bytes, name)| (bytes, name));
    let font = Font::new(bytes, name).map_err(|fault| record.blame("font", fault))?;
    let (image, missing) = Image::of_text(&words, &font, style, &host.budget, host.deadline())?;
    host.warn(|| Some(record.place.blame(Fault::script(lacking(name, &missing)?))));
    collect_if_due(lua, host, image.bytes())?;
    Ok(ImageHandle(Texture { image: Arc::new(image), sampling: Sampling::default() }))
}

fn lacking(font: &str, missing: &[char]) -> Option<String> {
    let (first, others) = missing.split_first()?;
    let others = if others.is_empty() { String::new() } else { format!(" and {} more", others.len()) };
    let code = u32::from(*first);
    Some(format!(
        "the font {font} has no glyph for {first:?} (U+{code:04X}){others}; give fx.text another font"
    ))
}

pub(super) fn install(lua: &Lua, fx: &Table, helpers: &Table) -> mlua::Result<()> {
    function(lua, fx, "image", load)?;
    function(lua, fx, "text", write)?;

    let methods = lua.create_table()?;
    let this = |value: &Value| {
        as_texture(value).ok_or_else(|| wrong("what comes before the colon", "an image", value))
    };
    function(lua, &methods, "at", move |_, _, (image, u, v): (Value, Value, Value)| {
        let (texture, number) =
            (this(&image)?, |name, value| number_where(name, value, "a number", |_| true));
        let color = texture.at(vec2(number("u", &u)? as f32, number("v", &v)? as f32));
        Ok((vector_value(color.truncate()), f64::from(color.w)))
    })?;
    function(lua, &methods, "sample", move |_, _, image: Value| {
        let (point, color) = this(&image)?
            .image
            .sample(draws())
            .ok_or_else(|| Fault::script("the image is wholly clear, so it has no point to give"))?;
        Ok((vector_value(point.extend(0.0)), vector_value(color)))
    })?;
    helpers.set("image", &methods)?;
    lua.set_named_registry_value(METHODS, methods)
}
