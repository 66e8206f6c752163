//! How an engine names things.

use std::borrow::Cow;
use std::fmt::Debug;
use std::sync::Arc;

use jitscope::event::{CodeTag, ShapeChange, ShapeChangeKind, Tier};

use crate::helper_work::HelperWork;
use crate::loading::Stage;
use crate::role::Role;

/// What the names in an engine's events mean. This is the half of an engine's
/// [`Knowledge`](crate::Knowledge) that is needed while events are read. Each default suits a VM of
/// which nothing is known.
pub trait Notation: Debug + Send + Sync {
    /// Whose a script is, by its name.
    fn origin_of(&self, _script: &str) -> Origin {
        Origin::User
    }

    /// The name that a script's text declares, if that says more than the engine's name for it.
    fn declared_name<'a>(&self, _script: &str, _text: &'a str) -> Option<&'a str> {
        None
    }

    /// The role of code that the VM generated for itself.
    fn role_of_generated(&self, tag: CodeTag<'_>, name: &str) -> Role {
        Role::of_tagged(tag, name)
    }

    /// The role of the native function with this demangled name.
    fn role_of_native(&self, _symbol: &str) -> Role {
        Role::Native
    }

    /// If a native symbol is a builtin that was compiled ahead of time, the builtin's name.
    fn builtin_behind<'a>(&self, _symbol: &'a str) -> Option<&'a str> {
        None
    }

    /// Whether the engine's ticks show its collections, and its knowledge finds their causes. If
    /// not, the pauses that it reports are counted, and make one finding.
    fn explains_collections(&self) -> bool {
        false
    }

    /// Whether WebAssembly is something that the program calls, and not the program itself. Nothing says
    /// whose a module is, so its time is then that of the call.
    fn embeds_webassembly(&self) -> bool {
        false
    }

    /// Whether the engine gives this line and column for code of this tier when it knows none.
    fn is_placeholder(&self, _line: u32, _column: u32, _tier: Tier) -> bool {
        false
    }

    /// Whether the engine gives this name to the code of a regular expression whose pattern it does not tell.
    fn is_untold_pattern(&self, _name: &str) -> bool {
        false
    }

    /// A key as the program would write it.
    fn property_name<'a>(&self, key: &'a str) -> Cow<'a, str> {
        key.into()
    }

    /// What a change of shape did.
    fn step_of(&self, change: &ShapeChange<'_>) -> Step {
        Step::by_kind(change)
    }

    /// Whether objects of this instance type are arrays.
    fn is_array(&self, instance_type: &str) -> bool {
        instance_type.to_lowercase().contains("array")
    }

    /// Whether source text that starts here is an object literal.
    fn starts_literal(&self, source: &str) -> bool {
        source.starts_with('{')
    }

    /// Whether optimised code can be allocating where this source text starts, or in this builtin.
    /// The code that calls the collector may have no position of its own, and then gets a neighbour's.
    fn can_allocate(&self, _source: &str, _builtin: Option<&str>) -> bool {
        true
    }

    /// The size of bytecode past which the engine silently stops optimising, and its words for that.
    fn bytecode_limit(&self) -> Option<(u32, &'static str)> {
        None
    }

    /// Whether a deopt of this kind and reason comes from a change that the program made elsewhere.
    fn is_caused_by_a_change(&self, _kind: &str, _reason: &str) -> bool {
        false
    }

    /// The part that a function of the runtime's own scripts plays in loading modules.
    fn stage_of(&self, _script: &str, _function: &str) -> Stage {
        Stage::Other
    }

    /// Whether this function of the runtime compiles modules whose imports are declared.
    fn compiles_es_modules(&self, _script: &str, _function: &str) -> bool {
        false
    }

    /// What a thread that is not sampled was doing, by its name and by the names of its frames.
    fn helper_work(&self, _thread_name: &str, _frames: &[&str]) -> Option<HelperWork> {
        None
    }

    /// Whether the runtime's function of this name does its work before it returns.
    fn is_blocking_call(&self, _function: &str) -> bool {
        false
    }

    /// Whether a job of this name can have made the pool do this task.
    fn is_job_of(&self, _task: &str, _job: &str) -> bool {
        false
    }

    /// Whether a deopt with this reason is a step on the way to better code.
    fn is_tier_up(&self, _reason: &str) -> bool {
        false
    }
}

/// Whose code something is. The user's own sorts first.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Origin {
    /// The program's own.
    User,
    /// The package with this name.
    Package(Arc<str>),
    /// The runtime's own scripts.
    Runtime,
    /// Builtins and native code.
    Engine,
}

/// What one step on the way to a shape did.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Step {
    /// It was there from the start, or its creation was not reported.
    #[default]
    Unknown,
    /// It was created while the program ran, with no step reported, as for a new prototype.
    Unexplained,
    /// The start of an object of this class.
    Constructor(Arc<str>),
    /// The start of an object literal.
    Literal,
    /// This property was added.
    Property(Arc<str>),
    /// The prototype was set.
    Prototype,
    /// The properties went into a hash table.
    Dictionary(DictionaryCause),
    /// Back from a dictionary, with properties that are not known.
    Fast,
    /// Such as freezing.
    Other,
}

/// Why an object's properties went into a hash table.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum DictionaryCause {
    /// A property was deleted.
    Delete,
    /// It got too many properties.
    TooManyProperties,
    /// Any other reason, or none that is known.
    Other,
}

impl Origin {
    /// Whether the user can change this code, if only with a patch.
    pub fn is_editable(&self) -> bool {
        *self < Self::Runtime
    }
}

impl Step {
    /// The step that a change's kind alone tells, whatever its reason.
    pub fn by_kind(change: &ShapeChange<'_>) -> Self {
        match change.kind {
            ShapeChangeKind::Initial if change.reason.is_empty() => {
                Self::Constructor(change.name.into())
            }
            ShapeChangeKind::Normalize | ShapeChangeKind::NormalizeCached => {
                Self::Dictionary(DictionaryCause::Other)
            }
            ShapeChangeKind::SlowToFast => Self::Fast,
            ShapeChangeKind::Literal => Self::Literal,
            ShapeChangeKind::Transition | ShapeChangeKind::ReplaceDescriptors
                if !change.name.is_empty() =>
            {
                Self::Property(change.name.into())
            }
            _ => Self::Other,
        }
    }
}

/// Stands for a VM of which nothing is known.
#[derive(Debug)]
pub struct AnyVm;

impl Notation for AnyVm {}
