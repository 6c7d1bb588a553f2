//! Functions of several f32 words. Compiled and interpreted hooks call the same definitions, so
//! noise, rotations and random draws agree between them in every bit.

use super::ops::Type;
use crate::math::color::{self, srgb_to_linear};
use crate::math::ease::{Ease, Family};
use crate::math::elementary::mix;
use crate::math::number::{Bits, Number, nth_term};
use crate::math::random::Stream;
use crate::math::{perlin, quat, simplex, simplex4, vector};

/// Something to do with a function's definition: call it once, loop it over lanes, or write it as IR.
pub(super) trait Apply<N> {
    fn apply<const I: usize, const O: usize>(self, function: impl Fn([N; I]) -> [N; O]);
}

/// Calls it once, on symbols.
pub(super) struct Expansion<'list, N> {
    pub args: &'list [N],
    pub results: &'list mut Vec<N>,
}

impl<N: Copy> Apply<N> for Expansion<'_, N> {
    fn apply<const I: usize, const O: usize>(self, function: impl Fn([N; I]) -> [N; O]) {
        self.results.extend(function(std::array::from_fn(|at| self.args[at])));
    }
}

macro_rules! count {
    ($($name:ident)*) => { <[&str]>::len(&[$(stringify!($name)),*]) };
}

macro_rules! functions {
    ($($(#[$doc:meta])* $name:ident [$($input:ident),*] -> $outputs:literal = $body:expr;)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub(crate) enum Function { $($(#[$doc])* $name,)* Ease(Ease) }

        impl Function {
            /// All but the easings.
            #[cfg(test)]
            pub const LISTED: &[Self] = &[$(Self::$name),*];

            pub fn outputs(self) -> usize {
                match self { $(Self::$name => $outputs,)* Self::Ease(_) => 1 }
            }

            #[inline(always)]
            pub(super) fn define<N: Number>(self, user: impl Apply<N>) {
                match self {
                    $(Self::$name => user.apply::<{ count!($($input)*) }, $outputs>(
                        #[inline(always)] |[$($input),*]| $body
                    ),)*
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
    NonzeroOr[a, b, c, x, y, z] -> 3 = vector::nonzero_or([a, b, c], [x, y, z]);
    Reject[a, b, c, x, y, z] -> 3 = vector::reject([a, b, c], [x, y, z]);
    WithLength[x, y, z, length] -> 3 = vector::with_length([x, y, z], length);
    NthTerm[n, difference, rest, first] -> 1 = [nth_term(n.to_bits(), [difference, rest], first)];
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
    Simplex4[x, y, z, w] -> 1 = [simplex4::simplex4([x, y, z, w])];
    Curl[x, y, z] -> 3 = simplex::curl([x, y, z]);

    /// The first output of this and the next six is a random stream's state.
    Seed[key, key2, id, id2, salt] -> 1 =
        [state(Stream::new([key.to_bits(), key2.to_bits()], [id.to_bits(), id2.to_bits()], salt.to_bits()))];
    Branch[from, label] -> 1 = [state(stream(from).branch(label.to_bits()))];
    Draw[from] -> 2 = { let mut s = stream(from); let u = s.draw(); [state(s), u] };
    Normal[from] -> 2 = { let mut s = stream(from); let x = s.normal(); [state(s), x] };
    OnSphere[from] -> 4 = { let mut s = stream(from); let [x, y, z] = s.on_sphere(); [state(s), x, y, z] };
    InSphere[from] -> 4 = { let mut s = stream(from); let [x, y, z] = s.in_sphere(); [state(s), x, y, z] };
    AnyRotation[from] -> 5 = { let mut s = stream(from); let [x, y, z, w] = s.rotation(); [state(s), x, y, z, w] };
}

#[inline(always)]
fn stream<N: Number>(state: N) -> Stream<N::Bits> {
    Stream(state.to_bits())
}

#[inline(always)]
fn state<B: Bits>(stream: Stream<B>) -> B::Number {
    stream.0.to_number()
}

#[inline(always)]
fn define_ease<N: Number>(Ease { family, ends }: Ease, user: impl Apply<N>) {
    macro_rules! one_loop_for_each {
        ($($name:ident)*) => {
            match family {
                $(Family::$name => user.apply::<1, 1>(
                    #[inline(always)] |[t]: [N; 1]| [Ease { family: Family::$name, ends }.apply(t)]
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
        matches!(self, Self::Draw | Self::Normal | Self::OnSphere | Self::InSphere | Self::AnyRotation)
    }

    /// Whether a program holds its expansion rather than a call: one is too light to be worth a loop,
    /// and the other has look-ups throughout, which would keep a single loop from being vectorised.
    pub(super) fn is_expanded(self) -> bool {
        matches!(self, Self::Inverse | Self::Perlin3)
    }

    pub(super) fn output_type(self, output: usize) -> Type {
        match self {
            Self::Seed | Self::Branch => Type::Bits,
            _ if self.draws() && output == 0 => Type::Bits,
            _ => Type::Real,
        }
    }

    /// Calls it for one particle. Words that are not numbers travel as the f32 with their bits.
    pub fn call(self, inputs: &[f32]) -> [f32; Self::MAX_OUTPUTS] {
        struct Once<'a>(&'a [f32], &'a mut [f32]);
        impl Apply<f32> for Once<'_> {
            #[inline(always)]
            fn apply<const I: usize, const O: usize>(self, function: impl Fn([f32; I]) -> [f32; O]) {
                self.1[..O].copy_from_slice(&function(std::array::from_fn(|at| self.0[at])));
            }
        }
        let mut outputs = [0.0; Self::MAX_OUTPUTS];
        self.define(Once(inputs, &mut outputs));
        outputs
    }
}
