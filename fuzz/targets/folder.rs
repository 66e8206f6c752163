//! A working folder for targets that read files.

use std::path::Path;
use std::sync::LazyLock;

use tempfile::TempDir;

pub fn working_folder() -> &'static Path {
    static FOLDER: LazyLock<TempDir> = LazyLock::new(|| {
        let folder = TempDir::new().unwrap();
        std::env::set_current_dir(&folder).unwrap();
        folder
    });
    FOLDER.path()
}
