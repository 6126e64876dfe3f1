//! The zip that a player attaches to a bug report.

use crate::{native, Error, Recorder};
use std::ffi::{CStr, CString};
use std::ptr;

/// `retick_report_desc`, whose members retick.h explains. `None`, zero and `false` mean the default.
#[derive(Clone, Debug, Default)]
pub struct Report {
    pub output: String,
    pub path: Option<String>,
    pub files: Vec<String>,
    pub max_bytes: u64,
    pub latest: bool,
    pub only_trouble: bool,
}

/// What the log in a report shows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ReportKind {
    Match,
    Crash,
    Desync,
}

fn c_path(path: &str) -> Result<CString, Error> {
    CString::new(path).map_err(|_| Error {
        code: 1,
        message: format!("the path {path:?} has a NUL in it"),
    })
}

impl Report {
    pub fn new(output: &str) -> Self {
        Self {
            output: output.to_owned(),
            ..Self::default()
        }
    }

    /// Writes the zip. Pass the recorder if one is open. `None` means that no zip was called for.
    pub fn write(&self, recorder: Option<&Recorder>) -> Result<Option<ReportKind>, Error> {
        let output = c_path(&self.output)?;
        let path = self.path.as_deref().map(c_path).transpose()?;
        let files = self.files.iter().map(|file| c_path(file));
        let files = files.collect::<Result<Vec<_>, _>>()?;
        let pointers: Vec<_> = files.iter().map(|file| file.as_ptr()).collect();
        let desc = native::ReportDesc {
            size: std::mem::size_of::<native::ReportDesc>(),
            output: output.as_ptr(),
            path: path.as_ref().map_or(ptr::null(), |path| path.as_ptr()),
            files: pointers.as_ptr(),
            file_count: pointers.len(),
            max_bytes: self.max_bytes,
            flags: u32::from(self.latest) | u32::from(self.only_trouble) << 1,
        };
        let mut result = native::ReportResult {
            kind: 0,
            message: [0; 508],
        };
        let handle = recorder.map_or(ptr::null_mut(), Recorder::handle);
        // SAFETY: all that `desc` points to outlives the call, which ends the message with a NUL.
        match unsafe { native::retick_report(handle, &desc, &mut result) } {
            0 => Ok(match result.kind {
                1 => Some(ReportKind::Match),
                2 => Some(ReportKind::Crash),
                3 => Some(ReportKind::Desync),
                _ => None,
            }),
            code => Err(Error {
                code,
                message: unsafe { CStr::from_ptr(result.message.as_ptr()) }
                    .to_string_lossy()
                    .into_owned(),
            }),
        }
    }
}
