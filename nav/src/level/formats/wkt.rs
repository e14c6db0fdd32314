//! Well-known text: polygons, multipolygons and collections of them.
//!
//! The `wkt` crate would not do: its errors name no place, it refuses comments, it silently drops all
//! but the first geometry, and deep nesting overflows its stack.

use glam::DVec2;

use super::text::{number, quoted};
use super::{Fault, plan};
use crate::NavMeshBuildSource;
use crate::bake::lattice::{self, Outline, Point};
use crate::limits::MAX_NESTING;

type Polygon = Vec<Vec<DVec2>>;

pub(super) fn parse(text: &str) -> Result<NavMeshBuildSource, Fault> {
    let mut parser = Parser { text, rest: text, polygons: Vec::new() };
    while !parser.peek().is_empty() {
        parser.geometry(0)?;
        parser.skip(";");
    }
    let points = || parser.polygons.iter().flatten().flatten().copied();
    let (Some(low), Some(high)) = (points().reduce(DVec2::min), points().reduce(DVec2::max)) else {
        return Err(Fault::new("it holds no polygon, so nothing is walkable"));
    };
    // A power of two, and an origin on the lattice, keep round coordinates exact.
    let mut unit = 1.0 / (1u64 << 30) as f64;
    while (high - low).max_element() / unit > f64::from(1 << 28) {
        unit *= 2.0;
    }
    let origin = (low / unit).floor() * unit;
    let outline = |ring: &Vec<DVec2>| -> Outline {
        let steps = ring.iter().map(|&point| ((point - origin) / unit).round());
        lattice::anticlockwise(steps.map(|step| Point::new(step.x as i32, step.y as i32)).collect())
    };
    let mut outlines = Vec::new();
    for polygon in &parser.polygons {
        let rings: Vec<Outline> = polygon.iter().map(outline).collect();
        outlines.extend(lattice::difference(&rings[..1], &rings[1..]).into_iter().flatten());
    }
    plan::source(&lattice::union(&outlines), origin, unit)
}

struct Parser<'a> {
    text: &'a str,
    rest: &'a str,
    polygons: Vec<Polygon>,
}

impl<'a> Parser<'a> {
    /// The next word or punctuation mark; empty at the end.
    fn peek(&mut self) -> &'a str {
        let is_gap = |c: char| c.is_whitespace() || c == '"';
        self.rest = self.rest.trim_start_matches(is_gap);
        while self.rest.starts_with('#') {
            self.rest = self.rest.split_once('\n').map_or("", |(_, rest)| rest).trim_start_matches(is_gap);
        }
        let end = self.rest.find(|c| is_gap(c) || "(),;".contains(c)).unwrap_or(self.rest.len());
        &self.rest[..end.max(1).min(self.rest.len())]
    }

    fn skip(&mut self, word: &str) -> bool {
        let found = self.peek().eq_ignore_ascii_case(word);
        if found {
            self.rest = &self.rest[word.len()..];
        }
        found
    }

    fn fault(&self, cause: impl ToString) -> Fault {
        let before = &self.text[..self.text.len() - self.rest.len()];
        let column = before.chars().rev().take_while(|&c| c != '\n').count() + 1;
        Fault::at(format_args!("line {}, column {column}", before.matches('\n').count() + 1), cause)
    }

    fn expected(&mut self, what: &str) -> Fault {
        let found = if self.peek().is_empty() { "the end of the text".into() } else { quoted(self.peek()) };
        self.fault(format_args!("expected {what}, found {found}"))
    }

    fn list(&mut self, mut item: impl FnMut(&mut Self) -> Result<(), Fault>) -> Result<(), Fault> {
        if self.skip("EMPTY") {
            return Ok(());
        }
        if !self.skip("(") {
            return Err(self.expected("`(`"));
        }
        item(self)?;
        while self.skip(",") {
            item(self)?;
        }
        if self.skip(")") { Ok(()) } else { Err(self.expected("`,` or `)`")) }
    }

    fn geometry(&mut self, depth: usize) -> Result<(), Fault> {
        if depth > MAX_NESTING {
            return Err(self.fault(format_args!("collections are nested more than {MAX_NESTING} deep")));
        }
        let word = self.peek();
        if word.to_ascii_uppercase().starts_with("SRID=") {
            self.skip(word);
            self.skip(";");
        }
        let word = self.peek();
        let kind = word.to_ascii_uppercase();
        let kind = kind.trim_end_matches(['Z', 'M']);
        if !matches!(kind, "POLYGON" | "MULTIPOLYGON" | "GEOMETRYCOLLECTION") {
            return Err(self.expected("POLYGON, MULTIPOLYGON or GEOMETRYCOLLECTION"));
        }
        self.skip(word);
        let _ = self.skip("Z") || self.skip("M") || self.skip("ZM");
        match kind {
            "POLYGON" => self.polygon(),
            "MULTIPOLYGON" => self.list(Self::polygon),
            _ => self.list(|parser| parser.geometry(depth + 1)),
        }
    }

    fn polygon(&mut self) -> Result<(), Fault> {
        let mut rings = Vec::new();
        self.list(|parser| {
            let mut ring = Vec::new();
            parser.list(|parser| parser.point().map(|point| ring.push(point)))?;
            if ring.len() < 3 {
                return Err(parser.fault("a ring needs at least three points"));
            }
            rings.push(ring);
            Ok(())
        })?;
        self.polygons.extend((!rings.is_empty()).then_some(rings));
        Ok(())
    }

    /// Two coordinates; a third and a fourth are read and dropped.
    fn point(&mut self) -> Result<DVec2, Fault> {
        let mut values = [0.0; 4];
        for (index, value) in values.iter_mut().enumerate() {
            let word = self.peek();
            if matches!(word, "" | "," | "(" | ")") {
                if index < 2 {
                    return Err(self.expected("a coordinate (with a decimal point, not a comma)"));
                }
                break;
            }
            // Databases write an unknown height or measure as NaN.
            if index < 2 || word.parse::<f64>().is_err() {
                *value = number(word).map_err(|cause| self.fault(cause))?;
            }
            self.skip(word);
        }
        Ok(DVec2::new(values[0], values[1]))
    }
}
