//! Text as editors on any system save it.

use std::borrow::Cow;

/// Decodes UTF-8 or UTF-16 and drops byte-order marks. Bytes of other encodings, which can only be
/// in comments and names, become replacement characters. Every line ends in `\n` or `\r\n`.
pub(super) fn decode(bytes: &[u8]) -> Cow<'_, str> {
    let wide = |bytes: &[u8], unit: fn([u8; 2]) -> u16| {
        let units: Vec<u16> = bytes.as_chunks().0.iter().map(|&pair| unit(pair)).collect();
        Cow::Owned(String::from_utf16_lossy(&units))
    };
    let mut text = match bytes {
        [0xff, 0xfe, rest @ ..] => wide(rest, u16::from_le_bytes),
        [0xfe, 0xff, rest @ ..] => wide(rest, u16::from_be_bytes),
        [1..=255, 0, _, 0, ..] => wide(bytes, u16::from_le_bytes),
        [0, 1..=255, 0, _, ..] => wide(bytes, u16::from_be_bytes),
        _ => String::from_utf8_lossy(bytes),
    };
    // 0x1a is the end-of-file mark of DOS.
    if text.contains(['\u{feff}', '\x1a']) {
        text = Cow::Owned(text.replace(['\u{feff}', '\x1a'], ""));
    }
    if text.match_indices('\r').any(|(at, _)| text.as_bytes().get(at + 1) != Some(&b'\n')) {
        text = Cow::Owned(text.replace("\r\n", "\n").replace('\r', "\n"));
    }
    text
}

/// A word from a file, short enough and safe to print.
#[cfg(any(feature = "obj", feature = "movingai", feature = "wkt"))]
pub(super) fn quoted(word: &str) -> String {
    let shown: String = word.chars().take(32).flat_map(char::escape_debug).collect();
    format!("`{shown}{}`", if word.chars().nth(32).is_some() { "..." } else { "" })
}

/// A finite coordinate.
#[cfg(any(feature = "obj", feature = "wkt"))]
pub(super) fn number(word: &str) -> Result<f64, String> {
    match word.parse::<f64>() {
        Ok(value) if (value as f32).is_finite() => Ok(value),
        Ok(_) => Err(format!("{} is not a finite number", quoted(word))),
        Err(_) if word.replace(',', ".").parse::<f64>().is_ok() => {
            Err(format!("{} has a decimal comma; save the file with decimal points", quoted(word)))
        }
        Err(_) => Err(format!("expected a number, found {}", quoted(word))),
    }
}
