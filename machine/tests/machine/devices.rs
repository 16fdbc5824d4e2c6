//! The keyboard, the joystick, the sound chip and the paging port.

use xeo3_machine::{AyWrite, Error, Joystick, Key, Machine, Model};

use crate::support::{read_port, write_port};

#[test]
fn each_key_clears_its_own_bit() {
    let half_rows = [
        (0xFEFE, "caps z x c v"),
        (0xFDFE, "A S D F G"),
        (0xFBFE, "q w e r t"),
        (0xF7FE, "1 2 3 4 5"),
        (0xEFFE, "0 9 8 7 6"),
        (0xDFFE, "p o i u y"),
        (0xBFFE, "Enter l k j h"),
        (0x7FFE, "space symbol m n b"),
    ];
    let mut machine = Machine::new(Model::Spectrum128);
    for (port, names) in half_rows {
        for (bit, name) in names.split(' ').enumerate() {
            machine.hold_keys(&[name.parse().unwrap()]);
            assert_eq!(read_port(&mut machine, port), 0xBF ^ 1 << bit, "{name}");
            assert_eq!(read_port(&mut machine, port ^ 0xFF00), 0xBF, "{name}");
        }
    }
}

#[test]
fn half_rows_read_together_combine() {
    let mut machine = Machine::new(Model::Spectrum128);
    for key in [Key::Q, Key::O, Key::M] {
        machine.press(key);
    }
    machine.release(Key::O);
    assert_eq!(read_port(&mut machine, 0x00FE) & 0x1F, 0b11010);
}

#[test]
fn unknown_names_are_errors() {
    assert_eq!("f1".parse::<Key>(), Err(Error::UnknownKey("f1".into())));
    assert_eq!("48".parse::<Model>(), Err(Error::UnknownModel("48".into())));
    assert_eq!("Plus3".parse(), Ok(Model::Plus3));
}

#[test]
fn kempston_port_floats_without_an_interface() {
    let mut machine = Machine::new(Model::Spectrum128);
    assert_eq!(read_port(&mut machine, 0x001F), 0xFF);
    machine.poke(0x4000, 0x5A);
    machine.set_frame_t(14_364 - 11);
    assert_eq!(read_port(&mut machine, 0x001F), 0x5A);
    machine.set_kempston(Some(Joystick { left: true, fire: true, ..Joystick::default() }));
    assert_eq!(read_port(&mut machine, 0x001F), 0b10010);
}

#[test]
fn sound_chip_stores_and_logs_its_registers() {
    let mut machine = Machine::new(Model::Pentagon);
    machine.log_ay_writes();
    for register in [16, 1] {
        write_port(&mut machine, 0xFFFD, register);
        write_port(&mut machine, 0xBFFD, 0xAB);
    }
    assert_eq!(read_port(&mut machine, 0xFFFD), 0x0B);
    assert_eq!(machine.ay_registers()[..2], [0, 0x0B]);
    let write = AyWrite { frame: 0, t: 3 * 12 + 9, register: 1, value: 0xAB };
    assert_eq!(machine.take_ay_writes(), [write]);
    assert_eq!(machine.take_ay_writes(), []);
}

#[test]
fn only_the_plus3_needs_a14_to_page() {
    for (model, paging) in Model::ALL_50_HZ.into_iter().zip([4, 3, 4]) {
        let mut machine = Machine::new(model);
        write_port(&mut machine, 0x7FFD, 3);
        write_port(&mut machine, 0x3FFD, 4);
        assert_eq!(machine.paging(), paging, "{model}");
    }
}

#[test]
fn reading_the_paging_port_corrupts_only_the_128() {
    for (model, paging) in Model::ALL_50_HZ.into_iter().zip([0xFF, 0, 0]) {
        let mut machine = Machine::new(model);
        read_port(&mut machine, 0x7FFD);
        assert_eq!(machine.paging(), paging, "{model}");
    }
}
