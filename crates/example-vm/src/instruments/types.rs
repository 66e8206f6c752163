//! The type profile: what each function is given and returns, in either tier.

use std::cell::Cell;

use jitscope::event::VmState;
use jitscope::feedback::FeedbackVector;
use jitscope::type_profile::{FunctionProfile, Role, ScriptSlots, Site};

use super::{COMPILED_IN, Instruments};
use crate::bytecode::Function;
use crate::routine::Routine;
use crate::routine::Toy;
use crate::value::Value;

type Outcome = Result<Value, String>;

/// Makes the vector's type-profile slots collect for the script's collector.
pub(super) fn describe(
    function: &Function,
    feedback: &mut FeedbackVector<Toy>,
    script: &ScriptSlots,
) {
    let Function { name, start, end, parameters, result_slot: Some(result_slot), .. } = function
    else {
        return;
    };
    let sites = script.add_function(FunctionProfile::new(name).at(start.line, start.column));
    for parameter in parameters {
        let site = Site::new(Role::Parameter, parameter.place.offset).named(&parameter.name);
        feedback.collect_into(parameter.slot, sites.add_site(site));
    }
    feedback.collect_into(*result_slot, sites.add_site(Site::new(Role::Return, end.offset)));
}

impl Instruments {
    #[inline]
    pub fn watching_types(
        &self,
        callee: &Routine,
        arguments: &[Cell<Value>],
        call: impl FnOnce() -> Outcome,
    ) -> Outcome {
        if COMPILED_IN && self.types.is_started() {
            self.watch(callee, arguments, call)
        } else {
            call()
        }
    }

    #[cold]
    fn watch(
        &self,
        Routine { function, feedback, .. }: &Routine,
        arguments: &[Cell<Value>],
        call: impl FnOnce() -> Outcome,
    ) -> Outcome {
        let record = |slot, value: Value| {
            // Reports set this time apart from the program's.
            let _state = self.enter(VmState::Logging);
            feedback.borrow().record_type(slot, || value.type_name());
        };
        function
            .parameters
            .iter()
            .zip(arguments)
            .for_each(|(it, value)| record(it.slot, value.get()));
        call().inspect(|&result| function.result_slot.into_iter().for_each(|it| record(it, result)))
    }
}
