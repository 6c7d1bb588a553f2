//! Notes what may be a mistake. It is judged once the script has loaded.

use super::Lowering;
use crate::syntax::{Doubt, Expression, ExpressionKind as E};

/// No colour glows so brightly: as sRGB, this is hundreds of times white.
const LEAST_BYTE: u8 = 16;

/// The name of a global or of its field, such as `force.drag`.
fn global_path(expression: &Expression) -> Option<String> {
    match &expression.kind {
        E::Global(name) => Some(name.to_string()),
        E::Index(parts) if let (E::Global(table), E::Text(name)) = (&parts[0].kind, &parts[1].kind) => {
            Some(format!("{table}.{name}"))
        }
        _ => None,
    }
}

fn byte(expression: &Expression) -> Option<u8> {
    let E::Number(number) = expression.kind else { return None };
    Some(number as u8).filter(|&byte| f64::from(byte) == number)
}

impl Lowering {
    pub(super) fn doubt_statement(&mut self, call: &Expression) {
        if let E::Call(function, _) = &call.kind {
            self.tree.doubts.extend(global_path(function).map(|path| (call.line, Doubt::BareCall(path))));
        }
    }

    pub(super) fn doubt_arguments(&mut self, call: &Expression) {
        let E::Call(function, arguments) = &call.kind else { return };
        let doubt = match (global_path(function).as_deref(), &arguments[..]) {
            (Some("fx.on"), [Expression { kind: E::Text(name), .. }, ..]) => Doubt::Event(name.clone()),
            (Some("rgb"), [red, green, blue])
                if let [Some(red), Some(green), Some(blue)] = [red, green, blue].map(byte)
                    && red.max(green).max(blue) >= LEAST_BYTE =>
            {
                Doubt::ByteColor([red, green, blue])
            }
            _ => return,
        };
        self.tree.doubts.push((call.line, doubt));
    }

    pub(super) fn doubt_field(&mut self, key: Option<&Expression>, value: &Expression) {
        if let (Some(E::Text(field)), E::Global(global)) = (key.map(|key| &key.kind), &value.kind) {
            let doubt = Doubt::GlobalField { field: field.clone(), global: global.clone() };
            self.tree.doubts.push((value.line, doubt));
        }
    }

    pub(super) fn note_globals_assigned(&mut self, targets: &[Expression]) {
        self.assigned_globals.extend(targets.iter().filter_map(global_path));
    }

    /// A global that the file assigns may be anything by the time that it is used.
    pub(super) fn drop_doubts_of_assigned_globals(&mut self) {
        self.tree.doubts.retain(|(_, doubt)| {
            !self.assigned_globals.contains(match doubt {
                Doubt::BareCall(path) => path.as_str(),
                Doubt::GlobalField { global, .. } => global,
                Doubt::ByteColor(_) => "rgb",
                Doubt::Event(_) => "fx",
            })
        });
    }
}
