use jitscope::type_profile::{FunctionProfile, Role, TypeSet};

use crate::callable::Callable;
use crate::type_text::{Scope, array_of, members, union};

/// A function's source and its profile, put together.
pub struct Signature {
    pub parameters: Vec<TypedParameter>,
    pub result: String,
}

pub struct TypedParameter {
    pub name: String,
    /// For a rest parameter, the type of one argument.
    pub members: Vec<String>,
    pub is_optional: bool,
    pub is_rest: bool,
}

impl Signature {
    /// A function that never ran has no profile, and gets `any` throughout.
    pub fn new(
        callable: &Callable,
        profile: Option<&FunctionProfile>,
        scope: &mut dyn Scope,
    ) -> Self {
        let mut sites = profile.into_iter().flat_map(FunctionProfile::parameters);
        let mut parameters: Vec<_> = (callable.parameters.iter().enumerate())
            .map(|(index, parameter)| TypedParameter {
                name: parameter.name.clone().unwrap_or_else(|| format!("arg{index}")),
                members: members(sites.next().map_or(&TypeSet::new(), |site| &site.types), scope),
                is_optional: false,
                is_rest: parameter.is_rest,
            })
            .collect();

        let mut may_be_left_out = true;
        for (typed, parameter) in parameters.iter_mut().zip(&callable.parameters).rev() {
            let is_undefined = |member: &String| member == "undefined";
            let was_missing = typed.members.iter().any(is_undefined);
            if let Some(default) = parameter.default_type
                && !typed.members.iter().any(|member| member == default)
            {
                typed.members.insert(0, default.into());
            }
            may_be_left_out &= parameter.is_rest || parameter.has_default || was_missing;
            typed.is_optional = may_be_left_out && !parameter.is_rest;
            // Having seen only a missing argument says nothing of one that is there.
            if typed.is_optional || parameter.has_default && typed.members.iter().all(is_undefined)
            {
                typed.members.retain(|member| !is_undefined(member));
            }
        }

        let role = if callable.is_async { Role::Resolved } else { Role::Return };
        let returned = profile.and_then(|profile| profile.site(role));
        let value = match union(&returned.map_or(Vec::new(), |site| members(&site.types, scope))) {
            value if value == "undefined" => "void".into(),
            value => value,
        };
        let result = match (callable.is_async, callable.is_generator) {
            (false, false) => value,
            (true, false) => format!("Promise<{value}>"),
            (false, true) => format!("Generator<any, {value}, any>"),
            (true, true) => format!("AsyncGenerator<any, {value}, any>"),
        };
        Self { parameters, result }
    }
}

impl TypedParameter {
    pub fn type_text(&self) -> String {
        if self.is_rest { array_of(&self.members) } else { union(&self.members) }
    }
}
