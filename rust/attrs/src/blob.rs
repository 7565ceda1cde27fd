//! Bulk data. What is large stays in the source it came from, and hex strings are decoded only where they are read.

use crate::Source;
use crate::hex::HexRun;
use crate::interner::note_garbage;
use foldhash::fast::FixedState;
use std::borrow::Cow;
use std::hash::{BuildHasher, Hash, Hasher};
use std::ops::Range;
use std::sync::{Arc, OnceLock};
use std::{fmt, io};

/// A resource's data starts with its alignment, as a little-endian `u32`.
pub(crate) const ALIGNMENT_HEADER: usize = 4;
/// Below this many bytes, decoding is cheap and saves keeping the source alive.
const LAZY_FROM: usize = 4 << 10;
const BLOCK: usize = 32 << 10;

/// Immutable bytes that are cheap to clone, and equal by content.
#[derive(Clone)]
pub struct Blob(Arc<Shared>);

struct Shared {
    bytes: Bytes,
    /// A hash of all the bytes, once they were found to differ from others of the same length.
    digest: OnceLock<u64>,
}

enum Bytes {
    Owned(Vec<u8>),
    Hex { source: Arc<Source>, digits: Range<usize>, has_lowercase: bool },
    Raw { source: Arc<Source>, header: Box<[u8]>, range: Range<usize> },
}

impl From<Vec<u8>> for Blob {
    fn from(bytes: Vec<u8>) -> Blob {
        Blob::new(Bytes::Owned(bytes))
    }
}

impl Blob {
    fn new(bytes: Bytes) -> Blob {
        Blob(Arc::new(Shared { bytes, digest: OnceLock::new() }))
    }

    /// `run` must have an even length.
    pub(crate) fn from_hex(source: &Arc<Source>, run: HexRun) -> Blob {
        let HexRun { digits, has_lowercase } = run;
        if digits.len() / 2 < LAZY_FROM {
            return const_hex::decode(&source.text[digits]).expect("scanned digits").into();
        }
        source.note_kept_alive();
        Blob::new(Bytes::Hex { source: source.clone(), digits, has_lowercase })
    }

    /// `header`, and then a range of the source's own bytes.
    pub fn in_source(source: &Arc<Source>, header: &[u8], range: Range<usize>) -> Blob {
        if range.len() < LAZY_FROM {
            return [header, &source.text[range]].concat().into();
        }
        source.note_kept_alive();
        Blob::new(Bytes::Raw { source: source.clone(), header: header.into(), range })
    }

    pub fn len(&self) -> usize {
        match &self.0.bytes {
            Bytes::Owned(bytes) => bytes.len(),
            Bytes::Hex { digits, .. } => digits.len() / 2,
            Bytes::Raw { header, range, .. } => header.len() + range.len(),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Fills `out` with the bytes from `offset` on, which must exist.
    pub fn read(&self, offset: usize, out: &mut [u8]) {
        match &self.0.bytes {
            Bytes::Owned(bytes) => out.copy_from_slice(&bytes[offset..][..out.len()]),
            Bytes::Hex { source, digits, .. } => {
                let digits = &source.text[digits.clone()][offset * 2..][..out.len() * 2];
                const_hex::decode_to_slice(digits, out).expect("scanned digits");
            }
            Bytes::Raw { source, header, range } => {
                let leading = header.get(offset..).unwrap_or_default();
                let (front, back) = out.split_at_mut(leading.len().min(out.len()));
                front.copy_from_slice(&leading[..front.len()]);
                back.copy_from_slice(&source.text[range.clone()][offset.saturating_sub(header.len())..][..back.len()]);
            }
        }
    }

    fn slice(&self, range: Range<usize>) -> Cow<'_, [u8]> {
        match &self.0.bytes {
            Bytes::Owned(bytes) => return bytes[range].into(),
            Bytes::Raw { source, header, range: whole } if range.start >= header.len() => {
                return source.text[whole.clone()][range.start - header.len()..][..range.len()].into();
            }
            _ => {}
        }
        let mut bytes = vec![0; range.len()];
        self.read(range.start, &mut bytes);
        bytes.into()
    }

    /// All the bytes, decoded if need be.
    pub fn bytes(&self) -> Cow<'_, [u8]> {
        self.slice(0..self.len())
    }

    pub(crate) fn repeats_every(&self, period: usize) -> bool {
        self.same_bytes(period, self, self.len() - period)
    }

    /// Whether `len` bytes from `offset` on equal the first bytes of `other`.
    fn same_bytes(&self, offset: usize, other: &Blob, len: usize) -> bool {
        // Most comparisons fail at once, so the first blocks are small.
        let (mut start, mut block) = (0, 64);
        while start < len {
            let end = len.min(start + block);
            if self.slice(offset + start..offset + end) != other.slice(start..end) {
                return false;
            }
            (start, block) = (end, BLOCK.min(block * 8));
        }
        true
    }

    fn blocks_from(&self, start: usize) -> impl Iterator<Item = Cow<'_, [u8]>> {
        (start..self.len()).step_by(BLOCK).map(|at| self.slice(at..self.len().min(at + BLOCK)))
    }

    fn digest(&self) -> u64 {
        *self.0.digest.get_or_init(|| {
            let mut hasher = FixedState::default().build_hasher();
            self.blocks_from(0).for_each(|block| hasher.write(&block));
            hasher.finish()
        })
    }

    /// Writes the bytes from `start` on.
    pub fn write_from(&self, start: usize, out: &mut dyn io::Write) -> io::Result<()> {
        self.blocks_from(start).try_for_each(|block| out.write_all(&block))
    }

    /// Writes two uppercase digits for each byte.
    pub fn write_hex(&self, out: &mut dyn io::Write) -> io::Result<()> {
        match &self.0.bytes {
            Bytes::Hex { source, digits, has_lowercase: false } => out.write_all(&source.text[digits.clone()]),
            Bytes::Hex { source, digits, .. } => source.text[digits.clone()]
                .chunks(BLOCK * 2)
                .try_for_each(|block| out.write_all(&block.to_ascii_uppercase())),
            Bytes::Owned(_) | Bytes::Raw { .. } => {
                self.blocks_from(0).try_for_each(|block| out.write_all(const_hex::encode_upper(block).as_bytes()))
            }
        }
    }
}

impl PartialEq for Blob {
    /// Blobs that differ only between their samples, as masks do, have one hash. Digests keep each from being read again
    /// for each of the others.
    fn eq(&self, other: &Blob) -> bool {
        if Arc::ptr_eq(&self.0, &other.0) {
            return true;
        }
        let has_digest = self.0.digest.get().or(other.0.digest.get()).is_some();
        if self.len() != other.len() || (has_digest && self.digest() != other.digest()) {
            return false;
        }
        let is_same = self.same_bytes(0, other, self.len());
        if !is_same {
            self.digest();
            other.digest();
        }
        is_same
    }
}

impl Eq for Blob {}

impl Hash for Blob {
    /// Hashes evenly spread samples of a large blob, so that interning does not read it all.
    fn hash<H: Hasher>(&self, state: &mut H) {
        const SAMPLES: usize = 32;
        let len = self.len();
        state.write_usize(len);
        if len < LAZY_FROM {
            return state.write(&self.bytes());
        }
        let mut sample = [0; LAZY_FROM / SAMPLES];
        for i in 0..SAMPLES {
            self.read((len - sample.len()) * i / (SAMPLES - 1), &mut sample);
            state.write(&sample);
        }
    }
}

impl fmt::Debug for Blob {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "Blob({} bytes)", self.len())
    }
}

/// A named blob in a file's resource section. Handles are equal only if they are clones of each other.
#[derive(Clone, Debug)]
pub struct Resource(Arc<(String, OnceLock<Blob>)>);

impl Resource {
    pub fn new(name: impl Into<String>) -> Resource {
        Resource(Arc::new((name.into(), OnceLock::new())))
    }

    pub fn name(&self) -> &str {
        &self.0.0
    }

    /// The data with its four-byte alignment header, once it is set.
    pub fn data(&self) -> Option<&Blob> {
        self.0.1.get()
    }

    /// Sets the data, alignment header included. False if it is already set to something else.
    pub fn set_data(&self, data: Blob) -> bool {
        note_garbage(data.len());
        *self.0.1.get_or_init(|| data.clone()) == data
    }
}

impl PartialEq for Resource {
    fn eq(&self, other: &Resource) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl Eq for Resource {}

impl Hash for Resource {
    fn hash<H: Hasher>(&self, state: &mut H) {
        Arc::as_ptr(&self.0).hash(state);
    }
}
