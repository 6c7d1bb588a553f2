//! Finds a parameter in its script, and the edits that give it a new default.

use super::editor::{Editor, Fields, Obstacle, Rewritten, quote_in};
use super::keys::rewrite_curve;
use super::literal;
use crate::effect::{Parameter, Value};
use crate::syntax::{Edit, Lexed, Phrase};

/// What is written for the parameter, in the table that its call of `fx.params` was given.
fn find<'a>(lexed: &'a Lexed<'_>, parameter: &Parameter) -> Option<Phrase<'a>> {
    let tables = lexed.tables_passed_at(parameter.declaration.line);
    let mut found: Vec<_> = tables
        .filter_map(|(callee, table)| Some((callee, Fields::of(table).ok()?.find(&parameter.name)?)))
        .collect();
    if found.len() > 1 {
        found.retain(|(callee, _)| *callee == "params");
    }
    <[_; 1]>::try_from(found).ok().map(|[(_, only)]| only)
}

pub(super) fn edits_for(lexed: &Lexed<'_>, parameter: &Parameter) -> Rewritten<Vec<Edit>> {
    let (written, mut editor) = (find(lexed, parameter).ok_or(Obstacle::NotFound)?, Editor::default());
    let details = Fields::of(written);
    let default =
        || details.as_ref().map_or(Ok(written), |details| details.exactly().map(|[default]| default));
    match (&parameter.default, &parameter.value) {
        (&Value::Number(old), &Value::Number(new)) => editor.number(default()?, old, new)?,
        (&Value::Bool(old), &Value::Bool(new)) => editor.flag(default()?, old, new)?,
        (&Value::Vector(old), &Value::Vector(new)) => editor.vector(default()?, old, new)?,
        (&Value::Color(old), &Value::Color(new)) => editor.hex(default()?, old, new)?,
        (Value::Text(old), Value::Text(new)) => {
            let phrase = default()?;
            editor.change(
                phrase,
                phrase.string().as_ref(),
                [old, new],
                literal::string(new, quote_in(phrase)),
            )?
        }
        (&Value::Bright(old, old_intensity), &Value::Bright(new, new_intensity)) => {
            editor.hex(default()?, old, new)?;
            editor.single(details?.named("intensity")?, old_intensity, new_intensity)?
        }
        (&Value::Range(old_low, old_high), &Value::Range(new_low, new_high)) => {
            let [low, high] = Fields::of(details?.named("range")?)?.exactly()?;
            editor.number(low, old_low, new_low)?;
            editor.number(high, old_high, new_high)?
        }
        (Value::Curve(old), Value::Curve(new)) => rewrite_curve(&mut editor, default()?, old, new)?,
        _ => return Err(Obstacle::computed(written)),
    }
    Ok(editor.edits)
}
