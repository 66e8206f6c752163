//! Loads and stores, through inline caches.
//!
//! An access asks its feedback slot first. A slot that has seen too many shapes gives up, and then
//! each access searches a cache that all sites share. The vector reports its own misses.

use jitscope::event::IcState;
use jitscope::feedback::PropertySlot;

use crate::heap::MAX_PROPERTIES;
use crate::interpreter::Activation;
use crate::routine::{Access, Handler};
use crate::shapes::Shape;
use crate::value::{Name, Value};

impl Activation<'_> {
    #[inline]
    pub fn load(&self, object: Value, name: Name, slot: PropertySlot) -> Result<Value, String> {
        let (index, handler) = self.find(object, Access::Load(name), slot)?;
        Ok(self.vm.heap.objects.borrow()[index].fields[usize::from(handler.field)])
    }

    #[inline]
    pub fn store(
        &self,
        object: Value,
        name: Name,
        value: Value,
        slot: PropertySlot,
    ) -> Result<(), String> {
        let (index, handler) = self.find(object, Access::Store(name), slot)?;
        let object = &mut self.vm.heap.objects.borrow_mut()[index];
        (object.shape, object.fields[usize::from(handler.field)]) = (handler.shape_after, value);
        Ok(())
    }

    #[inline]
    fn find(
        &self,
        object: Value,
        access: Access,
        slot: PropertySlot,
    ) -> Result<(usize, Handler), String> {
        let Value::Object(index) = object else {
            return Err(format!("{} has no properties", object.type_name()));
        };
        let shape = self.vm.heap.objects.borrow()[index].shape;
        if let Some(&handler) = self.routine.feedback.borrow().lookup(slot, &shape) {
            return Ok((index, handler));
        }
        // This is what lets a report say what each site costs.
        let handler = self.vm.instruments.serving_cache(|| self.find_slowly(shape, access, slot));
        Ok((index, handler?))
    }

    #[inline(never)]
    fn find_slowly(
        &self,
        shape: Shape,
        access: Access,
        slot: PropertySlot,
    ) -> Result<Handler, String> {
        let mut feedback = self.routine.feedback.borrow_mut();
        let mut shared = self.vm.shared_cache.borrow_mut();
        if feedback.state(slot) == IcState::Megamorphic
            && let Some(&handler) = shared.get(&(shape, access))
        {
            return Ok(handler);
        }
        let handler = self.make_handler(shape, access)?;
        if feedback.update(slot, shape, handler) == IcState::Megamorphic {
            shared.insert((shape, access), handler);
        }
        Ok(handler)
    }

    fn make_handler(&self, shape: Shape, access: Access) -> Result<Handler, String> {
        let (Access::Load(name) | Access::Store(name)) = access;
        let (mut shapes, names) = (self.vm.shapes.borrow_mut(), &self.vm.names);
        let properties = shapes.properties(shape);
        match (properties.iter().position(|&known| known == name), access, properties.len()) {
            (Some(field), ..) => Ok(Handler { field: field as u8, shape_after: shape }),
            (_, Access::Load(_), _) => Err(format!("the object has no `{}`", names[name as usize])),
            (_, _, MAX_PROPERTIES) => {
                Err(format!("an object holds {MAX_PROPERTIES} properties at most"))
            }
            (_, _, field) => {
                let (shape_after, is_new) = shapes.extend(shape, name);
                if is_new {
                    let all = shapes.properties(shape_after).iter().map(|&it| &*names[it as usize]);
                    let site = (&self.routine.function, self.frame.instruction());
                    self.vm.instruments.shape_derived(shape, shape_after, all, site);
                }
                Ok(Handler { field: field as u8, shape_after })
            }
        }
    }
}
