//! An effect is a stranger's program, so all that it can make grow is bounded.

use crate::error::{Result, fail};

pub(crate) struct Limit(pub usize, &'static str);

pub(crate) const SOURCE_BYTES: Limit = Limit(16 << 20, "bytes of source, with what it includes");
pub(crate) const INCLUDES: Limit = Limit(2048, "includes");
pub(crate) const INCLUDE_DEPTH: Limit = Limit(32, "includes inside one another");
pub(crate) const TOKENS: Limit = Limit(4_000_000, "tokens, with those that its macros make");
pub(crate) const TOKEN_BYTES: Limit = Limit(1 << 16, "bytes in one token");
pub(crate) const NESTING: Limit = Limit(100, "levels of nesting");
pub(crate) const EXPRESSION_DEPTH: Limit = Limit(400, "operators on top of one another");
pub(crate) const TYPE_SIZE: Limit = Limit(16_384, "numbers in one variable");
/// They fill the largest uniform buffer that every GPU has.
pub(crate) const REGISTERS: Limit = Limit(4096, "vectors of parameters");
pub(crate) const MEMBERS: Limit = Limit(256, "members in one struct");
pub(crate) const OVERLOADS: Limit = Limit(256, "functions of one name");
pub(crate) const PASSES: Limit = Limit(2048, "passes");
pub(crate) const SAMPLERS: Limit = Limit(16, "samplers in one shader");
pub(crate) const VARYINGS: Limit = Limit(15, "inputs to one shader");
pub(crate) const SHADER_BYTES: Limit = Limit(4 << 20, "bytes of code in one shader");
pub(crate) const INLINED_BYTES: Limit = Limit(16 << 20, "bytes of code in a shader with its calls");
pub(crate) const WORK: Limit = Limit(100_000_000, "steps of compiling");

/// All loops of one vertex or pixel together end after so many rounds.
pub(crate) const LOOP_ROUNDS: u32 = 65_536;

impl Limit {
    pub fn check(&self, found: usize) -> Result<()> {
        let Self(most, what) = self;
        if found > *most {
            fail!("the effect has more than {most} {what}, which is the limit");
        }
        Ok(())
    }
}
