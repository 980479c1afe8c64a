//! A few objects of one type that the threads of a random sequence share.

use fastrand::Rng;
use std::sync::Mutex;

const MOST_OBJECTS: usize = 6;

/// A list of objects from which any thread can take a random one.
pub struct Pool<T>(pub Mutex<Vec<T>>);

impl<T> Default for Pool<T> {
    fn default() -> Self {
        Self(Mutex::new(Vec::new()))
    }
}

impl<T> Pool<T> {
    pub fn take(&self, rng: &mut Rng) -> Option<T> {
        let mut all = self.0.lock().unwrap();
        let length = all.len();
        (length > 0).then(|| all.swap_remove(rng.usize(..length)))
    }

    /// A full pool drops one of its objects.
    pub fn put(&self, rng: &mut Rng, object: T) {
        let is_full = self.0.lock().unwrap().len() >= MOST_OBJECTS;
        drop(is_full.then(|| self.take(rng)));
        self.0.lock().unwrap().push(object);
    }

    pub fn any(&self, rng: &mut Rng) -> Option<T>
    where
        T: Clone,
    {
        rng.choice(self.0.lock().unwrap().iter()).cloned()
    }
}
