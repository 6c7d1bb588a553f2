//! Each routine gives what the same work gives on the CPU.

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

use super::{Arena, Contents, Device, List, Marks, Runs, SortKey, Tenant, WIDE_ARITHMETIC, gpu_traffic};
use crate::limits::Budget;

fn device() -> Device {
    Device::open(None, &Budget::new(1024)).unwrap()
}

fn random_words(count: usize, below: u32) -> Vec<u32> {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(count as u64);
    (0..count).map(|_| random.random_range(0..below)).collect()
}

const SIZES: [usize; 8] = [0, 1, 255, 256, 257, 1025, 65_537, 1_100_000];

#[test]
#[ignore = "needs a graphics driver"]
fn runs_are_laid_end_to_end() {
    for lengths in SIZES.map(|count| random_words(count, 4)) {
        let runs = Runs::new(&device().upload(&lengths).unwrap(), 0..lengths.len()).unwrap();
        let items = lengths.iter().zip(0..).flat_map(|(&length, run)| (0..length).map(move |at| (run, at)));
        let (sources, ordinals): (Vec<u32>, Vec<u32>) =
            items.map(|(run, at)| (run, (at as f32).to_bits())).unzip();
        assert_eq!(runs.items(), sources.len());
        let found = runs.find(0..sources.len(), 0).unwrap();
        assert_eq!((found.0.read(), found.1.read(0..sources.len())), (sources, ordinals));
    }
}

#[test]
#[ignore = "needs a graphics driver"]
fn marked_rows_are_listed_in_order() {
    for words in SIZES.map(|count| random_words(count, 3)) {
        let (device, rows) = (device(), words.len());
        let array = device.upload(&words).unwrap();
        let kernel = device.kernel("if words[i] == 0u { mark(i); }").read("words", &array);
        let list = Marks::select(&device, rows, |marking| marking(kernel).run(rows)).unwrap();
        assert_eq!(list.read(), Vec::from_iter((0..rows as u32).filter(|&row| words[row as usize] == 0)));
        let others = device.count_up(rows).unwrap().places(&list, false).unwrap();
        assert_eq!(others.read(), Vec::from_iter((0..rows as u32).filter(|&row| words[row as usize] != 0)));
    }
}

#[test]
#[ignore = "needs a graphics driver"]
fn sorting_keeps_equals_in_order() {
    for (count, below) in SIZES.into_iter().flat_map(|count| [(count, 100), (count, u32::MAX)]) {
        let (device, keys) = (device(), random_words(count, below));
        let array = device.upload(&keys).unwrap();
        let sorted: List =
            device.count_up(count).unwrap().sorted_by(SortKey::up_to(&array, below as usize)).unwrap();
        let mut expected = Vec::from_iter(0..count as u32);
        expected.sort_by_key(|&at| keys[at as usize]);
        assert!(sorted.read() == expected, "{count} keys below {below}");
    }
}

#[test]
#[ignore = "needs a graphics driver"]
fn the_arena_sends_a_thing_once_and_gives_its_place_to_another_when_it_has_gone() {
    let mut arena = Arena::new(&device());
    let mut place = |words: &std::sync::Arc<[u32]>| {
        arena.begin();
        let place = arena.place(Tenant::of(words, 0), || Contents::Words(words[..].into())).unwrap().unwrap();
        assert_eq!(arena.array().unwrap().read(place.clone()), words[..]);
        place
    };
    let (first, second) = ([1, 2, 3].into(), [4; 5000].into());
    assert_eq!([place(&first), place(&second)], [0..3, 3..5003]);
    let before = gpu_traffic();
    assert_eq!(place(&first), 0..3);
    assert_eq!((gpu_traffic() - before).sent, 0);
    drop(first);
    assert_eq!(place(&[7, 8].into()), 0..2);
}

#[test]
#[ignore = "needs a graphics driver"]
fn wide_arithmetic_gives_the_bits_of_f64() {
    type Meaning = fn(f64, f64) -> f64;
    macro_rules! cases {
        ($($wgsl:literal => $meaning:expr,)*) => {
            [$((concat!(
                "let a = vec2u(pairs[4u * i], pairs[4u * i + 1u]); let b = vec2u(pairs[4u * i + 2u], pairs[4u * i + 3u]);",
                "let result = ", $wgsl, "; results[2u * i] = result.x; results[2u * i + 1u] = result.y;"
            ), $meaning as Meaning)),*]
        };
    }
    let cases = cases! {
        "wide_add(a, b)" => |a, b| a + b,
        "wide_subtract(a, b)" => |a, b| a - b,
        "wide_multiply(a, b)" => |a, b| a * b,
        "wide_divide(a, b)" => |a, b| a / b,
        "wide_floor(a)" => |a: f64, _| a.floor(),
        "wide_ceil(a)" => |a: f64, _| a.ceil(),
        "wide_trunc(a)" => |a: f64, _| a.trunc(),
        "wide_round(a)" => |a: f64, _| a.round(),
        "wide_unsigned(u32(wide_less(a, b)))" => |a, b| f64::from(a < b),
        "wide_unsigned(u32(wide_equal(a, b)))" => |a, b| f64::from(a == b),
        "wide_of(wide_narrow(a))" => |a, _| Some(a as f32).filter(|x| !x.is_subnormal()).map_or(0.0 * a, f64::from),
        "wide_signed(wide_wrap(a))" => |a: f64, _| if a.abs() < 2f64.powi(63) { (a as i64 as i32).into() } else { 0.0 },
    };
    let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
    let mut numbers =
        vec![0.0, 0.1, 0.3, 0.5, 0.49999999999999994, 1.0, 1.5, 2.5, 3.0, 1e100, f64::INFINITY, f64::NAN];
    numbers.extend(
        [24, 31, 32, 52, 53, 63]
            .into_iter()
            .flat_map(|power| [-1.0, -0.5, 0.0, 1.0].map(|off| 2f64.powi(power) + off)),
    );
    numbers.extend((0..100).map(|_| random.random_range(1.0..2.0) * 2f64.powi(random.random_range(-60..60))));
    numbers.extend((0..60).map(|_| f64::from(random.random::<u32>() >> random.random_range(0..32))));
    numbers.extend(numbers.clone().into_iter().map(|number| -number));
    let pairs = Vec::from_iter(numbers.iter().flat_map(|&a| numbers.iter().map(move |&b| [a, b])));

    let device = device();
    let (given, results) =
        (device.upload(bytemuck::cast_slice(&pairs)).unwrap(), device.array(2 * pairs.len()).unwrap());
    for (body, meaning) in cases {
        device
            .kernel(body)
            .library(WIDE_ARITHMETIC)
            .read("pairs", &given)
            .write("results", &results)
            .run(pairs.len())
            .unwrap();
        for (&[a, b], words) in pairs.iter().zip(results.read(0..results.len()).as_chunks::<2>().0) {
            let (ours, expected): (f64, f64) = (bytemuck::cast(*words), meaning(a, b));
            let agrees = ours.to_bits() == expected.to_bits() || (ours.is_nan() && expected.is_nan());
            assert!(agrees, "{a:e} and {b:e} give {ours:e}, not {expected:e}, in {body}");
        }
    }
}

/// It takes the process's device along, so it runs in a process of its own.
#[test]
#[ignore = "needs a graphics driver"]
fn a_lost_device_is_a_fault_from_which_a_restart_recovers() {
    const APART: &str = "ENNEAD_LOSE_THE_DEVICE";
    if std::env::var_os(APART).is_some() {
        lose_the_device();
    } else {
        let mut test = std::process::Command::new(std::env::current_exe().unwrap());
        let output = test.args(["--ignored", "a_lost_device_is_a_fault"]).env(APART, "1").output().unwrap();
        assert!(String::from_utf8_lossy(&output.stdout).contains("ok. 1 passed"), "{output:?}");
    }
}

fn lose_the_device() {
    let script = "fx.emitter { rate = 600, init = { lifetime = { 0.05, 9 }, shape.sphere { speed = 1 } } }";
    let options = crate::Options { gpu: Some(true), ..Default::default() };
    let mut effect = crate::Effect::load(crate::Source::text("main.lua", script), options).unwrap();
    let mut probe = crate::DrawProbe::new().unwrap();
    (0..5).try_for_each(|_| effect.step()).unwrap();
    super::adapters::open(None).unwrap().device.destroy();
    let fault = effect.step().unwrap_err().to_string();
    assert!(fault.contains("the graphics device failed"), "{fault}");
    probe.capture(&effect);
    assert!(probe.draw().unwrap_err().to_string().contains("the graphics device failed"));
    effect.restart().unwrap();
    effect.step().unwrap();
    assert!(effect.emitters().all(|emitter| emitter.is_on_gpu() && emitter.counts().alive == 10));
}
