//! The report as JSON.

use std::io::{self, Write};

use crate::escape::escape_json;
use crate::report::Report;

/// A search of this much text at once is far quicker than one of each string.
const BATCH_BYTES: usize = 32 * 1024;

pub fn write(report: &Report, out: &mut impl Write) -> io::Result<()> {
    let mut escaping = Escaping { batch: Vec::new(), out: &mut *out };
    serde_json::to_writer(&mut escaping, report)?;
    escaping.flush()?;
    writeln!(out)
}

/// The JSON may be printed to a terminal or a CI log too.
struct Escaping<W> {
    /// It ends with a whole write. serde_json splits a string only at an escape, so no command is cut in two.
    batch: Vec<u8>,
    out: W,
}

impl<W: Write> Write for Escaping<W> {
    fn write(&mut self, piece: &[u8]) -> io::Result<usize> {
        self.write_all(piece).map(|()| piece.len())
    }

    #[inline]
    fn write_all(&mut self, piece: &[u8]) -> io::Result<()> {
        self.batch.extend_from_slice(piece);
        if self.batch.len() < BATCH_BYTES { Ok(()) } else { self.flush() }
    }

    fn flush(&mut self) -> io::Result<()> {
        let json = str::from_utf8(&self.batch).map_err(io::Error::other)?;
        self.out.write_all(escape_json(json).as_bytes())?;
        self.batch.clear();
        Ok(())
    }
}
