//! The keys of a curve that is a parameter.

use std::fmt;
use std::sync::Arc;

use glam::{DVec3, Vec3};

use crate::math::color::{parse_color, written_color};

pub(crate) const MAX_CURVE_KEYS: usize = 256;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct CurveKey {
    pub time: f64,
    /// A linear colour, or a number three times over.
    pub value: DVec3,
}

/// The value of a parameter that is a curve. It is displayed as `--set` reads it, such as `0:0;0.2:1;1:0;smooth`,
/// and such a text sets one.
#[derive(Clone, Debug, PartialEq)]
pub struct Curve {
    /// One or more, in order of time.
    pub(crate) keys: Arc<[CurveKey]>,
    pub(crate) is_color: bool,
    pub(crate) is_smooth: bool,
}

/// Where a key lies, when keys are written without times.
pub(crate) fn even_time(index: usize, count: usize) -> f64 {
    index as f64 / (count.max(2) - 1) as f64
}

impl Curve {
    pub(crate) fn is_valid(&self) -> bool {
        (1..=MAX_CURVE_KEYS).contains(&self.keys.len())
            && self.keys.iter().all(|key| key.time.is_finite() && key.value.is_finite())
            && self.keys.is_sorted_by_key(|key| key.time)
    }

    pub(crate) fn is_evenly_spread(&self) -> bool {
        self.keys.iter().enumerate().all(|(index, key)| key.time == even_time(index, self.keys.len()))
    }

    /// For editors to draw. Scripts use `curve.lua`, and a test holds this to that.
    pub(crate) fn at(&self, time: f64) -> DVec3 {
        let keys = &self.keys;
        let width = |to: usize| (keys[to].time - keys[to - 1].time).max(1e-9);
        let rise = |to: usize| keys[to].value - keys[to - 1].value;
        let slope = |at: usize| {
            if at == 0 || at + 1 == keys.len() {
                return DVec3::ZERO;
            }
            let [before, after] = [at, at + 1].map(|to| rise(to) / width(to));
            (before * after.abs() + before.abs() * after) / (before.abs() + after.abs() + 1e-20)
        };
        let climbed = |to: usize| {
            let share = ((time - keys[to - 1].time) / width(to)).clamp(0.0, 1.0);
            if !self.is_smooth {
                return rise(to) * share;
            }
            let bow = (slope(to - 1) * (1.0 - share) - slope(to) * share) * width(to) * share * (1.0 - share);
            rise(to) * share * share * (3.0 - 2.0 * share) + bow
        };
        keys[0].value + (1..keys.len()).map(climbed).sum::<DVec3>()
    }

    /// Keys between semicolons, each perhaps after its time and a colon.
    pub(super) fn parse(text: &str) -> Option<Curve> {
        let mut items: Vec<_> = text.split(';').map(str::trim).take(MAX_CURVE_KEYS + 2).collect();
        let is_smooth = items.pop_if(|last| *last == "smooth").is_some();
        let read = |(index, item): (usize, &&str)| {
            let (time, value) = match item.split_once(':') {
                Some((time, value)) => (time.trim().parse().ok()?, value),
                None => (even_time(index, items.len()), *item),
            };
            let color = parse_color(value).map(Vec3::as_dvec3);
            let value = color.or_else(|| value.trim().parse().ok().map(DVec3::splat))?;
            Some((CurveKey { time, value }, color.is_some()))
        };
        let (keys, are_colors): (Vec<_>, Vec<_>) =
            items.iter().enumerate().map(read).collect::<Option<_>>()?;
        let is_color = *are_colors.first()?;
        (!are_colors.contains(&!is_color)).then(|| Curve { keys: keys.into(), is_color, is_smooth })
    }
}

impl fmt::Display for Curve {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let key = |CurveKey { time, value }: &CurveKey| match self.is_color {
            true => format!("{time}:{}", written_color(value.as_vec3())),
            false => format!("{time}:{}", value.x),
        };
        let items: Vec<_> =
            self.keys.iter().map(key).chain(self.is_smooth.then(|| "smooth".into())).collect();
        items.join(";").fmt(f)
    }
}
