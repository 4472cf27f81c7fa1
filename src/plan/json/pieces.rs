//! Reads the long list of a plan's changes in pieces, side by side.
//!
//! Where a piece starts is a guess, as a value could hold the same text. A piece counts only if the
//! one before it ends at that very place; otherwise its part of the list is read again from there.

use std::ops::Range;

use memchr::memmem;

use super::first;
use crate::plan::Entry;
use crate::threads;

const PIECE_BYTES: usize = threads::LARGE_BYTES;
/// A guess reads at most this far past its part, which keeps the time linear.
const FURTHEST_GUESS: usize = 8 * PIECE_BYTES;

struct Piece<'a> {
    entries: Vec<Entry<'a>>,
    /// From the bracket or comma before its first entry, to the comma or bracket after its last.
    span: Range<usize>,
}

/// The list that the text starts with, and its length. `None` if it is damaged or empty.
pub fn read(text: &str) -> Option<(Vec<Entry<'_>>, usize)> {
    text.strip_prefix('[')?;
    // The list's end is not known yet. Past it, a guess fails at its first entry.
    let parts: Vec<_> =
        (0..text.len()).step_by(PIECE_BYTES).map(|start| start..text.len().min(start + PIECE_BYTES)).collect();
    let guesses = threads::map(parts.clone(), |part| Piece::guess(text, part));

    let mut entries = Vec::with_capacity(guesses.iter().flatten().map(|piece| piece.entries.len()).sum());
    let mut at = 0;
    for (part, guess) in parts.into_iter().zip(guesses) {
        let piece = guess.filter(|piece| piece.span.start == at).or_else(|| Piece::read(text, at..part.end))?;
        entries.extend(piece.entries);
        at = piece.span.end;
        if text[at..].starts_with(']') {
            return Some((entries, at + 1));
        }
    }
    None
}

impl<'a> Piece<'a> {
    fn guess(text: &'a str, part: Range<usize>) -> Option<Self> {
        if part.start == 0 {
            return Self::read(text, part);
        }
        let start = part.start + memmem::find(&text.as_bytes()[part.clone()], br#",{"address":"#)?;
        Self::read(text.get(..text.len().min(part.end + FURTHEST_GUESS))?, start..part.end)
    }

    /// The entries that start in a part of the text.
    fn read(text: &'a str, part: Range<usize>) -> Option<Self> {
        let (mut entries, mut at) = (Vec::new(), part.start);
        while at < part.end && (at == 0 || text[at..].starts_with(',')) {
            let (entry, length) = first(&text[at + 1..]).ok()?;
            entries.push(entry);
            at += 1 + length;
        }
        text[at..].starts_with([',', ']']).then_some(Self { entries, span: part.start..at })
    }
}

#[cfg(test)]
mod tests {
    use itertools::Itertools;

    use super::*;

    /// Each entry holds a list of values that look like entries.
    fn list(count: usize, lookalikes: usize) -> String {
        let inner = std::iter::repeat_n(r#"{"address":"inner","change":{}}"#, lookalikes).join(",");
        let mut entries = (0..count).map(|nth| format!(r#"{{"address":"é{nth}","change":{{"after":[{inner}]}}}}"#));
        format!("[{}]", entries.join(","))
    }

    #[test]
    fn each_entry_is_read_once_wherever_the_pieces_start() {
        for (count, lookalikes) in [(1, 0), (40_000, 0), (10_000, 3), (3, 40_000)] {
            let list = list(count, lookalikes);
            let text = format!(r#"{list},"later":{list}"#);
            let (entries, length) = read(&text).unwrap();
            assert_eq!(length, list.len());
            assert!(entries.iter().map(|entry| entry.address.to_string()).eq((0..count).map(|nth| format!("é{nth}"))));
        }
    }

    #[test]
    fn damage_in_any_piece_is_not_passed_over() {
        let whole = list(40_000, 0);
        for damage in [r#",,{"address":"é30000""#, r#"{"address":"é30000""#, r#",{"address":é30000""#] {
            assert!(read(&whole.replace(r#",{"address":"é30000""#, damage)).is_none(), "{damage}");
        }
        assert!(read(&whole[..whole.len() - 1]).is_none());
    }
}
