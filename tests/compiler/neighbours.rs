//! Queries find what brute force finds, in one order in every mode and on any threads.

use std::time::Instant;

use ennead::glam::{DVec3, dvec3};
use ennead::{Effect, FaultKind, Source};
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

use crate::common::patient;
use crate::modes::{
    INTERPRETER, assert_all_compile, assert_compiles, assert_compiles_faithfully, assert_modes_agree,
    backends, milder_on_wgsl, shared_fault, with_process,
};

/// Coordinates are eighths, so that f32 works out every squared distance exactly, and many are equal.
struct Cloud {
    wrap: DVec3,
    places: Vec<DVec3>,
    radii: Vec<f64>,
}

/// Each of these particles is killed, or gets a position that is NaN, before the queries.
fn is_gone(id: usize) -> bool {
    id % 17 == 5 || id % 19 == 7
}

impl Cloud {
    fn random(seed: u64) -> Cloud {
        let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
        let half: [i32; 3] = [(); 3].map(|()| [0, 3, 20, 20, 90][random.random_range(0..5)]);
        // An odd number of eighths, so that no particle is as near one way round as the other.
        let wrap = half.map(|half| {
            if seed % 2 == 1 && random.random_bool(0.7) { f64::from(2 * half + 1) / 8.0 } else { 0.0 }
        });
        let (count, wrap) = ([1, 2, 30, 300, 300][random.random_range(0..5)], DVec3::from(wrap));
        let clumped = if random.random_bool(0.3) { 0.6 } else { 0.0 };
        let mut places = Vec::new();
        for _ in 0..count {
            let place = DVec3::from(half.map(|half| f64::from(random.random_range(-half..=half)) / 8.0));
            let stray = DVec3::select(wrap.cmpeq(DVec3::ZERO), DVec3::splat(1e9), place);
            let roll = random.random::<f64>();
            places.push(if roll < 0.01 {
                stray
            } else if roll < clumped {
                DVec3::ZERO
            } else {
                place
            });
        }
        let usual = f64::from(random.random_range(0..30)) / 8.0;
        let mut radius = || match random.random_range(0..12) {
            0 => [0.0, -1.0, f64::NAN, 1000.0, 1e-20][random.random_range(0..5)],
            1..4 => f64::from(random.random_range(0..60)) / 16.0,
            _ => usual,
        };
        Cloud { wrap, places, radii: (0..count).map(|_| radius()).collect() }
    }

    fn script(&self) -> String {
        let vector = |v: &DVec3| format!("vec3({}, {}, {})", v.x, v.y, v.z);
        let places: Vec<String> = self.places.iter().map(vector).collect();
        let radii: Vec<String> =
            self.radii.iter().map(|r| if r.is_nan() { "0/0".into() } else { format!("{r:e}") }).collect();
        format!(
            "local places, radii = {{ {} }}, {{ {} }}
            local e
            e = fx.emitter {{
              bursts = {{ {{ count = #places }} }}, wrap = {}, kinds = {{ fx.kind {{}}, fx.kind {{}} }},
              attributes = {{ own = vector.zero, any = vector.zero, offsets = vector.zero, close = vector.zero, order = 0 }},
              init = function(p) p.position, p.lifetime = places[p.id], 9 end,
              process = {{
                function(p)
                  if fx.time < 0.02 then return end
                  if p.id % 17 == 5 then p:kill() elseif p.id % 19 == 7 then p.position = vec3(0 / 0, 0, 0) end
                end,
                function(p)
                  local radius = radii[p.id]
                  p.own, p.any, p.offsets, p.order = vector.zero, vector.zero, vector.zero, 0
                  for q, offset, distance in p:near(radius) do
                    p.own += vec3(1, q.id, q.id * q.id % 101)
                    p.offsets += offset
                    p.order = (p.order * 31 + q.id) % 10007
                    assert(distance <= radius and distance == offset:length())
                  end
                  for q in e:near(p.position + vec3(0.5, 0, 0), radius) do p.any += vec3(1, q.id, 0) end
                  local within, closest = p:nearest(radius), p:nearest()
                  local other, _, distance = e:nearest(p.position + vec3(0.5, 0, 0), radius)
                  p.close = vec3(within and within.id or 0, closest and closest.id or 0, other and other.id or 0)
                  p.size = distance or -1
                end,
              }},
            }}",
            places.join(", "),
            radii.join(", "),
            vector(&self.wrap),
        )
    }

    /// The id, offset and distance of each live particle within the radius, nearest and oldest first.
    fn within(&self, centre: DVec3, radius: f64, except: usize) -> Vec<(f64, DVec3, f32)> {
        let live = self.places.iter().zip(1..).filter(|&(_, id)| !is_gone(id) && id != except);
        let mut found: Vec<_> = live
            .map(|(&place, id)| {
                let offset = (place - centre).as_vec3().as_dvec3();
                let folded = offset - self.wrap * (offset / self.wrap).round();
                let offset = DVec3::select(self.wrap.cmpeq(DVec3::ZERO), offset, folded);
                (id as f64, offset, offset.as_vec3().length())
            })
            .filter(|found| f64::from(found.2) <= radius)
            .collect();
        found.sort_by(|a, b| a.2.total_cmp(&b.2));
        found
    }
}

#[test]
fn searches_find_what_brute_force_finds() {
    let mut found = 0;
    for seed in 0..60 {
        let cloud = Cloud::random(seed);
        let script = cloud.script();
        assert_modes_agree(&script, 2, 0.0);
        let state = backends()[0].run(&script, 2, patient()).state.unwrap();
        for (id, (&place, &radius)) in
            (1..).zip(cloud.places.iter().zip(&cloud.radii)).filter(|(id, _)| !is_gone(*id))
        {
            let value = |name: &str| &state[&("emitter1".to_owned(), id as u64, name.to_owned())][..];
            let beside = (place + dvec3(0.5, 0.0, 0.0)).as_vec3().as_dvec3();
            let (own, any) = (cloud.within(place, radius, id), cloud.within(beside, radius, 0));
            let first = |found: &[(f64, DVec3, f32)]| found.first().map_or(0.0, |found| found.0);
            let expected: [(&str, DVec3); 4] = [
                ("own", own.iter().map(|&(id, ..)| dvec3(1.0, id, id * id % 101.0)).sum()),
                ("any", any.iter().map(|&(id, ..)| dvec3(1.0, id, 0.0)).sum()),
                ("offsets", own.iter().map(|found| found.1).sum()),
                ("close", dvec3(first(&own), first(&cloud.within(place, f64::INFINITY, id)), first(&any))),
            ];
            for (name, expected) in expected {
                assert_eq!(
                    value(name),
                    expected.as_vec3().to_array(),
                    "{name} of particle {id}, seed {seed}"
                );
            }
            assert_eq!(
                value("size"),
                [any.first().map_or(-1.0, |found| found.2)],
                "particle {id}, seed {seed}"
            );
            found += own.len();
        }
    }
    assert!(found > 100_000, "{found}");
    assert_compiles(&Cloud::random(3).script(), 0.02);
}

#[test]
fn every_use_of_a_query_compiles() {
    let top = "local food = fx.emitter {
        bursts = { { count = 30 } }, attributes = { ripe = false, taste = quat.identity },
        kinds = { fx.kind { name = 'fig', target = { size = 3 } }, fx.kind { name = 'plum' } },
        init = { lifetime = { 0.2, 0.6 }, ripe = { false, true }, shape.sphere { radius = 1, speed = 1 } } }
      local names = { 'size', 'age' }
      local function around(p) return p:near(p.flag and 0.4 or 0.9) end";
    assert_all_compile(
        top,
        &[
            "for q, offset in around(p) do p.v += offset * q.a p.a = 0 end",
            "for q in p:near(1) do if q.a > 1 then p.b = q.id break elseif q.flag then continue end p.size += 1 end",
            "for q in p:near(1) do if q.a > 2 then p.b = q.id return end end p.b = -1",
            "p.b = 0 for q in p:near(0.7) do for r, _, d in q:near(0.5) do if r ~= p then p.b += d end end end",
            "p.b = 0 for q in p:near(0.7) do for r in food:near(q.position, 0.6) do p.b += r.size end end",
            "local all = p:near(0.6) p.b = 0 for a in all do for b in all do p.b += a == b and 1 or 0.5 end end",
            "local best for q in p:near(1) do if not best or q.a > best.a then best = q end end p.b = best and best.id or 0",
            "for q in p:near(0.8) do p.b = math.random() + q.index + q.count + q.leg end p.size = math.random()",
            "for q in p:near(0.5) do if q.id < p.id and fx.time < 0.05 then food:emit(1, { size = q.id }) end end",
            "local q, offset, d = food:nearest(p.position, 0.5) if q then p.v, p.b, p.flag, p.q = offset, d, q.ripe, q.taste end",
            "p.b = select('#', food:nearest(p.position, 0.3))",
            "local q = food:nearest(p.position) if q then p.b = q.kind == 'fig' and q.to.size or q.age + q.progress end",
            "local q = food:get(p.id) if q then p.v, p.b = q.position - q.previous, q.from.size + (q.to.size or 9) end",
            "local q = p:get(p.id - 1) or p:get(p.id / 3) or food:get(-1) or food:get(0 / 0) p.b = q and q.b + 1 or 0",
            "p.b = 0 for q in food:all() do p.b = p.b / 2 + q.id * (q.position - p.position):length() end",
            "for q in food:all() do if q.position:distance(p.position) < 0.5 then p.b = q.id break end end",
            "p.v, p.b = food:mean('position') or vector.one, food:sum('size') + food:sum('ripe') + (food:max('age') or 5)",
            "p.v, p.b = (food:min('velocity') or p.v) + food:sum('velocity'), food:min(names[p.id % 2 + 1]) or -1",
            "p.flag = typeof(p:nearest()) == 'particle' and p:get(p.id) == p and food:get(p.id) ~= p",
        ],
    );
}

#[test]
fn every_hook_may_look() {
    assert_compiles_faithfully(
        "local e
        local function crowd(p) local n = 0 for _ in p:near(1) do n += 1 end return n end
        local sparks = fx.emitter { init = { lifetime = 0.1 } }
        e = fx.emitter {
          rate = 200, attributes = { born = 0, ended = 0 },
          kinds = { fx.kind {}, fx.kind { process = function(p) p.frame = e:sum('size') end } },
          select = function() return (e:max('age') or 0) > 0.05 and 2 or 1 end,
          init = { lifetime = 0.11, shape.sphere { speed = 1 }, function(p) p.born = crowd(p) end },
          target = function(p) return { size = crowd(p) } end,
          ease = function(t) return t * math.min(e:sum('born') / 100, 1) end,
          process = spawn { emitter = sparks, rate = 20, values = function(p) return { size = crowd(p) } end },
          complete = function(p) p.ended = crowd(p) if p.leg == 1 then p:restart() end end,
        }",
    );
}

#[test]
fn particles_that_bail_out_see_what_the_rest_saw() {
    let body = "p.b = 0
        for q in p:near(1) do p.b += q.a if p.id == 33 and q.id < 9 then print(q.id, q.size, q.v) end end
        p.a, p.size, p.v = p.a / 2, p.size + 1, p.v + vector.one";
    assert_compiles_faithfully(&with_process("", body));
}

#[test]
fn faults_are_the_same_in_all_modes() {
    for (body, words) in [
        ("for q in p:near(1) do q.size = 1 end", "read-only"),
        ("for q in p:near(1) do q:kill() end", "read-only"),
        ("for q in p:near(1) do p.b = q.sise end", "'size'"),
        ("for q in p:near() do end", "the radius given to near must be a number"),
        ("for q in p.near(1) do end", "with a colon"),
        ("for q in other:near(1) do end", "the position given to near must be a vec3"),
        ("p.b = other:get(1).size", "nil"),
        ("p.b = other:get('1')", "the id given to get must be a number"),
        ("p.b = other:sum('rotation')", "is a quat"),
        ("p.b = other:mean('a')", "'a'"),
        ("p.b = other:max('id')", "not an attribute"),
        ("if p.id == 20 then p.b = p:nearest(0).size end", "nil"),
    ] {
        let fault = shared_fault(&with_process("local other = fx.emitter {}", body), 3);
        assert!(fault.contains(words) && fault.contains("main.lua:6"), "{body}: {fault}");
    }
}

/// It is large enough to be shared among threads, and to be put in order of place.
const FLOCK: &str = "fx.emitter {
    bursts = { { count = 4500 } }, rate = 600, wrap = vec3(20, 20, 0),
    init = { lifetime = { 0.2, 3 }, shape.box { size = vec3(20, 20, 2), speed = 3 } },
    process = { force.flock {}, function(p) p.size = select(3, p:nearest()) or 0 end } }";

#[test]
fn any_number_of_threads_gives_the_same_bytes() {
    for backend in backends() {
        let [one, two, five] = [1, 2, 5].map(|threads| {
            let mut options = patient();
            options.threads = Some(threads);
            backend.run(FLOCK, 20, options).state.unwrap()
        });
        assert!(one.len() > 4000 && one == two && one == five);
    }
}

#[test]
fn ordering_a_pool_changes_no_particle() {
    let script = "fx.emitter { bursts = { { count = 4200 } }, attributes = { own = 0, order = 0 },
        init = { lifetime = 9, shape.box { size = vec3(30, 30, 0) }, function(p) p.own = p.id end },
        process = function(p) for q in p:near(0.4) do p.order = (p.order * 7 + q.id) % 1009 end end }";
    assert!(assert_modes_agree(script, 4, 0.0));
    assert!(INTERPRETER.values(script, 4, "own").into_iter().eq((1..=4200).map(|id| id as f32)));
}

#[test]
fn the_deadline_holds_when_all_are_in_one_place() {
    for (interpret, radius) in [(false, "1"), (false, "0"), (true, "1")] {
        let script = format!(
            "fx.emitter {{ bursts = {{ {{ count = 300000 }} }}, init = {{ lifetime = 9 }},
               process = function(p)
                 for q in p:near({radius}) do p.size += q.size end
               end }}"
        );
        let mut options = patient();
        (options.interpret, options.limits.seconds) = (interpret, 1.0);
        let mut effect = Effect::load(Source::text("main.lua", &script), options).unwrap();
        let started = Instant::now();
        let fault = (0..3).find_map(|_| effect.step().err()).expect("90 billion pairs take longer");
        assert_eq!(fault.kind(), FaultKind::Limit, "{fault}");
        // Far less than the minutes that the step would take.
        assert!(started.elapsed().as_secs() < 30);
    }
}

#[test]
fn what_queries_copy_counts_against_memory() {
    let fault = |process: &str| {
        let script = format!(
            "fx.emitter {{ bursts = {{ {{ count = 100000 }} }}, init = {{ lifetime = 9, shape.box {{}} }}, process = {process} }}"
        );
        let mut options = patient();
        options.limits.data_mib = milder_on_wgsl(8, 14);
        backends()[0].run(&script, 3, options).state.err()
    };
    assert_eq!(fault("force.drag(1)"), None);
    let fault = fault("force.repel { radius = 0.001 }").unwrap();
    assert!(fault.contains(milder_on_wgsl("queries", "GPU")) && fault.contains("--max-data"), "{fault}");
}
