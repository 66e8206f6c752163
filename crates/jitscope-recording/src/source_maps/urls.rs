//! A map and its sources are named by URLs, which are mostly relative and mostly of files.

use jitscope_analysis::script_path;
use percent_encoding::percent_decode_str;

/// What a URL leads to.
pub(super) enum Target {
    File(String),
    /// Such as `webpack://app/a.js` or `https://example.com/a.js`.
    Elsewhere(String),
}

impl Target {
    /// A script's name is a plain path unless it has a scheme.
    pub fn of_script(name: &str) -> Self {
        match name.contains("://") {
            true => Self::File(String::new()).join(name),
            false => Self::File(name.into()),
        }
    }

    /// Where `url` leads from here.
    pub fn join(&self, url: &str) -> Self {
        if url.starts_with("file://") {
            Self::File(script_path::resolve("", without_query(url)))
        } else if url.contains("://") {
            Self::Elsewhere(decoded(without_query(url)))
        } else {
            self.join_as_written(&decoded(url))
        }
    }

    /// Many tools write a path where a URL should be.
    pub fn join_as_written(&self, path: &str) -> Self {
        match self {
            Self::File(file) => Self::File(script_path::resolve(file, path)),
            Self::Elsewhere(url) => {
                let host = url.find("://").map_or(0, |at| at + "://".len());
                let (origin, file) =
                    url.split_at(url[host..].find('/').map_or(url.len(), |at| host + at));
                // webpack tells the project's files from its own by this folder.
                let root = if file.starts_with("/./") { "/." } else { "" };
                Self::Elsewhere(
                    [origin, root, &script_path::resolve(&format!("/{file}"), path)].concat(),
                )
            }
        }
    }

    pub fn file(&self) -> Option<&str> {
        match self {
            Self::File(path) => Some(path),
            Self::Elsewhere(_) => None,
        }
    }

    pub fn name(&self) -> String {
        let (Self::File(name) | Self::Elsewhere(name)) = self;
        name.clone()
    }
}

pub(super) fn without_query(url: &str) -> &str {
    url.split(['?', '#']).next().unwrap_or(url)
}

fn decoded(url: &str) -> String {
    percent_decode_str(url).decode_utf8().unwrap_or(url.into()).into()
}
