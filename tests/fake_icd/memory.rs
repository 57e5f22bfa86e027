//! A modelled card's memory: where buffers lie in it, and its flawed cells.

use std::ptr;

use crate::Object;
use crate::model::{CARDS, Card, Model};

impl Card {
    /// A buffer's address. As on NVIDIA's cards, it gets one at its first use.
    pub fn place(&mut self, buffer: &Object) -> usize {
        let next = self.used_bytes();
        let size = buffer.bytes.lock().unwrap().len();
        self.buffers.entry(ptr::from_ref(buffer).addr()).or_insert(next..next + size).start
    }

    /// How much crosses the link when a kernel uses these bytes of the buffer.
    pub fn bytes_from_host(&mut self, model: &Model, buffer: &Object, bytes: usize) -> usize {
        let handle = ptr::from_ref(buffer).addr();
        let is_switch = self.last_used.replace(handle) != Some(handle);
        let range = &self.buffers[&handle];
        if self.busy_seconds < model.get("bad-from") {
            0
        } else if range.end as f64 > model.get("spill-from") {
            2 * bytes
        } else if is_switch && self.used_bytes() as f64 > model.get("page-from") {
            2 * range.len()
        } else {
            0
        }
    }

    pub fn used_bytes(&self) -> usize {
        self.buffers.values().map(|range| range.end).max().unwrap_or(0)
    }
}

/// `None` unless the model tells it.
pub fn free_bytes(device: &Object) -> Option<usize> {
    let free = device.model().map(|model| model.get("free")).filter(|&free| free >= 0.0)?;
    let cards = CARDS.lock().unwrap();
    let used = cards.get(&(device.platform, device.devices[0])).map_or(0, Card::used_bytes);
    Some((free as usize).saturating_sub(used))
}

/// The model's settings, read once for a launch.
#[derive(Default)]
pub struct Flaws {
    cell: Option<usize>,
    /// Another address of that cell.
    alias: Option<usize>,
    ones: u32,
    zeros: u32,
}

impl Flaws {
    pub fn of(model: &Model, card: &Card) -> Flaws {
        let is_bad = card.busy_seconds >= model.get("bad-from");
        let address = |key| (is_bad && model.get(key) >= 0.0).then(|| model.get(key) as usize);
        let [ones, zeros] = ["stuck-ones", "stuck-zeros"].map(|key| model.get(key) as u32);
        Flaws { cell: address("bad-cell"), alias: address("alias"), ones, zeros }
    }

    fn is_flawed(&self, address: usize) -> bool {
        self.cell == Some(address) || self.alias == Some(address)
    }

    pub fn read(&self, card: &Card, address: usize, stored: u32) -> u32 {
        if self.is_flawed(address) {
            (card.bad_cell.unwrap_or(stored) | self.ones) & !self.zeros
        } else {
            stored
        }
    }

    pub fn write(&self, card: &mut Card, address: usize, word: u32) {
        if self.is_flawed(address) {
            card.bad_cell = Some(word);
        }
    }
}
