//! Killed children, until they are gone. One that holds gigabytes takes a while to die.

use troupe_protocol::os::Child;

#[derive(Default)]
pub struct Reaper(Vec<Child>);

impl Reaper {
    pub fn kill(&mut self, mut child: Child) {
        child.kill();
        self.0.push(child);
    }

    /// Never waits.
    pub fn reap(&mut self) {
        self.0.retain_mut(|child| !child.is_gone());
    }
}
