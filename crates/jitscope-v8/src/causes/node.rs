//! Node's own library.

use jitscope_analysis::Cause;

use super::rule::{Rule, call, waiting_for_disk};
use super::work::Work;
use crate::syntax::Construct;

const ENVIRONMENT: Cause = call(
    "process-env",
    "reading process.env",
    "process.env is no ordinary object: each access calls into C++, takes a lock and searches the environment.",
    "Read the variable once, into a constant.",
);
const CLONING: Cause = call(
    "structured-clone",
    "copying objects with {structuredClone}",
    "The object is serialised whole, and then built again.",
    "Copy only the levels that you change, with spread, or share the object if nothing changes it.",
);
const KEY_PARSING: Cause = call(
    "key-parsing",
    "parsing a key with {node:crypto}",
    "Each call decodes the key's text again, trying one format after another.",
    "Make a KeyObject once, with createSecretKey, createPublicKey or createPrivateKey, and pass that in place of the text.",
);
const SECURE_CONTEXT: Cause = call(
    "secure-context",
    "parsing certificates for each TLS context",
    "Each connection or agent that is given ca, cert or key parses them again.",
    "Call tls.createSecureContext() once, and pass its result as the option secureContext.",
);
const SLOW_CRYPTO: Cause = call(
    "blocking-crypto",
    "{key derivation} on the JavaScript thread",
    "This is slow by design, and nothing else runs meanwhile.",
    "If a result recurs, as a derived key does, keep it. Otherwise use the form with a callback, which runs in the thread pool.",
);
const HASHING: Cause = call(
    "hashing",
    "hashing and encrypting in {node:crypto}",
    "Each hash or cipher is a new native object, and then takes time in proportion to its input.",
    "Keep the digests of inputs that recur, and feed many small parts to one hash.",
);
const RANDOM_BYTES: Cause = call(
    "random-bytes",
    "a call into OpenSSL for a few random bytes",
    "Each call has a fixed cost that is far above that of the bytes.",
    "Fill a large buffer once, and hand out parts of it. For ids, randomUUID() does that.",
);
const COMPRESSION: Cause = call(
    "compression",
    "compressing with {node:zlib} on the JavaScript thread",
    "Compression takes long, above all at the highest levels, and nothing else runs meanwhile.",
    "Compress what does not change once, or choose a lower level. The form with a callback runs in the thread pool.",
);
const FILES: Cause = waiting_for_disk(call(
    "sync-io",
    "synchronous file access in {node:fs}",
    "Each call makes system calls, and nothing else runs until they return.",
    "Read each file once and keep it, and gather small writes into one.",
));
const CHILD_PROCESSES: Cause = call(
    "child-process",
    "running a child process with {node:child_process}",
    "Starting a process takes milliseconds, and a synchronous call also waits for it to end.",
    "Run it once and keep its result, or start the asynchronous form and go on meanwhile.",
);
const WAITING: Cause = call(
    "atomics-wait",
    "Atomics.wait",
    "The thread does nothing else until it is woken, or the time is up.",
    "Await Atomics.waitAsync() or a timer, so that other work goes on.",
);
const PRINTING: Cause = call(
    "console",
    "printing with {console}",
    "Each call formats its arguments and, to a file or a terminal, writes them at once.",
    "Print less, or gather the lines and write them together.",
);
const INSPECTING: Cause = call(
    "inspect",
    "describing or comparing objects with {node:util}",
    "This visits every property by reflection.",
    "Format or compare the fields that you need yourself, and build a message only when it is shown.",
);
const URLS: Cause = call(
    "url",
    "parsing URLs with {node:url}",
    "Each call parses and normalises the whole address.",
    "Parse each address once and pass the result on.",
);
const PATHS: Cause = call(
    "path",
    "normalising paths with {node:path}",
    "Each call scans the whole path for dots and separators.",
    "Resolve a folder once, and append plain names to it.",
);
const ENCODING: Cause = call(
    "text-encoding",
    "converting between text and bytes with {Buffer}",
    "Each call crosses into C++ and copies the data.",
    "Convert once, in large pieces, and keep the form that is needed.",
);
const LISTENERS: Cause = call(
    "event-listeners",
    "removing one of many listeners",
    "An emitter keeps its listeners in an array, which it searches and moves for each one that goes.",
    "Add one listener, and keep those that come and go in a Set.",
);
const EMITTING: Cause = call(
    "emit",
    "calling listeners in {emit}",
    "Each event goes to every listener, so it gets slower with each one that is added and never removed.",
    "Look at listenerCount(). Add a listener once, or remove it when its work is done. If there are few, emit less often.",
);
const TIMERS: Cause = call(
    "timers",
    "setting and clearing timers",
    "Each timer is an object in a list, and each distinct delay has a list of its own.",
    "Keep one timer and call its refresh(), or serve many deadlines from one interval.",
);
const SYSTEM_FIGURES: Cause = call(
    "system-query",
    "asking the system with {node:os}",
    "Each call makes system calls, and on Linux many read files under /proc.",
    "Ask once, or at an interval, and keep the answer.",
);
const EVENT_LOOP: Cause =
    Cause::background("event-loop", "Node's own handling of timers, streams and connections");
const STREAMS: Cause = Cause::background("streams", "writing to streams and connections");

/// One context with every root certificate can take half of this.
const MIN_CONTEXTS_TICKS: u64 = 50;

const INTERCEPTING: &[&str] =
    &["*Interceptor", "LoadIC", "KeyedLoadIC", "Runtime_GetProperty", "Runtime_LoadIC"];

pub(super) const RULES: &[Rule] = &[
    Rule::new(&ENVIRONMENT, &["node::Env", "node::RealEnvStore", "node::MapKVStore"])
        .even_in_inline_caches()
        .when(|work| !work.passes_through(&["node::Environment"])),
    Rule::new(&ENVIRONMENT, INTERCEPTING).even_in_inline_caches().when(is_environment),
    Rule::new(
        &ENVIRONMENT,
        &[
            "ObjectKeys",
            "ObjectEntries",
            "ObjectAssign",
            "*CopyDataProperties",
            "CloneObjectIC",
            "Runtime_CloneObjectIC",
        ],
    )
    .when(is_environment),
    Rule::new(
        &CLONING,
        &[
            "*StructuredClone",
            "node:internal/structured_clone",
            "node:internal/worker/js_transferable structuredClone",
            "node::worker::MessagePort::PostMessage",
            "node:v8 serialize",
        ],
    )
    .or_calls(&["structuredClone"])
    .naming_the_call(),
    Rule::new(&KEY_PARSING, &["node:internal/crypto/keys create"]).naming_the_call(),
    Rule::new(
        &SECURE_CONTEXT,
        &[
            "node:internal/tls/secure-context addCACerts",
            "node:internal/tls/secure-context setCerts",
            "node:internal/tls/secure-context setKey",
        ],
    )
    .overriding()
    .when(|work| work.cost.owner.is_some() && work.expressions_ticks() >= MIN_CONTEXTS_TICKS),
    Rule::new(
        &SLOW_CRYPTO,
        &[
            "node:internal/crypto/scrypt",
            "node:internal/crypto/pbkdf2",
            "node:internal/crypto/argon2",
            "node:internal/crypto/keygen",
            "node:internal/crypto/sig",
            "node:internal/crypto/diffiehellman",
        ],
    )
    .naming_the_call(),
    Rule::new(
        &RANDOM_BYTES,
        &[
            "node:internal/crypto/random randomBytes",
            "node:internal/crypto/random randomFill",
            "node:internal/crypto/random getRandomValues",
        ],
    ),
    Rule::new(
        &HASHING,
        &[
            "node:internal/crypto/hash",
            "node:internal/crypto/cipher",
            "node:crypto createH",
            "node:crypto createCipher",
            "node:crypto createDecipher",
        ],
    )
    .naming_the_call(),
    Rule::new(&COMPRESSION, &["node:zlib Sync", "node:zlib syncBufferWrapper"]).naming_the_call(),
    Rule::new(&LISTENERS, &["node:events removeListener"]).when(is_called_by_the_owner),
    Rule::new(&EMITTING, &["node:events emit"]).general().naming_the_call().when(|work| {
        work.cost.owner.is_some()
            && work.starts_in(&["node:events emit"])
            && work.runtime_depth() == 1
    }),
    Rule::new(&TIMERS, &["node:timers setTimeout", "node:timers clearTimeout"])
        .when(is_called_by_the_owner),
    Rule::new(&SYSTEM_FIGURES, &["node:os", "node:internal/process/per_thread Usage"])
        .naming_the_call()
        .when(is_called_by_the_owner),
    Rule::new(&FILES, &["node:fs Sync"]).naming_the_call(),
    Rule::new(&CHILD_PROCESSES, &["node:child_process"])
        .naming_the_call()
        .when(|work| work.cost.owner.is_some()),
    Rule::new(&WAITING, &["AtomicsWait"])
        .or_calls(&["Atomics.wait"])
        .when(|work| work.is_on_main_thread()),
    Rule::new(&Cause::IDLE, &["AtomicsWait"]),
    Rule::new(
        &PRINTING,
        &["node:internal/console/", "Console", "node:internal/fs/sync_write_stream"],
    )
    .naming_the_call(),
    Rule::new(&INSPECTING, &["node:internal/util/inspect", "node:internal/util/comparisons"])
        .naming_the_call(),
    Rule::new(&URLS, &["node:internal/url", "node:url", "node:querystring"])
        .naming_the_call()
        .when(|work| work.cost.owner.is_some()),
    Rule::new(&PATHS, &["node:path"]).naming_the_call().when(|work| work.cost.owner.is_some()),
    Rule::new(
        &ENCODING,
        &[
            "node:buffer from",
            "node:buffer toString",
            "node:buffer byteLength",
            "node:buffer write",
            "node:buffer btoa",
            "node:buffer atob",
            "node:internal/encoding",
            "node:string_decoder",
        ],
    )
    .naming_the_call()
    .when(|work| work.cost.owner.is_some()),
    Rule::new(
        &STREAMS,
        &[
            "node:_http_",
            "node:net",
            "node:_tls_",
            "node:internal/streams/",
            "node:internal/http2/",
            "node:internal/stream_base_commons",
        ],
    )
    .when(|work| {
        work.cost.owner.is_some() && !work.passes_through(&["node:internal/fs/sync_write_stream"])
    }),
    Rule::new(&EVENT_LOOP, &["uv_", "node:", "node::", "*epoll"])
        .when(|work| work.cost.owner.is_none())
        .general(),
];

fn is_environment(work: &Work<'_>) -> bool {
    work.share_through(&["*Interceptor", "node::RealEnvStore"]) >= 0.5
        && (work.has(Construct::ProcessEnv) || work.share_through(&["node::RealEnvStore"]) > 0.0)
}

/// Node uses these for its own streams and connections too, which the owner cannot change.
fn is_called_by_the_owner(work: &Work<'_>) -> bool {
    work.cost.owner.is_some()
        && work.starts_in(&[
            "node:events removeListener",
            "node:timers",
            "node:os",
            "node:internal/process/per_thread",
        ])
}
