//! The macros. Each is exported under a hidden name and shown in `trace` under its own.

#[doc(hidden)]
#[macro_export]
macro_rules! __trace_add {
    (
        $phase:ident, $group:expr, $name:expr $(, $key:ident = $value:expr)* $(,)?
        $(; $($field:ident = $setting:expr),* $(,)?)?
    ) => {
        $crate::trace::__private::if_on($crate::__trace_cached!($group), |category| {
            category.add(
                &category
                    .event($crate::trace::Phase::$phase, &$name)
                    .args(&[$($crate::trace::Arg::new(stringify!($key), $value)),*])
                    $($(.$field($setting))*)?,
            )
        })
    };
}

#[doc(hidden)]
#[macro_export]
macro_rules! __trace_cached {
    ($group:expr) => {{
        static __TRACE_CATEGORY: $crate::trace::__private::CachedCategory =
            $crate::trace::__private::CachedCategory::new($group);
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

/// The [`Category`](crate::trace::Category) of a constant group, looked up once for each call site.
#[doc(hidden)]
#[macro_export]
macro_rules! __trace_category {
    ($group:expr) => {
        $crate::__trace_cached!($group).get()
    };
}

/// A span from here to the end of the enclosing block: `span!("vm", "compile", tier = 2);`.
#[doc(hidden)]
#[macro_export]
macro_rules! __trace_span {
    ($($event:tt)*) => {
        let _span = $crate::trace::complete!($($event)*);
    };
}

/// A span that is ended through the [`Span`](crate::trace::Span) that this returns.
#[doc(hidden)]
#[macro_export]
macro_rules! __trace_complete {
    ($group:expr, $name:literal $(,)?) => {{
        static __TRACE_SITE: $crate::trace::__private::Site =
            $crate::trace::__private::Site::new($group, $name, &[]);
        __TRACE_SITE.open()
    }};
    ($group:expr, $name:literal $(, $key:ident = $value:expr)+ $(,)?) => {{
        static __TRACE_SITE: $crate::trace::__private::Site =
            $crate::trace::__private::Site::new($group, $name, &[$(stringify!($key)),+]);
        $crate::trace::__private::if_on(&__TRACE_SITE.category, |_| {
            __TRACE_SITE.open_with(&mut [$(::std::convert::Into::into($value)),+])
        })
    }};
    ($($event:tt)*) => {
        $crate::__trace_add!(Complete, $($event)*)
    };
}

/// Starts a span that [`end!`](crate::trace::end!) ends on the same thread.
#[doc(hidden)]
#[macro_export]
macro_rules! __trace_begin {
    ($($event:tt)*) => {
        $crate::__trace_add!(Begin, $($event)*).end()
    };
}

/// Ends the thread's innermost [`begin!`](crate::trace::begin!) of this category, adding any arguments to it.
#[doc(hidden)]
#[macro_export]
macro_rules! __trace_end {
    ($($event:tt)*) => {
        $crate::__trace_add!(End, $($event)*).end()
    };
}

/// A moment: `instant!("gc", "low memory"; scope = Scope::Process)`.
#[doc(hidden)]
#[macro_export]
macro_rules! __trace_instant {
    ($($event:tt)*) => {
        $crate::__trace_add!(Instant, $($event)*).end()
    };
}

/// New values for series: `counter!("gc", "heap", used = 10, free = 22)`.
#[doc(hidden)]
#[macro_export]
macro_rules! __trace_counter {
    ($($event:tt)*) => {
        $crate::__trace_add!(Counter, $($event)*).end()
    };
}

/// Starts a span that any thread may end: `async_begin!("io", "fetch", id)`.
#[doc(hidden)]
#[macro_export]
macro_rules! __trace_async_begin {
    ($($event:tt)*) => {
        $crate::__trace_add_with_id!(AsyncBegin, $($event)*)
    };
}

/// A moment in the [`async_begin!`](crate::trace::async_begin!) span with this category and id.
#[doc(hidden)]
#[macro_export]
macro_rules! __trace_async_instant {
    ($($event:tt)*) => {
        $crate::__trace_add_with_id!(AsyncInstant, $($event)*)
    };
}

/// Ends the [`async_begin!`](crate::trace::async_begin!) span with this category, name and id.
#[doc(hidden)]
#[macro_export]
macro_rules! __trace_async_end {
    ($($event:tt)*) => {
        $crate::__trace_add_with_id!(AsyncEnd, $($event)*)
    };
}

/// Starts an arrow at the enclosing span: `flow_start!("vm", "job", id)`.
#[doc(hidden)]
#[macro_export]
macro_rules! __trace_flow_start {
    ($($event:tt)*) => {
        $crate::__trace_add_with_id!(FlowStart, $($event)*)
    };
}

/// Leads the arrow with this category, name and id through the enclosing span.
#[doc(hidden)]
#[macro_export]
macro_rules! __trace_flow_step {
    ($($event:tt)*) => {
        $crate::__trace_add_with_id!(FlowStep, $($event)*)
    };
}

/// Ends the arrow with this category, name and id at the enclosing span.
#[doc(hidden)]
#[macro_export]
macro_rules! __trace_flow_end {
    ($($event:tt)*) => {
        $crate::__trace_add_with_id!(FlowEnd, $($event)*)
    };
}

/// [`set_thread_name`](crate::trace::set_thread_name) with the arguments of `format!`.
#[doc(hidden)]
#[macro_export]
macro_rules! __trace_thread_name {
    ($($format:tt)*) => {
        $crate::trace::set_thread_name(&::std::format!($($format)*))
    };
}

/// [`set_process_name`](crate::trace::set_process_name) with the arguments of `format!`.
#[doc(hidden)]
#[macro_export]
macro_rules! __trace_process_name {
    ($($format:tt)*) => {
        $crate::trace::set_process_name(&::std::format!($($format)*))
    };
}

/// A [`Value::Dict`](crate::trace::Value::Dict): `dict! { "line" => 3, "callers" => ["f", "g"] }`.
#[doc(hidden)]
#[macro_export]
macro_rules! __trace_dict {
    ($($name:expr => $value:expr),* $(,)?) => {
        $crate::trace::Value::Dict(::std::vec![$($crate::trace::Arg::new($name, $value)),*])
    };
}
