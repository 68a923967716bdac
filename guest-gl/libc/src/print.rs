//! The formats of `printf`.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;
use core::ffi::VaList;
use core::iter::repeat_n;

use crate::string::bytes_within;

/// Takes the digits at the start of `format`.
pub fn number(format: &mut &[u8]) -> Option<usize> {
    let digits = format.split_off(..format.iter().take_while(|byte| byte.is_ascii_digit()).count())?;
    str::from_utf8(digits).ok()?.parse().ok()
}

/// Takes those of `set` at the start of `format`.
pub fn any_of<'a>(format: &mut &'a [u8], set: &[u8]) -> &'a [u8] {
    format.split_off(..format.iter().take_while(|byte| set.contains(byte)).count()).unwrap_or(&[])
}

/// Takes a length modifier, and returns it with the bytes of the integer that it means.
pub fn length<'a>(format: &mut &'a [u8]) -> (&'a [u8], usize) {
    let modifier = any_of(format, b"hlLjzt");
    let bytes = match modifier {
        b"hh" => 1,
        b"h" => 2,
        b"ll" | b"j" => 8,
        _ => 4,
    };
    (modifier, bytes)
}

struct Conversion<'a> {
    flags: &'a [u8],
    /// Negative, to pad on the right.
    width: isize,
    precision: Option<usize>,
    bytes: usize,
    kind: u8,
}

impl<'a> Conversion<'a> {
    unsafe fn parse(format: &mut &'a [u8], arguments: &mut VaList) -> Option<Self> {
        let flags = any_of(format, b"-+ #0");
        let mut amount = |format: &mut &[u8]| match any_of(format, b"*") {
            [] => number(format).unwrap_or(0) as isize,
            _ => arguments.arg::<i32>() as isize,
        };
        let width = amount(format);
        let precision = if any_of(format, b".").is_empty() { None } else { amount(format).try_into().ok() };
        let width = if flags.contains(&b'-') { -width.abs() } else { width };
        Some(Self { flags, width, precision, bytes: length(format).1, kind: *format.split_off_first()? })
    }

    fn has(&self, flag: u8) -> bool {
        self.flags.contains(&flag)
    }

    fn sign(&self, negative: bool) -> &'static str {
        [(negative, "-"), (self.has(b'+'), "+"), (self.has(b' '), " ")]
            .iter()
            .find(|sign| sign.0)
            .map_or("", |sign| sign.1)
    }

    /// The prefix and the digits.
    unsafe fn integer(&self, arguments: &mut VaList) -> (&'static str, String) {
        let raw = if self.bytes == 8 { arguments.arg::<u64>() } else { arguments.arg::<u32>().into() };
        let spare = 64 - 8 * self.bytes;
        let (signed, value, digits) =
            (((raw << spare) as i64) >> spare, raw << spare >> spare, self.precision.unwrap_or(1));
        let marked = self.has(b'#') && value != 0;
        let (prefix, text) = match self.kind {
            b'd' | b'i' => (self.sign(signed < 0), format!("{:0digits$}", signed.unsigned_abs())),
            b'u' => ("", format!("{value:0digits$}")),
            b'o' => (if marked { "0" } else { "" }, format!("{value:0digits$o}")),
            _ => (if marked || self.kind == b'p' { "0x" } else { "" }, format!("{value:0digits$x}")),
        };
        (prefix, if value == 0 && digits == 0 { String::new() } else { text })
    }

    /// For a value that is not negative.
    fn real(&self, value: f64) -> String {
        if !value.is_finite() {
            return if value.is_nan() { "nan" } else { "inf" }.into();
        }
        let scientific = |digits: usize| {
            let text = format!("{value:.digits$e}");
            let (fraction, exponent) = text.split_once('e').unwrap_or((&text, "0"));
            (String::from(fraction), exponent.parse::<isize>().unwrap_or(0))
        };
        let (precision, kind) = (self.precision.unwrap_or(6), self.kind.to_ascii_lowercase());
        let (mut digits, exponent) = match kind {
            b'f' => (format!("{value:.precision$}"), None),
            b'e' => Some(scientific(precision))
                .map(|(digits, exponent)| (digits, Some(exponent)))
                .unwrap_or_default(),
            _ => match scientific(precision.max(1) - 1) {
                (_, exponent) if (-4..precision.max(1) as isize).contains(&exponent) => {
                    (format!("{value:.*}", (precision.max(1) as isize - 1 - exponent) as usize), None)
                }
                (digits, exponent) => (digits, Some(exponent)),
            },
        };
        if self.has(b'#') && !digits.contains('.') {
            digits.push('.');
        } else if kind == b'g' && !self.has(b'#') && digits.contains('.') {
            digits.truncate(digits.trim_end_matches('0').trim_end_matches('.').len());
        }
        exponent.map_or(digits.clone(), |exponent| format!("{digits}e{exponent:+03}"))
    }

    unsafe fn write(&self, arguments: &mut VaList, output: &mut Vec<u8>) {
        let (prefix, body, takes_zeros): (&str, Vec<u8>, bool) = match self.kind {
            b'd' | b'i' | b'u' | b'o' | b'x' | b'X' | b'p' => {
                let (prefix, digits) = self.integer(arguments);
                (prefix, digits.into(), self.precision.is_none())
            }
            b'f' | b'F' | b'e' | b'E' | b'g' | b'G' => {
                let value = arguments.arg::<f64>();
                (self.sign(value.is_sign_negative()), self.real(value.abs()).into(), value.is_finite())
            }
            b'c' => ("", [arguments.arg::<i32>() as u8].into(), false),
            b's' => match arguments.arg::<*const u8>() {
                text if text.is_null() => ("", b"(null)".into(), false),
                text => ("", bytes_within(text, self.precision.unwrap_or(usize::MAX)).into(), false),
            },
            b'%' => return output.push(b'%'),
            unknown => return output.extend([b'%', unknown]),
        };
        let room = self.width.unsigned_abs().saturating_sub(prefix.len() + body.len());
        let (before, zeros, after) = match self.width {
            ..0 => (0, 0, room),
            _ if takes_zeros && self.has(b'0') => (0, room, 0),
            _ => (room, 0, 0),
        };
        let start = output.len();
        output.extend(repeat_n(b' ', before).chain(prefix.bytes()).chain(repeat_n(b'0', zeros)));
        output.extend(body.into_iter().chain(repeat_n(b' ', after)));
        if self.kind.is_ascii_uppercase() {
            output[start..].make_ascii_uppercase();
        }
    }
}

pub unsafe fn print(mut format: &[u8], mut arguments: VaList) -> Vec<u8> {
    let mut output = Vec::new();
    while let Some(&byte) = format.split_off_first() {
        if byte != b'%' {
            output.push(byte);
        } else if let Some(conversion) = Conversion::parse(&mut format, &mut arguments) {
            conversion.write(&mut arguments, &mut output);
        }
    }
    output
}
