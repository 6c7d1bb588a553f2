//! Functions of several f32 words. Compiled and interpreted hooks call the same definitions, so
//! noise, rotations and random draws agree between them in every bit.

use super::ops::{Type, mask};
use crate::math::color::{self, srgb_to_linear};
use crate::math::ease::{Ease, Family};
use crate::math::elementary::mix;
use crate::math::random::Stream;
use crate::math::{leg, perlin, quat, simplex, vector};

/// Something to do with a function's definition: call it once, or loop it over lanes. The last `U`
/// of its inputs are always uniform.
pub(super) trait Apply {
    fn apply<const I: usize, const U: usize, const O: usize>(self, function: impl Fn([f32; I]) -> [f32; O]);
}

macro_rules! count {
    ($($name:ident)*) => { <[&str]>::len(&[$(stringify!($name)),*]) };
}

/// Inputs after a `;` must be uniform.
macro_rules! functions {
    ($($(#[$doc:meta])* $name:ident [$($input:ident),* $(; $($uniform:ident),*)?] -> $outputs:literal = $body:expr;)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub(crate) enum Function { $($(#[$doc])* $name,)* Ease(Ease) }

        impl Function {
            pub fn outputs(self) -> usize {
                match self { $(Self::$name => $outputs,)* Self::Ease(_) => 1 }
            }

            #[inline(always)]
            pub(super) fn define(self, user: impl Apply) {
                match self {
                    $(Self::$name => user.apply::<
                        { count!($($input)* $($($uniform)*)?) },
                        { count!($($($uniform)*)?) },
                        $outputs,
                    >(#[inline(always)] |[$($input,)* $($($uniform),*)?]| $body),)*
                    Self::Ease(ease) => define_ease(ease, user),
                }
            }
        }
    };
}

functions! {
    Dot[a, b, c, x, y, z] -> 1 = [vector::dot([a, b, c], [x, y, z])];
    Cross[a, b, c, x, y, z] -> 3 = vector::cross([a, b, c], [x, y, z]);
    Length[x, y, z] -> 1 = [vector::length([x, y, z])];
    Distance[a, b, c, x, y, z] -> 1 = [vector::length(vector::sub([a, b, c], [x, y, z]))];
    Normalize[x, y, z] -> 3 = vector::normalize([x, y, z]);
    Mix[a, b, t] -> 1 = [mix(a, b, t)];
    MixVectors[a, b, c, x, y, z, t] -> 3 = [mix(a, x, t), mix(b, y, t), mix(c, z, t)];

    Compose[a, b, c, d, x, y, z, w] -> 4 = quat::multiply([a, b, c, d], [x, y, z, w]);
    Rotate[a, b, c, d, x, y, z] -> 3 = quat::rotate([a, b, c, d], [x, y, z]);
    Inverse[x, y, z, w] -> 4 = [-x, -y, -z, w];
    Euler[x, y, z] -> 4 = quat::from_euler([x, y, z]);
    AxisAngle[x, y, z, angle] -> 4 = quat::from_axis_angle([x, y, z], angle);
    Look[a, b, c, x, y, z] -> 4 = quat::look([a, b, c], [x, y, z]);
    Slerp[a, b, c, d, x, y, z, w, t] -> 4 = quat::slerp([a, b, c, d], [x, y, z, w], t);
    Turn[a, b, c, d, x, y, z, dt] -> 4 = quat::turn([a, b, c, d], [x, y, z], dt);

    Rgb[r, g, b] -> 3 = [srgb_to_linear(r), srgb_to_linear(g), srgb_to_linear(b)];
    Hsv[h, s, v] -> 3 = {
        let [r, g, b] = color::hsv_to_srgb(h, s, v);
        [srgb_to_linear(r), srgb_to_linear(g), srgb_to_linear(b)]
    };

    Perlin[x, y] -> 1 = [perlin::perlin(x, y)];
    Perlin3[x, y, z] -> 1 = [perlin::perlin3([x, y, z])];
    Simplex[x, y, z] -> 1 = [simplex::simplex([x, y, z])];
    Curl[x, y, z] -> 3 = simplex::curl([x, y, z]);

    /// The first output of this and the next five is a random stream's state.
    Seed[key, key2, id, id2, salt] -> 1 =
        [state(Stream::new([key.to_bits(), key2.to_bits()], [id.to_bits(), id2.to_bits()], salt.to_bits()))];
    Branch[from, label] -> 1 = [state(stream(from).branch(label.to_bits()))];
    Draw[from] -> 2 = { let mut s = stream(from); let u = s.draw(); [state(s), u] };
    OnSphere[from] -> 4 = { let mut s = stream(from); let [x, y, z] = s.on_sphere(); [state(s), x, y, z] };
    InSphere[from] -> 4 = { let mut s = stream(from); let [x, y, z] = s.in_sphere(); [state(s), x, y, z] };
    AnyRotation[from] -> 5 = { let mut s = stream(from); let [x, y, z, w] = s.rotation(); [state(s), x, y, z, w] };

    Age[leg_step, leg_age; step, dt, dt_rest] -> 1 = [leg::age(step.to_bits(), leg_step.to_bits(), leg_age, [dt, dt_rest])];
    Progress[age, lifetime; slack] -> 1 = [leg::progress(age, lifetime, slack)];
    /// A mask: the leg's time is up, or the position is not finite.
    Due[x, y, z, age, lifetime; slack] -> 1 = {
        let lost = x * 0.0 + y * 0.0 + z * 0.0 != 0.0;
        [f32::from_bits(mask(leg::is_over(age, lifetime, slack) | lost))]
    };
    /// A point or, in place of the origin, the one at `radius` in a direction.
    OffOrigin[x, y, z, a, b, c; radius] -> 3 = {
        let at_origin = vector::dot([x, y, z], [x, y, z]) == 0.0;
        let choose = |along: f32, own: f32| if at_origin { along * radius } else { own };
        [choose(a, x), choose(b, y), choose(c, z)]
    };
    /// Moves a point by the part of a push that is level with the sphere, and back onto the sphere.
    /// The push comes as noise, from 0 to 1.
    Glide[x, y, z, a, b, c, distance; radius] -> 3 = {
        let (point, push) = ([x, y, z], [a - 0.5, b - 0.5, c - 0.5]);
        let outward = vector::scale(point, vector::dot(push, point) / vector::dot(point, point));
        let moved = vector::add(point, vector::scale(vector::sub(push, outward), 2.0 * distance));
        vector::scale(moved, radius / vector::length(moved))
    };
}

#[inline(always)]
fn stream(state: f32) -> Stream {
    Stream(state.to_bits())
}

#[inline(always)]
fn state(stream: Stream) -> f32 {
    f32::from_bits(stream.0)
}

#[inline(always)]
fn define_ease(Ease { family, ends }: Ease, user: impl Apply) {
    macro_rules! one_loop_for_each {
        ($($name:ident)*) => {
            match family {
                $(Family::$name => user.apply::<1, 0, 1>(
                    #[inline(always)] |[t]: [f32; 1]| [Ease { family: Family::$name, ends }.apply(t)]
                ),)*
            }
        };
    }
    one_loop_for_each!(Linear Quad Cubic Quart Quint Sine Expo Circ Back Elastic Bounce)
}

impl Function {
    pub const MAX_INPUTS: usize = 9;
    pub const MAX_OUTPUTS: usize = 5;

    /// Whether its first input and first output are a random stream.
    pub fn draws(self) -> bool {
        matches!(self, Self::Draw | Self::OnSphere | Self::InSphere | Self::AnyRotation)
    }

    pub(super) fn output_type(self, output: usize) -> Type {
        match self {
            Self::Seed | Self::Branch => Type::Bits,
            Self::Due => Type::Mask,
            _ if self.draws() && output == 0 => Type::Bits,
            _ => Type::Real,
        }
    }

    /// Calls it for one particle. Words that are not numbers travel as the f32 with their bits.
    pub fn call(self, inputs: &[f32]) -> [f32; Self::MAX_OUTPUTS] {
        struct Once<'a>(&'a [f32], &'a mut [f32]);
        impl Apply for Once<'_> {
            #[inline(always)]
            fn apply<const I: usize, const U: usize, const O: usize>(
                self,
                function: impl Fn([f32; I]) -> [f32; O],
            ) {
                self.1[..O].copy_from_slice(&function(std::array::from_fn(|at| self.0[at])));
            }
        }
        let mut outputs = [0.0; Self::MAX_OUTPUTS];
        self.define(Once(inputs, &mut outputs));
        outputs
    }
}
