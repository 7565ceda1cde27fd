//! Output that is put together in memory, apart from its weights, which stay where they are until they are written.

use crate::format::{ALIGNED, PADDING};
use rewright_attrs::Blob;
use std::io;

#[derive(Default)]
pub struct Encoded {
    bytes: Vec<u8>,
    /// Each belongs at a position of `bytes`, less so many of its first bytes.
    blobs: Vec<(usize, Blob, usize)>,
    blob_bytes: usize,
}

impl Encoded {
    pub fn write_to(&self, out: &mut dyn io::Write) -> io::Result<()> {
        let mut done = 0;
        for (at, blob, skipped) in &self.blobs {
            out.write_all(&self.bytes[done..*at])?;
            blob.write_from(*skipped, out)?;
            done = *at;
        }
        out.write_all(&self.bytes[done..])
    }

    pub fn size(&self) -> usize {
        self.bytes.len() + self.blob_bytes
    }

    pub(super) fn put(&mut self, bytes: &[u8]) {
        self.bytes.extend_from_slice(bytes);
    }

    pub(super) fn number(&mut self, number: u64) {
        match (u64::BITS - number.leading_zeros()).div_ceil(7).max(1) {
            size @ ..=8 => self.put(&((number << 1 | 1) << (size - 1)).to_le_bytes()[..size as usize]),
            _ => {
                self.put(&[0]);
                self.put(&number.to_le_bytes());
            }
        }
    }

    pub(super) fn count(&mut self, count: usize) {
        self.number(count as u64);
    }

    pub(super) fn flagged(&mut self, count: usize, flag: bool) {
        self.count(count << 1 | usize::from(flag));
    }

    pub(super) fn blob(&mut self, blob: &Blob, skipped: usize) {
        self.blob_bytes += blob.len() - skipped;
        self.blobs.push((self.bytes.len(), blob.clone(), skipped));
    }

    pub(super) fn append(&mut self, other: Encoded) {
        let start = self.bytes.len();
        self.blobs.extend(other.blobs.into_iter().map(|(at, blob, skipped)| (start + at, blob, skipped)));
        self.blob_bytes += other.blob_bytes;
        self.put(&other.bytes);
    }

    pub(super) fn align(&mut self, alignment: usize) {
        let padding = self.size().next_multiple_of(alignment) - self.size();
        self.bytes.resize(self.bytes.len() + padding, PADDING);
    }

    pub(super) fn section(&mut self, id: u8, contents: Encoded) {
        self.aligned_section(id, contents, 1);
    }

    pub(super) fn aligned_section(&mut self, id: u8, contents: Encoded, alignment: usize) {
        self.put(&[if alignment > 1 { id | ALIGNED } else { id }]);
        self.count(contents.size());
        if alignment > 1 {
            self.count(alignment);
            self.align(alignment);
        }
        self.append(contents);
    }
}
