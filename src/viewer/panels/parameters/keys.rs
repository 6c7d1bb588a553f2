//! What an editor does to a curve's keys.

use glam::DVec3;

use crate::effect::{Curve, CurveKey, MAX_CURVE_KEYS, even_time};

/// Once times must be written out, thirds and sevenths are rounded, so that the script stays readable.
fn edit(curve: &mut Curve, change: impl FnOnce(&mut Vec<CurveKey>)) {
    let (mut keys, count) = (curve.keys.to_vec(), curve.keys.len());
    let was_even = curve.is_evenly_spread();
    change(&mut keys);
    curve.keys = keys.as_slice().into();
    if was_even && !curve.is_evenly_spread() {
        let even = keys.iter_mut().filter(|key| (0..count).any(|index| key.time == even_time(index, count)));
        even.for_each(|key| key.time = (key.time * 1000.0).round() / 1000.0);
        let rounded = Curve { keys: keys.into(), ..curve.clone() };
        if rounded.is_valid() {
            *curve = rounded;
        }
    }
}

/// Gives the new key's place, unless the curve is full.
pub fn add(curve: &mut Curve, time: f64, value: DVec3) -> Option<usize> {
    let index = curve.keys.partition_point(|key| key.time <= time);
    (curve.keys.len() < MAX_CURVE_KEYS)
        .then(|| edit(curve, |keys| keys.insert(index, CurveKey { time, value })))?;
    Some(index)
}

/// The last key stays.
pub fn remove(curve: &mut Curve, index: usize) {
    if curve.keys.len() > 1 {
        edit(curve, |keys| _ = keys.remove(index));
    }
}

/// A key stops at its neighbours.
pub fn put(curve: &mut Curve, index: usize, time: f64, value: DVec3) {
    let earliest = index.checked_sub(1).map_or(f64::MIN, |before| curve.keys[before].time);
    let latest = curve.keys.get(index + 1).map_or(f64::MAX, |after| after.time);
    let key = CurveKey { time: time.max(earliest).min(latest), value };
    if key != curve.keys[index] {
        edit(curve, |keys| keys[index] = key);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keys_stay_in_order_and_their_times_short() {
        let keys = (0..4).map(|index| CurveKey { time: even_time(index, 4), value: DVec3::ZERO }).collect();
        let mut curve = Curve { keys, is_color: false, is_smooth: false };
        put(&mut curve, 1, even_time(1, 4), DVec3::ONE);
        assert!(curve.is_evenly_spread());
        assert_eq!(add(&mut curve, 0.5, DVec3::splat(2.0)), Some(2));
        assert_eq!(curve.to_string(), "0:0;0.333:1;0.5:2;0.667:0;1:0");
        put(&mut curve, 2, 0.9, DVec3::splat(2.0));
        remove(&mut curve, 0);
        assert_eq!(curve.to_string(), "0.333:1;0.667:2;0.667:0;1:0");
        (0..9).for_each(|_| remove(&mut curve, 0));
        assert_eq!(curve.to_string(), "1:0");
    }
}
