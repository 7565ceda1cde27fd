//! Printed text that refers to large blobs instead of holding their digits.

use super::Printer;
use crate::Blob;
use std::io;

/// Below this many bytes, copying the digits costs less than a write of their own.
const REFER_FROM: usize = 4 << 10;

#[derive(Default)]
pub struct Text {
    bytes: Vec<u8>,
    blobs: Vec<(usize, Blob)>,
}

impl Text {
    /// The length in bytes once written.
    pub fn len(&self) -> usize {
        self.bytes.len() + self.blobs.iter().map(|(_, blob)| 2 * blob.len()).sum::<usize>()
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    pub fn write_to(&self, out: &mut dyn io::Write) -> io::Result<()> {
        let mut written = 0;
        for (position, blob) in &self.blobs {
            out.write_all(&self.bytes[written..*position])?;
            blob.write_hex(out)?;
            written = *position;
        }
        out.write_all(&self.bytes[written..])
    }

    pub fn into_bytes(self) -> Vec<u8> {
        if self.blobs.is_empty() {
            return self.bytes;
        }
        let mut bytes = Vec::with_capacity(self.len());
        self.write_to(&mut bytes).expect("writing to memory");
        bytes
    }
}

impl Printer {
    /// How many blobs are waiting beside `out`.
    pub fn blob_count(&self) -> usize {
        self.state.blobs.len()
    }

    /// All that was printed since the last call.
    pub fn take(&mut self) -> Text {
        Text { bytes: std::mem::take(&mut self.out), blobs: std::mem::take(&mut self.state.blobs) }
    }

    pub(super) fn hex_string(&mut self, blob: &Blob) {
        self.put("\"0x");
        if blob.len() < REFER_FROM {
            blob.write_hex(&mut self.out).expect("writing to memory");
        } else {
            self.state.blobs.push((self.out.len(), blob.clone()));
        }
        self.put("\"");
    }
}
