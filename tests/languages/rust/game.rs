//! Inputs, snapshots, phases and faults. BUG names what goes wrong in frame 2.

use serde::{Deserialize, Serialize, Serializer};
use std::collections::{HashMap, HashSet};

#[derive(Clone, Default, Deserialize, Serialize)]
enum Order {
    #[default]
    Wait,
    Move(i8, f32),
    Say {
        text: String,
    },
    Pay(Option<Option<u128>>),
}

#[derive(Default, Deserialize, Serialize)]
struct Looks {
    #[serde(serialize_with = "retick::cosmetic")]
    process: u32,
}

#[derive(Default, Deserialize, Serialize)]
struct Unit {
    #[serde(serialize_with = "retick::key")]
    id: i32,
    #[serde(serialize_with = "fragile")]
    hp: i32,
    #[serde(flatten)]
    looks: Looks,
}

#[derive(Default, Deserialize, Serialize)]
struct World {
    seed: u64,
    units: Vec<Unit>,
    history: Vec<Order>,
    visited: HashSet<(i64, char)>,
    waves: Box<[HashSet<u8>]>,
    grid: HashMap<(u8, u8), ()>,
    chain: Option<Box<World>>,
}

fn fragile<S: Serializer>(hp: &i32, to: S) -> Result<S::Ok, S::Error> {
    assert!(*hp >= 0, "hp is negative");
    hp.serialize(to)
}

fn poll(frame: i64) -> Vec<Order> {
    match frame {
        1 => vec![
            Order::Move(-1, 0.1),
            Order::Say {
                text: "hold".into(),
            },
        ],
        4 => vec![
            Order::Wait,
            Order::Pay(Some(None)),
            Order::Pay(Some(Some(u128::MAX))),
        ],
        _ => vec![],
    }
}

fn main() {
    let bug = std::env::var("BUG").unwrap_or_default();
    let recorder = retick::Tracker::with_snapshots(retick::Options::new("game"), "world");
    let mut world = World {
        seed: if recorder.replaying() {
            0
        } else {
            u64::MAX - 1
        },
        waves: vec![HashSet::new(); 2].into(),
        ..World::default()
    };
    let mut frame = 0;
    recorder.input("seed", &mut world.seed);
    while frame < 6 && recorder.begin(&mut frame, &mut world) {
        let mut orders = poll(if recorder.replaying() { -1 } else { frame });
        recorder.inputs("orders", &mut orders);
        world.history.extend(orders);
        recorder.phase("spawn", &world);
        world.units.push(Unit {
            id: 10 - frame as i32,
            hp: 5,
            looks: Looks {
                process: std::process::id(),
            },
        });
        world.visited.insert((frame, 'é'));
        world.grid.insert((frame as u8, 1), ());
        recorder.trace("draw", frame);
        recorder.phase("fight", &world);
        match bug.as_str() {
            _ if frame != 2 => {}
            "hp" => world.units[1].hp -= 1,
            "panic" => world.units[1].hp = -1,
            "duplicate" => world.units[1].id = 10,
            "deep" => (0..600).for_each(|_| {
                world.chain = Some(Box::new(World {
                    chain: world.chain.take(),
                    ..World::default()
                }))
            }),
            _ => {}
        }
        recorder.end(&world);
        frame += 1;
    }
    if std::env::var("REPORT").is_ok() {
        let mut report = retick::Report::new("open.zip");
        report.files.push("settings.ini".into());
        println!("{:?}", report.write(Some(&recorder)).unwrap().unwrap());
        report.path = Some("missing.rtk".into());
        println!("{}", report.write(None).unwrap_err());
    }
    println!("ran {frame} frames");
}
