//! Moving AI grid maps.

use glam::DVec2;

use super::text::quoted;
use super::{Fault, plan};
use crate::Level;
use crate::bake::lattice::{self, Outline};
use crate::limits::{MAX_GRID_CELLS, MAX_TRIANGLES};

pub(super) fn parse(text: &str) -> Result<Level, Fault> {
    let fault = |line: usize, cause: String| Fault::at(format_args!("line {line}"), cause);
    let mut lines = (1..).zip(text.lines().map(str::trim)).filter(|(_, line)| !line.is_empty());
    let (width, height) = header(&mut lines)?;
    let mut runs: Vec<Outline> = Vec::new();
    for row in 0..height {
        let (line, cells) = lines.next().ok_or_else(|| {
            Fault::new(format_args!("the map ends after {row} rows, but its header says {height}"))
        })?;
        let mut free = Vec::with_capacity(cells.len());
        for (column, cell) in (1..).zip(cells.chars()) {
            free.push(match cell {
                '.' | 'G' | 'S' => true,
                '@' | 'O' | 'T' | 'W' => false,
                _ => {
                    let cause =
                        format!("{cell:?} is no kind of cell; free are . G S and blocked are @ O T W");
                    return Err(Fault::at(format_args!("line {line}, column {column}"), cause));
                }
            });
        }
        if free.len() != width {
            return Err(fault(
                line,
                format!("the row has {} cells, but the header says {width}", free.len()),
            ));
        }
        let mut column = 0;
        for run in free.chunk_by(|a, b| a == b) {
            let end = column + run.len() as i32;
            if run[0] {
                runs.push(lattice::rectangle([column, row as i32], [end, row as i32 + 1]));
            }
            column = end;
        }
        if runs.len() > MAX_TRIANGLES / 10 {
            return Err(fault(
                line,
                format!("the map has more than {} runs of free cells", MAX_TRIANGLES / 10),
            ));
        }
    }
    if let Some((line, _)) = lines.next() {
        return Err(fault(line, format!("the map has more than the {height} rows that its header says")));
    }
    if runs.is_empty() {
        return Err(Fault::new("the map has no free cell, so nothing is walkable"));
    }
    let source = plan::source(&lattice::union(&runs), DVec2::ZERO, 1.0)?;
    Ok(Level { grid_size: Some([width, height]), ..super::only(source) })
}

fn header<'a>(lines: &mut impl Iterator<Item = (usize, &'a str)>) -> Result<(usize, usize), Fault> {
    let (mut width, mut height) = (None, None);
    for (line, text) in lines.filter(|(_, text)| !text.starts_with('#')) {
        let fault = |cause: String| Fault::at(format_args!("line {line}"), cause);
        let (key, value) = text.split_once(char::is_whitespace).unwrap_or((text, ""));
        let size = || {
            let size = value.trim().parse::<usize>().ok().filter(|&size| size > 0);
            size.ok_or_else(|| {
                fault(format!("{key} is {}, but must be a whole number above 0", quoted(value)))
            })
        };
        match key.to_ascii_lowercase().as_str() {
            "type" => {}
            "width" => width = Some(size()?),
            "height" => height = Some(size()?),
            "map" => {
                let (width, height) = width
                    .zip(height)
                    .ok_or_else(|| fault("`width` and `height` must come before `map`".into()))?;
                if width.saturating_mul(height) > MAX_GRID_CELLS {
                    return Err(fault(format!(
                        "{width} x {height} is over the limit of {MAX_GRID_CELLS} cells"
                    )));
                }
                return Ok((width, height));
            }
            _ => {
                let found = quoted(key);
                return Err(fault(format!(
                    "expected a Moving AI header (type, height, width, map), found {found}"
                )));
            }
        }
    }
    Err(Fault::new("the line `map` that ends the header is missing"))
}
