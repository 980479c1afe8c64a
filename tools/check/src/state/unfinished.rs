//! The commands that are not known to have ended. They are the suspects for a late failure, and for a crash.

use super::clock::CommandId;
use clbind_report::unfinished::{self, ENTRIES, Entry, Table};
use std::{collections::VecDeque, path::PathBuf};

/// What commands of one kind have in common: the number of their queue, and that of their kernel or 0.
pub type Likeness = [u64; 2];

/// What only this process needs to know of an entry of the table.
#[derive(Default)]
struct Slot {
    /// As in the entry.
    sequence: u64,
    likeness: Likeness,
    /// None while its call is under way.
    command_id: Option<CommandId>,
}

/// Identifies a command in the table, for as long as no other has taken its entry.
#[derive(Clone, Copy)]
pub struct EntryId {
    index: usize,
    sequence: u64,
}

/// The unfinished commands of this process.
pub struct Unfinished {
    /// Where the table is made for the first command.
    folder: Option<PathBuf>,
    table: Option<Table>,
    slots: [Slot; ENTRIES],
    /// The slots' indices: first those that are free, and then the others from the oldest.
    order: VecDeque<usize>,
    /// How many commands have been added.
    count: u64,
}

impl Unfinished {
    pub fn new(folder: Option<PathBuf>) -> Self {
        Self {
            folder,
            table: None,
            slots: Default::default(),
            order: (0..ENTRIES).collect(),
            count: 0,
        }
    }

    /// Adds a command, whose entry `fill` writes. In a full table it replaces the oldest of its own kind, so that a loop
    /// does not push other kernels out.
    pub fn add(&mut self, likeness: Likeness, fill: impl FnOnce(&mut Entry)) -> Option<EntryId> {
        if self.count == 0 {
            self.table = Table::new(self.folder.as_deref()).ok();
        }
        self.count += 1;
        let entries = self.table.as_mut()?.entries();
        let may_go = |slot: &Slot| slot.sequence == 0 || slot.likeness == likeness;
        let place = self.order.iter().position(|index| may_go(&self.slots[*index]));
        let index = self.order.remove(place.unwrap_or(0))?;
        self.order.push_back(index);
        let (entry, sequence) = (&mut entries[index], self.count);
        fill(entry);
        entry.sequence = sequence;
        self.slots[index] = Slot { sequence, likeness, command_id: None };
        Some(EntryId { index, sequence })
    }

    /// Notes that a command has been enqueued as `command_id`. With None, it has been refused or has ended.
    pub fn update(&mut self, id: EntryId, command_id: Option<CommandId>) {
        match command_id {
            _ if self.slots[id.index].sequence != id.sequence => {}
            Some(_) => self.slots[id.index].command_id = command_id,
            None => self.remove(id.index),
        }
    }

    /// Whether `id` is the latest command, and all others have ended.
    pub fn is_only(&self, id: EntryId) -> bool {
        self.count == id.sequence
            && self.slots.iter().all(|slot| [0, id.sequence].contains(&slot.sequence))
    }

    fn remove(&mut self, index: usize) {
        self.slots[index] = Slot::default();
        self.order.retain(|other| *other != index);
        self.order.push_front(index);
        self.table.iter_mut().for_each(|table| table.entries()[index].sequence = 0);
    }

    pub fn remove_ended(&mut self) {
        for index in 0..ENTRIES {
            if self.slots[index].command_id.as_ref().is_some_and(CommandId::has_ended) {
                self.remove(index);
            }
        }
    }

    /// Describes all commands and removes them, since a failure tends to repeat in each later call.
    pub fn take_lines(&mut self) -> Vec<String> {
        let lines = self.table.as_mut().map(|table| unfinished::lines(table.entries()));
        (0..ENTRIES).for_each(|index| self.remove(index));
        lines.unwrap_or_default()
    }

    /// Notes that the process has reached its exit, and so has not crashed.
    pub fn on_exit(&mut self) {
        self.folder = None;
        self.table.iter_mut().for_each(Table::remove_file);
    }
}
