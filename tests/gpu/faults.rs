//! Errors and limits.

use ennead::Effect;

use crate::harness::*;

/// The body is on line 4.
fn script(body: &str) -> String {
    format!(
        "local kids = fx.emitter {{ name = 'kids', init = {{ lifetime = 9 }} }}
         fx.emitter {{ name = 'e', rate = 6000, init = {{ lifetime = 9 }}, process = function(p)
           if p.id % 50 == 0 then kids:emit(1, {{ size = p.id }}) end
           if p.id == 250 and p.age > 0.03 then {body} end
         end }}"
    )
}

#[test]
#[ignore = "needs a graphics driver"]
fn an_error_has_the_interpreters_words_and_the_next_save_goes_on() {
    for body in ["error('no ' .. p.id)", "p.size = ({ 1 })[p.id] + 1"] {
        let [cpu, gpu] = [false, true].map(|gpu| {
            let mut effect = Effect::load(source(&script(body)), options(gpu)).unwrap();
            let fault = (0..10).try_for_each(|_| effect.step()).unwrap_err().to_string();
            effect.reload_from(source(&script(""))).unwrap();
            take_steps(&mut effect, 3);
            assert!(effect.emitters().all(|own| own.is_on_gpu() == gpu));
            (fault, State::of(&effect))
        });
        assert!(gpu.0.starts_with("main.lua:4:") && gpu.0 == cpu.0, "{}", gpu.0);
        gpu.1.assert_near(&cpu.1);
    }
}

#[test]
#[ignore = "needs a graphics driver"]
fn an_endless_loop_ends_at_the_time_limit_with_its_line() {
    let mut options = options(true);
    options.limits.seconds = 3.0;
    let mut effect = Effect::load(source(&script("while p.size > 0 do p.alpha += 1 end")), options).unwrap();
    let fault = (0..10).try_for_each(|_| effect.step()).unwrap_err().to_string();
    assert!(fault.starts_with("main.lua:4:") && fault.contains("time limit"), "{fault}");
    effect.reload_from(source(&script(""))).unwrap();
    take_steps(&mut effect, 1);
    assert_all_on_gpu(&effect);
}

#[test]
#[ignore = "needs a graphics driver"]
fn a_pool_that_cannot_fit_is_refused_before_it_is_filled() {
    let burst = |count: usize| {
        source(&format!(
            "fx.emitter {{ bursts = {{ {{ count = {count} }} }}, init = {{ shape.sphere {{ speed = 1 }} }} }}"
        ))
    };
    for (count, data_mib, words) in [(5_000_000, 64, "--max-data"), (1_000_000_000, 1 << 20, "too large for")]
    {
        let mut options = options(true);
        (options.limits.particles, options.limits.data_mib) = (count, data_mib);
        let (mut effect, before) = (Effect::load(burst(count), options).unwrap(), ennead::gpu_traffic());
        let fault = effect.step().unwrap_err().to_string();
        assert!(fault.contains(words) && fault.contains("main.lua"), "{fault}");
        assert!((ennead::gpu_traffic() - before).touched < 4 * count as u64);
        effect.reload_from(burst(100)).unwrap();
        take_steps(&mut effect, 1);
        assert_eq!(effect.emitters().next().unwrap().counts().alive, 100);
    }
}
