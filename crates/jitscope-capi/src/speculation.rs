//! What a VM guesses, and where it guesses wrong: shapes, inline caches and deopts.

#![allow(dead_code, reason = "only C uses the constants")]

use std::ffi::c_void;

use jitscope::event::*;

use crate::dispatcher::{JitscopeDispatcher, emit};
use crate::foreign::{
    Growable, JitscopeText, Texts, address, check_length, growable, items, pointer, read,
};
use crate::status::{Error, JitscopeStatus, Result, guard};

/// An inline cache that has not run. The states are the characters of V8's log.
pub const JITSCOPE_IC_UNINITIALIZED: u32 = '0' as u32;
/// It has seen one shape.
pub const JITSCOPE_IC_MONOMORPHIC: u32 = '1' as u32;
/// It lists a few shapes.
pub const JITSCOPE_IC_POLYMORPHIC: u32 = 'P' as u32;
/// It has seen too many shapes to list.
pub const JITSCOPE_IC_MEGAMORPHIC: u32 = 'N' as u32;
/// It does not cache at all.
pub const JITSCOPE_IC_GENERIC: u32 = 'G' as u32;

/// A new shape: a hidden class.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct JitscopeShape {
    pub size: usize,
    /// Any number but 0, such as its address.
    pub id: u64,
    /// The shape that lacks only its last property, or 0 for one that objects start with.
    pub parent: u64,
    /// The constructor's name, if its objects have one.
    pub constructor: JitscopeText,
    /// The names of all its properties, in order.
    pub properties: *const JitscopeText,
    pub property_count: usize,
    /// The code that made it, and that code's place in the source.
    pub pc: *const c_void,
    pub line: u32,
    pub column: u32,
}
growable!(JitscopeShape, first size 64);

/// An inline cache missed.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct JitscopeIcMiss {
    pub size: usize,
    /// An address within the operation's bytecode, or the return address of its call.
    pub pc: *const c_void,
    /// "LoadIC", which null stands for, "StoreIC", "KeyedLoadIC" and so on.
    pub kind: JitscopeText,
    /// The property or index.
    pub key: JitscopeText,
    /// The id of the receiver's shape, or 0.
    pub shape: u64,
    /// JITSCOPE_IC_ constants.
    pub old_state: u32,
    pub new_state: u32,
    pub line: u32,
    pub column: u32,
}
growable!(JitscopeIcMiss, first size 56);

/// Optimised code was left or invalidated.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct JitscopeDeopt {
    pub size: usize,
    /// The start of the optimised code.
    pub code: *const c_void,
    pub code_size: usize,
    /// "deopt-eager", which null stands for, "deopt-lazy", "deopt-soft" or "dependency-change".
    pub kind: JitscopeText,
    /// In the VM's own words.
    pub reason: JitscopeText,
    /// The place in the source.
    pub script: JitscopeText,
    pub line: u32,
    pub column: u32,
}
growable!(JitscopeDeopt, first size 56);

/// Reports a shape, so that a report can say how those at one site came to differ.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jitscope_report_shape(
    dispatcher: Option<&JitscopeDispatcher>,
    shape: *const JitscopeShape,
) -> JitscopeStatus {
    guard(|| {
        // SAFETY: the header's rule for pointers.
        let (shape, names) = unsafe {
            let shape = read(shape)?;
            (shape, items(shape.properties, shape.property_count, "properties")?)
        };
        let id = shape_id(shape.id).ok_or_else(|| Error::unknown("shape id", 0))?;
        let names: Vec<_> = names.iter().map(JitscopeText::or_empty).collect();
        let properties: Vec<_> = names.iter().map(|name| Property::new(name)).collect();
        let constructor = shape.constructor.or_empty();
        let (kind, name) = match (shape.parent, &*constructor) {
            (0, "") => (ShapeChangeKind::Literal, ""),
            (0, constructor) => (ShapeChangeKind::Initial, constructor),
            _ => (ShapeChangeKind::Transition, names.last().map_or("", |name| name)),
        };
        let step = ShapeChange::new(kind).name(name).from(shape_id(shape.parent)).to(id);
        let step = step.pc(address(shape.pc, "pc").ok()).line(shape.line).column(shape.column);
        let details = ShapeDetails::new(id).constructor(&constructor).properties(&properties);
        emit(dispatcher, ShapeCreate::new(id))?;
        emit(dispatcher, step)?;
        emit(dispatcher, details.property_count(names.len() as u32))
    })
}

/// Reports a miss. Hits are not reported.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jitscope_report_ic_miss(
    dispatcher: Option<&JitscopeDispatcher>,
    miss: *const JitscopeIcMiss,
) -> JitscopeStatus {
    guard(|| {
        // SAFETY: the header's rule for pointers.
        let miss = unsafe { read(miss) }?;
        let (kind, key) = (miss.kind.optional(), miss.key.or_empty());
        let (old, new) = (ic_state(miss.old_state)?, ic_state(miss.new_state)?);
        let event = IcTransition::new(ic_kind(kind.as_deref()), address(miss.pc, "pc")?, old, new);
        let event = event.key(&key).line(miss.line).column(miss.column);
        emit(dispatcher, event.shape(shape_id(miss.shape)))
    })
}

/// Reports a deopt.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jitscope_report_deopt(
    dispatcher: Option<&JitscopeDispatcher>,
    deopt: *const JitscopeDeopt,
) -> JitscopeStatus {
    guard(|| {
        // SAFETY: the header's rule for pointers.
        let deopt = unsafe { read(deopt) }?;
        let (kind, reason) = (deopt.kind.optional(), deopt.reason.or_empty());
        let kind = kind.as_deref().map_or(DeoptKind::Eager, DeoptKind::from_spelling);
        let script = deopt.script.optional();
        let location = script.as_ref().map(|it| Location::new(it, deopt.line, deopt.column));
        let event = Deopt::new(address(deopt.code, "the code")?, kind, &reason)
            .size(check_length(deopt.code_size, "the code")?)
            .source(SourcePoint::at_line(deopt.line).column(deopt.column));
        emit(dispatcher, event.locations(location.as_slice()))
    })
}

/// Reports that the VM will not optimise the function of this name again.
#[unsafe(no_mangle)]
pub extern "C" fn jitscope_report_optimization_disabled(
    dispatcher: Option<&JitscopeDispatcher>,
    function: JitscopeText,
    reason: JitscopeText,
) -> JitscopeStatus {
    guard(|| {
        let (function, reason) = (function.required("the function")?, reason.or_empty());
        emit(dispatcher, OptimizationDisabled::new(&function, &reason))
    })
}

pub(crate) fn ic_kind(spelling: Option<&str>) -> IcKind<'_> {
    spelling.map_or(IcKind::Load, IcKind::from_spelling)
}

pub(crate) fn ic_state(marker: u32) -> Result<IcState> {
    match char::from_u32(marker).map(IcState::from_marker) {
        None | Some(IcState::Unknown(_)) => Err(Error::unknown("state of an inline cache", marker)),
        Some(state) => Ok(state),
    }
}

pub(crate) fn shape_id(id: u64) -> Option<ShapeId> {
    (id != 0).then_some(ShapeId(id))
}

impl JitscopeIcMiss {
    pub(crate) fn of(miss: &IcTransition<'_>, texts: &mut Texts) -> Self {
        Self {
            pc: pointer(miss.pc),
            kind: texts.keep(miss.kind.as_str()),
            key: texts.keep(miss.key),
            shape: miss.shape.map_or(0, |shape| shape.0),
            old_state: miss.old_state.marker().into(),
            new_state: miss.new_state.marker().into(),
            line: miss.line,
            column: miss.column,
            ..Self::empty()
        }
    }
}

impl JitscopeDeopt {
    pub(crate) fn of(deopt: &Deopt<'_>, texts: &mut Texts) -> Self {
        Self {
            code: pointer(deopt.code),
            code_size: deopt.size as usize,
            kind: texts.keep(deopt.kind.as_str()),
            reason: texts.keep(deopt.reason),
            script: texts.keep(deopt.locations.first().map_or("", |location| location.script)),
            line: deopt.source.line,
            column: deopt.source.column,
            ..Self::empty()
        }
    }
}
