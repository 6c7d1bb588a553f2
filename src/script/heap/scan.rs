//! Tells the compiler what its gathers would find at present.

use super::gather::{field, kind_of};
use super::object::{Item, Object, Table};
use crate::compile::{Scan, Selector};
use crate::kernel::Kind;

fn note(scan: &mut Scan, (kind, item): (Kind, Item<'_>)) {
    scan.kinds.add(kind);
    if let (Kind::Table | Kind::Text | Kind::Bytes | Kind::Opaque, Item::Object(object)) = (kind, item) {
        match scan.objects.iter_mut().find(|objects| objects.0 == kind) {
            // Many objects share a metatable or a name.
            Some((_, objects)) if objects.last() == Some(&object.handle()) => {}
            Some((_, objects)) => objects.push(object.handle()),
            None => scan.objects.push((kind, vec![object.handle()])),
        }
    }
}

/// `key` is the object of a `Selector::Field`.
pub fn scan<'a>(
    tables: impl Iterator<Item = Table<'a>>,
    selector: Selector,
    key: Option<Object<'a>>,
) -> Scan {
    let mut scan = Scan::default();
    let found = |item| (kind_of(item), item);
    for table in tables {
        scan.effort += 1;
        match selector {
            Selector::Index(bits) => note(&mut scan, field(table, table.by_number(f64::from_bits(bits)))),
            Selector::Field(_) => {
                note(&mut scan, field(table, key.map_or(Item::Nil, |key| table.by_text(key))))
            }
            Selector::Metatable => {
                scan.longest = scan.longest.max(table.length());
                note(&mut scan, found(table.metatable.map_or(Item::Nil, Item::Object)));
            }
            Selector::AnyIndex | Selector::AnyField | Selector::Keys | Selector::Values => {
                scan.effort += table.slots();
                if matches!(selector, Selector::AnyIndex | Selector::AnyField) {
                    note(&mut scan, field(table, Item::Nil));
                }
                for slot in table.filled() {
                    match (selector, kind_of(table.key_in(slot))) {
                        (Selector::Keys, _) => note(&mut scan, found(table.key_in(slot))),
                        (Selector::Values, _)
                        | (Selector::AnyIndex, Kind::Number)
                        | (Selector::AnyField, Kind::Text) => {
                            note(&mut scan, found(table.value_in(slot)));
                        }
                        _ => {}
                    }
                }
            }
        }
    }
    scan
}
