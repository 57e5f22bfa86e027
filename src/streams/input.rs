//! Reading the files that users name. `-` is stdin.

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Cursor, Read};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, SyncSender};
use std::thread;
use std::time::Instant;

use anyhow::ensure;
use encoding_rs_io::DecodeReaderBytes;

use super::messages::note;

const MAX_BYTES: u64 = 16 << 20;
const CHUNK_BYTES: usize = 1 << 16;

static DEADLINE: OnceLock<Instant> = OnceLock::new();

pub fn is_stdin(path: &Path) -> bool {
    path == Path::new("-")
}

pub fn refuse_second_stdin(paths: &[PathBuf]) -> anyhow::Result<()> {
    let count = paths.iter().filter(|path| is_stdin(path)).count();
    ensure!(count < 2, "stdin can be read only once");
    Ok(())
}

/// What messages call it.
pub fn shown(path: &Path) -> String {
    if is_stdin(path) { "stdin".into() } else { path.display().to_string() }
}

pub fn is_folder(path: &Path) -> bool {
    !is_stdin(path) && path.is_dir()
}

/// A folder's files, as the shell's `*` finds them.
pub fn files_in(folder: &Path) -> anyhow::Result<Vec<PathBuf>> {
    let mut entries = fs::read_dir(folder)?.collect::<io::Result<Vec<_>>>()?;
    entries.retain(|entry| !entry.file_name().as_encoded_bytes().starts_with(b"."));
    entries.sort_by_cached_key(fs::DirEntry::file_name);
    let mut files = Vec::new();
    for path in entries.iter().map(fs::DirEntry::path) {
        if path.is_dir() {
            note(format_args!("passing over the folder {}", path.display()));
        } else {
            files.push(path);
        }
    }
    ensure!(!files.is_empty(), "the folder has no files");
    Ok(files)
}

/// From now on, no pipe or terminal is waited for beyond this.
pub fn set_deadline(deadline: Instant) {
    _ = DEADLINE.set(deadline);
}

/// The file's bytes. If a byte order mark says UTF-16, as PowerShell writes, they become UTF-8.
pub fn open(path: &Path) -> io::Result<impl BufRead + use<>> {
    let may_wait = is_stdin(path) || !path.is_file();
    let bytes: Box<dyn Read> = match DEADLINE.get() {
        Some(&deadline) if may_wait => Box::new(Timed::open(path.to_owned(), deadline)?),
        _ => open_bytes(path)?,
    };
    Ok(BufReader::with_capacity(CHUNK_BYTES, DecodeReaderBytes::new(bytes)))
}

/// The whole of a small file.
pub fn read_bytes(path: &Path) -> anyhow::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    open(path)?.take(MAX_BYTES + 1).read_to_end(&mut bytes)?;
    ensure!(bytes.len() as u64 <= MAX_BYTES, "it is larger than 16 MiB");
    Ok(bytes)
}

pub fn read(path: &Path) -> anyhow::Result<String> {
    Ok(String::from_utf8_lossy(&read_bytes(path)?).into_owned())
}

fn open_bytes(path: &Path) -> io::Result<Box<dyn Read>> {
    if is_stdin(path) { Ok(Box::new(io::stdin())) } else { Ok(Box::new(File::open(path)?)) }
}

/// A file that another thread opens and reads, since either can block for ever.
struct Timed {
    chunks: Receiver<io::Result<Vec<u8>>>,
    chunk: Cursor<Vec<u8>>,
    deadline: Instant,
}

impl Timed {
    fn open(path: PathBuf, deadline: Instant) -> io::Result<Timed> {
        let (sender, chunks) = mpsc::sync_channel(1);
        thread::Builder::new().spawn(move || {
            if let Err(error) = send_chunks(&path, &sender) {
                _ = sender.send(Err(error));
            }
        })?;
        Ok(Timed { chunks, chunk: Cursor::default(), deadline })
    }
}

fn send_chunks(path: &Path, sender: &SyncSender<io::Result<Vec<u8>>>) -> io::Result<()> {
    let mut file = open_bytes(path)?;
    let mut chunk = vec![0; CHUNK_BYTES];
    loop {
        let length = file.read(&mut chunk)?;
        if length == 0 || sender.send(Ok(chunk[..length].to_vec())).is_err() {
            return Ok(());
        }
    }
}

impl Read for Timed {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.chunk.fill_buf()?.is_empty() {
            let late = || io::Error::other("the deadline passed before it ended");
            let time = self.deadline.checked_duration_since(Instant::now()).ok_or_else(late)?;
            match self.chunks.recv_timeout(time) {
                Ok(chunk) => self.chunk = Cursor::new(chunk?),
                Err(RecvTimeoutError::Disconnected) => return Ok(0),
                Err(RecvTimeoutError::Timeout) => return Err(late()),
            }
        }
        self.chunk.read(buffer)
    }
}
