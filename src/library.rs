//! The functions of the script's library that are one of the kernel's, listed once for the
//! interpreter and the compiler.

use std::sync::LazyLock;

use crate::kernel::Function;
use crate::math::ease::Ease;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Shape {
    Number,
    Vector,
    Rotation,
    /// A vector that is +y when left out.
    Up,
}

#[derive(Debug)]
pub(crate) struct Native {
    /// The table that holds it: a global, `""` for the globals, or `vec3` and `rotation` for methods.
    pub table: &'static str,
    pub name: String,
    pub function: Function,
    pub arguments: &'static [Shape],
    pub result: Shape,
}

pub(crate) static NATIVES: LazyLock<Vec<Native>> = LazyLock::new(|| {
    use Function as F;
    use Shape::{Number as N, Rotation as Q, Up, Vector as V};
    let listed: [(&str, &str, Function, &[Shape], Shape); _] = [
        ("vec3", "length", F::Length, &[V], N),
        ("vec3", "normalize", F::Normalize, &[V], V),
        ("vec3", "dot", F::Dot, &[V, V], N),
        ("vec3", "cross", F::Cross, &[V, V], V),
        ("vec3", "distance", F::Distance, &[V, V], N),
        ("vec3", "lerp", F::MixVectors, &[V, V, N], V),
        ("rotation", "slerp", F::Slerp, &[Q, Q, N], Q),
        ("rotation", "inverse", F::Inverse, &[Q], Q),
        ("quat", "euler", F::Euler, &[N, N, N], Q),
        ("quat", "axis_angle", F::AxisAngle, &[V, N], Q),
        ("quat", "look", F::Look, &[V, Up], Q),
        ("", "hsv", F::Hsv, &[N, N, N], V),
        ("noise", "perlin", F::Perlin, &[N, N], N),
        ("noise", "simplex", F::Simplex, &[V], N),
        ("noise", "simplex4", F::Simplex4, &[V, N], N),
        ("noise", "curl", F::Curl, &[V], V),
        ("random", "normal", F::Normal, &[], N),
        ("random", "on_sphere", F::OnSphere, &[], V),
        ("random", "in_sphere", F::InSphere, &[], V),
        ("random", "rotation", F::AnyRotation, &[], Q),
    ];
    let listed = listed.map(|(table, name, function, arguments, result)| Native {
        table,
        name: name.to_owned(),
        function,
        arguments,
        result,
    });
    let eases = Ease::all().map(|(name, ease)| Native {
        table: "ease",
        name,
        function: F::Ease(ease),
        arguments: &[N],
        result: N,
    });
    listed.into_iter().chain(eases).collect()
});
