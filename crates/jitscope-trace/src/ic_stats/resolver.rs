use foldhash::HashMap;
use jitscope_core::Event;
use jitscope_core::event::{IcTransition, ShapeId, Tier};
use jitscope_core::internal::AddrKind;

use super::IcRecord;
use crate::code_index::CodeIndex;

/// No event says that a shape has died, so the table is emptied when it reaches this size.
const MAX_SHAPES: usize = 1 << 20;

/// Follows a VM's code and shapes, to fill in what an [`IcTransition`] only points to.
#[derive(Default)]
pub(super) struct Resolver {
    code: CodeIndex,
    shapes: HashMap<ShapeId, Layout>,
}

struct Layout {
    dictionary: bool,
    own_properties: u32,
    instance_type: Box<str>,
}

impl Resolver {
    pub(super) fn apply(&mut self, event: &Event<'_>) {
        match event {
            Event::ShapeCreated(created) => drop(self.shapes.remove(&created.shape)),
            Event::ShapeMoved(moved) => {
                self.shapes.remove(&moved.to);
                let layout = self.shapes.remove(&moved.from);
                self.shapes.extend(layout.map(|layout| (moved.to, layout)));
            }
            Event::ShapeDetails(details) => {
                if self.shapes.len() >= MAX_SHAPES {
                    self.shapes.clear();
                }
                let layout = Layout {
                    dictionary: details.dictionary,
                    own_properties: details.property_count.max(details.properties.len() as u32),
                    instance_type: details.instance_type.into(),
                };
                self.shapes.insert(details.shape, layout);
            }
            _ => self.code.apply(event),
        }
    }

    pub(super) fn resolve<'a>(&'a self, ic: &IcTransition<'a>) -> IcRecord<'a> {
        let mut record = IcRecord::new(ic.kind)
            .states((ic.old_state, ic.new_state))
            .modifier(ic.modifier)
            .line(ic.line)
            .column(ic.column)
            .shape(ic.shape);
        if let Some(place) = self.code.find(ic.pc, AddrKind::Return)
            && let Some(frame) = place.frames().next()
        {
            record = record
                .function_name(&frame.name)
                .script_name(&frame.script)
                .offset((ic.pc.0 - place.start.0) as u32)
                .optimized(place.code.tier >= Tier::MidTier);
            if ic.line == 0 {
                record = record.line(place.point().line).column(place.point().column);
            }
        }
        if let Some(layout) = ic.shape.and_then(|shape| self.shapes.get(&shape)) {
            record = record
                .dictionary(layout.dictionary)
                .own_properties(layout.own_properties)
                .instance_type(&layout.instance_type);
        }
        record
    }
}
