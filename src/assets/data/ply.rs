//! The vertices of a PLY file, as records.

use std::io::ErrorKind;

use ply_rs_bw::parser::{Parser, Reader};
use ply_rs_bw::ply::{
    ElementDef, Encoding, Header, Property, PropertyAccess, PropertyAccessResult, PropertyDef, PropertyType,
    ScalarType,
};
use rustc_hash::FxHashSet;

use super::file::{CHECK_EVERY, DataFile, MAX_COLUMNS, distinct, quoted};
use super::values::{Cell, Contents, Records};
use crate::error::Result;
use crate::limits::MIB;
use crate::math::color::srgb_to_linear;

const MAX_HEADER_BYTES: usize = 8 * MIB;
/// The fields that come before a vertex's own.
const MADE: [&str; 2] = ["position", "color"];

pub(super) fn read(file: &DataFile) -> Result<Contents> {
    let (header, mut body) = read_header(file)?;
    let Some(vertex) = header.elements.get("vertex") else {
        return Err(file.fault(None, "it has no 'element vertex'"));
    };
    if vertex.properties.len() > MAX_COLUMNS {
        return Err(file.too_many("properties", MAX_COLUMNS));
    }
    let properties: Vec<(&str, &ScalarType)> = (vertex.properties.iter())
        .filter_map(|(name, property)| match &property.data_type {
            PropertyType::Scalar(scalar) => Some((name.as_str(), scalar)),
            PropertyType::List(..) => None,
        })
        .collect();
    let place = |name| properties.iter().position(|property| property.0 == name);
    let (Some(x), Some(y), z) = (place("x"), place("y"), place("z")) else {
        return Err(file.fault(None, "its vertices have no properties x and y"));
    };
    let channels = Channels::among(&properties);
    let names = MADE.into_iter().chain(properties.iter().map(|property| property.0));
    let names = distinct(&names.map(str::to_owned).collect::<Vec<_>>());
    let kept = file.kept_columns(&names)?;
    file.check_count(vertex.count)?;

    // A damaged header may promise more vertices than there are bytes for.
    let mut cells = file.cells(vertex.count.min(body.rest.len() / properties.len()) * kept.len())?;
    let mut numbers = Numbers::new();
    for element in header.elements.values().filter(|element| !element.properties.is_empty()) {
        let is_vertex = element.name == vertex.name;
        for done in 0..element.count {
            if done.is_multiple_of(CHECK_EVERY) {
                file.check(&mut cells)?;
            }
            body.next(element, done, &mut numbers).map_err(|cause| file.fault(body.line, cause))?;
            let Numbers(numbers) = &numbers;
            let position = || [numbers[x], numbers[y], z.map_or(0.0, |z| numbers[z])].map(|part| part as f32);
            for &column in if is_vertex { &kept[..] } else { &[] } {
                cells.push(match column {
                    0 => Cell::Vector(position()),
                    1 => {
                        Cell::Vector(channels.as_ref().map_or([1.0; 3], |channels| channels.linear(numbers)))
                    }
                    _ => Cell::Number(numbers[column - MADE.len()]),
                });
            }
        }
        if is_vertex {
            break;
        }
    }
    file.check(&mut cells)?;
    Ok(Contents::Records(Records {
        names: kept.iter().map(|&column| names[column].clone()).collect(),
        are_lists: false,
        is_used: vec![true; kept.len()],
        count: vertex.count,
        parts: vec![cells],
    }))
}

fn read_header<'a>(file: &DataFile<'a>) -> Result<(Header, Body<'a>)> {
    let start = &file.bytes[..file.bytes.len().min(MAX_HEADER_BYTES)];
    let (mut length, mut lines) = (0, 0);
    let is_ended = start.split_inclusive(|&byte| byte == b'\n').any(|line| {
        (length, lines) = (length + line.len(), lines + 1);
        line.trim_ascii() == b"end_header"
    });
    // Comments come in any encoding.
    let text = encoding_rs::UTF_8.decode(&start[..length]).0;
    if !text.starts_with("ply") {
        return Err(file.fault(Some(1), "it does not begin with 'ply'"));
    }
    let (numbered, names) = with_numbered_properties(file, &text)?;
    let mut header =
        Parser::<Numbers>::new().read_header(&mut Reader::new(numbered.as_bytes())).map_err(|error| {
            match error.line().and_then(|line| text.lines().nth(line - 1)) {
                Some(line) => {
                    file.fault(error.line(), format!("{} does not belong in a PLY header", quoted(line)))
                }
                None if is_ended => file.fault(Some(2), "its header has no line such as 'format ascii 1.0'"),
                None => file.fault(Some(lines), "its header has no 'end_header'"),
            }
        })?;
    let mut names = names.into_iter();
    for ElementDef { properties, .. } in header.elements.values_mut() {
        let own = distinct(&Vec::from_iter(names.by_ref().take(properties.len())));
        let named = |(name, old): (String, &PropertyDef)| {
            (name.clone(), PropertyDef::new(name, old.data_type.clone()))
        };
        *properties = own.into_iter().zip(properties.values()).map(named).collect();
    }
    let line = (header.encoding == Encoding::Ascii).then_some(lines);
    let body = Body { rest: &file.bytes[length..], encoding: header.encoding, line };
    Ok((header, body))
}

/// A header that the crate reads rightly, and the names of its properties. The crate refuses blank lines and
/// such names as `Roughness_(0.5)`, and of two things with one name it silently keeps the last.
fn with_numbered_properties(file: &DataFile, header: &str) -> Result<(String, Vec<String>)> {
    let (mut numbered, mut names, mut elements) = (String::new(), Vec::new(), FxHashSet::default());
    for (line, number) in header.lines().zip(1..) {
        let words: Vec<_> = line.split_ascii_whitespace().collect();
        numbered += &match words[..] {
            [] => "comment\n".to_owned(),
            ["element", name, ..] if !elements.insert(name) => {
                let element = quoted(&format!("element {name}"));
                return Err(file.fault(Some(number), format!("its header has a second {element}")));
            }
            ["property", ref of_type @ .., name] => {
                names.push(name.to_owned());
                format!("property {} p{number}\n", of_type.join(" "))
            }
            _ => words.join(" ") + "\n",
        };
    }
    Ok((numbered, names))
}

/// The properties of one element, less those that are lists.
struct Numbers(Vec<f64>);

impl PropertyAccess for Numbers {
    fn new() -> Self {
        Numbers(Vec::with_capacity(16))
    }

    fn set_property(&mut self, _: &str, property: Property) -> PropertyAccessResult {
        self.0.push(match property {
            Property::Char(number) => number.into(),
            Property::UChar(number) => number.into(),
            Property::Short(number) => number.into(),
            Property::UShort(number) => number.into(),
            Property::Int(number) => number.into(),
            Property::UInt(number) => number.into(),
            Property::Float(number) => number.into(),
            Property::Double(number) => number,
            _ => return PropertyAccessResult::Ignored,
        });
        PropertyAccessResult::Set
    }
}

struct Body<'a> {
    rest: &'a [u8],
    encoding: Encoding,
    /// The last that was read, if it is text.
    line: Option<usize>,
}

impl<'a> Body<'a> {
    /// Reads one more element, or gives the cause of failure.
    fn next(&mut self, element: &ElementDef, done: usize, numbers: &mut Numbers) -> Result<(), String> {
        let too_soon = || {
            let ElementDef { name, count, .. } = element;
            format!("it ends after {done} of the {count} that 'element {name}' declares")
        };
        let binary = match self.encoding {
            Encoding::Ascii => return read_line(self.next_line().ok_or_else(too_soon)?, element, numbers),
            Encoding::BinaryBigEndian => Parser::new().read_big_endian_element(&mut self.rest, element),
            Encoding::BinaryLittleEndian => Parser::new().read_little_endian_element(&mut self.rest, element),
        };
        *numbers = binary.map_err(|error| match error.kind() {
            ErrorKind::UnexpectedEof => too_soon(),
            _ => format!("{} {} has a list whose length is not a count", element.name, done + 1),
        })?;
        Ok(())
    }

    fn next_line(&mut self) -> Option<&'a [u8]> {
        while !self.rest.is_empty() {
            let line;
            let end = memchr::memchr(b'\n', self.rest).map_or(self.rest.len(), |end| end + 1);
            (line, self.rest) = self.rest.split_at(end);
            self.line = self.line.map(|line| line + 1);
            if !line.trim_ascii().is_empty() {
                return Some(line);
            }
        }
        None
    }
}

/// The crate's own reader of these lines refuses `nan`, `.5` and `5.`, which scanners and scripts write.
fn read_line(line: &[u8], element: &ElementDef, Numbers(numbers): &mut Numbers) -> Result<(), String> {
    let line = String::from_utf8_lossy(line);
    let mut words = line.split_ascii_whitespace();
    numbers.clear();
    for (name, property) in &element.properties {
        let mut next = || {
            let word =
                words.next().ok_or_else(|| format!("this {} has no {}", element.name, quoted(name)))?;
            word.parse::<f64>()
                .map_err(|_| format!("{} is {}, which is not a number", quoted(name), quoted(word)))
        };
        match property.data_type {
            PropertyType::Scalar(_) => numbers.push(next()?),
            PropertyType::List(..) => (0..next()? as usize).try_for_each(|_| next().map(drop))?,
        }
    }
    let extra = |word| format!("{} is more than the header declares for a {}", quoted(word), element.name);
    words.next().map(extra).map_or(Ok(()), Err)
}

/// Where a vertex's colour is, and how its numbers become sRGB from 0 to 1.
struct Channels {
    places: [usize; 3],
    full: f64,
    offset: f64,
}

impl Channels {
    fn among(properties: &[(&str, &ScalarType)]) -> Option<Channels> {
        let find = |names: [&str; 3]| {
            let [r, g, b] = names.map(|name| properties.iter().position(|property| property.0 == name));
            Some([r?, g?, b?])
        };
        let plain =
            [["red", "green", "blue"], ["diffuse_red", "diffuse_green", "diffuse_blue"], ["r", "g", "b"]];
        let Some(places) = plain.into_iter().find_map(find) else {
            // Gaussian splats keep the weight of the constant spherical harmonic.
            let full = 2.0 * std::f64::consts::PI.sqrt();
            return Some(Channels { places: find(["f_dc_0", "f_dc_1", "f_dc_2"])?, full, offset: 0.5 });
        };
        let full = match properties[places[0]].1 {
            ScalarType::Float | ScalarType::Double => 1.0,
            ScalarType::UShort => 65535.0,
            _ => 255.0,
        };
        Some(Channels { places, full, offset: 0.0 })
    }

    fn linear(&self, numbers: &[f64]) -> [f32; 3] {
        self.places.map(|place| srgb_to_linear((numbers[place] / self.full + self.offset).max(0.0) as f32))
    }
}
