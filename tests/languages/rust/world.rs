//! The world of ../cpp/world.cpp.

use retick::Shared;
use serde::Serialize;
use std::cell::RefCell;
use std::collections::{BTreeMap, HashMap, HashSet};
use std::rc::Rc;

#[derive(Serialize)]
enum Job {
    Idle,
    Hauling,
}

#[derive(Serialize)]
struct Point {
    x: f32,
    y: f64,
}

#[derive(Serialize)]
struct Unit {
    #[serde(serialize_with = "retick::key")]
    id: u16,
    doing: Job,
    path: Vec<Point>,
    bag: HashMap<&'static str, i32>,
    aim: Option<f32>,
    #[serde(serialize_with = "retick::cosmetic")]
    glow: f32,
}

#[derive(Serialize)]
#[serde(rename_all = "lowercase")]
enum Order {
    Say { text: String },
}

#[derive(Serialize)]
struct Room {
    lit: bool,
    door: Option<Shared<RefCell<Room>>>,
}

#[derive(Serialize)]
struct World {
    tick: i64,
    units: Vec<Unit>,
    names: BTreeMap<u8, &'static str>,
    signs: HashMap<i64, bool>,
    tags: HashSet<&'static str>,
    order: Order,
    rooms: Vec<Shared<RefCell<Room>>>,
}

fn main() {
    let room = |lit| Shared(Rc::new(RefCell::new(Room { lit, door: None })));
    let mut world = World {
        tick: -(1 << 40),
        units: vec![
            Unit {
                id: 9,
                doing: Job::Idle,
                path: vec![],
                bag: [].into(),
                aim: Some(0.5),
                glow: 3.0,
            },
            Unit {
                id: 5,
                doing: Job::Hauling,
                path: vec![Point { x: 1.5, y: 0.1 }, Point { x: -2.0, y: 3.0 }],
                bag: [("rope", 1), ("tin cup", 2)].into(),
                aim: None,
                glow: 4.0,
            },
        ],
        names: [(1, "één"), (2, "")].into(),
        signs: [(40, true), (-7, false)].into(),
        tags: ["north", "cold"].into(),
        order: Order::Say {
            text: "hold".into(),
        },
        rooms: vec![room(true), room(false)],
    };
    world.rooms[0].borrow_mut().door = Some(world.rooms[1].clone());
    world.rooms[1].borrow_mut().door = Some(world.rooms[0].clone());
    let recorder = retick::Recorder::open(retick::Options::new("world"));
    for frame in (0..5).take_while(|&frame| recorder.begin(frame)) {
        world.tick += 1;
        if frame == 3 && std::env::var_os("BUG").is_some() {
            world.units[1].bag.insert("rope", 3);
        }
        recorder.state("world", &world);
        recorder.end();
    }
}
