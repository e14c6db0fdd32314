//! Text as editors on any system save it.

use std::borrow::Cow;

use super::Fault;

/// UTF-8, or UTF-16 with its byte-order mark, as [`tidy`] leaves it. Bytes of other encodings, which
/// can only be in comments and names, become replacement characters.
pub(super) fn decode(bytes: &[u8]) -> Result<Cow<'_, str>, Fault> {
    let (text, ..) = encoding_rs::UTF_8.decode(bytes);
    if text.chars().take(2).any(|character| character == '\0') {
        return Err(Fault::new("this is not UTF-8, nor UTF-16 with a byte-order mark; save it as UTF-8"));
    }
    Ok(tidy(text))
}

/// Drops the marks that joining files leaves behind, and makes every line end in `\n` or `\r\n`.
pub(super) fn tidy(mut text: Cow<'_, str>) -> Cow<'_, str> {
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
