//! The type profile.

use std::collections::HashMap;
use std::ffi::{CString, c_char};
use std::mem::MaybeUninit;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use jitscope::event::ScriptId;
use jitscope::type_profile::{
    FunctionProfile, Role, ScriptSlots, Site, Type, TypeCollector, TypeSlot,
};

use crate::foreign::{JitscopeText, growable, items, read, read_all, required};
use crate::script::JitscopeScript;
use crate::status::{Error, JITSCOPE_BAD_VALUE, JitscopeStatus, Result, c_string, free, guard};

/// A site that sees the argument for one parameter.
pub const JITSCOPE_ROLE_PARAMETER: u32 = 0;
/// It sees each argument that a rest parameter gathers.
pub const JITSCOPE_ROLE_REST: u32 = 1;
/// It sees what the function returns.
pub const JITSCOPE_ROLE_RETURN: u32 = 2;
/// It sees what an async function's result resolves to.
pub const JITSCOPE_ROLE_RESOLVED: u32 = 3;

/// Collects the types that a VM's functions receive and return.
#[derive(Default)]
pub struct JitscopeTypes {
    collector: Arc<TypeCollector>,
    scripts: Mutex<HashMap<u32, TypedScript>>,
}

/// Collects the types of one site. It lasts until its script is removed or its collector is freed.
pub struct JitscopeTypeSlot(TypeSlot);

/// A function whose types are wanted.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct JitscopeTypedFunction {
    pub size: usize,
    pub name: JitscopeText,
    /// With the parameters in their order.
    pub sites: *const JitscopeTypeSite,
    pub site_count: usize,
    /// A script that has been added.
    pub script_id: u32,
    pub line: u32,
    pub column: u32,
    /// Zero.
    pub reserved: u32,
}
growable!(JitscopeTypedFunction, first size 48);

/// A place in a function where values are watched.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct JitscopeTypeSite {
    pub size: usize,
    /// A parameter's name.
    pub name: JitscopeText,
    /// A JITSCOPE_ROLE_ constant.
    pub role: u32,
    /// Where tools show it: from 0, in UTF-16 units of the script.
    pub offset: u32,
}
growable!(JitscopeTypeSite, first size 24);

struct TypedScript {
    functions: ScriptSlots,
    /// C points into each, so they never grow.
    slots: Vec<Vec<JitscopeTypeSlot>>,
}

/// Makes a collector that is stopped.
#[unsafe(no_mangle)]
pub extern "C" fn jitscope_types_new() -> Box<JitscopeTypes> {
    Box::default()
}

/// Frees a collector and its slots.
#[unsafe(no_mangle)]
pub extern "C" fn jitscope_types_free(types: Option<Box<JitscopeTypes>>) {
    free(types);
}

/// Adds a script, whether or not the collector is started.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jitscope_types_add_script(
    types: Option<&JitscopeTypes>,
    script: *const JitscopeScript,
) -> JitscopeStatus {
    guard(|| {
        // SAFETY: the header's rule for pointers.
        let (script, mut scripts) = (unsafe { read(script) }?, scripts(types)?);
        if scripts.contains_key(&script.id) {
            let message = format!("script {} has been added before", script.id);
            return Err(Error::new(JITSCOPE_BAD_VALUE, message));
        }
        script.with_event(|script| {
            let functions = collector(types)?.add_script(script);
            scripts.insert(script.id.0, TypedScript { functions, slots: Vec::new() });
            Ok(())
        })
    })
}

/// Forgets a script that the VM has unloaded, and frees its slots.
#[unsafe(no_mangle)]
pub extern "C" fn jitscope_types_remove_script(
    types: Option<&JitscopeTypes>,
    id: u32,
) -> JitscopeStatus {
    guard(|| {
        scripts(types)?.remove(&id).ok_or_else(|| Error::unknown("script", id))?;
        collector(types).map(|collector| collector.remove_script(ScriptId(id)))
    })
}

/// Adds a function, and puts a slot for each of its sites in the array `slots`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jitscope_types_add_function(
    types: Option<&JitscopeTypes>,
    function: *const JitscopeTypedFunction,
    slots: *mut *const JitscopeTypeSlot,
) -> JitscopeStatus {
    guard(|| {
        // SAFETY: the header's rule for pointers.
        let (function, sites) =
            unsafe { read(function).and_then(|it| Ok((it, read_all(it.sites, it.site_count)?))) }?;
        let sites = sites.iter().map(JitscopeTypeSite::as_site).collect::<Result<Vec<_>>>()?;
        required((!slots.is_null() || sites.is_empty()).then_some(()), "slots")?;
        let (mut scripts, id) = (scripts(types)?, function.script_id);
        let script = scripts.get_mut(&id).ok_or_else(|| Error::unknown("script", id))?;
        let described = FunctionProfile::new(function.name.or_empty());
        let added = script.functions.add_function(described.at(function.line, function.column));
        let made = sites.into_iter().map(|site| JitscopeTypeSlot(added.add_site(site)));
        for (index, slot) in script.slots.push_mut(made.collect()).iter().enumerate() {
            // SAFETY: the array has room for a slot for each site.
            unsafe { slots.add(index).write(slot) };
        }
        Ok(())
    })
}

/// Whether the slot wants types. Test this before you work out a type's name.
#[unsafe(no_mangle)]
pub extern "C" fn jitscope_types_is_on(slot: Option<&JitscopeTypeSlot>) -> bool {
    slot.is_some_and(|slot| slot.0.is_on())
}

/// Counts one value of a type, if the slot is on. `bases` are what it inherits from, nearest first.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jitscope_types_record(
    slot: Option<&JitscopeTypeSlot>,
    name: JitscopeText,
    bases: *const JitscopeText,
    base_count: usize,
) -> JitscopeStatus {
    guard(|| {
        // SAFETY: the header's rule for pointers.
        let bases = unsafe { items(bases, base_count, "bases") }?;
        let bases: Vec<_> = bases.iter().map(JitscopeText::or_empty).collect();
        let bases: Vec<_> = bases.iter().map(|base| &**base).collect();
        required(slot, "the slot")?.0.add(Type::new(&name.required("the name")?).bases(&bases), 1);
        Ok(())
    })
}

/// Switches every slot on.
#[unsafe(no_mangle)]
pub extern "C" fn jitscope_types_start(types: Option<&JitscopeTypes>) -> JitscopeStatus {
    guard(|| collector(types).map(|collector| collector.start()))
}

/// Switches every slot off, and discards what they hold.
#[unsafe(no_mangle)]
pub extern "C" fn jitscope_types_stop(types: Option<&JitscopeTypes>) -> JitscopeStatus {
    guard(|| collector(types).map(|collector| collector.stop()))
}

/// Takes what was seen since the start or the last take, in the form of a recording's types.json.
/// Free the result with jitscope_text_free.
#[unsafe(no_mangle)]
pub extern "C" fn jitscope_types_take(
    types: Option<&JitscopeTypes>,
    json: Option<&mut MaybeUninit<*mut c_char>>,
) -> JitscopeStatus {
    guard(|| {
        let json = required(json, "the place for the result")?.write(std::ptr::null_mut());
        let profile = collector(types)?.take().map_err(|it| Error::new(JITSCOPE_BAD_VALUE, it))?;
        *json = c_string(&serde_json::to_string(&profile).map_err(Error::failed)?).into_raw();
        Ok(())
    })
}

/// Frees text that the library has given away, and that has not been changed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jitscope_text_free(text: *mut c_char) {
    if !text.is_null() {
        // SAFETY: it came from `into_raw`, and has its length still.
        drop(unsafe { CString::from_raw(text) });
    }
}

pub(crate) fn collector(types: Option<&JitscopeTypes>) -> Result<&Arc<TypeCollector>> {
    required(types.map(|types| &types.collector), "the collector")
}

fn scripts(types: Option<&JitscopeTypes>) -> Result<MutexGuard<'_, HashMap<u32, TypedScript>>> {
    Ok(required(types, "the collector")?.scripts.lock().unwrap_or_else(PoisonError::into_inner))
}

impl JitscopeTypeSite {
    fn as_site(&self) -> Result<Site> {
        let role = match self.role {
            JITSCOPE_ROLE_PARAMETER => Role::Parameter,
            JITSCOPE_ROLE_REST => Role::Rest,
            JITSCOPE_ROLE_RETURN => Role::Return,
            JITSCOPE_ROLE_RESOLVED => Role::Resolved,
            other => return Err(Error::unknown("role", other)),
        };
        Ok(Site::new(role, self.offset).named(self.name.or_empty()))
    }
}
