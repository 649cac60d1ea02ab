//! Keeps a target for each of two picture sizes, so that two windows can take turns.

/// A target that has gone unused for this many frames is dropped.
const IDLE_FRAMES: u32 = 120;

pub(crate) struct BySize<T> {
    /// The most recently used comes last.
    targets: Vec<T>,
    frames_since_switch: u32,
}

impl<T> Default for BySize<T> {
    fn default() -> Self {
        Self {
            targets: Vec::new(),
            frames_since_switch: 0,
        }
    }
}

impl<T> BySize<T> {
    pub fn newest(&self) -> Option<&T> {
        self.targets.last()
    }

    /// A kept target that fits, or else a new one in place of the older.
    pub fn get(&mut self, fits: impl Fn(&T) -> bool, create: impl FnOnce() -> T) -> &T {
        let newest = self.targets.len().saturating_sub(1);
        match self.targets.iter().rposition(fits) {
            Some(at) if at == newest => self.frames_since_switch += 1,
            Some(at) => {
                self.targets.swap(at, newest);
                self.frames_since_switch = 0;
            }
            None => {
                self.targets.drain(..newest);
                self.targets.push(create());
                self.frames_since_switch = 0;
            }
        }
        if self.frames_since_switch >= IDLE_FRAMES {
            self.targets.drain(..newest);
            self.frames_since_switch = 0;
        }
        &self.targets[self.targets.len() - 1]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The sizes for which a target had to be created.
    fn created(sizes: impl IntoIterator<Item = u32>) -> Vec<u32> {
        let (mut kept, mut created) = (BySize::default(), Vec::new());
        for size in sizes {
            let create = || {
                created.push(size);
                size
            };
            assert_eq!(*kept.get(|&it| it == size, create), size);
        }
        created
    }

    #[test]
    fn two_sizes_take_turns_and_a_third_or_an_idle_one_is_not_kept() {
        assert_eq!(created([1, 2, 1, 1, 2, 1, 2, 2]), [1, 2]);
        assert_eq!(created([1, 2, 1, 3, 1, 2]), [1, 2, 3, 2]);
        let idle = std::iter::repeat_n(2, IDLE_FRAMES as usize + 1);
        assert_eq!(created([1].into_iter().chain(idle).chain([1])), [1, 2, 1]);
    }
}
