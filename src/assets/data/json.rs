//! JSON, read straight into cells: a tree of values would take many times the memory.

use serde::de::{DeserializeSeed, Deserializer, Error, MapAccess, SeqAccess, Visitor};

use super::file::{CHECK_EVERY, DataFile, line_at, quoted};
use super::values::{Cell, Cells, Contents};
use crate::error::{Fault, Result};

pub(super) fn read(file: &DataFile) -> Result<Contents> {
    let text = file.text()?;
    let mut tree = Tree { file, cells: file.cells(0)?, stopped: None };
    let mut json = serde_json::Deserializer::from_str(&text);
    match (&mut tree).deserialize(&mut json).and_then(|()| json.end()) {
        Ok(()) => file.check(&mut tree.cells).map(|()| Contents::Tree(tree.cells)),
        Err(error) => Err(tree.stopped.unwrap_or_else(|| damaged(file, &text, &error))),
    }
}

fn damaged(file: &DataFile, text: &str, error: &serde_json::Error) -> Fault {
    let before: usize = text.split_inclusive('\n').take(error.line().saturating_sub(1)).map(str::len).sum();
    let at = text.floor_char_boundary((before + error.column()).saturating_sub(1));
    let message = error.to_string();
    let cause = message.rsplit_once(" at line ").map_or(&*message, |(cause, _)| cause);
    let rest = text[at..].split(['\r', '\n']).next().unwrap_or("");
    let cause = match cause {
        _ if error.is_eof() => "it ends too soon".to_owned(),
        _ if rest.starts_with(['/', '#']) => "it cannot hold comments".to_owned(),
        "recursion limit exceeded" => "it nests past the limit of 127 levels".to_owned(),
        _ => format!("{cause}, at {}", quoted(rest)),
    };
    file.fault(Some(line_at(text, at)), format!("cannot read the JSON: {cause}"))
}

struct Tree<'a> {
    file: &'a DataFile<'a>,
    cells: Cells,
    /// The limit that it met.
    stopped: Option<Fault>,
}

impl Tree<'_> {
    fn push<E: Error>(&mut self, cell: Cell) -> Result<(), E> {
        self.cells.push(cell);
        if self.cells.len().is_multiple_of(CHECK_EVERY) {
            self.stopped = self.file.check(&mut self.cells).err();
        }
        self.stopped.as_ref().map_or(Ok(()), |fault| Err(E::custom(fault)))
    }
}

impl<'de> DeserializeSeed<'de> for &mut Tree<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, json: D) -> Result<(), D::Error> {
        json.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for &mut Tree<'_> {
    type Value = ();

    fn expecting(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.write_str("a value")
    }

    fn visit_unit<E: Error>(self) -> Result<(), E> {
        self.push(Cell::Nil)
    }

    fn visit_bool<E: Error>(self, flag: bool) -> Result<(), E> {
        self.push(Cell::Flag(flag))
    }

    fn visit_i64<E: Error>(self, number: i64) -> Result<(), E> {
        self.push(Cell::Number(number as f64))
    }

    fn visit_u64<E: Error>(self, number: u64) -> Result<(), E> {
        self.push(Cell::Number(number as f64))
    }

    fn visit_f64<E: Error>(self, number: f64) -> Result<(), E> {
        self.push(Cell::Number(number))
    }

    fn visit_str<E: Error>(self, text: &str) -> Result<(), E> {
        self.push(Cell::Text(text))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<(), A::Error> {
        let (at, mut length) = (self.cells.len(), 0);
        self.push(Cell::List(0))?;
        while items.next_element_seed(&mut *self)?.is_some() {
            length += 1;
        }
        self.cells.close(at, Cell::List(length));
        Ok(())
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<(), A::Error> {
        let (at, mut length) = (self.cells.len(), 0);
        self.push(Cell::Object(0))?;
        while entries.next_key_seed(&mut *self)?.is_some() {
            entries.next_value_seed(&mut *self)?;
            length += 1;
        }
        self.cells.close(at, Cell::Object(length));
        Ok(())
    }
}
