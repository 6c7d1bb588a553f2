//! Links: a line between each pair of particles that are near each other.

use std::sync::Arc;

use super::bands::{Band, Point, Points};
use super::quads::{Features, LONG, QuadMaterial, QuadWriter, Room};
use super::ranks::Ranks;
use super::ribbons::{groups, points_of};
use super::shown::{FRAME, Shown};
use crate::effect::{Blend, LinkStyle};
use crate::error::Result;
use crate::limits::Lease;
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
    /// The particles that have a link, in ascending order.
    ends: Vec<u32>,
    /// Places among those. The older of each is second, and they are in the order of the first one's pool.
    pairs: Vec<[u32; 2]>,
}

impl Links {
    pub fn find<'a>(&mut self, pools: &[Shown<'a>], lease: &mut Lease) -> Result<Vec<Linked<'a>>> {
        let link = |(style, places): (&'a LinkStyle, Vec<usize>)| {
            let members: Vec<&Shown> = places.iter().map(|&at| &pools[at]).collect();
            let room = MAX_LINKS - self.count;
            let mut pairs = search(&members, style.within, room, lease)?;
            if pairs.len() > room {
                pairs.truncate(room);
                members[0].warn("is drawn in part: a frame may have 2,000,000 links");
            }
            if members.len() > 1 {
                pairs.sort_unstable();
            }
            self.count += pairs.len();
            Ok(Linked { style, places, ends: renumber(&mut pairs, particles(&members), lease)?, pairs })
        };
        groups(pools, |shown| shown.pool.look().links.as_ref()).into_iter().map(link).collect()
    }
}

fn particles(pools: &[&Shown]) -> usize {
    pools.iter().map(|shown| shown.pool.len()).sum()
}

fn copied(pools: &[&Shown], column: Column) -> Result<Arc<Copied>> {
    Copied::new(particles(pools), pools[0].runtime.budget(), |words| {
        for Shown { pool, .. } in pools {
            let values = pool.values(column);
            words.extend((0..pool.len()).map(|row| values.get(row).to_bits()));
        }
    })
}

/// The pairs, each with its older particle second. It stops soon after it has more than `most`.
fn search(pools: &[&Shown], radius: f32, most: usize, lease: &mut Lease) -> Result<Vec<[u32; 2]>> {
    let [x, y, z] = Id::POSITION.slot().columns().map(|column| copied(pools, column));
    let ([low, high], place) = (Column::ID.map(|column| copied(pools, column)), [x?, y?, z?]);
    let (count, mut pairs) = (particles(pools), Vec::new());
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
            let listed = dispatch!(Level::widest(), simd => index.within(simd, &probe, &mut resume, &mut found, &mut 0))?;
            if pairs.len() + listed.count > pairs.capacity() {
                let more = listed.count.max(pairs.capacity() / 2);
                lease.grow(more * size_of::<[u32; 2]>(), FRAME)?;
                pairs.reserve_exact(pairs.capacity() + more - pairs.len());
            }
            // A pair is kept when it is first met, so that at least half of all that is found counts toward `most`.
            let later = found[..listed.count].iter().filter(|&&other| other > row);
            pairs.extend(
                later.map(|&other| if index.id(other) < probe.except { [row, other] } else { [other, row] }),
            );
            if pairs.len() > most {
                return Ok(pairs);
            }
            has_more = listed.has_more;
        }
    }
    Ok(pairs)
}

/// Lists those of so many particles that are in a pair, and has the pairs name them by their places in that list.
fn renumber(pairs: &mut [[u32; 2]], particles: usize, lease: &mut Lease) -> Result<Vec<u32>> {
    lease.grow(4 * (particles + particles.min(2 * pairs.len())), FRAME)?;
    let (pairs, mut places) = (pairs.as_flattened_mut(), vec![u32::MAX; particles]);
    pairs.iter().for_each(|&particle| places[particle as usize] = 0);
    let ends = Vec::from_iter((0..particles as u32).filter(|&particle| places[particle as usize] == 0));
    ends.iter().zip(0..).for_each(|(&particle, place)| places[particle as usize] = place);
    pairs.iter_mut().for_each(|particle| *particle = places[*particle as usize]);
    Ok(ends)
}

impl Linked<'_> {
    pub fn make_room(&self, room: &mut Room, pools: &[Shown]) {
        let blends = || self.places.iter().map(|&at| pools[at].pool.look().blend);
        room.add(blends().find(|&blend| blend != Blend::Add).unwrap_or(Blend::Add), LONG, self.pairs.len());
    }

    pub fn points(&self) -> usize {
        self.ends.len()
    }

    pub fn add(&self, quads: &mut QuadWriter, points: &mut Points, pools: &[Shown], ranks: &Ranks) {
        let pools = Vec::from_iter(self.places.iter().map(|&at| &pools[at]));
        let starts =
            pools.iter().scan(0, |next, shown| Some(std::mem::replace(next, *next + shown.pool.len())));
        let (starts, readers) =
            (Vec::from_iter(starts), Vec::from_iter(pools.iter().map(|shown| points_of(&shown.pool))));
        let point = |&particle: &u32| {
            let pool = starts.partition_point(|&start| start <= particle as usize) - 1;
            Point { width: self.style.width, ..readers[pool](particle as usize - starts[pool]) }
        };
        let Some(first) = points.add(pools[0], self.ends.iter().map(point)) else { return };
        let (mut rest, younger) = (&self.pairs[..], |pair: &[u32; 2]| self.ends[pair[0] as usize] as usize);
        for (shown, &start) in pools.iter().zip(&starts) {
            let count = rest.partition_point(|pair| younger(pair) < start + shown.pool.len());
            let own = rest.split_off(..count).unwrap_or_default();
            if let Some(band) = shown.record_style().map(Band::of_links) {
                for pair in own {
                    let ends = pair.map(|place| first + place as usize);
                    let [a, b] = ends.map(|end| points.get(end).position);
                    let strength = 1.0 - a.distance(b) / self.style.within;
                    quads.push(band.line(a.midpoint(b), ends, strength, younger(pair) - start), || {
                        ranks.first
                    });
                }
            }
            quads.close_batch(QuadMaterial {
                features: Features::BANDS,
                ..QuadMaterial::of(shown.pool.look())
            });
        }
    }
}
