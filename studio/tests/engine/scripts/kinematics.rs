//! Random scripts on the Z80, against exact kinematics written from `docs/scripts.md`.

use std::f64::consts::TAU;
use std::fmt::Write;

use fastrand::Rng;
use xeo3_engine::gameplay::actor::{ACTORS, Actor, Axis};
use xeo3_format::limits::MAX_WAVES;
use xeo3_format::opcodes::PATH_STACK_SIZE;
use xeo3_studio::session::ActorView;
use xeo3_testing::driver::GameDriver;

use super::create_sources;

type Vector = [f64; 2];

const START: Vector = [120.0, 88.0];
const SHIP: [i32; 2] = [40, 40];
const FRAME_COUNT: usize = 500;
const COMMAND_TOLERANCE: f64 = 1.0;
const COASTING_TOLERANCE: f64 = 2.0;

#[derive(Clone)]
enum Command {
    Move(Vector, usize),
    Accelerate(Vector, usize),
    Circle {
        radius: f64,
        turns: f64,
        sign: f64,
        speed: Option<f64>,
        heading: Option<f64>,
    },
    Curve(Vec<Vector>, f64),
    Home(f64, usize),
    Mirror(usize),
    /// A line that neither moves the actor nor takes time.
    Instant(&'static str),
    Play,
    Repeat(Option<usize>, Vec<Command>),
    Call(Vec<Command>),
    /// A condition, its value, and the two branches.
    If(&'static str, bool, [Vec<Command>; 2]),
    Goto(Vec<Command>),
    /// A `when` whose hit count has been reached.
    When(Vec<Command>),
    /// `become` an enemy with this death path, and `die`.
    Die(Vec<Command>),
}

struct Generator {
    rng: Rng,
    paths: String,
    enemies: String,
    path_count: usize,
}

impl Generator {
    fn generate_real(&mut self, min: f64, max: f64) -> f64 {
        let scale = self.rng.choice([4.0, 100.0]).unwrap();
        f64::from(self.rng.i32((min * scale).ceil() as i32..=(max * scale) as i32)) / scale
    }

    fn generate_vector(&mut self, max: f64) -> Vector {
        [(); 2].map(|()| self.generate_real(-max, max))
    }

    fn generate_move(&mut self) -> Command {
        let frames = if self.rng.u8(..30) == 0 { 140 } else { self.rng.usize(1..12) };
        Command::Move(self.generate_vector(if frames > 100 { 0.4 } else { 2.0 }), frames)
    }

    /// Generates commands that use at most `stack_size` bytes, and end at a known velocity.
    fn generate_body(&mut self, stack_size: usize, depth: usize) -> Vec<Command> {
        let mut body = Vec::new();
        for _ in 0..self.rng.usize(1..4) {
            let command = match self.rng.u8(..if depth < 3 { 15 } else { 10 }) {
                0 | 1 => {
                    let acceleration = self.generate_vector(1.0).map(|it| it / 20.0);
                    Command::Accelerate(acceleration, self.rng.usize(1..16))
                }
                2 | 3 => Command::Circle {
                    radius: self.generate_real(4.0, 20.0),
                    turns: self.rng.choice([0.125, 0.25, 0.3, 0.5, 1.0]).unwrap(),
                    sign: self.rng.choice([-1.0, 1.0]).unwrap(),
                    speed: self.rng.bool().then(|| self.generate_real(1.0, 3.0)),
                    heading: self.rng.bool().then(|| self.generate_real(-180.0, 180.0)),
                },
                4 => {
                    let points =
                        (0..self.rng.usize(1..4)).map(|_| self.generate_vector(25.0)).collect();
                    Command::Curve(points, self.generate_real(1.0, 3.0))
                }
                5 => Command::Mirror(self.rng.usize(..2)),
                6 => {
                    let lines = [
                        "face aimed",
                        "turn 40",
                        "fire up, speed 4",
                        "show dart",
                        "sound hit",
                        "armour off",
                        "text \"hi\"",
                        "flash border red",
                        "spawn ghost on leave",
                        "child ghost on leave",
                        "become probe",
                    ];
                    Command::Instant(self.rng.choice(lines).unwrap())
                }
                7 if self.rng.bool() => Command::Play,
                7 if stack_size >= 1 => {
                    body.push(Command::Home(
                        f64::from(self.rng.u8(2..9)) / 4.0,
                        self.rng.usize(1..20),
                    ));
                    self.generate_move()
                }
                10 | 11 if stack_size >= 1 => Command::Repeat(
                    Some(self.rng.usize(1..4)),
                    self.generate_body(stack_size - 1, depth + 1),
                ),
                12 | 13 if stack_size >= 2 => {
                    Command::Call(self.generate_body(stack_size - 2, depth + 1))
                }
                14 => {
                    let conditions = [("hits 9", true), ("not hits 9", false), ("hits 2", false)];
                    let (condition, value) = self.rng.choice(conditions).unwrap();
                    let branches = [(); 2].map(|()| self.generate_body(stack_size, depth + 1));
                    body.push(Command::If(condition, value, branches));
                    self.generate_move()
                }
                _ => self.generate_move(),
            };
            body.push(command);
        }
        body
    }

    fn generate_path(&mut self, depth: usize) -> Vec<Command> {
        let mut body = self.generate_body(PATH_STACK_SIZE, 0);
        match self.rng.u8(..if depth < 2 { 7 } else { 3 }) {
            0 => {
                let pass = [self.generate_body(PATH_STACK_SIZE, 2), vec![self.generate_move()]];
                body.push(Command::Repeat(None, pass.concat()));
            }
            3 => body.push(Command::Goto(self.generate_path(depth + 1))),
            4 => body.push(Command::When(
                [vec![self.generate_move()], self.generate_path(depth + 1)].concat(),
            )),
            5 => body.push(Command::Die(self.generate_path(2))),
            6 => body.push(Command::Home(2.0, 9)),
            _ => {}
        }
        body
    }

    /// Adds a path to `paths`, and returns its name.
    fn define_path(&mut self, body: &[Command]) -> String {
        let text = self.format_body(body);
        self.path_count += 1;
        writeln!(self.paths, "path p{}\n{text}", self.path_count).unwrap();
        format!("p{}", self.path_count)
    }

    fn format_body(&mut self, body: &[Command]) -> String {
        body.iter().map(|command| self.format_command(command) + "\n").collect()
    }

    fn format_command(&mut self, command: &Command) -> String {
        let format_option =
            |key, value: &Option<f64>| value.map_or_default(|it| format!("{key} {it}"));
        match command {
            Command::Move([x, y], frames) => format!("move {x}, {y} for {frames}"),
            Command::Accelerate([x, y], frames) => format!("accelerate {x}, {y} for {frames}"),
            Command::Circle { radius, turns, sign, speed, heading } => format!(
                "circle radius {radius} turns {turns} {}clockwise {} {}",
                if *sign < 0.0 { "anti" } else { "" },
                format_option("speed", speed),
                format_option("heading", heading),
            ),
            Command::Curve(points, speed) => {
                let points: String = points.iter().map(|[x, y]| format!("{x}, {y} ")).collect();
                format!("curve through {points}speed {speed}")
            }
            Command::Home(speed, frames) => format!("home speed {speed} for {frames}"),
            Command::Mirror(axis) => format!("mirror {}", ["x", "y"][*axis]),
            Command::Instant(line) => (*line).into(),
            Command::Play => "play probe".into(),
            Command::Repeat(count, body) => {
                format!(
                    "repeat {}\n{}end",
                    count.map_or_default(|it| it.to_string()),
                    self.format_body(body)
                )
            }
            Command::Call(body) => format!("call {}", self.define_path(body)),
            Command::If(condition, _, [first, second]) => {
                format!(
                    "if {condition}\n{}else\n{}end",
                    self.format_body(first),
                    self.format_body(second)
                )
            }
            Command::Goto(body) => format!("goto {}", self.define_path(body)),
            Command::When(body) => format!("when hits 9 goto {}\nwait 99", self.define_path(body)),
            Command::Die(body) => {
                let name = self
                    .define_path(&[vec![Command::Instant("become probe")], body.clone()].concat());
                writeln!(self.enemies, "dies_{name} = {{ death = '{name}' }}").unwrap();
                format!("become dies_{name}\ndie")
            }
        }
    }
}

/// What the model does in one frame.
#[derive(Clone, Copy)]
enum Step {
    Displace(Vector),
    /// A step of this length, in a direction that depends on the ship.
    Home(f64),
}

/// The state of an actor, in the screen's coordinates.
struct Model {
    steps: Vec<Step>,
    /// `None` after homing.
    velocity: Option<Vector>,
    signs: Vector,
}

fn add(first: Vector, second: Vector, scale: f64) -> Vector {
    [0, 1].map(|axis| first[axis] + second[axis] * scale)
}

fn get_length([x, y]: Vector) -> f64 {
    x.hypot(y)
}

impl Model {
    fn mirror(&self, vector: Vector) -> Vector {
        [0, 1].map(|axis| vector[axis] * self.signs[axis])
    }

    /// Moves through `offsets` from the current position, which like `exit_velocity` are unmirrored.
    fn follow(&mut self, offsets: impl Iterator<Item = Vector>, exit_velocity: Vector) {
        let mut previous = [0.0; 2];
        for offset in offsets {
            self.steps.push(Step::Displace(self.mirror(add(offset, previous, -1.0))));
            previous = offset;
        }
        self.velocity = Some(self.mirror(exit_velocity));
    }

    fn run_body(&mut self, body: &[Command]) {
        body.iter().for_each(|command| self.run_command(command));
    }

    fn run_command(&mut self, command: &Command) {
        match *command {
            Command::Move(velocity, frames) => {
                self.follow(
                    (1..=frames).map(|time| add([0.0; 2], velocity, time as f64)),
                    velocity,
                );
            }
            Command::Accelerate(acceleration, frames) => {
                for _ in 0..frames {
                    let velocity = add(self.velocity.unwrap(), self.mirror(acceleration), 1.0);
                    self.velocity = Some(velocity);
                    self.steps.push(Step::Displace(velocity));
                }
            }
            Command::Circle { radius, turns, sign, speed, heading } => {
                let velocity = self.velocity.filter(|it| get_length(*it) >= 0.1);
                let [x, y] = velocity.map_or([-1.0, 0.0], |it| self.mirror(it));
                let (speed, heading) =
                    (speed.unwrap_or(x.hypot(y)), heading.map_or(y.atan2(x), f64::to_radians));
                let frames = (TAU * radius * turns / speed).round().max(1.0);
                let get_heading = |time: f64| heading + sign * TAU * turns * time / frames;
                // The integral of the unit tangent, times the radius.
                let get_offset = |angle: f64| {
                    [angle.sin() - heading.sin(), heading.cos() - angle.cos()]
                        .map(|it| it * sign * radius)
                };
                let end = get_heading(frames);
                let offsets = (1..=frames as u32).map(|time| get_offset(get_heading(time.into())));
                self.follow(offsets, [speed * end.cos(), speed * end.sin()]);
            }
            Command::Curve(ref points, speed) => self.run_curve(points, speed),
            Command::Home(speed, frames) => {
                self.steps.extend([Step::Home(speed)].repeat(frames));
                self.velocity = None;
            }
            Command::Mirror(axis) => self.signs[axis] *= -1.0,
            Command::Instant(_) => {}
            Command::Play => self.run_command(&Command::Move([0.0; 2], 3)),
            Command::Repeat(Some(count), ref body) => (0..count).for_each(|_| self.run_body(body)),
            Command::Repeat(None, ref body) => {
                while self.steps.len() < FRAME_COUNT {
                    self.run_body(body);
                }
            }
            Command::Call(ref body) | Command::Goto(ref body) | Command::When(ref body) => {
                self.run_body(body)
            }
            Command::If(_, value, ref branches) => self.run_body(&branches[usize::from(!value)]),
            Command::Die(ref body) => {
                // The death path starts in the next frame.
                self.run_command(&Command::Move([0.0; 2], 1));
                self.run_body(body);
            }
        }
    }

    /// Evaluates the spline in Bézier form, and walks along a fine polyline.
    fn run_curve(&mut self, points: &[Vector], speed: f64) {
        let knots = [&[[0.0; 2]], points].concat();
        let get_tangent = |index: usize| match index {
            0 => add(knots[1], knots[0], -1.0),
            _ if index == points.len() => add(knots[index], knots[index - 1], -1.0),
            _ => add(knots[index + 1], knots[index - 1], -1.0).map(|it| it / 2.0),
        };
        let mut polyline = vec![(0.0, knots[0])];
        for index in 0..points.len() {
            let (from, to) = (knots[index], knots[index + 1]);
            let controls = [
                from,
                add(from, get_tangent(index), 1.0 / 3.0),
                add(to, get_tangent(index + 1), -1.0 / 3.0),
                to,
            ];
            for t in (1..=2000).map(|sample| f64::from(sample) / 2000.0) {
                let u = 1.0 - t;
                let weights = [u * u * u, 3.0 * u * u * t, 3.0 * u * t * t, t * t * t];
                let point = controls
                    .iter()
                    .zip(weights)
                    .fold([0.0; 2], |sum, (it, weight)| add(sum, *it, weight));
                let (distance, previous) = polyline[polyline.len() - 1];
                polyline.push((distance + get_length(add(point, previous, -1.0)), point));
            }
        }
        let length = polyline[polyline.len() - 1].0;
        let frames = (length / speed).round().max(1.0);
        let offsets = (1..=frames as u32).map(|time| {
            let index = polyline.partition_point(|it| it.0 < length * f64::from(time) / frames);
            polyline[index.min(polyline.len() - 1)].1
        });
        let tangent = get_tangent(points.len());
        self.follow(offsets, add([0.0; 2], tangent, speed / get_length(tangent)));
    }
}

/// The position of `actor` with its fraction, where a whole number is the centre of a pixel.
fn read_exact_position(driver: &GameDriver, actor: &ActorView) -> Vector {
    let record = &driver.read_bytes(ACTORS)[actor.slot * Actor::SIZE..];
    [(actor.x, Actor::x), (actor.y, Actor::y)].map(|(pixel, axis)| {
        f64::from(pixel) + f64::from(record[axis + Axis::fraction]) / 256.0 - 0.5
    })
}

/// Compares the `positions` of an actor with its model. Returns the count of frames, and of those in
/// which it coasted.
fn compare(model: &Model, positions: &[Vector]) -> Result<[usize; 2], String> {
    let (mut expected, mut previous, mut homing_velocity) = (START, START, [0.0; 2]);
    for (frame, &actual) in positions.iter().enumerate() {
        let (step, tolerance) = match model.steps.get(frame) {
            Some(&Step::Displace(step)) => (step, COMMAND_TOLERANCE),
            Some(&Step::Home(speed)) => {
                homing_velocity = add(actual, previous, -1.0);
                if (get_length(homing_velocity) / speed - 1.0).abs() > 0.015 {
                    return Err(format!(
                        "frame {frame}: homes at {homing_velocity:?}, expected speed {speed}"
                    ));
                }
                (homing_velocity, COMMAND_TOLERANCE)
            }
            None => (model.velocity.unwrap_or(homing_velocity), COASTING_TOLERANCE),
        };
        (expected, previous) = (add(expected, step, 1.0), actual);
        let pixel = actual.map(|it| (it + 0.5).floor());
        if add(pixel, expected, -1.0).iter().any(|error| error.abs() > tolerance) {
            return Err(format!("frame {frame}: expected {expected:?}, actual {actual:?}"));
        }
    }
    let is_at_edge = !(0.0..240.0).contains(&expected[0]) || !(-32.0..208.0).contains(&expected[1]);
    if positions.len() < FRAME_COUNT && !is_at_edge {
        return Err(format!("removed in frame {} at {expected:?}", positions.len()));
    }
    Ok([positions.len(), positions.len().saturating_sub(model.steps.len())])
}

#[test]
fn random_scripts_match_exact_kinematics() {
    const OPTIONS: [(&str, Vector); 4] = [
        ("", [1.0, 1.0]),
        ("mirrored", [1.0, -1.0]),
        ("behind", [-1.0, 1.0]),
        ("behind mirrored", [-1.0, -1.0]),
    ];
    let seed_count = std::env::var("XEO3_SEEDS").map_or(12, |count| count.parse().unwrap());
    let (mut frame_count, mut coasting_count) = (0, 0);
    for seed in 0..seed_count {
        let mut generator = Generator {
            rng: Rng::with_seed(seed),
            paths: "path leave\nvanish\n".into(),
            enemies: "probe = { hits = 5, frame_time = 3 }\n".into(),
            path_count: 0,
        };
        let (mut waves, mut cases) = (String::new(), Vec::new());
        while cases.len() < MAX_WAVES - 2 {
            let (path, (options, signs)) =
                (generator.generate_path(0), OPTIONS[cases.len() % OPTIONS.len()]);
            let name = generator.define_path(&path);
            writeln!(waves, "wave 1 probe on {name}, x {}, y {} {options}", START[0], START[1])
                .unwrap();
            let mut model = Model { steps: Vec::new(), velocity: Some([0.0; 2]), signs };
            model.run_body(&path);
            cases.push((name, model, Vec::new()));
        }
        let script = waves + &generator.paths;
        let built = create_sources(&script, &generator.enemies).invincible().build();
        let mut driver = GameDriver::new(&built);
        for frame in 0..FRAME_COUNT {
            for actor in driver.actors() {
                // Once an actor has been removed, a spawned one may use its slot.
                if let Some((_, _, positions)) = cases.get_mut(actor.slot - 1)
                    && positions.len() == frame
                {
                    positions.push(read_exact_position(&driver, &actor));
                }
            }
            driver.move_ship(SHIP[0], SHIP[1]);
            driver.step_frame(&[]);
        }
        for (name, model, positions) in cases {
            let [frames, coasting] = compare(&model, &positions)
                .unwrap_or_else(|error| panic!("seed {seed}, path {name}, {error}\n{script}"));
            (frame_count, coasting_count) = (frame_count + frames, coasting_count + coasting);
        }
    }
    assert!(
        coasting_count * 10 > frame_count && coasting_count * 10 < frame_count * 8,
        "{coasting_count} of {frame_count}"
    );
}
