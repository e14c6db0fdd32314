//! Query files: Moving AI scenarios, and tables as spreadsheets save them.

use std::io::Read;
use std::path::Path;

use anyhow::{Context, Result, anyhow, bail, ensure};
use glam::Vec3;
use throng_nav::limits::MAX_FILE_BYTES;

use crate::text::decode;

const COLUMNS: [&str; 6] = ["sx", "sy", "sz", "gx", "gy", "gz"];

#[derive(Debug, PartialEq)]
pub struct Query {
    pub start: Vec3,
    pub goal: Vec3,
    pub octile: Option<Octile>,
}

/// A scenario's shortest length over eight neighbours.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Octile {
    pub cells: f32,
    pub metres: f32,
    /// The width and height of the map that it was measured on.
    pub map_size: [f32; 2],
}

/// The cells of a `.scen` are `cell_width` metres wide. A table is in metres already.
pub fn read(path: &Path, cell_width: f32) -> Result<Vec<Query>> {
    let file = std::fs::File::open(path)?;
    let too_large = || anyhow!("the file is larger than the limit of {MAX_FILE_BYTES} bytes");
    ensure!(file.metadata()?.len() <= MAX_FILE_BYTES, too_large());
    let mut bytes = Vec::new();
    ensure!(file.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes)? as u64 <= MAX_FILE_BYTES, too_large());
    let text = decode(&bytes)?;
    ensure!(!text.trim().is_empty(), "the file is empty");
    let is_scenario = path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("scen"));
    let queries =
        if is_scenario || is_version_line(&text) { scenario(&text, cell_width) } else { table(&text) }?;
    ensure!(!queries.is_empty(), "the file holds no query");
    Ok(queries)
}

fn is_version_line(text: &str) -> bool {
    let mut words = text.split_whitespace();
    words.next().is_some_and(|word| word.eq_ignore_ascii_case("version"))
        && words.next().is_some_and(|word| word.parse::<f32>().is_ok())
}

fn number(field: &str) -> Result<f32> {
    let shown: String = field.chars().take(32).flat_map(char::escape_debug).collect();
    ensure!(!field.is_empty(), "the value is missing");
    let value: f32 =
        field.replace('\u{2212}', "-").parse().map_err(|_| anyhow!("`{shown}` is not a number"))?;
    ensure!(value.is_finite(), "`{shown}` is not a finite number");
    Ok(value)
}

fn scenario(text: &str, cell_width: f32) -> Result<Vec<Query>> {
    let query = |row: &str| {
        // Counted from the end, because the map's name may hold spaces.
        let fields: Vec<&str> = row.split_whitespace().collect();
        let [_, _, .., width, height, start_x, start_z, goal_x, goal_z, octile] = fields[..] else {
            bail!("a query has 9 fields with tabs or spaces between them, and this has {}", fields.len());
        };
        let cell = |field: &str, size: &str| {
            let (at, size) = (number(field)?, number(size)?);
            ensure!(at.fract() == 0.0 && (0.0..size).contains(&at), "{at} is not a cell of a side of {size}");
            Ok((at + 0.5) * cell_width)
        };
        let centre = |x, z| anyhow::Ok(Vec3::new(cell(x, width)?, 0.0, cell(z, height)?));
        let cells = number(&octile.replace(',', "."))?;
        let octile =
            Some(Octile { cells, metres: cells * cell_width, map_size: [number(width)?, number(height)?] });
        Ok(Query { start: centre(start_x, start_z)?, goal: centre(goal_x, goal_z)?, octile })
    };
    let rows = (1..).zip(text.lines().map(str::trim));
    rows.filter(|(_, row)| !row.is_empty() && !row.starts_with('#') && !is_version_line(row))
        .map(|(line, row)| query(row).with_context(|| format!("line {line}")))
        .collect()
}

fn reader(text: &str, delimiter: u8) -> csv::Reader<&[u8]> {
    let mut builder = csv::ReaderBuilder::new();
    builder
        .delimiter(delimiter)
        .has_headers(false)
        .flexible(true)
        .trim(csv::Trim::All)
        .from_reader(text.as_bytes())
}

/// Where each of [`COLUMNS`] is in a row of titles.
fn places(titles: &csv::StringRecord) -> [Vec<usize>; 6] {
    let title = |place: usize| titles[place].trim_matches(['#', '"', ' ', '\u{a0}']);
    COLUMNS.map(|name| (0..titles.len()).filter(|&place| title(place).eq_ignore_ascii_case(name)).collect())
}

/// The header is the first line that names most of the columns, whatever comes before it.
fn find_header(text: &str) -> Option<(usize, u8, csv::StringRecord)> {
    text.lines().take(100).enumerate().find_map(|(index, line)| {
        b",;\t|".iter().find_map(|&delimiter| {
            let titles = reader(line, delimiter).into_records().next()?.ok()?;
            (places(&titles).iter().filter(|found| !found.is_empty()).count() >= 3)
                .then_some((index, delimiter, titles))
        })
    })
}

fn table(text: &str) -> Result<Vec<Query>> {
    let (header, delimiter, titles) =
        find_header(text).context("line 1: expected a header with the columns sx,sy,sz,gx,gy,gz")?;
    let mut columns = Vec::new();
    for (name, found) in COLUMNS.iter().zip(places(&titles)) {
        match found[..] {
            [place] => columns.push(place),
            [] => {
                bail!("line {}: there is no column `{name}`; the columns are sx,sy,sz,gx,gy,gz", header + 1)
            }
            _ => bail!("line {}: there are two columns `{name}`", header + 1),
        }
    }
    let query = |row: &csv::StringRecord| {
        ensure!(
            row.iter().skip(titles.len()).all(str::is_empty),
            "the row has {} fields and the header {}; with decimal commas, put semicolons between the fields",
            row.len(),
            titles.len()
        );
        let value = |(name, &place): (&&str, &usize)| {
            let field = row.get(place).unwrap_or_default().trim_matches(['"', ' ', '\u{a0}']);
            let field = if delimiter == b',' { field.to_owned() } else { field.replace(',', ".") };
            number(&field).with_context(|| format!("column `{name}`"))
        };
        let values = COLUMNS.iter().zip(&columns).map(value).collect::<Result<Vec<f32>>>()?;
        Ok(Query {
            start: Vec3::from_slice(&values[..3]),
            goal: Vec3::from_slice(&values[3..]),
            octile: None,
        })
    };
    let start: usize = text.split_inclusive('\n').take(header + 1).map(str::len).sum();
    let (mut queries, mut sums) = (Vec::new(), [0.0; 6]);
    let mut last_sum = None;
    for row in reader(&text[start..], delimiter).records() {
        let row = row?;
        let is_comment = row[0].starts_with('#') && row.len() < titles.len();
        if !(row.iter().all(str::is_empty) || is_comment || row == titles) {
            let line = || {
                // The reader's position is before any blank lines that it skipped.
                let before = start + row.position().map_or(0, |position| position.byte() as usize);
                let blank = text[before..].bytes().take_while(|&byte| byte == b'\n').count();
                text[..before].matches('\n').count() + blank + 1
            };
            let totals =
                || format!("line {}: this looks like a row of totals, not a query; delete it", line());
            ensure!(!row.iter().any(is_total_label), totals());
            let query = query(&row).with_context(|| format!("line {}", line()))?;
            let values = [query.start, query.goal].map(|point| point.as_dvec3().to_array());
            let has_gap = (0..titles.len()).any(|place| row.get(place).is_none_or(str::is_empty));
            let is_sum = is_sum(values.as_flattened(), &sums) && queries.len() >= if has_gap { 2 } else { 3 };
            last_sum = is_sum.then(totals);
            sums.iter_mut().zip(values.as_flattened()).for_each(|(sum, value)| *sum += value);
            queries.push(query);
        }
    }
    last_sum.map_or(Ok(queries), |message| Err(anyhow!(message)))
}

/// Whether a field is what spreadsheets call a row that sums up the others.
fn is_total_label(field: &str) -> bool {
    let labels = ["total", "totals", "grand total", "subtotal", "sum", "average", "mean"];
    labels.iter().any(|label| field.trim_matches(['"', ':', ' ']).eq_ignore_ascii_case(label))
}

/// Whether each value is the sum of its column, and enough of those are not zero to rule out chance.
fn is_sum(values: &[f64], sums: &[f64; 6]) -> bool {
    values.iter().zip(sums).all(|(value, sum)| (value - sum).abs() <= 0.006 + 1e-6 * sum.abs())
        && values.iter().filter(|&&value| value != 0.0).count() >= 3
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read_as(name: &str, contents: impl AsRef<[u8]>) -> Result<Vec<Query>, String> {
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join(name), contents).unwrap();
        read(&folder.path().join(name), 2.0).map_err(|error| format!("{error:#}"))
    }

    #[test]
    fn a_table_reads_the_same_however_it_was_saved() {
        let clean = "sx,sy,sz,gx,gy,gz\n1.5,2,3,4,5,-6\n";
        let variants: [Vec<u8>; 7] = [
            clean.into(),
            format!("\u{feff}{}", clean.replace('\n', "\r\n\r\n")).into(),
            b"sep=;\nSX;SY;SZ;GX;GY;GZ;\n1,5;2;3;4;5;-6;\n;;;;;;\n".into(),
            b"Caf\xe9 routes\n\nnote\tgz\tgy\tgx\tsz\tsy\tsx\n\"two\nlines\"\t-6\t5\t4\t3\t2\t1.5".into(),
            b"# sx, sy, sz, gx, gy, gz\n# a remark\n\"1.5\", 2, 3, 4, 5, -6\n".into(),
            clean.replace('\n', "\r").into(),
            format!("\u{feff}{clean}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
        ];
        for variant in variants {
            let expected =
                Query { start: Vec3::new(1.5, 2.0, 3.0), goal: Vec3::new(4.0, 5.0, -6.0), octile: None };
            assert_eq!(read_as("Q.CSV", variant), Ok(vec![expected]));
        }
    }

    #[test]
    fn a_scenario_runs_between_the_centres_of_scaled_cells() {
        let octile = Some(Octile { cells: 5.5, metres: 11.0, map_size: [9.0; 2] });
        let expected = Query { start: Vec3::new(3.0, 0.0, 5.0), goal: Vec3::new(7.0, 0.0, 9.0), octile };
        assert_eq!(
            read_as("q.SCEN", "version 1\r\n0\tmy map.map\t9\t9\t1\t2\t3\t4\t5.5\r\n\r\n"),
            Ok(vec![expected])
        );
    }

    #[test]
    fn a_fault_is_named_with_its_line() {
        let cases = [
            ("q.csv", "", "empty"),
            ("q.csv", "s\0x\0,\0", "byte-order mark"),
            ("q.csv", "1,2,3,4,5,6\n", "expected a header"),
            ("q.csv", "sx,sy,sz,gx,gy,gz\n", "no query"),
            ("q.csv", "sx,sz,gx,gz\n1,2,3,4\n", "line 1: there is no column `sy`"),
            ("q.csv", "sx,sy,sz,gx,gy,gz\n\n\n1,2,3,4,nan,6\n", "line 4: column `gy`"),
            ("q.csv", "sx,sy,sz,gx,gy,gz\n1,5,2,3,4,5,6\n", "line 2: the row has 7 fields"),
            (
                "q.csv",
                "id,sx,sy,sz,gx,gy,gz\na,1,0,2,3,0,4\nTotal:,1,0,2,3,0,4\n",
                "line 3: this looks like a row of totals",
            ),
            (
                "q.csv",
                "sx,sy,sz,gx,gy,gz\n1,0,2,3,0,4\n2,0,2,1,0,1\n1,0,1,1,0,1\n4,0,5,5,0,6",
                "line 5: this looks like a row of totals",
            ),
            ("q.scen", "version 1\n0 a.map 9 9 1 2 3\n", "line 2: a query has 9 fields"),
            ("q.scen", "version 1\n0 a.map 9 9 1 2 3 9 4\n", "line 2: 9 is not a cell"),
        ];
        for (name, contents, expected) in cases {
            let message = read_as(name, contents).unwrap_err();
            assert!(message.contains(expected), "{message}");
        }
    }

    #[test]
    fn no_damage_to_a_file_is_a_panic() {
        for clean in ["note;sx;sy;sz;gx;gy;gz\n\"é\";1;2;3;4;5;6\n", "version 1\n0 é.map 9 9 1 2 3 4 5\n"] {
            for (at, byte) in (0..clean.len()).flat_map(|at| b"\0\n\r\"#;, 9\xff".map(|byte| (at, byte))) {
                let mut bytes = clean.as_bytes().to_vec();
                bytes[at] = byte;
                let Ok(text) = decode(&bytes) else { continue };
                let queries = table(&text).into_iter().chain(scenario(&text, 1.0)).flatten();
                assert!(queries.into_iter().all(|query| query.start.is_finite() && query.goal.is_finite()));
            }
        }
    }
}
