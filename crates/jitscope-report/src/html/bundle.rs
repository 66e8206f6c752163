//! Joins the page's modules into one script, so that building needs no npm.
//!
//! They come to share one scope. So a module imports by plain name on one line, no two declare the
//! same name, and each is listed after those that it needs while it loads.

pub const STYLE: &str = concat!(
    include_str!("../../page/style/theme.css"),
    include_str!("../../page/style/layout.css"),
    include_str!("../../page/style/widgets.css"),
);

macro_rules! modules {
    ($($name:literal),* $(,)?) => { &[$(include_str!(concat!("../../page/", $name, ".js"))),*] };
}

const MODULES: &[&str] = modules![
    "dom",
    "format",
    "route",
    "data/blocks",
    "data/run",
    "colours",
    "data/tree",
    "data/profile",
    "data/tokens",
    "data/source",
    "data/boxes",
    "widgets/links",
    "widgets/canvas",
    "widgets/rows",
    "widgets/table",
    "widgets/controls",
    "widgets/timeline",
    "widgets/marks",
    "widgets/listing",
    "widgets/costs",
    "views/overview",
    "views/flame",
    "views/functions",
    "views/function",
    "views/script",
    "views/sites",
    "views/shapes",
    "views/site",
    "views/deopts",
    "views/types",
    "views/trace",
    "main",
];

pub fn script() -> String {
    let lines = MODULES.iter().flat_map(|module| module.lines());
    let own = lines.filter(|line| !line.starts_with("import "));
    own.flat_map(|line| [line.strip_prefix("export ").unwrap_or(line), "\n"]).collect()
}
