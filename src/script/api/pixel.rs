//! The field `pixel`.

use mlua::{Lua, Value};

use super::functions::{place_of, refuse_maker};
use super::{Record, check_limit, list, reveal, wrong};
use crate::effect::PixelId;
use crate::error::Result;
use crate::script::state::PixelFunctions;

const MAX_ITEMS: usize = 64;
const MAX_PIXELS: usize = 100_000;

/// `None` if it lists no function.
pub(super) fn read_pixel(lua: &Lua, record: &Record<'_>, value: &Value) -> Result<Option<PixelId>> {
    let (mut functions, mut waiting, mut items) = (PixelFunctions::new(), vec![value.clone()], 0);
    while let Some(value) = waiting.pop() {
        match &value {
            Value::Function(function) => {
                refuse_maker(record.host, function)?;
                functions.push((function.clone(), place_of(lua, record.host, function, &record.place)));
            }
            Value::Table(_) => {
                reveal(record.host, &value)?;
                let listed = list("pixel", &value)?;
                items += listed.len();
                check_limit("items in the list of one pixel", items, MAX_ITEMS)?;
                waiting.extend(listed.into_iter().rev());
            }
            // `condition and look` leaves this where the look is not wanted.
            Value::Boolean(false) => {}
            _ => return Err(wrong("pixel", "a function(p, f) or a list of them", &value)),
        }
    }
    if functions.is_empty() {
        return Ok(None);
    }
    let pixels = &mut record.host.state().pixels;
    check_limit("looks with a pixel", pixels.len() + 1, MAX_PIXELS)?;
    pixels.push(functions);
    Ok(Some(PixelId(pixels.len() - 1)))
}
