//! All VMs: their storage, their two lists and their trees.

use std::collections::{HashMap, VecDeque};
use std::ops::{Index, IndexMut};

use super::List;
use super::vm::{Slot, Vm};
use crate::anm::flags::{Flag, Life};
use crate::anm::limits::MAX_VMS;
use crate::error::{Error, Result};

/// A place in a list, which stays valid while VMs are added at either end.
#[derive(Debug, Clone, Copy)]
pub(super) struct Position(usize);

#[derive(Debug, Default)]
struct Order {
    slots: VecDeque<Slot>,
    /// The position of the first slot. It counts down, and wraps, as slots are put before it.
    front: usize,
}

#[derive(Debug, Default)]
pub(in crate::anm) struct Population {
    vms: Vec<Vm>,
    free: Vec<Slot>,
    by_number: HashMap<u64, Slot>,
    created: u64,
    /// Indexed by [`List`].
    orders: [Order; 2],
    dead: Vec<Slot>,
}

impl Population {
    /// Stores and numbers a VM that is in no list yet.
    pub(super) fn add(&mut self, vm: Vm) -> Result<Slot> {
        let vm = Vm { number: self.created, ..vm };
        let slot = match self.free.pop() {
            Some(slot) => {
                self[slot] = vm;
                slot
            }
            None if self.vms.len() < MAX_VMS => {
                self.vms.push(vm);
                Slot(self.vms.len() as u32 - 1)
            }
            None => {
                let message = format!("scripts spawn without end: over the limit of {MAX_VMS} VMs");
                return Err(Error::limit(message));
            }
        };
        self.by_number.insert(self.created, slot);
        self.created += 1;
        Ok(slot)
    }

    /// Puts a VM in its list and among its parent's children.
    pub(super) fn enlist(&mut self, slot: Slot, at_front: bool) {
        let Vm { list, parent, .. } = self[slot];
        let order = &mut self.orders[list as usize];
        if at_front {
            order.slots.push_front(slot);
            order.front = order.front.wrapping_sub(1);
        } else {
            order.slots.push_back(slot);
        }
        if let Some(parent) = parent {
            self[parent].children.push(slot);
        }
    }

    pub(super) fn created(&self) -> u64 {
        self.created
    }

    pub(in crate::anm) fn find(&self, number: u64) -> Option<Slot> {
        self.by_number.get(&number).copied()
    }

    /// The UI list and then the world list.
    pub(in crate::anm) fn slots(&self) -> impl Iterator<Item = Slot> {
        self.orders.iter().flat_map(|order| order.slots.iter().copied())
    }

    pub(super) fn first(&self, list: List) -> Option<Position> {
        let order = &self.orders[list as usize];
        (!order.slots.is_empty()).then_some(Position(order.front))
    }

    #[inline]
    pub(super) fn after(&self, list: List, Position(position): Position) -> Option<Position> {
        let (order, next) = (&self.orders[list as usize], position.wrapping_add(1));
        (next.wrapping_sub(order.front) < order.slots.len()).then_some(Position(next))
    }

    #[inline]
    pub(super) fn at(&self, list: List, Position(position): Position) -> Slot {
        let order = &self.orders[list as usize];
        order.slots[position.wrapping_sub(order.front)]
    }

    /// Marks or kills a VM and all its descendants.
    pub(super) fn doom(&mut self, top: Slot, life: Life) {
        // A tree can be too deep for recursion.
        let mut waiting = vec![top];
        while let Some(slot) = waiting.pop() {
            let vm = &mut self.vms[slot.0 as usize];
            if vm.flags.life() == life {
                continue;
            }
            vm.flags.set(Flag::LIFE, life as u8);
            waiting.extend(&vm.children);
            if life == Life::Dead {
                self.dead.push(slot);
            }
        }
    }

    /// Takes the dead out of both lists and out of their parents' children.
    pub(super) fn sweep(&mut self) {
        if self.dead.is_empty() {
            return;
        }
        let mut is_dead = vec![false; self.vms.len()];
        let mut bereaved = Vec::new();
        for &Slot(index) in &self.dead {
            let vm = &self.vms[index as usize];
            is_dead[index as usize] = true;
            bereaved.extend(vm.parent);
            self.by_number.remove(&vm.number);
        }
        let lives = |slot: &Slot| !is_dead[slot.0 as usize];
        bereaved.sort_unstable();
        bereaved.dedup();
        for parent in bereaved {
            self[parent].children.retain(lives);
        }
        for order in &mut self.orders {
            order.slots.retain(lives);
        }
        self.free.append(&mut self.dead);
    }
}

impl Index<Slot> for Population {
    type Output = Vm;

    #[inline]
    fn index(&self, slot: Slot) -> &Vm {
        &self.vms[slot.0 as usize]
    }
}

impl IndexMut<Slot> for Population {
    #[inline]
    fn index_mut(&mut self, slot: Slot) -> &mut Vm {
        &mut self.vms[slot.0 as usize]
    }
}
