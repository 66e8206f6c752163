use jitscope_core::event::IcState;

/// What a closure, literal or general slot holds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Stored<V> {
    /// Nothing yet.
    #[default]
    Nothing,
    /// Any value of the VM's. Clearing the vector keeps it only if this is a closure slot.
    Value(V),
    /// What has been learned of the objects made here. Clearing keeps it.
    AllocationSite(V),
}

impl<V> Stored<V> {
    /// The value or the allocation site.
    pub fn value(&self) -> Option<&V> {
        match self {
            Self::Nothing => None,
            Self::Value(value) | Self::AllocationSite(value) => Some(value),
        }
    }

    /// Uninitialised while it holds nothing, else monomorphic.
    pub fn state(&self) -> IcState {
        self.value().map_or(IcState::Uninitialized, |_| IcState::Monomorphic)
    }
}
