use std::fmt;

use jitscope_core::event::IcState;

use super::{FeedbackVector, InlineCache, Shape, Slot, Stored, Vm};

/// A line for each slot, such as `#2 LoadProperty .x: polymorphic [0x10, 0x18]`.
impl<V: Vm> fmt::Display for FeedbackVector<V> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (index, (slot, kind)) in self.metadata().iter().enumerate() {
            write!(f, "#{index} {kind}")?;
            if let Some(site) = self.metadata().site(slot).filter(|site| !site.key.is_empty()) {
                write!(f, " .{}", site.key.escape_debug())?;
            }
            let state = self.state(slot);
            write!(f, ": {}", state.as_str())?;
            match self.details(slot).filter(|_| state != IcState::Uninitialized) {
                Some(details) => writeln!(f, " [{details}]")?,
                None => writeln!(f)?,
            }
        }
        Ok(())
    }
}

impl<V: Vm> fmt::Debug for FeedbackVector<V> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let slots = self.metadata().iter().map(|(slot, kind)| (kind, self.state(slot)));
        f.debug_list().entries(slots).finish()
    }
}

impl<V: Vm> FeedbackVector<V> {
    fn details(&self, slot: Slot) -> Option<String> {
        match slot {
            Slot::Call(slot) => Some(format!("×{}", self.get(slot)?.count())),
            Slot::Property(slot) => shapes(self.get(slot)?),
            Slot::Keyed(slot) => shapes(self.get(slot)?.shapes()),
            Slot::Global(_) => None,
            Slot::Operation(slot) => Some(self.get(slot)?.to_string()),
            Slot::Storage(slot) => matches!(self.get(slot)?, Stored::AllocationSite(_))
                .then(|| "allocation site".into()),
            Slot::TypeProfile(slot) => Some(self.get(slot)?.types().to_string()),
        }
    }
}

fn shapes<S: Shape, H: Default>(cache: &InlineCache<S, H>) -> Option<String> {
    let ids: Vec<_> = cache.entries().map(|(shape, _)| format!("{:?}", shape.id())).collect();
    (!ids.is_empty()).then(|| ids.join(", "))
}
