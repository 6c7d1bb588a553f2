//! Compiles a piece of plain code for several sets of vector instructions, and runs the widest that
//! the processor has. The code, and all that it calls, must be `#[inline(always)]`.
//!
//! This is not `fearless_simd`, since that uses AVX-512 only from Ice Lake on.

/// Proof that the processor has a set of instructions.
pub(crate) trait Simd: Copy {
    /// How many vector registers there are.
    const REGISTERS: usize;
    #[cfg(target_arch = "x86_64")]
    const HAS_AVX2: bool = false;
    /// The words in the widest vector that `compress` takes.
    const WORDS: usize = if Self::REGISTERS > 16 { 16 } else { 8 };

    /// Runs `work` as a function of its own, compiled for them.
    fn vectorize<R>(self, work: impl FnOnce() -> R) -> R;
}

/// What every processor of the target has: SSE2 on x86-64, and NEON on 64-bit Arm.
#[derive(Clone, Copy)]
pub(crate) struct Baseline;

impl Simd for Baseline {
    const REGISTERS: usize = 16;

    #[inline(never)]
    fn vectorize<R>(self, work: impl FnOnce() -> R) -> R {
        work()
    }
}

macro_rules! x86_level {
    ($name:ident, $registers:literal registers, avx2 $avx:literal: $($feature:tt),*) => {
        #[cfg(target_arch = "x86_64")]
        #[derive(Clone, Copy)]
        pub(crate) struct $name(());

        #[cfg(target_arch = "x86_64")]
        impl $name {
            fn detect() -> Option<Level> {
                ($(is_x86_feature_detected!($feature))&&*).then_some(Level::$name($name(())))
            }
        }

        #[cfg(target_arch = "x86_64")]
        impl Simd for $name {
            const REGISTERS: usize = $registers;
            const HAS_AVX2: bool = $avx;

            #[inline(always)]
            fn vectorize<R>(self, work: impl FnOnce() -> R) -> R {
                $(#[target_feature(enable = $feature)])*
                #[inline(never)]
                fn with_features<R>(work: impl FnOnce() -> R) -> R {
                    work()
                }
                // SAFETY: only `detect` makes `self`, and only if the processor has these features.
                unsafe { with_features(work) }
            }
        }
    };
}

x86_level!(Sse4, 16 registers, avx2 false: "sse4.2", "popcnt");
x86_level!(Avx2, 16 registers, avx2 true: "avx2", "bmi1", "bmi2", "f16c", "lzcnt", "popcnt");
x86_level!(Avx512, 32 registers, avx2 true: "avx512f", "avx512bw", "avx512dq", "avx512vl", "bmi1", "bmi2", "lzcnt", "popcnt");

#[derive(Clone, Copy)]
pub(crate) enum Level {
    Baseline,
    #[cfg(target_arch = "x86_64")]
    Sse4(Sse4),
    #[cfg(target_arch = "x86_64")]
    Avx2(Avx2),
    #[cfg(target_arch = "x86_64")]
    Avx512(Avx512),
}

impl Level {
    /// Those that the processor has, narrowest first.
    pub fn available() -> impl Iterator<Item = Level> {
        #[cfg(target_arch = "x86_64")]
        let wider = [Sse4::detect(), Avx2::detect(), Avx512::detect()];
        #[cfg(not(target_arch = "x86_64"))]
        let wider = [None];
        [Level::Baseline].into_iter().chain(wider.into_iter().flatten())
    }

    pub fn widest() -> Level {
        Level::available().last().unwrap_or(Level::Baseline)
    }

    pub fn widest_up_to_avx2() -> Level {
        #[cfg(target_arch = "x86_64")]
        if let Some(avx2) = Avx2::detect() {
            return avx2;
        }
        Level::widest()
    }
}

/// Runs an expression compiled for a [`Level`], with that level's [`Simd`] under a name.
macro_rules! dispatch {
    ($level:expr, $simd:ident => $work:expr) => {{
        use $crate::math::simd::{self as levels, Simd as _};
        macro_rules! with {
            ($chosen:expr) => {{
                let $simd = $chosen;
                $simd.vectorize(
                    #[inline(always)]
                    || $work,
                )
            }};
        }
        match $level {
            levels::Level::Baseline => with!(levels::Baseline),
            #[cfg(target_arch = "x86_64")]
            levels::Level::Sse4(chosen) => with!(chosen),
            #[cfg(target_arch = "x86_64")]
            levels::Level::Avx2(chosen) => with!(chosen),
            #[cfg(target_arch = "x86_64")]
            levels::Level::Avx512(chosen) => with!(chosen),
        }
    }};
}
pub(crate) use dispatch;
