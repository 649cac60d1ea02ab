//! Archives whose files are packed together in blocks. A block is unpacked once, whole, and kept.

use std::collections::HashMap;

use crate::error::Fault;
use crate::limits;
use crate::source::Opened;
use crate::source::container::{Budget, Container};

pub(super) struct Member {
    pub path: Vec<u8>,
    pub size: u64,
    /// Its block, or why it cannot be unpacked.
    pub block: Result<usize, fn() -> Fault>,
}

pub(super) trait Unpacker {
    /// Gives `keep` the number and the bytes of each whole member of a block.
    fn unpack(&mut self, block: usize, keep: &mut dyn FnMut(usize, Vec<u8>)) -> Result<(), Fault>;
}

pub(super) struct Solid<U> {
    unpacker: U,
    budget: Budget,
    paths: Vec<Vec<u8>>,
    members: Vec<Member>,
    block_sizes: HashMap<usize, u64>,
    unpacked: HashMap<usize, Vec<u8>>,
    /// For each block that has been unpacked, why any of its members is absent.
    flaws: HashMap<usize, String>,
}

impl<U: Unpacker> Solid<U> {
    pub fn new(unpacker: U, members: Vec<Member>, budget: Budget) -> Result<Self, Fault> {
        limits::FILES.check(members.len() as u64)?;
        let mut block_sizes = HashMap::<_, u64>::new();
        for member in &members {
            if let Ok(block) = member.block {
                let size = block_sizes.entry(block).or_default();
                *size = size.saturating_add(member.size);
            }
        }
        Ok(Self {
            unpacker,
            budget,
            paths: members.iter().map(|member| member.path.clone()).collect(),
            members,
            block_sizes,
            unpacked: HashMap::new(),
            flaws: HashMap::new(),
        })
    }

    fn unpack(&mut self, block: usize) -> Result<(), Fault> {
        self.budget.spend(self.block_sizes[&block])?;
        let mut keep = |member, bytes| drop(self.unpacked.insert(member, bytes));
        let flaw = match self.unpacker.unpack(block, &mut keep) {
            Err(fault @ Fault::Unreadable(_)) => return Err(fault),
            Err(fault) => fault.reason(),
            Ok(()) => "the file's data is missing".into(),
        };
        self.flaws.insert(block, flaw);
        Ok(())
    }
}

impl<U: Unpacker> Container for Solid<U> {
    fn paths(&self) -> &[Vec<u8>] {
        &self.paths
    }

    fn open(&mut self, file: usize) -> Result<Opened<'_>, Fault> {
        let block = self.members[file].block.map_err(|fault| fault())?;
        if self.members[file].size == 0 {
            return Opened::new(std::io::empty(), 0);
        }
        if !self.flaws.contains_key(&block) {
            self.unpack(block)?;
        }
        let bytes = self.unpacked.get(&file);
        let bytes = bytes.ok_or_else(|| Fault::Archive(self.flaws[&block].clone()))?;
        Opened::of_certain_length(bytes.as_slice(), bytes.len() as u64)
    }
}
