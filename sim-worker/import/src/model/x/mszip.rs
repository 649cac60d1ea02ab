//! MSZIP: deflated blocks, each of which may refer back into those before it.

use flate2::{Decompress, FlushDecompress};

use crate::error::Fault;
use crate::limits;
use crate::reader::Reader;

const WINDOW: usize = 32 << 10;

/// Unpacks what follows the header of a compressed file.
pub(super) fn unpack(mut file: Reader) -> Result<Vec<u8>, Fault> {
    file.section = "compressed data";
    let with_header = limits::X_BYTES.check(file.get::<u32>()?.into())?;
    let (mut data, mut blocks) = (Vec::new(), 0);
    let mut inflater = Decompress::new(false);
    while data.len() + super::HEADER_BYTES < with_header {
        blocks += 1;
        limits::X_BLOCKS.check(blocks)?;
        let [unpacked, packed] = file.get::<[u16; 2]>()?.map(usize::from);
        let block = file.bytes(packed)?.strip_prefix(b"CK");
        let start = data.len();
        data.resize(start + unpacked, 0);
        let (before, out) = data.split_at_mut(start);
        inflater.reset(false);
        let inflated = block.and_then(|block| {
            let window = &before[start.saturating_sub(WINDOW)..];
            inflater.set_dictionary(window).ok()?;
            inflater
                .decompress(block, out, FlushDecompress::Finish)
                .ok()
        });
        if inflated.is_none() || inflater.total_out() != unpacked as u64 {
            return Err(file.damaged(format_args!("a broken block")));
        }
    }
    Ok(data)
}
