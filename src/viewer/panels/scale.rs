//! The stretch of time that the track shows, and its ticks.

use crate::live::session::Status;

/// Round lengths of time, in seconds.
const ROUND: [f64; 21] = [
    0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1., 2., 5., 10., 20., 30., 60., 120., 300., 600., 1200., 1800., 3600.,
    7200., 21600.,
];
/// For an effect whose end is not known.
const FIRST_SPAN: f64 = 10.0;
const SHORTEST_SPAN: f64 = 0.05;
const LONGEST_SPAN: f64 = 1e7;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Scale {
    pub start: f64,
    pub span: f64,
}

fn round_up(seconds: f64) -> f64 {
    let longest = ROUND[ROUND.len() - 1];
    ROUND.into_iter().find(|round| *round >= seconds).unwrap_or((seconds / longest).ceil() * longest)
}

impl Scale {
    /// The whole of an effect that ends, or of its music. Any other gets room to run on.
    pub fn fitting(status: &Status, music: Option<f64>, loop_end: f64) -> Self {
        let length = status.length.or(music.filter(|music| *music >= status.furthest));
        let span = length.unwrap_or_else(|| round_up(status.furthest.max(loop_end).max(FIRST_SPAN)));
        Self { start: 0.0, span: span.max(loop_end).max(SHORTEST_SPAN) }
    }

    pub fn end(self) -> f64 {
        self.start + self.span
    }

    /// The time that is `share` of the way along stays there.
    pub fn zoomed(self, factor: f64, share: f64) -> Self {
        let span = (self.span / factor).clamp(SHORTEST_SPAN, LONGEST_SPAN);
        Self { span, ..self }.shifted((self.span - span) * share)
    }

    pub fn shifted(self, seconds: f64) -> Self {
        Self { start: (self.start + seconds).max(0.0), ..self }
    }

    /// Round times that are at least `least_share` of the span apart, each with its label.
    pub fn ticks(self, least_share: f64) -> impl Iterator<Item = (f64, String)> {
        let gap = round_up(self.span * least_share);
        let decimals = (-gap.log10()).ceil().max(0.0) as usize;
        let numbers = (self.start / gap).ceil() as u64..(self.end() / gap - 1e-6).ceil() as u64;
        numbers.map(move |number| (number as f64 * gap, clock(number as f64 * gap + 1e-9, decimals)))
    }
}

/// "7.25 s", "2:07.25" or "1:02:07".
pub fn clock(seconds: f64, decimals: usize) -> String {
    let (minutes, rest) = ((seconds / 60.0) as u64, seconds % 60.0);
    match minutes {
        0 => format!("{rest:.decimals$} s"),
        1..60 => {
            format!("{minutes}:{rest:0width$.decimals$}", width = 2 + decimals + usize::from(decimals > 0))
        }
        _ => format!("{}:{:02}:{:02}", minutes / 60, minutes % 60, rest as u64),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn times_read_as_a_clock_does() {
        assert_eq!([7.25, 127.25, 3727.0].map(|time| clock(time, 2)), ["7.25 s", "2:07.25", "1:02:07"]);
    }

    #[test]
    fn it_fits_an_effect_that_ends_and_leaves_room_for_one_that_does_not() {
        let span = |length, furthest, music| {
            Scale::fitting(&Status { length, furthest, ..Status::default() }, music, 0.0).span
        };
        assert_eq!(
            [span(Some(0.7), 1.3, None), span(None, 0.0, None), span(None, 12.0, None)],
            [0.7, 10.0, 20.0]
        );
        assert_eq!([span(None, 3.0, Some(185.0)), span(None, 186.0, Some(185.0))], [185.0, 300.0]);
    }

    #[test]
    fn zooming_holds_the_time_under_the_pointer() {
        let scale = Scale { start: 0.0, span: 10.0 }.zoomed(20.0, 0.5);
        assert_eq!(scale, Scale { start: 4.75, span: 0.5 });
        let labels: Vec<_> = scale.ticks(0.3).map(|(_, label)| label).collect();
        assert_eq!(labels, ["4.8 s", "5.0 s", "5.2 s"]);
    }
}
