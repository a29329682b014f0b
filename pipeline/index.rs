//! Dense typed indices, and the tables that they index.

use std::marker::PhantomData;
use std::ops::{Index, IndexMut};

/// A position in a dense table.
pub(crate) trait Key: Copy + Eq {
    fn new(index: usize) -> Self;
    fn index(self) -> usize;
}

/// Declares a `u32` newtype that is a [`Key`].
macro_rules! define_key {
    ($(#[$meta:meta])* $visibility:vis struct $name:ident;) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        $visibility struct $name(u32);

        impl $crate::index::Key for $name {
            #[inline]
            fn new(index: usize) -> Self {
                Self(index as u32)
            }

            #[inline]
            fn index(self) -> usize {
                self.0 as usize
            }
        }
    };
}
pub(crate) use define_key;

/// One `T` for each `K`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct IndexVec<K, T> {
    items: Vec<T>,
    key: PhantomData<K>,
}

impl<K: Key, T> IndexVec<K, T> {
    pub(crate) fn with_capacity(capacity: usize) -> Self {
        Vec::with_capacity(capacity).into()
    }

    pub(crate) fn filled(len: usize, item: T) -> Self
    where
        T: Clone,
    {
        vec![item; len].into()
    }

    pub(crate) fn len(&self) -> usize {
        self.items.len()
    }

    pub(crate) fn push(&mut self, item: T) -> K {
        self.items.push(item);
        K::new(self.items.len() - 1)
    }

    pub(crate) fn get(&self, key: K) -> Option<&T> {
        self.items.get(key.index())
    }

    pub(crate) fn keys(&self) -> impl DoubleEndedIterator<Item = K> + Clone + use<K, T> {
        (0..self.items.len()).map(K::new)
    }

    pub(crate) fn values(&self) -> std::slice::Iter<'_, T> {
        self.items.iter()
    }

    pub(crate) fn values_mut(&mut self) -> std::slice::IterMut<'_, T> {
        self.items.iter_mut()
    }
}

impl<K, T> Default for IndexVec<K, T> {
    fn default() -> Self {
        Vec::new().into()
    }
}

impl<K, T> From<Vec<T>> for IndexVec<K, T> {
    fn from(items: Vec<T>) -> Self {
        Self { items, key: PhantomData }
    }
}

impl<K, T> FromIterator<T> for IndexVec<K, T> {
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Self {
        Vec::from_iter(items).into()
    }
}

impl<K: Key, T> Index<K> for IndexVec<K, T> {
    type Output = T;

    #[inline]
    fn index(&self, key: K) -> &T {
        &self.items[key.index()]
    }
}

impl<K: Key, T> IndexMut<K> for IndexVec<K, T> {
    #[inline]
    fn index_mut(&mut self, key: K) -> &mut T {
        &mut self.items[key.index()]
    }
}

/// One list of `T` for each `K`, all in one allocation.
#[derive(Clone, Debug)]
pub(crate) struct Lists<K, T> {
    /// List `k` is `items[bounds[k]..bounds[k + 1]]`.
    bounds: Vec<u32>,
    items: Vec<T>,
    key: PhantomData<K>,
}

impl<K: Key, T: Copy> Lists<K, T> {
    pub(crate) fn with_capacity(lists: usize, items: usize) -> Self {
        let mut bounds = Vec::with_capacity(lists + 1);
        bounds.push(0);
        Self { bounds, items: Vec::with_capacity(items), key: PhantomData }
    }

    /// Cuts `items` into lists that end at these indices.
    pub(crate) fn ending_at(ends: &[u32], items: Vec<T>) -> Self {
        Self { bounds: [&[0], ends].concat(), items, key: PhantomData }
    }

    /// Sorts pairs into `len` lists, keeping their order within each.
    pub(crate) fn grouped(len: usize, pairs: &[(K, T)]) -> Self {
        let mut bounds = vec![0; len + 1];
        for (key, _) in pairs {
            bounds[key.index()] += 1;
        }
        let mut total = 0;
        for bound in &mut bounds {
            total += *bound;
            *bound = total;
        }
        let mut items: Vec<T> = pairs.iter().map(|&(_, item)| item).collect();
        for &(key, item) in pairs.iter().rev() {
            let bound = &mut bounds[key.index()];
            *bound -= 1;
            items[*bound as usize] = item;
        }
        Self { bounds, items, key: PhantomData }
    }

    /// Adds to the list that the next [`Self::close`] ends.
    #[inline]
    pub(crate) fn push(&mut self, item: T) {
        self.items.push(item);
    }

    #[inline]
    pub(crate) fn close(&mut self) {
        self.bounds.push(self.items.len() as u32);
    }

    /// The number of closed lists.
    pub(crate) fn len(&self) -> usize {
        self.bounds.len() - 1
    }

    /// The items of all lists, in order.
    pub(crate) fn items(&self) -> &[T] {
        &self.items
    }
}

impl<K: Key, T: Copy> Default for Lists<K, T> {
    fn default() -> Self {
        Self::with_capacity(0, 0)
    }
}

impl<K: Key, T> Index<K> for Lists<K, T> {
    type Output = [T];

    #[inline]
    fn index(&self, key: K) -> &[T] {
        let (end, start) = (self.bounds[key.index() + 1], self.bounds[key.index()]);
        &self.items[start as usize..end as usize]
    }
}

/// Disjoint sets, each named by the root that its members were attached to.
pub(crate) struct Sets<K>(IndexVec<K, K>);

impl<K: Key> Sets<K> {
    pub(crate) fn new(len: usize) -> Self {
        Self((0..len).map(K::new).collect())
    }

    /// Moves the set of `root` into that of `parent`.
    pub(crate) fn attach(&mut self, root: K, parent: K) {
        self.0[root] = parent;
    }

    pub(crate) fn root(&mut self, mut key: K) -> K {
        while self.0[key] != key {
            self.0[key] = self.0[self.0[key]];
            key = self.0[key];
        }
        key
    }
}
