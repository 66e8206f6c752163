//! Declares event types so that fields and spellings can be added without breaking a caller.

/// Declares a `#[non_exhaustive]` struct with public fields, a `new` that takes the fields of the
/// first block, and a setter for each other field. `defaults` start at their `Default`; `options`
/// are wrapped in `Option`.
#[doc(hidden)]
#[macro_export]
macro_rules! __record {
    (
        $(#[$meta:meta])*
        pub struct $name:ident $(<$life:lifetime>)? {
            $($(#[$required_doc:meta])* $required:ident: $required_type:ty,)*
        }
        $(defaults { $($(#[$default_doc:meta])* $default:ident: $default_type:ty,)* })?
        $(options { $($(#[$option_doc:meta])* $option:ident: $option_type:ty,)* })?
    ) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq)]
        #[non_exhaustive]
        pub struct $name $(<$life>)? {
            $($(#[$required_doc])* pub $required: $required_type,)*
            $($($(#[$default_doc])* pub $default: $default_type,)*)?
            $($($(#[$option_doc])* pub $option: Option<$option_type>,)*)?
        }

        impl $(<$life>)? $name $(<$life>)? {
            /// Takes the required fields. Each of the others has a setter of the same name.
            #[inline]
            pub fn new($($required: $required_type),*) -> Self {
                Self {
                    $($required,)*
                    $($($default: Default::default(),)*)?
                    $($($option: None,)*)?
                }
            }
            $($(
                $(#[$default_doc])*
                #[inline]
                #[must_use]
                pub fn $default(mut self, $default: $default_type) -> Self {
                    self.$default = $default;
                    self
                }
            )*)?
            $($(
                $(#[$option_doc])*
                #[inline]
                #[must_use]
                pub fn $option(mut self, $option: impl Into<Option<$option_type>>) -> Self {
                    self.$option = $option.into();
                    self
                }
            )*)?
        }
    };
}

/// Declares an enum whose variants each have a spelling in V8's log, plus `Other` for the
/// spellings that a later V8 or another VM invents.
macro_rules! spelled {
    (
        $(#[$meta:meta])*
        pub enum $name:ident { $($(#[$doc:meta])* $variant:ident = $spelling:literal,)* }
    ) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum $name<'a> {
            $($(#[$doc])* #[doc = concat!("Spelled `", $spelling, "`.")] $variant,)*
            /// A spelling that has no variant of its own.
            Other(&'a str),
        }

        impl<'a> $name<'a> {
            /// Every variant but `Other`.
            pub const ALL: &'static [$name<'static>] = &[$($name::$variant),*];

            /// The spelling in V8's log.
            pub fn as_str(self) -> &'a str {
                match self {
                    $(Self::$variant => $spelling,)*
                    Self::Other(spelling) => spelling,
                }
            }

            /// The first variant with this spelling, else `Other`.
            pub fn from_spelling(spelling: &'a str) -> Self {
                $(if spelling == $spelling { return Self::$variant; })*
                Self::Other(spelling)
            }

            /// The same value free of its borrow, or the text of `Other`.
            pub fn to_static(self) -> Result<$name<'static>, &'a str> {
                match self {
                    $(Self::$variant => Ok($name::$variant),)*
                    Self::Other(spelling) => Err(spelling),
                }
            }
        }

        impl std::fmt::Display for $name<'_> {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.write_str(self.as_str())
            }
        }
    };
}

pub(crate) use {__record as record, spelled};
