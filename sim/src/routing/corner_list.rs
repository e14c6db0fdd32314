//! The corners that an agent has yet to pass.

use glam::Vec3;
use prefetch_index::prefetch_index;
use throng_nav::Corner;

use super::corner_pool::{CornerPool, PooledCorners};
use crate::base::math::length_through;
use crate::base::stored::{DecodeError, Stored};

/// Fewer corners than these would take about as much memory in a pool.
const FEWEST_POOLED: usize = 12;

/// The next one last, and the route's end first. Routes are most of a large crowd's memory, and few have links.
#[derive(Clone)]
pub(crate) struct CornerList(Form);

#[derive(Clone)]
enum Form {
    Straight(Vec3),
    Points(Vec<Vec3>),
    Pooled(Box<PooledCorners>),
    #[allow(clippy::box_collection, reason = "a second `Vec` would make every list a third larger")]
    Linked(Box<Vec<Corner>>),
}

impl Default for CornerList {
    fn default() -> Self {
        Self(Form::Points(Vec::new()))
    }
}

impl CornerList {
    #[inline(always)]
    fn points(&self) -> &[Vec3] {
        match &self.0 {
            Form::Straight(end) => std::slice::from_ref(end),
            Form::Points(points) => points,
            Form::Pooled(_) | Form::Linked(_) => &[],
        }
    }

    #[inline(always)]
    pub fn len(&self) -> usize {
        match &self.0 {
            Form::Pooled(corners) => corners.len(),
            Form::Linked(corners) => corners.len(),
            _ => self.points().len(),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// All of them if any is a link's entry, and perhaps none if not.
    #[inline(always)]
    pub fn with_links(&self) -> &[Corner] {
        if let Form::Linked(corners) = &self.0 { corners } else { &[] }
    }

    /// From the route's end to the next corner.
    #[inline(always)]
    pub fn iter(&self) -> impl DoubleEndedIterator<Item = Corner> + ExactSizeIterator + Clone + use<'_> {
        let points = self.points();
        (0..self.len()).map(
            #[inline(always)]
            move |index| match points.get(index) {
                Some(&position) => Corner { position, link: None },
                None => Corner {
                    position: self.other_position(index),
                    link: self.with_links().get(index).and_then(|corner| corner.link),
                },
            },
        )
    }

    /// Of a list that is not plain points. Apart from the rest, so that the usual case is small enough to be inlined.
    #[inline(never)]
    fn other_position(&self, index: usize) -> Vec3 {
        if let Form::Pooled(corners) = &self.0 {
            corners.get(index)
        } else {
            self.with_links()[index].position
        }
    }

    /// The next one first.
    #[inline(always)]
    pub fn ahead(&self) -> impl DoubleEndedIterator<Item = Corner> + ExactSizeIterator + Clone + use<'_> {
        self.iter().rev()
    }

    /// The next corner and the one after it.
    #[inline(always)]
    pub fn next_two(&self) -> Option<[Corner; 2]> {
        let mut ahead = self.ahead();
        Some([ahead.next()?, ahead.next()?])
    }

    #[inline(always)]
    pub fn end(&self) -> Option<Vec3> {
        self.iter().next().map(|end| end.position)
    }

    /// Metres from the next corner to the end.
    pub(super) fn length(&self) -> f32 {
        let mut points = self.iter().map(|corner| corner.position);
        points.next().map_or(0.0, |end| length_through(end, points))
    }

    pub(super) fn move_end(&mut self, position: Vec3) {
        let end = match &mut self.0 {
            Form::Straight(end) => Some(end),
            Form::Points(points) => points.first_mut(),
            Form::Pooled(corners) => Some(&mut corners.end),
            Form::Linked(corners) => corners.first_mut().map(|end| &mut end.position),
        };
        end.into_iter().for_each(|end| *end = position);
    }

    /// Gives each corner, the next one first, the position that `moved` says.
    pub(super) fn move_all(&mut self, mut moved: impl FnMut(Corner) -> Vec3) {
        let mut move_point =
            |position: &mut Vec3| *position = moved(Corner { position: *position, link: None });
        match &mut self.0 {
            Form::Straight(end) => move_point(end),
            Form::Points(points) => points.iter_mut().rev().for_each(move_point),
            Form::Pooled(_) => self
                .edit(|corners| corners.iter_mut().rev().for_each(|corner| move_point(&mut corner.position))),
            Form::Linked(corners) => {
                corners.iter_mut().rev().for_each(|corner| corner.position = moved(*corner))
            }
        }
    }

    /// Keeps so many, from the route's end.
    pub(super) fn truncate(&mut self, len: usize) {
        match &mut self.0 {
            Form::Straight(_) | Form::Pooled(_) if len == 0 => *self = Self::default(),
            Form::Straight(_) => {}
            Form::Points(points) => points.truncate(len),
            Form::Pooled(corners) => corners.truncate(len),
            Form::Linked(corners) => corners.truncate(len),
        }
    }

    /// Drops the next one.
    pub(super) fn pop(&mut self) {
        self.truncate(self.len().saturating_sub(1));
    }

    /// Takes these in place of its own, the route's end first. It keeps its memory where it can.
    pub fn assign(&mut self, mut corners: impl ExactSizeIterator<Item = Corner> + Clone) {
        let has_links = corners.clone().any(|corner| corner.link.is_some());
        match &mut self.0 {
            Form::Linked(own) if has_links => refill(own, corners),
            _ if has_links => self.0 = Form::Linked(Box::new(corners.collect())),
            Form::Points(own) if own.capacity() > 0 => refill(own, corners.map(|corner| corner.position)),
            _ if corners.len() == 1 => self.0 = Form::Straight(corners.next().unwrap_or_default().position),
            _ => self.0 = Form::Points(corners.map(|corner| corner.position).collect()),
        }
    }

    /// For a change that is rare.
    pub(super) fn edit(&mut self, change: impl FnOnce(&mut Vec<Corner>)) {
        let mut corners = self.iter().collect();
        change(&mut corners);
        self.assign(corners.iter().copied());
    }

    pub(super) fn is_in(&self, pool: &CornerPool) -> bool {
        matches!(&self.0, Form::Pooled(corners) if pool.holds(corners))
    }

    /// If that saves memory or lets go of another pool. False if `pool` has no room.
    pub(super) fn move_into(&mut self, pool: &mut CornerPool) -> bool {
        let is_due = match &self.0 {
            Form::Points(points) => (FEWEST_POOLED..=PooledCorners::LONGEST).contains(&points.len()),
            Form::Pooled(_) => !self.is_in(pool),
            Form::Straight(_) | Form::Linked(_) => false,
        };
        let Some(end) = is_due.then(|| self.end()).flatten() else { return true };
        let pooled = pool.add(end, self.iter().skip(1).map(|bend| bend.position));
        pooled.map(|corners| self.0 = Form::Pooled(Box::new(corners))).is_some()
    }

    /// Asks for so many corners, from the route's end. Of a list in a box, it asks for the box.
    #[inline(always)]
    pub fn prefetch(&self, count: usize) {
        match &self.0 {
            Form::Pooled(corners) => prefetch_index(std::slice::from_ref(&**corners), 0),
            Form::Linked(corners) => prefetch_index(std::slice::from_ref(&**corners), 0),
            Form::Straight(_) | Form::Points(_) => {}
        }
        let points = self.points();
        (0..count.min(points.len())).step_by(5).for_each(|corner| prefetch_index(points, corner));
    }

    /// Asks for the next few corners.
    #[inline(always)]
    pub fn prefetch_ahead(&self) {
        let points = self.points();
        self.prefetch(0);
        [1, 6].into_iter().for_each(|ahead| prefetch_index(points, points.len().saturating_sub(ahead)));
    }

    pub(super) fn memory_bytes(&self) -> usize {
        match &self.0 {
            Form::Straight(_) => 0,
            Form::Points(points) => points.capacity() * size_of::<Vec3>(),
            Form::Pooled(corners) => corners.memory_bytes(),
            Form::Linked(corners) => size_of::<Vec<Corner>>() + corners.capacity() * size_of::<Corner>(),
        }
    }
}

fn refill<T>(list: &mut Vec<T>, items: impl ExactSizeIterator<Item = T>) {
    list.clear();
    list.reserve_exact(items.len());
    list.extend(items);
}

impl Stored for CornerList {
    type Wire = Vec<<Corner as Stored>::Wire>;

    fn to_wire(&self) -> Self::Wire {
        self.iter().map(|corner| corner.to_wire()).collect()
    }

    fn from_wire(wire: Self::Wire) -> Result<Self, DecodeError> {
        let mut list = Self::default();
        list.assign(Vec::<Corner>::from_wire(wire)?.into_iter());
        Ok(list)
    }
}
