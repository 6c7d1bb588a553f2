//! When and where an emitter's own births fall: by `rate`, by `per_distance` and in `bursts`.
//! All are worked out from running totals, so their counts do not depend on `hz`.

use crate::effect::{Burst, EmitterSpec, Pose};
use crate::sim::clock::Now;
use crate::sim::controls::queue::{BirthRun, Start, Sweep};
use crate::sim::controls::state::{Control, RateChange, Teleport};
use crate::sim::formulas::SHORTFALL;

/// Past this many firings in one step, a burst is spread like a rate rather than listed.
const MAX_FIRINGS: u64 = 64;

/// Births spread evenly over a stretch of the step and of the emitter's path.
#[derive(Clone, Copy)]
pub(crate) struct Series {
    pub count: u64,
    group: u64,
    /// The stretch's ends.
    from: Start,
    to: Start,
    first: f64,
    spacing: f64,
}

impl Series {
    /// The time from its next birth to the step's end.
    pub fn rest(&self) -> f64 {
        f64::from(self.from.rest) + f64::from(self.to.rest - self.from.rest) * self.first
    }

    /// Takes those of its births that have at least `rest` of the step left, or else one.
    pub fn take(&mut self, emitter: usize, rest: f64) -> (BirthRun, Sweep) {
        let gap = f64::from(self.from.rest - self.to.rest) * self.spacing;
        let due = if gap > 0.0 { ((self.rest() - rest) / gap + 1.0 + SHORTFALL) as u64 } else { self.count };
        let count = due.max(1).checked_next_multiple_of(self.group).unwrap_or(due).min(self.count);
        let sweep = Sweep { end: self.to, first: self.first, spacing: self.spacing };
        self.count -= count;
        self.first += self.spacing * count as f64;
        (BirthRun { group: self.group, ..BirthRun::new(emitter, count, self.from) }, sweep)
    }
}

/// Drops the births that come before `moment`, and counts them. A burst at that moment stays.
pub(crate) fn drop_until(series: &mut Vec<Series>, moment: f64, now: Now) -> u64 {
    let (rest, slack, mut dropped) = (now.time - moment, f64::from(now.leg_slack()), 0_u64);
    series.retain_mut(|series| {
        if series.rest() >= rest + if series.spacing == 0.0 { slack } else { -slack } {
            dropped = dropped.saturating_add(series.take(0, rest).0.count);
        }
        series.count > 0
    });
    dropped
}

/// A pose, and when the emitter had it.
#[derive(Clone, Copy)]
struct Waypoint {
    moment: f64,
    pose: Pose,
}

/// A rate, and the running total of its births.
#[derive(Clone, Copy)]
struct SteadyRate {
    per_second: f64,
    /// The moment since which it has held, and the part of a birth that was owed then.
    since: f64,
    owed: f64,
    born: f64,
}

#[derive(Clone)]
pub(crate) struct Schedule {
    /// When the emitter came to be, from which its `delay` counts.
    pub origin: f64,
    /// Births up to this moment have been made, and the emitter was here.
    reached: Waypoint,
    /// Where the last step's path began, after any teleport.
    pub path_start: Pose,
    rate: SteadyRate,
    distance_owed: f64,
    /// Bursts at the moment reached have fired, as they have after any step.
    begun: bool,
    /// The next step has no path, because a reload lost track of where the emitter was.
    has_no_path: bool,
}

impl Schedule {
    pub fn new(control: &Control, time: f64) -> Schedule {
        let rate = SteadyRate { per_second: control.rate(), since: time, owed: 0.0, born: 0.0 };
        Schedule {
            origin: time,
            reached: Waypoint { moment: time, pose: control.pose },
            path_start: control.pose,
            rate,
            distance_owed: 0.0,
            begun: false,
            has_no_path: false,
        }
    }

    /// Goes on from where `old` was, with this one's rate.
    pub fn resume(&mut self, old: &Schedule) {
        let (rate, moment) = (self.rate.per_second, old.reached.moment);
        *self = Schedule { has_no_path: true, ..old.clone() };
        if rate != old.rate.per_second {
            self.set_rate(moment, rate);
        }
    }

    /// When births begin, from which `bursts` and `duration` count.
    fn start(&self, spec: &EmitterSpec) -> f64 {
        self.origin + spec.delay
    }

    fn set_rate(&mut self, moment: f64, rate: f64) {
        let SteadyRate { per_second, since, owed, born } = self.rate;
        let owed = (owed + per_second * (moment - since) - born).min(1.0);
        self.rate = SteadyRate { per_second: rate, since: moment, owed, born: 0.0 };
    }

    pub fn is_spent(&self, control: &Control, births: u64) -> bool {
        let (spec, time) = (&control.spec, self.reached.moment - self.start(&control.spec));
        let fires =
            |burst: &Burst| burst.count > 0 && (burst.every.is_some() || burst.time > time || !self.begun);
        births >= spec.limit
            || (self.begun && time >= spec.duration)
            || (control.rate() == 0.0 && spec.per_distance == 0.0 && !spec.bursts.iter().any(fires))
    }

    /// Adds the births from the moment reached to `now`.
    pub fn advance(&mut self, control: &mut Control, now: Now, closes_at: f64, series: &mut Vec<Series>) {
        let spec = &*control.spec;
        if std::mem::take(&mut self.has_no_path) {
            self.reached.pose = control.teleports.first().map_or(control.pose, |teleport| teleport.from);
        }
        let mut changes = control.rate_changes.drain(..).peekable();
        let end = Teleport { moment: now.time, from: control.pose, to: control.pose };
        for Teleport { moment, from, to } in control.teleports.drain(..).chain([end]) {
            // A step that failed may have reached further than the mended script's shorter one.
            let until = moment.min(now.time).max(self.reached.moment);
            let stretch =
                Stretch { spec, now, from: self.reached, to: Waypoint { moment: until, pose: from } };
            let stop = (self.start(spec) + spec.duration).min(closes_at);
            let mut at = stretch.from.moment;
            while let Some(RateChange { moment, rate }) =
                changes.next_if(|change| change.moment <= stretch.to.moment)
            {
                let moment = moment.max(at);
                self.by_rate(&stretch, at, moment, stop, series);
                self.set_rate(moment, rate);
                at = moment;
            }
            self.by_rate(&stretch, at, stretch.to.moment, stop, series);
            self.by_distance(&stretch, stop, series);
            // A burst at the very moment of a teleport comes after it.
            if stretch.to.moment > stretch.from.moment {
                spec.bursts.iter().for_each(|burst| self.by_burst(&stretch, burst, closes_at, series));
                self.begun = true;
            }
            (self.path_start, self.reached) = (stretch.from.pose, Waypoint { moment: until, pose: to });
        }
        changes.for_each(|change| self.set_rate(now.time, change.rate));
    }

    fn by_rate(&mut self, stretch: &Stretch<'_>, from: f64, to: f64, stop: f64, series: &mut Vec<Series>) {
        let start = self.start(stretch.spec);
        if from < start {
            // The running total stands still until then.
            self.set_rate(from, self.rate.per_second);
            self.rate.since = to.min(start);
            if to <= start {
                return;
            }
        }
        let SteadyRate { per_second: rate, since, owed, born } = self.rate;
        let due = (owed + rate * (to + stretch.now.tolerance() - since)).floor();
        if rate > 0.0 && due > born {
            self.rate.born = due;
            // Births past the duration are passed over, so that lengthening it makes no burst.
            let allowed = (owed + rate * (stop + stretch.now.tolerance() - since)).floor();
            let first = (since + (born + 1.0 - owed) / rate).max(from);
            series.extend(stretch.series((due.min(allowed) - born) as u64, 1, first, 1.0 / rate));
        }
    }

    fn by_distance(&mut self, stretch: &Stretch<'_>, stop: f64, series: &mut Vec<Series>) {
        if stretch.spec.per_distance == 0.0 || stretch.from.moment >= stop {
            return;
        }
        let whole = stretch.spec.per_distance
            * stretch.from.pose.position.as_dvec3().distance(stretch.to.pose.position.as_dvec3());
        let share = ((stop - stretch.from.moment) / (stretch.to.moment - stretch.from.moment)).min(1.0);
        let wait = self.start(stretch.spec) - stretch.from.moment;
        let delayed = if wait > 0.0 { wait / (stretch.to.moment - stretch.from.moment) } else { 0.0 };
        if whole > 0.0 && whole.is_finite() && delayed < share {
            let (owed, earned) = (self.distance_owed, whole * (share - delayed));
            let count = (owed + earned + SHORTFALL).floor();
            self.distance_owed = owed + earned - count;
            series.extend(stretch.spread(count as u64, 1, delayed + (1.0 - owed) / whole, 1.0 / whole));
        }
    }

    fn by_burst(&self, stretch: &Stretch<'_>, burst: &Burst, closes_at: f64, series: &mut Vec<Series>) {
        let (tolerance, start) = (stretch.now.tolerance(), self.start(stretch.spec));
        let fired_by = |time: f64| match (time + tolerance - burst.time, burst.every) {
            (since, _) if since < 0.0 => 0,
            (since, Some(every)) => ((since / every) as u64).saturating_add(1),
            (_, None) => 1,
        };
        let before = if self.begun { fired_by(stretch.from.moment - start) } else { 0 };
        // A burst at the very end of the duration would belong to the time after it.
        let last =
            (stretch.spec.duration - 2.0 * tolerance).max(0.0).min(closes_at - start - 2.0 * tolerance);
        let after = fired_by((stretch.to.moment - start).min(last));
        let every = burst.every.unwrap_or(0.0);
        let moment = |firing: u64| start + burst.time + every * firing as f64;
        if after.saturating_sub(before) > MAX_FIRINGS {
            let count = (after - before).saturating_mul(burst.count);
            series.extend(stretch.series(count, burst.count, moment(before), every / burst.count as f64));
        } else {
            series.extend(
                (before..after)
                    .filter_map(|firing| stretch.series(burst.count, burst.count, moment(firing), 0.0)),
            );
        }
    }
}

/// A part of the step in which the emitter moves in a straight line.
struct Stretch<'a> {
    spec: &'a EmitterSpec,
    now: Now,
    from: Waypoint,
    to: Waypoint,
}

impl Stretch<'_> {
    /// Births by their moments.
    fn series(&self, count: u64, group: u64, first: f64, gap: f64) -> Option<Series> {
        let span = (self.to.moment - self.from.moment).max(f64::MIN_POSITIVE);
        self.spread(count, group, ((first - self.from.moment) / span).clamp(0.0, 1.0), (gap / span).min(1.0))
    }

    /// Births by their share of the way.
    fn spread(&self, count: u64, group: u64, first: f64, spacing: f64) -> Option<Series> {
        let start = |Waypoint { moment, pose }: &Waypoint| {
            Start::new(pose, self.spec.local, (self.now.time - moment).clamp(0.0, self.now.dt))
        };
        (count > 0).then(|| Series {
            count,
            group,
            from: start(&self.from),
            to: start(&self.to),
            first,
            spacing,
        })
    }
}
