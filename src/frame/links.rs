//! Links: a line between each pair of particles that are near each other.

use std::sync::Arc;

use super::bands::{Band, Point, Points};
use super::quads::{Features, LONG, QuadMaterial, QuadWriter, Room};
use super::ranks::Ranks;
use super::ribbons::{groups, points_of};
use super::shown::Shown;
use crate::effect::{Blend, LinkStyle};
use crate::error::Result;
use crate::math::offset::Periods;
use crate::math::simd::{Level, dispatch};
use crate::neighbours::{self, Copied, Probe, Resume};
use crate::particles::{AttributeId as Id, Column};

const MAX_LINKS: usize = 2_000_000;

/// Counts the links of a frame.
#[derive(Default)]
pub(super) struct Links {
    count: usize,
}

/// The links among the pools of an emitter that share one style. Their particles are numbered in turn.
pub(super) struct Linked<'a> {
    style: &'a LinkStyle,
    places: Vec<usize>,
    /// The older of each is second. They are in the order of the first.
    pairs: Vec<[u32; 2]>,
}

impl Links {
    pub fn find<'a>(&mut self, pools: &[Shown<'a>]) -> Vec<Linked<'a>> {
        let link = |(style, places): (&'a LinkStyle, Vec<usize>)| {
            let members: Vec<&Shown> = places.iter().map(|&at| &pools[at]).collect();
            let mut pairs = Vec::new();
            match search(&members, style.within, MAX_LINKS - self.count, &mut pairs) {
                Ok(true) => {}
                Ok(false) => members[0].warn("is drawn in part: a frame may have 2,000,000 links"),
                Err(fault) => members[0].warn(format_args!("has no links drawn: {}", fault.message())),
            }
            self.count += pairs.len();
            Linked { style, places, pairs }
        };
        groups(pools, |shown| shown.pool.look().links.as_ref()).into_iter().map(link).collect()
    }
}

fn copied(pools: &[&Shown], column: Column) -> Result<Arc<Copied>> {
    Copied::new(pools.iter().map(|shown| shown.pool.len()).sum(), pools[0].runtime.budget(), |words| {
        for Shown { pool, .. } in pools {
            let values = pool.values(column);
            words.extend((0..pool.len()).map(|row| values.get(row).to_bits()));
        }
    })
}

/// Says whether it found all, which it stops doing at `most`.
fn search(pools: &[&Shown], radius: f32, most: usize, pairs: &mut Vec<[u32; 2]>) -> Result<bool> {
    let [x, y, z] = Id::POSITION.slot().columns().map(|column| copied(pools, column));
    let ([low, high], place) = (Column::ID.map(|column| copied(pools, column)), [x?, y?, z?]);
    let count = pools.iter().map(|shown| shown.pool.len()).sum();
    let index = neighbours::Points::new(
        count,
        place.clone(),
        [low?, high?],
        Periods::default(),
        pools[0].runtime.budget(),
    );
    let mut found: neighbours::Found = [0; _];
    for row in 0..count as u32 {
        let probe = Probe {
            centre: place.each_ref().map(|axis| axis.number(row as usize)),
            radius,
            except: index.id(row),
        };
        let (mut resume, mut has_more) = (Resume::default(), true);
        while has_more {
            let listed = dispatch!(Level::widest(), simd => index.within(simd, &probe, &mut resume, &mut found, &mut 0));
            let older = found[..listed.count].iter().filter(|&&other| index.id(other) < probe.except);
            pairs.extend(older.map(|&other| [row, other]));
            if pairs.len() > most {
                pairs.truncate(most);
                return Ok(false);
            }
            has_more = listed.has_more;
        }
    }
    Ok(true)
}

impl Linked<'_> {
    pub fn make_room(&self, room: &mut Room, pools: &[Shown]) {
        let blends = || self.places.iter().map(|&at| pools[at].pool.look().blend);
        room.add(blends().find(|&blend| blend != Blend::Add).unwrap_or(Blend::Add), LONG, self.pairs.len());
    }

    pub fn add(&self, quads: &mut QuadWriter, points: &mut Points, pools: &[Shown], ranks: &Ranks) {
        let pools = self.places.iter().map(|&at| &pools[at]);
        let of_pool = |shown: &Shown| (0..shown.pool.len()).map(points_of(&shown.pool)).collect::<Vec<_>>();
        let ends: Vec<Point> =
            pools.clone().flat_map(of_pool).map(|point| Point { width: self.style.width, ..point }).collect();
        let (mut rest, mut start) = (&self.pairs[..], 0);
        let Some(first) = pools.clone().next().and_then(|shown| points.add(shown, ends.iter().copied()))
        else {
            return;
        };
        for shown in pools {
            let end = start + shown.pool.len();
            let own =
                rest.split_off(..rest.partition_point(|pair| (pair[0] as usize) < end)).unwrap_or_default();
            if let Some(band) = shown.record_style().map(Band::of_links) {
                for pair in own.iter().map(|pair| pair.map(|at| at as usize)) {
                    let ([a, b], row) = (pair.map(|at| ends[at].position), pair[0] - start);
                    let strength = 1.0 - a.distance(b) / self.style.within;
                    quads.push(band.line(a.midpoint(b), pair.map(|at| first + at), strength, row), || {
                        ranks.first
                    });
                }
            }
            quads.close_batch(QuadMaterial {
                features: Features::BANDS,
                ..QuadMaterial::of(shown.pool.look())
            });
            start = end;
        }
    }
}
