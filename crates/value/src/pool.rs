//! Small blocks that were just freed, kept for the same thread to use again while they are still in its cache.

use std::alloc::{self, Layout};
use std::cell::Cell;
use std::ptr;

/// Block sizes are multiples of this.
pub const UNIT: usize = 16;
const SIZES: usize = 16;
const KEPT_OF_A_SIZE: u32 = 4096;

/// A list of free blocks, linked through their first words.
struct FreeList {
    top: Cell<*mut u8>,
    count: Cell<u32>,
}

struct Pool([FreeList; SIZES]);

thread_local! {
    static POOL: Pool = const { Pool([const { FreeList { top: Cell::new(ptr::null_mut()), count: Cell::new(0) } }; SIZES]) };
}

/// A block of so many units, at least one, aligned to 8.
#[inline]
pub fn take(units: usize) -> *mut u8 {
    let kept = POOL.try_with(|pool| pool.0.get(units).and_then(FreeList::pop));
    kept.ok().flatten().unwrap_or_else(|| {
        // SAFETY: the size is not zero.
        let block = unsafe { alloc::alloc(layout(units)) };
        if block.is_null() { alloc::handle_alloc_error(layout(units)) } else { block }
    })
}

/// # Safety
/// The block came from [`take`] with this size, and is not used again.
#[inline]
pub unsafe fn give_back(block: *mut u8, units: usize) {
    let keep = |pool: &Pool| {
        let list = pool.0.get(units).filter(|list| list.count.get() < KEPT_OF_A_SIZE)?;
        // SAFETY: the block is ours, and has room for a pointer.
        unsafe { block.cast::<*mut u8>().write(list.top.replace(block)) };
        list.count.set(list.count.get() + 1);
        Some(())
    };
    if POOL.try_with(keep).ok().flatten().is_none() {
        // SAFETY: `take` allocated it with this layout.
        unsafe { alloc::dealloc(block, layout(units)) }
    }
}

#[inline]
fn layout(units: usize) -> Layout {
    Layout::array::<[u64; UNIT / 8]>(units).and_then(|layout| layout.align_to(8)).expect("a collection fits in memory")
}

impl FreeList {
    #[inline]
    fn pop(&self) -> Option<*mut u8> {
        self.count.set(self.count.get().checked_sub(1)?);
        // SAFETY: the list is not empty, and `give_back` wrote the link.
        Some(self.top.replace(unsafe { self.top.get().cast::<*mut u8>().read() }))
    }
}

impl Drop for Pool {
    fn drop(&mut self) {
        for (units, list) in self.0.iter().enumerate() {
            while let Some(block) = list.pop() {
                // SAFETY: a list holds only free blocks of its size.
                unsafe { alloc::dealloc(block, layout(units)) }
            }
        }
    }
}
