//! Tells whether some expression has a vector of values, from the vector's digest.

use super::operator::Prec;

/// So that threads can fill it without locks.
pub const SHARDS: usize = 16;
const PREC_BITS: u32 = 4;
/// The low bits of a slot, which hold a length and a precedence in place of digest.
const DETAILS: u64 = (1 << 12) - 1;

pub fn shard_of(digest: u64) -> usize {
    (digest >> 60) as usize
}

/// Open addressing, with zero for an empty slot.
pub struct Shard {
    slots: Vec<u64>,
    count: usize,
}

impl Shard {
    pub fn new() -> Self {
        Self {
            slots: vec![0; 32],
            count: 0,
        }
    }

    pub fn bytes(&self) -> usize {
        size_of_val(self.slots.as_slice())
    }

    #[inline]
    fn home(&self, digest: u64) -> usize {
        (digest >> DETAILS.count_ones()) as usize & (self.slots.len() - 1)
    }

    /// Reading the homes of a batch first lets their cache misses overlap.
    #[inline]
    pub fn touch(&self, digest: u64) -> u64 {
        self.slots[self.home(digest)]
    }

    /// `Ok` if such an expression takes at most `length` bytes in `slot`, or else a free place.
    #[inline]
    pub fn find(&self, digest: u64, length: usize, slot: Prec) -> Result<(), usize> {
        let mut place = self.home(digest);
        loop {
            let found = self.slots[place];
            if found == 0 {
                return Err(place);
            }
            if found ^ digest <= DETAILS {
                let brackets = if found % (1 << PREC_BITS) < slot as u64 {
                    2
                } else {
                    0
                };
                if ((found & DETAILS) >> PREC_BITS) + brackets <= length as u64 {
                    return Ok(());
                }
            }
            place = (place + 1) & (self.slots.len() - 1);
        }
    }

    /// Notes an expression, unless one with the same values is as short in every slot.
    #[inline]
    pub fn insert(&mut self, digest: u64, length: usize, prec: Prec) -> bool {
        let Err(place) = self.find(digest, length, prec) else {
            return false;
        };
        self.slots[place] = digest & !DETAILS | (length as u64) << PREC_BITS | prec as u64;
        self.count += 1;
        if self.count * 8 > self.slots.len() * 5 {
            self.double();
        }
        true
    }

    #[cold]
    fn double(&mut self) {
        let slots = vec![0; 2 * self.slots.len()];
        for slot in std::mem::replace(&mut self.slots, slots) {
            if slot != 0 {
                let mut place = self.home(slot);
                while self.slots[place] != 0 {
                    place = (place + 1) & (self.slots.len() - 1);
                }
                self.slots[place] = slot;
            }
        }
    }
}
