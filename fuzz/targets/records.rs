//! Changes a log one record at a time. New records draw on a few addresses, names and ids, so that
//! they refer to each other as those of a real log do.

use fastrand::Rng;

/// A capital after `%` stands for a value: see [`fill`].
const TEMPLATES: &[&str] = &[
    "v8-version,%N,%N,%N,%N,-node.%N,0",
    "shared-library,/lib/%W,%A,%A,0",
    "profiler,begin,1000",
    "profiler,end",
    "script-source,%N,%S,%J",
    "code-creation,JS,%N,%T,%A,256,%W %S:%N:%N,%M,%K",
    "code-creation,Builtin,2,%T,%A,256,%B",
    "code-creation,RegExp,3,%T,%A,256,(a+)+%W$",
    "code-creation,JS,10,%T,%A,256,%W %S:%N:%N,%M,%K\ncode-source-info,%L,%N,0,%O,C0O%OC%OO%OI0,F0O%O,S%M",
    "jitscope-recovered,%A,C0O%OC%OO%OI0,F0O%O,S%M",
    "code-move,%A,%A",
    "code-delete,%A",
    "sfi-move,%M,%M",
    "code-deopt,%T,256,%A,-1,%O,deopt-eager,<%S:%N:%N>,%R",
    "code-disable-optimization,%W %S:%N:%N,%R",
    "tick,%P,%T,0,%P,%N%F",
    "repeat,12,tick,%P,%T,0,%P,0%F",
    "repeat,12,tick,%P,%T,0,%P,%N%F",
    "%I,%P,%T,%N,%N,%C,%C,%M,%W,,",
    "repeat,5,%I,%P,%T,%N,%N,%C,N,%M,%W,,",
    "map-create,%T,%M",
    "map,%E,%T,%M,%M,%P,%N,%N,%R,%W",
    "map-move,%T,%M,%M",
    r"map-details,%T,%M,%M: [Map]\n - type: JS_OBJECT_TYPE\n - instance descriptors (own) #2: 0x1\n  [0]: #%W (data field 0:s\x2C p: 0)\n  [1]: #%W (data field 1:d\x2C p: 1)",
    "jitscope-log,1",
    "jitscope-engine,%W,%N",
    "jitscope-call-sites",
    "jitscope-wait-stacks",
    "jitscope-thread,%N",
    "jitscope-thread-name,%N,%W",
    "jitscope-kinds,deopts,ics,gc",
    "jitscope-author,%S,package,%W",
    "jitscope-cause,code,%W,%W,title,why,fix",
    "jitscope-cause,reason,%R,%W,title,why,fix",
    "jitscope-abort,%T,%R,%U,%N,%N,%N,%N,%N",
    "jitscope-exits,%T,%R,%U,%N,%N,%N,%D",
    "jitscope-code,function,%N,m,%U\njitscope-positions,%N,0,%O,%O,%N,%N,%O,-1\ncode-creation,JS,0,%T,%A,256,%W",
    "jitscope-wait,%T,%D",
    "jitscope-blocked,%D,%P,%T,0,%P,0%F",
    "jitscope-heap,%T,%D,%D,%S,%N,%N",
    "jitscope-lost,%N",
    "jitscope-gc,%W,begin,%T",
    "jitscope-gc,%W,end,%T",
    "jitscope-shape,%T,%M,0,2,JS_OBJECT_TYPE,HOLEY_ELEMENTS,%W,%W,s,%W,d",
    "jitscope-loop,%T,1",
    "jitscope-turn,%T,%D,1",
    "jitscope-turn,%T,%D,%N",
    "jitscope-request,%N,%T,%D,GET,/%W/%D",
    "jitscope-served,%N,%T,%D,%D",
    "jitscope-response,%N,%T",
    "jitscope-module,%T,%S%F",
    "jitscope-job,%T,%W%F",
    "jitscope-cpu,helper,%T,%D,%N,%W%F",
    "jitscope-cpu,process,%T,%D,%N,%W",
    "jitscope-storm,shapes",
    "jitscope-storm,misses",
];

/// The values that are chosen from a list, which `|` divides.
const CHOICES: &[(char, &str)] = &[
    ('W', "f|g|x|y|evaluate|Module._load|Module._compile|wrapSafe|compileForInternalLoader|é|"),
    (
        'S',
        "/a.js|file:///b.mjs|/node_modules/p/index.js|node:internal/modules/cjs/loader|node:fs|C:\\\\c.ts|",
    ),
    ('K', "~|^|+|*|"),
    (
        'B',
        "LoadIC|KeyedStoreIC_Megamorphic|CEntry|JsonParse|ArrayPrototypeShift|RegExpPrototypeExec|InterpreterEntryTrampoline",
    ),
    ('I', "LoadIC|StoreIC|KeyedLoadIC|KeyedStoreIC"),
    ('C', "0|1|P|N|^|G"),
    ('E', "Transition|InitialMap|Normalize|Deprecate|ReplaceDescriptors|SlowToFast"),
    ('R', "wrong map|not a Smi|DeletingProperty|TooManyFastProperties|"),
    (
        'J',
        r"function f(o) {\n for (;;) o.x = JSON.parse(o.y);\n}|import {a} from 'p';\nconst b = require('p');\n/(a+)+$/.exec(b)|x\n//# sourceURL=y.js",
    ),
];

/// Adds, repeats, drops or moves a record.
pub fn mutate(log: &[u8], random: &mut Rng) -> Vec<u8> {
    let mut lines: Vec<_> = log.split_inclusive(|&byte| byte == b'\n').collect();
    let (from, to) = (random.usize(..lines.len().max(1)), random.usize(..=lines.len()));
    let new = fill(TEMPLATES[random.usize(..TEMPLATES.len())], to as u64, random);
    match random.u8(..6) {
        0 if !lines.is_empty() => lines.insert(to, lines[from]),
        1 if !lines.is_empty() => drop(lines.remove(from)),
        2 if to < lines.len() => lines.swap(from, to),
        _ => lines.insert(to, new.as_bytes()),
    }
    lines.concat()
}

fn fill(template: &str, line: u64, random: &mut Rng) -> String {
    let start = |random: &mut Rng| 0x1000 * random.u64(1..9);
    let pc = |random: &mut Rng| start(random) + random.u64(..40);
    let (mut pieces, mut last_start) = (template.split('%'), 0);
    let mut record = String::from(pieces.next().unwrap());
    for piece in pieces {
        record += &match piece.as_bytes()[0] as char {
            'A' => {
                last_start = start(random);
                format!("{last_start:#x}")
            }
            'L' => format!("{last_start:#x}"),
            'P' => format!("{:#x}", pc(random)),
            'F' => (0..random.u8(..5)).map(|_| format!(",{:#x}", pc(random))).collect(),
            'M' => format!("{:#x}", 0x10 * random.u64(1..7)),
            'N' => random.u8(..5).to_string(),
            'O' => random.u8(..60).to_string(),
            'D' => random.u32(..200_000).to_string(),
            'T' => (line * 10_000 + random.u64(..20_000)).to_string(),
            'U' => fill("%W,%N,%S,%N,%N", line, random).trim_end().into(),
            letter => {
                let (_, list) = CHOICES.iter().find(|(it, _)| *it == letter).unwrap();
                list.split('|').nth(random.usize(..list.split('|').count())).unwrap().into()
            }
        };
        record += &piece[1..];
    }
    record + "\n"
}
