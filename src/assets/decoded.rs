//! Models and images that an earlier load has decoded, for the next to use again if their files
//! are unchanged. Decoding is most of the time that such a script takes to reload.

use std::any::Any;
use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::{Arc, Weak};

use super::request::Request;

/// A file, and flags that change how it is decoded.
pub(crate) type AssetKey = (PathBuf, u8);

/// A file that was read.
#[derive(Clone)]
pub(super) struct Ingredient {
    pub request: Request,
    pub bytes: Weak<Vec<u8>>,
}

/// It keeps nothing alive: an entry lasts only while a script holds what it refers to.
#[derive(Default)]
pub(super) struct Decoded(BTreeMap<AssetKey, (Weak<dyn Any + Send + Sync>, Vec<Ingredient>)>);

impl Decoded {
    pub fn get<T: Any + Send + Sync>(&self, key: &AssetKey) -> Option<(Arc<T>, Vec<Ingredient>)> {
        let (asset, ingredients) = self.0.get(key)?;
        Some((asset.upgrade()?.downcast().ok()?, ingredients.clone()))
    }

    pub fn insert<T: Any + Send + Sync>(
        &mut self,
        key: AssetKey,
        asset: &Arc<T>,
        ingredients: Vec<Ingredient>,
    ) {
        self.0.insert(key, (Arc::<T>::downgrade(asset), ingredients));
    }

    pub fn forget_unused(&mut self) {
        self.0.retain(|_, (asset, _)| asset.strong_count() > 0);
    }
}
