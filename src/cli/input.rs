//! Files and standard input to text.

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, ErrorKind, Read};
use std::ops::Deref;
use std::path::Path;

use anyhow::{Result, anyhow, bail, ensure};
use memmap2::MmapOptions;

/// The most that one input may hold.
const MAX_BYTES: u64 = 2 << 30;
const TOO_LARGE: &str = "the input is larger than the limit of 2 GiB";

/// From this size, an input is not worth copying.
pub const LARGE_BYTES: u64 = 512 * 1024;

pub type Bytes = Box<dyn Deref<Target = [u8]> + Send>;

pub fn is_stdin(path: &Path) -> bool {
    path.as_os_str() == "-"
}

/// What to call an input in a report or a message.
pub fn name(path: &Path) -> String {
    if is_stdin(path) { "stdin".into() } else { path.display().to_string() }
}

pub fn read(path: &Path) -> Result<Bytes> {
    if is_stdin(path) {
        return read_stream(io::stdin().lock());
    }
    ensure!(!path.is_dir(), "this is a folder, not a file");
    let file = File::open(path).map_err(|error| match error.kind() {
        ErrorKind::NotFound => anyhow!("no such file"),
        _ => error.into(),
    })?;
    let size = file.metadata()?.len();
    ensure!(size <= MAX_BYTES, TOO_LARGE);
    // A pipe or a device has no size.
    if size < LARGE_BYTES {
        return read_stream(file);
    }
    // SAFETY: nothing here writes to an input. If another process cuts the file short meanwhile,
    // this one dies of a signal, which no job takes for a pass.
    #[expect(unsafe_code, reason = "copying a large plan adds nearly a tenth to the run")]
    Ok(Box::new(unsafe { MmapOptions::new().populate().map(&file) }?))
}

pub fn read_stream(reader: impl Read) -> Result<Bytes> {
    let (mut bytes, mut reader) = (Vec::with_capacity(LARGE_BYTES as usize), reader.take(MAX_BYTES + 1));
    if reader.by_ref().take(LARGE_BYTES).read_to_end(&mut bytes)? as u64 == LARGE_BYTES {
        // Address space costs nothing until it is written to, and growing by copies costs much.
        // Where it cannot be had, the buffer just grows.
        _ = bytes.try_reserve_exact(MAX_BYTES as usize);
        reader.read_to_end(&mut bytes)?;
    }
    ensure!(bytes.len() as u64 <= MAX_BYTES, TOO_LARGE);
    Ok(Box::new(bytes))
}

/// UTF-8, or UTF-16 with its byte order mark. Broken bytes are refused, since replacing them could
/// make two different values equal.
pub fn decode(bytes: &[u8]) -> Result<Cow<'_, str>> {
    match encoding_rs::UTF_8.decode(bytes) {
        (text, _, false) => Ok(text),
        _ => bail!(
            "this is not UTF-8 or UTF-16 text, or it is truncated.\nWrite it again as UTF-8, as `terraform show -json` does"
        ),
    }
}

pub fn read_text(path: &Path) -> Result<String> {
    Ok(decode(&read(path)?)?.into_owned())
}
