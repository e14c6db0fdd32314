//! Text as editors on any system save it.

use anyhow::{Result, ensure};

/// UTF-8, or UTF-16 with its byte-order mark, with `\n` ending every line. Bytes of other encodings,
/// which can only be in comments and names, become replacement characters.
pub fn decode(bytes: &[u8]) -> Result<String> {
    let (text, ..) = encoding_rs::UTF_8.decode(bytes);
    ensure!(
        text.chars().take(2).all(|character| character != '\0'),
        "this is not UTF-8, nor UTF-16 with a byte-order mark; save it as UTF-8"
    );
    // Joining files leaves their marks behind; 0x1a is the end-of-file mark of DOS.
    Ok(text.replace(['\u{feff}', '\x1a'], "").replace("\r\n", "\n").replace('\r', "\n"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn marks_line_ends_and_stray_bytes_are_read_through() {
        for bytes in [&b"\xef\xbb\xbfdt\r\n"[..], b"\xff\xfed\0t\0\r\0", b"\xfe\xff\0d\0t\0\n"] {
            assert_eq!(decode(bytes).unwrap(), "dt\n");
        }
        assert_eq!(decode(b"# caf\xe9\ndt").unwrap(), "# caf\u{fffd}\ndt");
    }

    #[test]
    fn utf_16_without_its_mark_is_refused() {
        for bytes in [b"d\0t\0", b"\0d\0t"] {
            assert!(decode(bytes).unwrap_err().to_string().contains("byte-order mark"));
        }
    }
}
