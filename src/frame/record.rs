//! Reads a record back as the shaders do, for those that draw without them. `quads` has its layout.

use glam::{Vec2, Vec3A, Vec4};

use super::bands::Segment;
use super::columns::unpack_four;
use super::quads::{BAND_MARK, SHORT, TRAIL_MARK};

#[derive(Clone, Copy)]
pub(crate) struct Record<'a> {
    head: &'a [u32; SHORT],
    /// Empty if the frame leaves them out.
    rest: &'a [u32],
}

/// What joins a segment of a plain trail to the others.
pub(crate) struct TrailJoints {
    /// From its newer end to the point before, and from its older end to the point after. Zero if there is none.
    pub back: Vec3A,
    pub onward: Vec3A,
    /// How much of the trail the last step added.
    pub step_share: f32,
}

/// Read as a number, the index in a word's high half would be subnormal, and very slow.
#[inline(always)]
fn low_only(word: u32) -> u32 {
    word & 0xffff
}

impl<'a> Record<'a> {
    #[inline(always)]
    pub fn new(words: &'a [u32]) -> Self {
        let (head, rest) = words.split_first_chunk().expect("no record is shorter");
        Record { head, rest }
    }

    #[inline(always)]
    fn word(self, at: usize) -> u32 {
        self.rest.get(at - SHORT).copied().unwrap_or(0)
    }

    /// Whether it has the words that turn a sprite and pick its cell.
    #[inline(always)]
    pub fn may_turn(self) -> bool {
        !self.rest.is_empty()
    }

    #[inline(always)]
    pub fn is_sprite(self) -> bool {
        self.cell() < BAND_MARK.into()
    }

    #[inline(always)]
    pub fn is_plain_trail(self) -> bool {
        self.cell() == u32::from(TRAIL_MARK)
    }

    #[inline(always)]
    pub fn style(self) -> usize {
        self.head[4] as usize >> 16
    }

    #[inline(always)]
    pub fn position(self) -> Vec3A {
        Vec3A::from_vec4(Vec4::from_array(bytemuck::cast([
            self.head[0],
            self.head[1],
            self.head[2],
            self.head[3],
        ])))
    }

    /// Back to a sprite's last position, or on to a segment's older end.
    #[inline(always)]
    pub fn way(self) -> Vec3A {
        Vec3A::from_vec4(unpack_four([self.head[3], low_only(self.head[4])]))
    }

    #[inline(always)]
    pub fn color(self) -> Vec4 {
        unpack_four([self.head[5], self.head[6]])
    }

    /// A sprite's width and height, or where a segment's ends lie along its trail.
    #[inline(always)]
    pub fn pair(self) -> Vec2 {
        unpack_four([self.head[7], 0]).truncate().truncate()
    }

    /// A sprite's rotation, or the direction of its velocity.
    #[inline(always)]
    pub fn axis(self) -> Vec4 {
        unpack_four([self.word(8), self.word(9)])
    }

    /// As it was `lag` of a step ago.
    #[inline(always)]
    pub fn angle(self, lag: f32) -> f32 {
        match *self.rest {
            [_, _, angle, roll, ..] => f32::from_bits(angle) - unpack_four([low_only(roll), 0]).x * lag,
            _ => 0.0,
        }
    }

    #[inline(always)]
    pub fn cell(self) -> u32 {
        self.word(11) >> 16
    }

    /// Its particle's, if it has a `pixel`.
    pub fn row(self) -> u32 {
        if self.is_sprite() { self.word(12) } else { self.head[7] }
    }

    pub fn trail(self) -> TrailJoints {
        let (back, onward) = (self.axis(), unpack_four([self.word(10), self.word(11)]));
        TrailJoints { back: Vec3A::from_vec4(back), onward: Vec3A::from_vec4(onward), step_share: back.w }
    }

    pub fn band(self) -> Segment {
        Segment::of(self.head)
    }
}
