//! `--osc` sets parameters and raises events, and nothing that arrives does more.

use std::net::UdpSocket;
use std::process::Command;

use crate::common::running::Running;
use crate::common::{Folder, Outcome};

const SCRIPT: &str = "local params = fx.params { size = 1, on = false, at = vec3(0, 0, 0), span = { range = { 0, 1 } }, tint = '#000' }
    fx.emitter { process = function(p)
      p.size, p.position, p.scale, p.color = params.size, params.at, vec3(params.span[1], params.span[2], params.on and 1 or 0), params.tint
    end }:emit(1, { lifetime = math.huge })
    fx.on('drum/kick', function(values) print('kick', #values, table.unpack(values)) end)
    fx.on('noise', function() end)
    fx.on('key', error)";

struct Listening {
    running: Running,
    port: String,
    folder: Folder,
}

impl Listening {
    fn start() -> Self {
        let folder = Folder::with_script(SCRIPT);
        let running = Running::start(
            &mut folder.command(&["sim", "main.lua", "--watch", "--every", "0.05", "--osc", "0"]),
        );
        let port =
            running.message("listening").strip_prefix("listening for OSC on 127.0.0.1:").unwrap().into();
        running.state(|_| true);
        Self { running, port, folder }
    }

    fn send(&self, packet: &[u8]) {
        UdpSocket::bind("127.0.0.1:0").unwrap().send_to(packet, format!("127.0.0.1:{}", self.port)).unwrap();
    }

    #[track_caller]
    fn sees(&self, attribute: &str, value: serde_json::Value) {
        self.running.state(|state| state["emitters"][0]["particles"][0][attribute] == value);
    }
}

#[test]
#[ignore = "needs oscsend"]
fn a_real_client_sets_parameters_and_raises_events() {
    let listening = Listening::start();
    let send = |line: &str| {
        Outcome::of(Command::new("oscsend").args(["127.0.0.1", &listening.port]).args(line.split(' ')))
            .success()
    };
    for (line, attribute, value) in [
        ("/size f 0.5", "size", serde_json::json!(0.5)),
        ("/size i 3", "size", serde_json::json!(3.0)),
        ("/at fdh 1 2 3", "position", serde_json::json!([1.0, 2.0, 3.0])),
        ("/span ff 2 4", "scale", serde_json::json!([2.0, 4.0, 0.0])),
        ("/on f 1", "scale", serde_json::json!([2.0, 4.0, 1.0])),
        ("/on F", "scale", serde_json::json!([2.0, 4.0, 0.0])),
        ("/tint s #0f0", "color", serde_json::json!([0.0, 1.0, 0.0])),
    ] {
        send(line);
        listening.sees(attribute, value);
    }
    send("/drum/kick ifsTcm 7 0.1 hard x 00903c7f");
    assert_eq!(listening.running.message("kick"), "kick\t9\t7\t0.1\thard\ttrue\tx\t0\t144\t60\t127");
    send("/drum/kick");
    assert_eq!(listening.running.message("kick"), "kick\t0");
}

#[test]
fn damaged_packets_wrong_values_and_a_flood_change_nothing_else() {
    let listening = Listening::start();
    listening.send(b"/size\0\0\0,s\0\0big\x1b\0\0\0\0");
    assert_eq!(
        listening.running.message("OSC"),
        "warning: from OSC: parameter 'size' takes a finite number, such as 1.5, not 'big '"
    );
    let bad: [&[u8]; 7] = [
        b"/size\0\0\0,f\0\0\x40",
        b"/size\0\0\0,f\0\0\x7f\x80\0\0",
        b"/size\0\0\0,s\0\0big\0",
        b"/key\0\0\0\0,\0\0\0",
        b"#bundle\0\0\0\0\0\0\0\0\x01\xff\xff\xff\xff",
        b"/noise\0\0,i\0\0\0\0\0\x01",
        b"",
    ];
    bad.iter().cycle().take(20_000).for_each(|packet| listening.send(packet));
    // The system may have dropped a packet while the flood lasted.
    listening.running.state(|state| {
        listening.send(b"#bundle\0\0\0\0\0\0\0\0\x01\0\0\0\x08/on\0,T\0\0");
        let particle = &state["emitters"][0]["particles"][0];
        assert_eq!(particle["size"], 1.0);
        particle["scale"][2] == 1.0
    });
    assert_eq!(listening.running.stderr.try_iter().collect::<Vec<_>>(), [""; 0]);
}

#[test]
fn a_port_that_cannot_be_had_is_named() {
    let (folder, taken) = (Folder::with_script(SCRIPT), UdpSocket::bind("127.0.0.1:0").unwrap());
    let address = taken.local_addr().unwrap().to_string();
    let failure = |flags: &[&str], status| {
        folder.run(&[&["sim", "main.lua", "--time", "1"], flags].concat()).failure(status)
    };
    assert!(
        failure(&["--watch", "--osc", &address], 1).contains(&format!("cannot listen for OSC on {address}"))
    );
    assert!(failure(&["--watch", "--osc", "70000"], 2).contains("a port up to 65535"));
    assert!(failure(&["--osc", "0"], 2).contains("needs --watch"));
}

#[test]
fn a_stream_for_a_slow_parameter_holds_up_no_other_and_outlives_its_removal() {
    let slow = format!("{SCRIPT} local _ = fx.params {{ slow = 0 }}.slow for _ = 1, 1e7 do end");
    let (listening, mut number) = (Listening::start(), 0_u32);
    for script in [&slow, SCRIPT, &slow] {
        listening.folder.write("main.lua", script);
        let until = number + 20;
        listening.running.state(|state| {
            number += 1;
            for address in [b"/slow\0\0\0,i\0\0", b"/size\0\0\0,i\0\0"] {
                listening.send(&[&address[..], &number.to_be_bytes()].concat());
            }
            crate::common::number(&state["emitters"][0]["particles"][0]["size"]) > until.into()
        });
    }
}
