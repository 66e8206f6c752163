use jitscope_core::event::IcState;

/// The function that one call site has called, and how often. A second target makes it megamorphic.
#[derive(Clone, Debug)]
pub struct CallFeedback<V> {
    target: Option<V>,
    is_megamorphic: bool,
    count: u64,
}

impl<V: PartialEq> CallFeedback<V> {
    /// The only target so far.
    pub fn target(&self) -> Option<&V> {
        self.target.as_ref()
    }

    /// How many calls were made.
    pub fn count(&self) -> u64 {
        self.count
    }

    /// Uninitialised, monomorphic or megamorphic.
    pub fn state(&self) -> IcState {
        match self.target {
            Some(_) => IcState::Monomorphic,
            None if self.is_megamorphic => IcState::Megamorphic,
            None => IcState::Uninitialized,
        }
    }

    pub(super) fn new() -> Self {
        Self { target: None, is_megamorphic: false, count: 0 }
    }

    /// Counts a call, and says whether the feedback already allows for its target.
    #[inline]
    pub(super) fn count_call(&mut self, target: &V) -> bool {
        self.count = self.count.wrapping_add(1);
        self.target.as_ref() == Some(target) || self.is_megamorphic
    }

    pub(super) fn add_target(&mut self, target: V) {
        self.is_megamorphic = self.target.is_some();
        self.target = (!self.is_megamorphic).then_some(target);
    }

    pub(super) fn retain(&mut self, keep: &mut impl FnMut(&mut V) -> bool) {
        self.target.take_if(|target| !keep(target));
    }
}
