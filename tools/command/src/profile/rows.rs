//! Sums the records up, for each kernel, transfer, build and function.

use clbind_report::journal::{JournalEntry, RecordKind};
use hdrhistogram::Histogram;
use std::{
    cmp::Reverse,
    collections::{BTreeMap, BTreeSet},
};

/// How many significant digits of a median are right. A histogram's size depends on this, and not on the number of
/// samples.
const DIGITS: u8 = 3;
/// How many pairs of work sizes get a row of their own, for each kernel.
const MOST_SIZES: usize = 16;
/// A transfer of up to this many bytes is tiny.
pub const TINY: u64 = 4096;

/// The global and the local size of a launch. The second is empty if the driver has chosen it.
pub type Sizes = [Vec<u64>; 2];

pub fn sizes(entry: &JournalEntry<'_>) -> Sizes {
    [entry.details.global, entry.details.local]
        .map(|all| all.into_iter().take_while(|size| *size != 0).collect())
}

/// The totals and the distribution of times for one kernel, transfer, build or function.
pub struct Row {
    pub kind: RecordKind,
    /// For a build it is the options.
    pub name: String,
    /// The number of a kernel's or a build's program, from 1.
    pub program: Option<usize>,
    /// None for all but kernels, and for the row of a kernel's other sizes.
    pub sizes: Option<Sizes>,
    pub preferred_multiple: u64,
    pub nanoseconds: u64,
    pub longest: u64,
    pub bytes: u64,
    /// How many of its transfers were tiny.
    pub tiny: u64,
    times: Histogram<u64>,
}

impl Row {
    pub fn count(&self) -> u64 {
        self.times.len()
    }

    pub fn median(&self) -> u64 {
        self.times.median_equivalent(self.times.value_at_quantile(0.5)).min(self.longest)
    }
}

/// What tells the rows of one name apart: the kind, the program and the sizes.
type Variant = (RecordKind, u64, Option<[[u64; 3]; 2]>);

/// All rows.
#[derive(Default)]
pub struct Rows {
    rows: BTreeMap<String, BTreeMap<Variant, Row>>,
    /// The number of each program, by its identity.
    programs: BTreeMap<u64, usize>,
    /// How often each process has built each program for the same devices.
    builds: BTreeMap<(usize, u32, u64), u64>,
}

impl Rows {
    pub fn add(&mut self, entry: &JournalEntry<'_>) {
        let JournalEntry { kind, ref name, record, details, process } = *entry;
        let time = match kind {
            RecordKind::Call | RecordKind::Build => record.end.saturating_sub(record.start),
            RecordKind::Kernel | RecordKind::Transfer => {
                record.on_device[2].saturating_sub(record.on_device[1])
            }
            RecordKind::Queue => return,
        };
        let next = self.programs.len() + 1;
        let program =
            (details.program != 0).then(|| *self.programs.entry(details.program).or_insert(next));
        if let Some(program) = program.filter(|_| kind == RecordKind::Build) {
            *self.builds.entry((program, process, details.device)).or_default() += 1;
        }
        if !self.rows.contains_key(&**name) {
            self.rows.insert(name.to_string(), BTreeMap::new());
        }
        let Some(variants) = self.rows.get_mut(&**name) else { return };
        let mut variant = (
            kind,
            details.program,
            (kind == RecordKind::Kernel).then_some([details.global, details.local]),
        );
        let of_program =
            (kind, details.program, None)..=(kind, details.program, Some([[u64::MAX; 3]; 2]));
        if !variants.contains_key(&variant) && variants.range(of_program).count() >= MOST_SIZES {
            variant.2 = None;
        }
        let row = variants.entry(variant).or_insert_with(|| Row {
            kind,
            name: name.to_string(),
            program,
            sizes: variant.2.map(|_| sizes(entry)),
            preferred_multiple: details.preferred_multiple,
            nanoseconds: 0,
            longest: 0,
            bytes: 0,
            tiny: 0,
            times: Histogram::new(DIGITS).expect("it takes up to five digits"),
        });
        // Only a time of centuries is refused, which is a driver's mistake.
        if row.times.record(time).is_ok() {
            (row.nanoseconds, row.longest) =
                (row.nanoseconds.saturating_add(time), row.longest.max(time));
            row.bytes = row.bytes.saturating_add(record.bytes);
            row.tiny += u64::from((1..=TINY).contains(&record.bytes));
        }
    }

    /// The rows of these `kinds`, longest first.
    pub fn of(&self, kinds: &[RecordKind]) -> Vec<&Row> {
        let all = self.rows.values().flat_map(BTreeMap::values);
        let mut rows = Vec::from_iter(all.filter(|row| kinds.contains(&row.kind)));
        rows.sort_by_key(|row| Reverse(row.nanoseconds));
        rows
    }

    /// The names of the kernels that have run, by the number of their program.
    pub fn kernels(&self) -> BTreeMap<usize, BTreeSet<&str>> {
        let mut kernels = BTreeMap::<_, BTreeSet<_>>::new();
        for row in self.of(&[RecordKind::Kernel]) {
            kernels.entry(row.program.unwrap_or(0)).or_default().insert(&*row.name);
        }
        kernels
    }

    /// The most times that one process has built `program` for the same devices.
    pub fn most_builds(&self, program: usize) -> u64 {
        let own = self.builds.range((program, 0, 0)..(program + 1, 0, 0));
        own.map(|(_, count)| *count).max().unwrap_or(0)
    }
}
