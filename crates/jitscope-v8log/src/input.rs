//! Bytes as they lie on disk in, text out.

use std::io::{self, Cursor, Read};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use encoding_rs_io::DecodeReaderBytesBuilder;

const GZIP_MAGIC: &[u8] = &[0x1f, 0x8b];
const ZSTD_MAGIC: &[u8] = &[0x28, 0xb5, 0x2f, 0xfd];

/// Real logs unpack to about 10 to 30 times their size.
const MAX_EXPANSION: u64 = 1000;
/// Up to here, any expansion is accepted.
const FREE_BYTES: u64 = 256 << 20;

/// Undoes gzip or zstd compression and a byte order mark. [`read`](crate::read) does this itself.
///
/// Reading fails with [`io::ErrorKind::FileTooLarge`] once the text is over 256 MiB and over 1,000
/// times the input that it came from.
pub fn decode(mut input: impl Read + Send + 'static) -> io::Result<Box<dyn Read + Send>> {
    let mut magic = Vec::new();
    input.by_ref().take(ZSTD_MAGIC.len() as u64).read_to_end(&mut magic)?;
    let packed = Arc::new(AtomicU64::new(0));
    let whole = Packed { input: Cursor::new(magic.clone()).chain(input), bytes: packed.clone() };
    let plain: Box<dyn Read + Send> = if magic.starts_with(GZIP_MAGIC) {
        Box::new(flate2::read::MultiGzDecoder::new(whole))
    } else if magic == ZSTD_MAGIC {
        #[cfg(feature = "libzstd")]
        let frames = zstd::Decoder::new(whole)?;
        #[cfg(not(feature = "libzstd"))]
        let frames = crate::zstd_frames::ZstdFrames::new(whole);
        Box::new(frames)
    } else {
        Box::new(whole)
    };
    let plain = Unpacked { input: plain, bytes: 0, packed };
    Ok(Box::new(DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(plain)))
}

struct Packed<R> {
    input: R,
    bytes: Arc<AtomicU64>,
}

struct Unpacked<R> {
    input: R,
    bytes: u64,
    packed: Arc<AtomicU64>,
}

impl<R: Read> Read for Packed<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.input.read(buffer)?;
        self.bytes.fetch_add(count as u64, Ordering::Relaxed);
        Ok(count)
    }
}

impl<R: Read> Read for Unpacked<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.bytes > FREE_BYTES.max(MAX_EXPANSION * self.packed.load(Ordering::Relaxed)) {
            let limit = format!("it unpacks to over the limit of {MAX_EXPANSION} times its size");
            return Err(io::Error::new(io::ErrorKind::FileTooLarge, limit));
        }
        let count = self.input.read(buffer)?;
        self.bytes += count as u64;
        Ok(count)
    }
}
