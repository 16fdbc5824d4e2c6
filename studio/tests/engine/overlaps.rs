//! Costs the engine's way of finding overlaps, a look at the attributes, against the other way:
//! a list that insertion keeps in order of height.

use xeo3_codegen::prelude::*;
use xeo3_engine::render::sprites::draw::probe_cells;
use xeo3_format::screen::SPRITE_SIZE;
use xeo3_machine::{Machine, Model};

use crate::scenes::{find_overlapping, record_enemies};

const RET_T: u32 = 10;
/// Below every sprite and out of reach of them all, so that a sweep needs no count.
const LAST_Y: u8 = 255;

z80! {
    struct Point { y: u8, x: u8, overlaps: bool }
    /// Number zero is the sentinel at the top, and the last one that at the bottom.
    #[align(256)] #[by_field(256)] static POINTS: [Point; 32];
    #[align(256)] static ORDER: [u8; 32];

    /// Sorts `b` sprites and flags those that overlap.
    #[takes(b)] #[clobbers(all)]
    fn generate_list_search {
        push bc;
        ld hl, ORDER;
        ld d, high(POINTS.y);
        ld c, 0;
    sort:
        inc l;
        ld e, (hl);
        ld a, (de);
        cp c;
        jr c, insert;
        ld c, a;
        djnz sort;
        jr sorted;
    insert:
        push hl;
        push bc;
        ld c, a;
        ld b, e;
    higher:
        dec l;
        ld e, (hl);
        inc l;
        ld a, (de);
        cp c;
        jr c, placed;
        ld (hl), e;
        dec l;
        jr higher;
    placed:
        ld (hl), b;
        pop bc;
        pop hl;
        djnz sort;
    sorted:
        pop af;
        ld ixl, a;
        ld l, 0;
    sprite:
        inc l;
        ld e, (hl);
        ld a, (de);
        add a, SPRITE_SIZE - 1;
        ld c, a;
        inc d;
        ld a, (de);
        sub SPRITE_SIZE - 1;
        ld b, a;
        dec d;
        push hl;
    neighbour:
        inc l;
        ld e, (hl);
        ld a, (de);
        dec a;
        cp c;
        jr nc, swept;
        inc d;
        ld a, (de);
        dec d;
        sub b;
        cp 2 * SPRITE_SIZE - 1;
        jr nc, neighbour;
        ld d, high(POINTS.overlaps);
        ld a, 1;
        ld (de), a;
        ex (sp), hl;
        ld e, (hl);
        ex (sp), hl;
        ld (de), a;
        ld d, high(POINTS.y);
        jr neighbour;
    swept:
        pop hl;
        dec ixl;
        jr nz, sprite;
        ret;
    }

    #[takes(hl)] #[clobbers(a, bc, hl)]
    fn generate_grid_search {
        probe_cells(3);
        ret;
    }
}

#[test]
fn attribute_grid_is_cheaper_than_sorted_list() {
    let image =
        Linker::new(generate_list_search).keep(generate_grid_search).unchecked().link().unwrap();
    let mut machine = Machine::from_sna(Model::Pentagon, &image.sna()).unwrap();
    machine.edit_registers(|registers| registers.sp = 0xC000);
    let (frames, mut list_t) = (record_enemies("swarm"), 0);
    let count = frames[0].len() as u8;
    machine.poke_bytes(image.address(ORDER), &(0..=count + 1).collect::<Vec<_>>());
    machine.poke(image.address(POINTS.y + (count + 1)), LAST_Y);
    for enemies in &frames {
        for (number, enemy) in (1..).zip(enemies) {
            for (field, value) in [(POINTS.y, enemy.y), (POINTS.x, enemy.x), (POINTS.overlaps, 0)] {
                machine.poke(image.address(field) + number, value as u8);
            }
        }
        machine.edit_registers(|registers| registers.set_b(count));
        list_t += machine.call(image.address(generate_list_search)).unwrap() - RET_T;
        let flags = machine.peek_bytes(image.address(POINTS.overlaps + 1), count.into());
        assert_eq!(
            flags.iter().map(|&flag| flag == 1).collect::<Vec<_>>(),
            find_overlapping(enemies)
        );
    }
    let list_t = list_t / (frames.len() as u32 * u32::from(count));
    let grid_t = machine.call(image.address(generate_grid_search)).unwrap() - RET_T;
    println!("for each sprite: list {list_t} T, grid {grid_t} T");
    assert_eq!(grid_t, 65);
    assert!(list_t > 3 * grid_t);
}
