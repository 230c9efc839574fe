//! The positions of the nodes in a tree. A position stays the same when the tree grows, by new leaves or a new root.

use std::ops::Range;

pub const ADDRESS_LEN: usize = 3;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct LeafIndex(pub u32);

impl LeafIndex {
    pub fn position(self) -> Position {
        Position { level: 0, index: self.0 }
    }
}

/// Ordered by level first, so that children come before their parents.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Position {
    /// Zero for a leaf.
    pub level: u8,
    /// The index within its level, from the left.
    pub index: u32,
}

impl Position {
    pub fn to_bytes(self) -> [u8; 5] {
        let [a, b, c, d] = self.index.to_be_bytes();
        [self.level, a, b, c, d]
    }

    /// The short form, for lists. An index fits in two bytes, because a group has at most 2¹⁶ members.
    pub fn to_address(self) -> [u8; ADDRESS_LEN] {
        let [high, low] = (self.index as u16).to_be_bytes();
        [self.level, high, low]
    }

    pub fn from_address(&[level, high, low]: &[u8; ADDRESS_LEN]) -> Self {
        Self { level, index: u16::from_be_bytes([high, low]).into() }
    }
}

#[derive(Clone, Copy)]
pub struct Shape {
    pub arity: u32,
    /// The number of leaves that were ever in use.
    pub width: u32,
    /// The lowest level with one node over them all.
    pub height: u8,
}

impl Shape {
    pub fn new(arity: u32, width: u32) -> Self {
        let height = width.saturating_sub(1).checked_ilog(arity).map_or(0, |log| log as u8 + 1);
        Self { arity, width, height }
    }

    /// The number of leaves under a node. Up to the top, that is less than `arity * width`.
    pub fn span(self, level: u8) -> u64 {
        u64::from(self.arity).pow(level.into())
    }

    pub fn row_len(self, level: u8) -> u32 {
        u64::from(self.width).div_ceil(self.span(level)) as u32
    }

    pub fn contains(self, node: Position) -> bool {
        node.level <= self.height && node.index < self.row_len(node.level)
    }

    pub fn leaves_under(self, node: Position) -> Range<u32> {
        let span = self.span(node.level);
        let first = u64::from(node.index) * span;
        first as u32..(first + span).min(self.width.into()) as u32
    }

    pub fn top(self) -> Position {
        Position { level: self.height, index: 0 }
    }

    pub fn ancestor(self, leaf: LeafIndex, level: u8) -> Position {
        Position { level, index: (u64::from(leaf.0) / self.span(level)) as u32 }
    }

    pub fn parent(self, child: Position) -> Option<Position> {
        let parent = Position { level: child.level + 1, index: child.index / self.arity };
        (child.level < self.height).then_some(parent)
    }

    /// A leaf has no children.
    pub fn children(self, parent: Position) -> impl Iterator<Item = Position> {
        parent.level.checked_sub(1).into_iter().flat_map(move |level| {
            let first = parent.index * self.arity;
            (first..self.row_len(level).min(first + self.arity))
                .map(move |index| Position { level, index })
        })
    }

    /// Every position, level by level, from the leaves up.
    pub fn positions(self) -> impl Iterator<Item = Position> {
        let row = move |level| (0..self.row_len(level)).map(move |index| Position { level, index });
        (0..=self.height).flat_map(row)
    }
}
