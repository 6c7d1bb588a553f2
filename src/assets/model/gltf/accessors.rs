//! A file's buffers, and the lists of values in them. The gltf crate trusts the counts, offsets and
//! types in a file, and panics on some bad ones, so each is checked here before it is used.

use std::sync::Arc;

use gltf::accessor::{DataType, Item, Iter};
use gltf::buffer::{Source, View};
use gltf::{Accessor, Document};

use crate::assets::model::file::{MAX_FILE_BYTES, ModelFile, damaged};
use crate::error::{Fault, Result};

pub(super) struct Buffers(Vec<Arc<Vec<u8>>>);

pub(super) fn is_embedded(uri: &str) -> bool {
    uri.starts_with("data:")
}

pub(super) fn unescape(uri: &str) -> String {
    urlencoding::decode(uri).unwrap_or(uri.into()).into_owned()
}

/// The bytes of a `data:` URI, or of a GLB's own buffer.
pub(super) fn embedded(source: Source, blob: &mut Option<Vec<u8>>) -> Result<Arc<Vec<u8>>> {
    Ok(Arc::new(gltf::buffer::Data::from_source_and_blob(source, None, blob).map_err(damaged)?.0))
}

fn wrong_type(accessor: &Accessor) -> Fault {
    damaged(format!("accessor {} holds the wrong type of value", accessor.index()))
}

impl Buffers {
    pub fn read(document: &Document, mut blob: Option<Vec<u8>>, model: ModelFile) -> Result<Buffers> {
        let buffers = document.buffers().map(|buffer| match buffer.source() {
            Source::Uri(uri) if !is_embedded(uri) => model.part(&unescape(uri), MAX_FILE_BYTES),
            source => embedded(source, &mut blob),
        });
        buffers.collect::<Result<_>>().map(Buffers)
    }

    pub fn bytes(&self, view: &View) -> Option<&[u8]> {
        self.0[view.buffer().index()].get(view.offset()..)?.get(..view.length())
    }

    pub fn indices(&self, accessor: &Accessor) -> Result<Vec<u32>> {
        let count = accessor.count();
        match accessor.data_type() {
            DataType::U8 => self.list::<u8, _>(accessor, 1, count, u32::from),
            DataType::U16 => self.list::<u16, _>(accessor, 1, count, u32::from),
            DataType::U32 => self.list::<u32, _>(accessor, 1, count, u32::from),
            _ => Err(wrong_type(accessor)),
        }
    }

    /// At most `limit` matrices.
    pub fn matrices(&self, accessor: &Accessor, limit: usize) -> Result<Vec<[[f32; 4]; 4]>> {
        match accessor.data_type() {
            DataType::F32 => self.list(accessor, 16, limit, |matrix| matrix),
            _ => Err(wrong_type(accessor)),
        }
    }

    /// At most `limit` vectors, in whatever type of number they are stored.
    pub fn vectors<const N: usize>(&self, accessor: &Accessor, limit: usize) -> Result<Vec<[f32; N]>>
    where
        [i8; N]: Item,
        [u8; N]: Item,
        [i16; N]: Item,
        [u16; N]: Item,
        [f32; N]: Item,
    {
        macro_rules! whole_numbers {
            ($ty:ty) => {{
                let fraction = |whole: $ty| (f32::from(whole) / f32::from(<$ty>::MAX)).max(-1.0);
                let number = |whole| if accessor.normalized() { fraction(whole) } else { f32::from(whole) };
                self.list(accessor, N, limit, |vector: [$ty; N]| vector.map(number))
            }};
        }
        match accessor.data_type() {
            DataType::I8 => whole_numbers!(i8),
            DataType::U8 => whole_numbers!(u8),
            DataType::I16 => whole_numbers!(i16),
            DataType::U16 => whole_numbers!(u16),
            DataType::F32 => self.list(accessor, N, limit, |vector| vector),
            DataType::U32 => Err(wrong_type(accessor)),
        }
    }

    /// Exactly `count` vectors.
    pub fn attribute<const N: usize>(&self, accessor: &Accessor, count: usize) -> Result<Vec<[f32; N]>>
    where
        [i8; N]: Item,
        [u8; N]: Item,
        [i16; N]: Item,
        [u16; N]: Item,
        [f32; N]: Item,
    {
        if accessor.count() < count {
            let (index, has) = (accessor.index(), accessor.count());
            return Err(damaged(format!("accessor {index} has {has} values, where {count} are needed")));
        }
        self.vectors(accessor, count)
    }

    /// Colours with or without alpha, and white if there is no accessor.
    pub fn colors(&self, accessor: Option<Accessor>, count: usize) -> Result<Vec<[f32; 4]>> {
        match accessor {
            None => Ok(vec![[1.0; 4]; count]),
            Some(accessor) if accessor.dimensions().multiplicity() == 3 => {
                Ok(self.attribute(&accessor, count)?.into_iter().map(|[r, g, b]| [r, g, b, 1.0]).collect())
            }
            Some(accessor) => self.attribute(&accessor, count),
        }
    }

    fn list<T: Item, U>(
        &self,
        accessor: &Accessor,
        width: usize,
        limit: usize,
        convert: impl Fn(T) -> U,
    ) -> Result<Vec<U>> {
        if accessor.dimensions().multiplicity() != width {
            return Err(wrong_type(accessor));
        }
        self.check_fit(accessor)?;
        let values = Iter::<T>::new(accessor.clone(), |buffer| Some(self.0[buffer.index()].as_slice()));
        // An accessor with no data stands for zeros.
        let values = values.into_iter().flatten().chain(std::iter::repeat_with(T::zero));
        let count = accessor.count().min(limit);
        let mut list = Vec::with_capacity(count);
        // Collecting would trust a size hint that is wrong for sparse data.
        values.take(count).for_each(|value| list.push(convert(value)));
        Ok(list)
    }

    fn check_fit(&self, accessor: &Accessor) -> Result<()> {
        let fits = |view: View, offset: usize, count: usize, size: usize| {
            let stride = view.stride().unwrap_or(size);
            let end = count
                .checked_sub(1)
                .map(|n| n.saturating_mul(stride).saturating_add(offset).saturating_add(size));
            stride >= size && end.is_some_and(|end| end <= view.length()) && self.bytes(&view).is_some()
        };
        let dense =
            accessor.view().is_none_or(|v| fits(v, accessor.offset(), accessor.count(), accessor.size()));
        let sparse = accessor.sparse().is_none_or(|sparse| {
            let (indices, values) = (sparse.indices(), sparse.values());
            fits(indices.view(), indices.offset(), sparse.count(), indices.index_type().size())
                && fits(values.view(), values.offset(), sparse.count(), accessor.size())
        });
        if dense && sparse {
            Ok(())
        } else {
            Err(damaged(format!("accessor {} does not fit in its buffer", accessor.index())))
        }
    }
}
