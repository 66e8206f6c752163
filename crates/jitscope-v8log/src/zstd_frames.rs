//! Unpacks zstd without its C library. `ruzstd` reads one frame, and a file may hold many.

use std::io::{self, BufRead, BufReader, Read};

use ruzstd::decoding::errors::{FrameDecoderError, ReadFrameHeaderError};
use ruzstd::decoding::{BlockDecodingStrategy, FrameDecoder};

pub(crate) struct ZstdFrames<R> {
    input: BufReader<R>,
    frame: FrameDecoder,
}

impl<R: Read> ZstdFrames<R> {
    pub fn new(input: R) -> Self {
        Self { input: BufReader::new(input), frame: FrameDecoder::new() }
    }

    /// Returns false at the end of the input.
    fn next_frame(&mut self) -> io::Result<bool> {
        let stored = self.frame.get_checksum_from_data();
        if stored.is_some() && stored != self.frame.get_calculated_checksum() {
            return Err(io::Error::other("its zstd checksum is wrong"));
        }
        if self.input.fill_buf()?.is_empty() {
            return Ok(false);
        }
        match self.frame.reset(&mut self.input) {
            Err(FrameDecoderError::ReadFrameHeaderError(ReadFrameHeaderError::SkipFrame {
                length,
                ..
            })) => drop(io::copy(&mut self.input.by_ref().take(length.into()), &mut io::sink())?),
            started => started.map_err(io::Error::other)?,
        }
        Ok(true)
    }
}

impl<R: Read> Read for ZstdFrames<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while self.frame.can_collect() == 0 {
            if !self.frame.is_finished() {
                let one_block = BlockDecodingStrategy::UptoBlocks(1);
                self.frame.decode_blocks(&mut self.input, one_block).map_err(io::Error::other)?;
            } else if !self.next_frame()? {
                return Ok(0);
            }
        }
        self.frame.read(buffer)
    }
}

#[cfg(test)]
mod tests {
    use std::io::Write;

    use super::*;

    fn unpack(packed: &[u8]) -> io::Result<Vec<u8>> {
        let mut text = Vec::new();
        ZstdFrames::new(packed).read_to_end(&mut text).map(|_| text)
    }

    #[test]
    fn it_reads_the_frames_that_libzstd_writes_and_refuses_damaged_ones() {
        let text: String =
            (0..60_000).map(|n| format!("tick,{n:#x},{}\n", n * n % 977_u64)).collect();
        let mut packer = zstd::Encoder::new(Vec::new(), 1).unwrap();
        packer.include_checksum(true).and_then(|()| packer.write_all(text.as_bytes())).unwrap();
        let mut frame = packer.finish().unwrap();
        let skippable = b"\x50\x2a\x4d\x18\x02\0\0\0ab";
        assert!(
            unpack(&[&frame[..], skippable, &frame].concat()).unwrap() == text.repeat(2).as_bytes()
        );

        assert!(unpack(&frame[..frame.len() / 2]).is_err());
        *frame.last_mut().unwrap() ^= 1;
        assert!(unpack(&frame).is_err());
    }
}
