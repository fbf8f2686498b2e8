//! An output file that is replaced completely or not at all.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use tempfile::NamedTempFile;

pub struct AtomicFile {
    /// Resolved, so that a symbolic link is followed instead of replaced.
    path: PathBuf,
}

impl AtomicFile {
    /// Fails if `path` cannot be written. It creates and changes nothing.
    pub fn new(path: &Path) -> Result<Self> {
        let has_file_name = path.file_name().is_some()
            && !path.to_string_lossy().ends_with(std::path::is_separator);
        ensure!(
            has_file_name && !path.is_dir(),
            "cannot write {}: it is a directory",
            path.display()
        );
        let file = Self { path: path.canonicalize().unwrap_or_else(|_| path.to_owned()) };
        if !file.is_stream() {
            file.create_temporary_file()
                .with_context(|| format!("cannot write {}", path.display()))?;
        }
        Ok(file)
    }

    pub fn write_contents(&self, contents: &[u8]) -> Result<()> {
        let result = if self.is_stream() {
            fs::write(&self.path, contents)
        } else {
            self.replace_file(contents)
        };
        result.with_context(|| format!("cannot write {}", self.path.display()))
    }

    /// Whether the path is a device or a pipe, which a rename would destroy.
    fn is_stream(&self) -> bool {
        self.path.exists() && !self.path.is_file()
    }

    fn replace_file(&self, contents: &[u8]) -> io::Result<()> {
        let mut file = self.create_temporary_file()?;
        file.write_all(contents)?;
        if let Ok(metadata) = self.path.metadata() {
            file.as_file().set_permissions(metadata.permissions())?;
        }
        file.as_file().sync_all()?;
        file.persist(&self.path)?;
        Ok(())
    }

    /// In the same directory, because a rename is atomic only within a file system.
    fn create_temporary_file(&self) -> io::Result<NamedTempFile> {
        let directory = self.path.parent().unwrap_or(Path::new("."));
        // `tempfile_in` would make the file readable by its owner only.
        tempfile::Builder::new().make_in(directory, |path| fs::File::create_new(path))
    }
}
