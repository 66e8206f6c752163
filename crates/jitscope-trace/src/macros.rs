//! The macros. Each is exported under a hidden name and shown in `trace` under its own.

#[doc(hidden)]
#[macro_export]
macro_rules! __trace_add {
    (
        $phase:ident, $group:expr, $name:expr $(, $key:ident = $value:expr)* $(,)?
        $(; $($field:ident = $setting:expr),* $(,)?)?
    ) => {
        $crate::__private::if_on($crate::__trace_cached!($group), |category| {
            category.add(
                &category
                    .event($crate::Phase::$phase, &$name)
                    .args(&[$($crate::Arg::new(stringify!($key), $value)),*])
                    $($(.$field($setting))*)?,
            )
        })
    };
}

#[doc(hidden)]
#[macro_export]
macro_rules! __trace_cached {
    ($group:expr) => {{
        static __TRACE_CATEGORY: $crate::__private::CachedCategory =
            $crate::__private::CachedCategory::new($group);
        &__TRACE_CATEGORY
    }};
}

#[doc(hidden)]
#[macro_export]
macro_rules! __trace_add_with_id {
    (
        $phase:ident, $group:expr, $name:expr, $id:expr $(, $key:ident = $value:expr)* $(,)?
        $(; $($fields:tt)*)?
    ) => {
        $crate::__trace_add!($phase, $group, $name $(, $key = $value)*; id = $id, $($($fields)*)?)
            .end()
    };
}

/// The [`Category`](crate::Category) of a constant group, looked up once for each call site.
#[macro_export]
macro_rules! category {
    ($group:expr) => {
        $crate::__trace_cached!($group).get()
    };
}

/// A span from here to the end of the enclosing block: `span!("vm", "compile", tier = 2);`.
#[macro_export]
macro_rules! span {
    ($($event:tt)*) => {
        let _span = $crate::complete!($($event)*);
    };
}

/// A span that is ended through the [`Span`](crate::Span) that this returns.
#[macro_export]
macro_rules! complete {
    ($group:expr, $name:literal $(,)?) => {{
        static __TRACE_SITE: $crate::__private::Site =
            $crate::__private::Site::new($group, $name, &[]);
        __TRACE_SITE.open()
    }};
    ($group:expr, $name:literal $(, $key:ident = $value:expr)+ $(,)?) => {{
        static __TRACE_SITE: $crate::__private::Site =
            $crate::__private::Site::new($group, $name, &[$(stringify!($key)),+]);
        $crate::__private::if_on(&__TRACE_SITE.category, |_| {
            __TRACE_SITE.open_with(&mut [$(::std::convert::Into::into($value)),+])
        })
    }};
    ($($event:tt)*) => {
        $crate::__trace_add!(Complete, $($event)*)
    };
}

/// Starts a span that [`end!`](crate::end!) ends on the same thread.
#[macro_export]
macro_rules! begin {
    ($($event:tt)*) => {
        $crate::__trace_add!(Begin, $($event)*).end()
    };
}

/// Ends the thread's innermost [`begin!`](crate::begin!) of this category, adding any arguments to it.
#[macro_export]
macro_rules! end {
    ($($event:tt)*) => {
        $crate::__trace_add!(End, $($event)*).end()
    };
}

/// A moment: `instant!("gc", "low memory"; scope = Scope::Process)`.
#[macro_export]
macro_rules! instant {
    ($($event:tt)*) => {
        $crate::__trace_add!(Instant, $($event)*).end()
    };
}

/// New values for series: `counter!("gc", "heap", used = 10, free = 22)`.
#[macro_export]
macro_rules! counter {
    ($($event:tt)*) => {
        $crate::__trace_add!(Counter, $($event)*).end()
    };
}

/// Starts a span that any thread may end: `async_begin!("io", "fetch", id)`.
#[macro_export]
macro_rules! async_begin {
    ($($event:tt)*) => {
        $crate::__trace_add_with_id!(AsyncBegin, $($event)*)
    };
}

/// A moment in the [`async_begin!`](crate::async_begin!) span with this category and id.
#[macro_export]
macro_rules! async_instant {
    ($($event:tt)*) => {
        $crate::__trace_add_with_id!(AsyncInstant, $($event)*)
    };
}

/// Ends the [`async_begin!`](crate::async_begin!) span with this category, name and id.
#[macro_export]
macro_rules! async_end {
    ($($event:tt)*) => {
        $crate::__trace_add_with_id!(AsyncEnd, $($event)*)
    };
}

/// Starts an arrow at the enclosing span: `flow_start!("vm", "job", id)`.
#[macro_export]
macro_rules! flow_start {
    ($($event:tt)*) => {
        $crate::__trace_add_with_id!(FlowStart, $($event)*)
    };
}

/// Leads the arrow with this category, name and id through the enclosing span.
#[macro_export]
macro_rules! flow_step {
    ($($event:tt)*) => {
        $crate::__trace_add_with_id!(FlowStep, $($event)*)
    };
}

/// Ends the arrow with this category, name and id at the enclosing span.
#[macro_export]
macro_rules! flow_end {
    ($($event:tt)*) => {
        $crate::__trace_add_with_id!(FlowEnd, $($event)*)
    };
}

/// [`set_thread_name`](crate::set_thread_name) with the arguments of `format!`.
#[macro_export]
macro_rules! thread_name {
    ($($format:tt)*) => {
        $crate::set_thread_name(&::std::format!($($format)*))
    };
}

/// [`set_process_name`](crate::set_process_name) with the arguments of `format!`.
#[macro_export]
macro_rules! process_name {
    ($($format:tt)*) => {
        $crate::set_process_name(&::std::format!($($format)*))
    };
}

/// A [`Value::Dict`](crate::Value::Dict): `dict! { "line" => 3, "callers" => ["f", "g"] }`.
#[macro_export]
macro_rules! dict {
    ($($name:expr => $value:expr),* $(,)?) => {
        $crate::Value::Dict(::std::vec![$($crate::Arg::new($name, $value)),*])
    };
}
