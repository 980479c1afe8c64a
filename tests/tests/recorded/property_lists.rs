//! Seeded property tests of the checker and the builder, against a driver's way of reading a list.

use crate::fixtures::*;
use clbind::properties::{
    ContextProperties, PartitionProperties, SamplerProperties, SemaphoreProperties,
};
use std::collections::HashSet;

const TYPE: u64 = 0x203D;
const NESTED: [u64; 2] = [0x2053, 0x203F];

/// The keys that a driver sees and the words that it reads, or `None` if it runs off the end.
fn walk(list: &[u64]) -> Option<(Vec<u64>, usize)> {
    let (mut words, mut keys) = (list.iter().copied(), Vec::new());
    loop {
        let key = words.next()?;
        if key == 0 {
            return Some((keys, list.len() - words.len()));
        }
        keys.push(key);
        while words.next()? != 0 && NESTED.contains(&key) {}
    }
}

#[test]
fn exactly_the_lists_that_a_driver_can_read_are_passed() {
    let (khr, mut random, mut passed) = (table!(khr_semaphore), fastrand::Rng::with_seed(1), 0);
    for _ in 0..20_000 {
        let alphabet = [0, 0, 0, 1, TYPE, TYPE, NESTED[0], NESTED[1], 0x2055, u64::MAX];
        let list: Vec<u64> =
            (0..random.usize(..10)).map(|_| random.choice(alphabet).unwrap()).collect();
        let is_valid = walk(&list).is_some_and(|(keys, read)| {
            let is_unique = keys.iter().collect::<HashSet<_>>().len() == keys.len();
            is_unique && keys.contains(&TYPE) && list[read..].iter().all(|word| *word == 0)
        });
        let call = call!(clCreateSemaphoreWithPropertiesKHR(CONTEXT, reads(&list[..]), success()) => SEMAPHORE);
        let result = script(is_valid.then_some(call), || unsafe {
            khr.create_semaphore_with_properties(CONTEXT, &list)
        });
        assert_eq!(result.is_ok(), is_valid, "{list:x?}");
        passed += usize::from(is_valid);
    }
    assert!(passed > 200, "only {passed} lists were valid");
}

#[test]
fn a_builder_holds_the_last_value_of_each_key() {
    let mut random = fastrand::Rng::with_seed(2);
    for _ in 0..1000 {
        let (mut builder, mut entries) = (SemaphoreProperties::new(), Vec::<Vec<u64>>::new());
        for _ in 0..random.usize(1..30) {
            let entry = if random.bool() {
                let (key, value) = (random.u64(1..12), random.u64(..3));
                builder = builder.with(key, value);
                vec![key, value]
            } else {
                let key = random.choice(NESTED).unwrap();
                let values: Vec<u64> = (0..random.usize(..20)).map(|_| random.u64(1..)).collect();
                builder = builder.with_list(key, values.clone());
                [vec![key], values, vec![0]].concat()
            };
            entries.retain(|old| old[0] != entry[0]);
            entries.push(entry);
        }
        assert_eq!(builder.clone().as_words(), [entries.concat(), vec![0]].concat());
    }
}

#[test]
fn setters_write_words_of_their_lists_kind() {
    let by_names = PartitionProperties::new().by_names_intel(&[0, 2]);
    assert_eq!(by_names.as_words(), [0x4052isize, 0, 2, -1, 0]);
    assert_eq!(PartitionProperties::new().by_counts(&[3, 1]).as_words(), [0x1087isize, 3, 1, 0, 0]);
    assert_eq!(ContextProperties::new().platform(PLATFORM).as_words(), [0x1084isize, 0x100, 0]);
    let sampler = SamplerProperties::new().normalized_coords(false).lod_min(1.0);
    assert_eq!(sampler.as_words(), [0x1152u64, 0, 0x1156, 0x3F80_0000, 0]);
}

#[test]
fn a_builder_does_not_take_one_word_for_a_list() {
    let khr = table!(khr_semaphore);
    for (properties, key) in [
        (SemaphoreProperties::binary().with(NESTED[0], 0x200), NESTED[0]),
        (SemaphoreProperties::binary().with_list(7, [1, 2]), 7),
        (SemaphoreProperties::binary().with(0, 1), 0),
    ] {
        refuses!(khr.create_semaphore_with_properties(CONTEXT, &properties) => "sema_props", Problem::InvalidEntry(key));
    }
}
