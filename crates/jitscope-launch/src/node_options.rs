//! The options that a Node process will run with, found in the same places and by the same rules as
//! Node finds them: a config file, env files, `NODE_OPTIONS` and the command line.

use std::ffi::OsString;
use std::fs;
use std::path::Path;

use serde::{Deserialize, Serialize};
use serde_json::Value;

/// Options that take the next word, although Node's help does not say so.
const UNLISTED_WITH_VALUE: [&str; 4] =
    ["pe", "security-revert", "security-reverts", "stack-trace-limit"];
/// Node 26 lists this on one line with an option that takes a value, but it takes none.
const DEFAULT_CONFIG_OPTION: &str = "experimental-default-config-file";
const DEFAULT_CONFIG_FILE: &str = "node.config.json";

/// Which options a Node has, by their names without dashes. Any other option goes to V8.
#[derive(Default, Serialize, Deserialize)]
pub struct Grammar {
    switches: Vec<String>,
    with_value: Vec<String>,
}

/// The options of one process. A later one overrides an earlier one.
#[derive(Default)]
pub struct NodeOptions {
    given: Vec<Given>,
    /// Some options come from a pipe, which only Node itself may read.
    pub has_unseen: bool,
}

struct Given {
    name: String,
    value: Option<String>,
    is_on: bool,
    is_for_v8: bool,
}

impl Grammar {
    /// Reads the output of `node --help`, where a line is like `  -r, --require=...  preload`.
    pub fn from_help(help: &str) -> Self {
        let mut grammar = Self::default();
        for line in help.lines().filter(|line| line.starts_with("  -")) {
            let spellings: Vec<_> =
                line.split_whitespace().take_while(|word| word.starts_with('-')).collect();
            let takes_value =
                spellings.last().is_some_and(|last| last.contains('=') && !last.contains("[="));
            for spelling in spellings {
                let name = spelling.trim_start_matches('-').split([',', '=', '[']).next();
                let name = name.unwrap_or_default().trim_start_matches("no-");
                match takes_value && name != DEFAULT_CONFIG_OPTION {
                    true => grammar.with_value.push(name.into()),
                    false => grammar.switches.push(name.into()),
                }
            }
        }
        grammar.with_value.extend(UNLISTED_WITH_VALUE.map(String::from));
        grammar
    }

    fn takes_value(&self, name: &str) -> bool {
        self.with_value.iter().any(|known| known == name)
    }

    fn knows(&self, name: &str) -> bool {
        self.takes_value(name) || self.switches.iter().any(|known| known == name)
    }
}

impl NodeOptions {
    /// `variable` is the value of `NODE_OPTIONS`, if that is set.
    pub fn of(args: &[OsString], variable: Option<&str>, grammar: &Grammar) -> Self {
        let args: Vec<String> = args.iter().map(|arg| arg.to_string_lossy().into()).collect();
        let command_line = parse(&args, grammar);
        let mut options = Self::default();
        for file in config_files(&command_line) {
            let words = options.read(file).map(|text| config_words(&text)).unwrap_or_default();
            options.given.extend(parse(&words, grammar));
        }
        let from_files = || {
            let texts: Vec<_> = env_files(&args).filter_map(|file| options.read(file)).collect();
            texts.iter().rev().find_map(|text| assigned_options(text)).map(str::to_owned)
        };
        let variable = variable.map(str::to_owned).or_else(from_files).unwrap_or_default();
        options.given.extend(parse(&split(&variable), grammar));
        options.given.extend(command_line);
        options
    }

    /// Whether this option is on.
    pub fn has(&self, name: &str) -> bool {
        self.last(name).is_some_and(|given| given.is_on)
    }

    /// The first of these options that is on.
    pub fn first_of<'n>(&self, names: &[&'n str]) -> Option<&'n str> {
        names.iter().copied().find(|name| self.has(name))
    }

    /// Whether this option was given with `no-` in front.
    pub fn turns_off(&self, name: &str) -> bool {
        self.last(name).is_some_and(|given| !given.is_on)
    }

    /// The names of V8's flags that are on.
    pub fn v8_flags(&self) -> impl Iterator<Item = &str> {
        let for_v8 = self.given.iter().filter(|given| given.is_for_v8);
        for_v8.map(|given| &*given.name).filter(|name| self.has(name))
    }

    /// The values that these options were given, in order.
    pub fn values_of<'o>(&'o self, names: &'o [&str]) -> impl Iterator<Item = &'o str> {
        let named = self.given.iter().filter(|given| names.contains(&&*given.name));
        named.filter_map(|given| given.value.as_deref())
    }

    fn last(&self, name: &str) -> Option<&Given> {
        self.given.iter().rfind(|given| given.name == name)
    }

    fn read(&mut self, file: &str) -> Option<String> {
        let is_regular = Path::new(file).metadata().ok()?.is_file();
        self.has_unseen |= !is_regular;
        let bytes = is_regular.then(|| fs::read(file))?.ok()?;
        Some(String::from_utf8_lossy(&bytes).trim_start_matches('\u{feff}').into())
    }
}

/// Whether `NODE_OPTIONS` with this value makes Node load a CommonJS preload.
pub fn has_preload(variable: &str, grammar: &Grammar) -> bool {
    parse(&split(variable), grammar).iter().any(|given| ["r", "require"].contains(&&*given.name))
}

/// Reads options up to the first word that is neither an option nor an option's value.
fn parse(words: &[String], grammar: &Grammar) -> Vec<Given> {
    let is_option = |word: &&String| word.starts_with('-') && !["-", "--"].contains(&word.as_str());
    let (mut words, mut given) = (words.iter().peekable(), Vec::new());
    while let Some(word) = words.next_if(is_option) {
        let (spelling, value) = word.split_once('=').map_or((&**word, None), |(a, b)| (a, Some(b)));
        let spelling = spelling.trim_start_matches('-').replace('_', "-");
        let name = spelling.strip_prefix("no-").unwrap_or(&spelling);
        let value = value.map(str::to_owned).or_else(|| match name {
            "p" | "print" => words.next_if(|code| !code.starts_with('-')).cloned(),
            _ => words.next_if(|_| grammar.takes_value(name)).cloned(),
        });
        let (is_on, is_for_v8) = (name == spelling, !grammar.knows(name));
        given.push(Given { name: name.into(), value, is_on, is_for_v8 });
    }
    given
}

/// Spaces part the words of `NODE_OPTIONS`, except between double quotes, where `\` escapes.
fn split(variable: &str) -> Vec<String> {
    let (mut words, mut is_quoted) = (vec![String::new()], false);
    let mut characters = variable.chars();
    while let Some(character) = characters.next() {
        let last = words.len() - 1;
        match character {
            '\\' if is_quoted => words[last].extend(characters.next()),
            '"' => is_quoted = !is_quoted,
            ' ' if !is_quoted => words.push(String::new()),
            _ => words[last].push(character),
        }
    }
    words.retain(|word| !word.is_empty());
    words
}

/// Node looks for these among the script's own arguments too.
fn env_files(args: &[String]) -> impl Iterator<Item = &str> {
    let before_dashes = args.iter().take_while(|arg| *arg != "--").enumerate();
    before_dashes.filter_map(|(index, arg)| {
        let rest = arg.strip_prefix("--env-file")?;
        match rest.strip_prefix("-if-exists").unwrap_or(rest) {
            "" => args.get(index + 1).map(String::as_str),
            rest => rest.strip_prefix('='),
        }
    })
}

/// The last value that an env file gives to `NODE_OPTIONS`.
fn assigned_options(text: &str) -> Option<&str> {
    text.rmatch_indices("NODE_OPTIONS").find_map(|(start, key)| {
        let line_start = text[..start].rsplit('\n').next().unwrap_or_default().trim();
        let rest = text[start + key.len()..].trim_start_matches([' ', '\t']).strip_prefix('=');
        let value = rest.filter(|_| ["", "export"].contains(&line_start))?;
        let value = value.trim_start_matches([' ', '\t']);
        let quoted = ['"', '\'', '`']
            .into_iter()
            .find_map(|quote| Some(value.strip_prefix(quote)?.split_once(quote)?.0));
        quoted.or_else(|| value.split(['#', '\n']).next().map(str::trim))
    })
}

fn config_files(command_line: &[Given]) -> impl Iterator<Item = &str> {
    command_line.iter().filter_map(|given| match (&*given.name, &given.value) {
        ("experimental-config-file", Some(file)) if file.ends_with(".json") => Some(&**file),
        ("experimental-config-file", Some(file)) if !is_script(file) => Some(&**file),
        ("experimental-config-file" | DEFAULT_CONFIG_OPTION, _) => Some(DEFAULT_CONFIG_FILE),
        _ => None,
    })
}

/// Since Node 26 the option's value may be left out, and then the next word is the script.
fn is_script(file: &str) -> bool {
    ["js", "ts"].iter().any(|ending| file.ends_with(ending))
}

/// Each section of a config file holds options. One named like an option also turns that on.
fn config_words(text: &str) -> Vec<String> {
    let config: Value = serde_json::from_str(text).unwrap_or_default();
    let mut words = Vec::new();
    for (section, options) in config.as_object().into_iter().flatten() {
        words.extend((section == "permission").then(|| "--permission".into()));
        for (name, value) in options.as_object().into_iter().flatten() {
            words.push(match value {
                Value::Bool(false) => format!("--no-{name}"),
                value => format!("--{name}={value}"),
            });
        }
    }
    words
}

#[cfg(test)]
mod tests {
    use super::*;

    const HELP: &str =
        "  -r, --require=...  preload\n  -e, --eval=... run\n  -p, --print [...]  show
  --inspect[=[host:]port]  debug\n  --allow-fs-read=...  allow\n  --permission  restrict
  --env-file=...  load\n  --experimental-default-config-file, --experimental-config-file=...\n";

    fn options(line: &str, variable: Option<&str>) -> NodeOptions {
        let args: Vec<OsString> = line.split(' ').map(Into::into).collect();
        NodeOptions::of(&args, variable, &Grammar::from_help(HELP))
    }

    #[test]
    fn options_end_at_the_script() {
        for (line, variable, expected) in [
            ("--allow-fs-read . --permission a.js", None, true),
            ("-r x -e 1 --permission", None, true),
            ("--allow_fs_read . -p 1 --permission", None, true),
            ("-p --permission", None, true),
            ("--inspect a.js --permission", None, false),
            ("--experimental-default-config-file a.js --permission", None, false),
            ("-- --permission", None, false),
            ("- --permission", None, false),
            ("a.js", Some(r#"-r "a \" b"  --permission"#), true),
            ("--no-permission a.js", Some("--permission"), false),
        ] {
            assert_eq!(options(line, variable).has("permission"), expected, "{line}");
        }
        let options = options("-prof --log_ic --no-trace-opt --inspect a.js", None);
        assert_eq!(options.v8_flags().collect::<Vec<_>>(), ["prof", "log-ic"]);
    }

    #[test]
    fn an_env_file_gives_its_last_assignment() {
        for (text, expected) in [
            ("NODE_OPTIONS=--a --b # why\r\n", Some("--a --b")),
            ("NODE_OPTIONS=--a\nexport NODE_OPTIONS = '--b #'\nX=1", Some("--b #")),
            ("# NODE_OPTIONS=--a\nMY_NODE_OPTIONS=--b\nNODE_OPTIONS_TOO=--c", None),
        ] {
            assert_eq!(assigned_options(text), expected, "{text}");
        }
    }
}
