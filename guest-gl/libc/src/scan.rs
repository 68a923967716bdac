//! The formats of `scanf`, and the numbers of `strtol` and `strtod`.

use alloc::vec::Vec;
use core::ffi::VaList;

use crate::print::{any_of, length, number};
use crate::stdio::EOF;
use crate::string::put;

/// Bytes, with a look at the next.
pub trait Source {
    fn peek(&mut self) -> Option<u8>;
    fn advance(&mut self);
}

/// A C string. It is never measured, for it may be a whole file of numbers.
pub struct Text(pub *const u8);

impl Source for Text {
    fn peek(&mut self) -> Option<u8> {
        // SAFETY: it moves only past bytes that are not the string's zero.
        Some(unsafe { *self.0 }).filter(|&byte| byte != 0)
    }

    fn advance(&mut self) {
        self.0 = self.0.wrapping_add(1);
    }
}

fn is_space(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t'..=b'\r')
}

pub struct Reader<'a> {
    source: &'a mut dyn Source,
    taken: usize,
    /// How many of the bytes taken ended with a whole number.
    pub accepted: usize,
    /// What `taken` may come to in this field.
    limit: usize,
}

impl<'a> Reader<'a> {
    pub fn new(source: &'a mut dyn Source) -> Self {
        Self { source, taken: 0, accepted: 0, limit: usize::MAX }
    }

    fn take(&mut self, wanted: impl Fn(u8) -> bool) -> Option<u8> {
        let byte = self.source.peek().filter(|&byte| self.taken < self.limit && wanted(byte))?;
        self.source.advance();
        self.taken += 1;
        Some(byte)
    }

    fn take_one_of(&mut self, set: &[u8]) -> Option<u8> {
        self.take(|byte| set.contains(&byte))
    }

    fn take_while(&mut self, wanted: impl Fn(u8) -> bool) -> Vec<u8> {
        core::iter::from_fn(|| self.take(&wanted)).collect()
    }

    pub fn skip_space(&mut self) {
        while self.take(is_space).is_some() {}
    }

    /// Base 0 takes the base from the prefix.
    pub fn integer(&mut self, base: u32) -> Option<i128> {
        let negative = self.take_one_of(b"+-") == Some(b'-');
        let mut value = self.take_one_of(b"0").map(|_| 0u64);
        self.accepted = self.taken;
        let base = match base {
            0 | 16 if value.is_some() && self.take_one_of(b"xX").is_some() => 16,
            0 if value.is_some() => 8,
            0 => 10,
            _ => Some(base).filter(|base| (2..=36).contains(base))?,
        };
        while let Some(digit) = self.take(|byte| char::from(byte).is_digit(base)) {
            let digit = char::from(digit).to_digit(base)?;
            value = Some(value.unwrap_or(0).saturating_mul(base.into()).saturating_add(digit.into()));
            self.accepted = self.taken;
        }
        value.map(|value| if negative { -i128::from(value) } else { value.into() })
    }

    pub fn real(&mut self) -> Option<f64> {
        let digits = |reader: &mut Self| reader.take_while(|byte| byte.is_ascii_digit());
        let mut text: Vec<u8> = self.take_one_of(b"+-").into_iter().chain(digits(self)).collect();
        if let Some(point) = self.take_one_of(b".") {
            text.extend([point].into_iter().chain(digits(self)));
        }
        self.accepted = self.taken;
        if text.iter().any(u8::is_ascii_digit)
            && let Some(marker) = self.take_one_of(b"eE")
        {
            let (sign, exponent) = (self.take_one_of(b"+-"), digits(self));
            if !exponent.is_empty() {
                text.extend([marker].into_iter().chain(sign).chain(exponent));
                self.accepted = self.taken;
            }
        }
        str::from_utf8(&text).ok()?.parse().ok()
    }

    /// Reads what `format` has after a percent sign. Says whether a value was stored, or nothing on a mismatch.
    unsafe fn field(&mut self, format: &mut &[u8], arguments: &mut VaList) -> Option<bool> {
        let (stores, width, (modifier, bytes)) =
            (any_of(format, b"*").is_empty(), number(format), length(format));
        let kind = *format.split_off_first()?;
        if !b"c[n".contains(&kind) {
            self.skip_space();
        }
        self.limit = width.or((kind == b'c').then_some(1)).map_or(usize::MAX, |width| self.taken + width);
        let text = |text: Vec<u8>| (!text.is_empty()).then_some(text);
        let integer = |value: i128| Vec::from(&value.to_le_bytes()[..bytes]);
        let value = match kind {
            b'%' => return self.take_one_of(b"%").map(|_| false),
            b'n' => integer(self.taken as i128),
            b'd' | b'u' => integer(self.integer(10)?),
            b'i' => integer(self.integer(0)?),
            b'o' => integer(self.integer(8)?),
            b'x' | b'X' | b'p' => integer(self.integer(16)?),
            b'e' | b'E' | b'f' | b'F' | b'g' | b'G' if modifier.is_empty() => {
                (self.real()? as f32).to_le_bytes().into()
            }
            b'e' | b'E' | b'f' | b'F' | b'g' | b'G' => self.real()?.to_le_bytes().into(),
            b'c' => text(self.take_while(|_| true))?,
            b's' => text(self.take_while(|byte| !is_space(byte)))?,
            b'[' => text(self.take_while(scan_set(format)?))?,
            _ => return None,
        };
        if stores && matches!(kind, b's' | b'[') {
            put(arguments.arg::<*mut u8>(), &value);
        } else if stores {
            arguments.arg::<*mut u8>().copy_from(value.as_ptr(), value.len());
        }
        Some(stores && kind != b'n')
    }
}

/// Takes what follows `%[`.
fn scan_set<'a>(format: &mut &'a [u8]) -> Option<impl Fn(u8) -> bool + use<'a>> {
    let negated = format.first() == Some(&b'^') && format.split_off_first().is_some();
    let set = format.split_off(..1 + format.iter().skip(1).position(|&byte| byte == b']')?)?;
    format.split_off_first();
    Some(move |byte| {
        let listed = set.iter().enumerate().any(|(index, &one)| {
            match (one, index.checked_sub(1), set.get(index + 1)) {
                (b'-', Some(before), Some(&last)) => (set[before]..=last).contains(&byte),
                _ => one == byte,
            }
        });
        listed != negated
    })
}

pub unsafe fn scan(source: &mut dyn Source, mut format: &[u8], mut arguments: VaList) -> i32 {
    let (mut reader, mut stored) = (Reader::new(source), 0);
    while let Some(&byte) = format.split_off_first() {
        reader.limit = usize::MAX;
        let step = match byte {
            b'%' => reader.field(&mut format, &mut arguments),
            _ if is_space(byte) => {
                reader.skip_space();
                continue;
            }
            _ => reader.take_one_of(&[byte]).map(|_| false),
        };
        match step {
            Some(stores) => stored += i32::from(stores),
            None if stored == 0 && reader.source.peek().is_none() => return EOF,
            None => break,
        }
    }
    stored
}
