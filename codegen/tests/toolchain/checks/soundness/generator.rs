//! Generates random routine bodies, right and wrong.
//!
//! They never break what the checks trust: a `#[loops]` or `#[pages]` that constants cannot verify
//! is true by construction, and pointers stay in `BUFFER`.

use super::oracle::{BUFFER, get_banked_byte};
use crate::support::create_instruction;
use fastrand::Rng;
use std::sync::LazyLock;
use xeo3_codegen::isa::{Field, Form, Keyword, Mnemonic};
use xeo3_codegen::prelude::*;

pub const BANKS: [u8; 3] = [0, 1, 3];

z80! {
    #[takes(a)] #[clobbers(a, bc)]
    fn select_bank { and 7; or 0x10; ld bc, 0x7FFD; out (c), a; ret; }

    #[takes(a, bc)]
    fn write_port { out (c), a; ret; }
}

/// The forms that use only registers, grouped by mnemonic.
static REGISTER_FORMS: LazyLock<Vec<Vec<&Form>>> = LazyLock::new(|| {
    use Mnemonic::*;
    let is_untracked =
        |it| matches!(it, Keyword::Reg16(Reg16::SP) | Keyword::Reg8(Reg8::I | Reg8::R));
    let uses_only_registers = |form: &&Form| {
        form.operands.iter().all(|it| !it.indirect && !it.keyword.is_some_and(is_untracked))
    };
    let mnemonics = [
        Ld, Ld, Ld, Ld, Ld, Ld, Ex, Exx, Add, Adc, Sub, Sbc, And, And, Or, Xor, Cp, Inc, Dec, Daa,
        Cpl, Neg, Ccf, Scf, Rlca, Rrca, Rla, Rra, Rlc, Rrc, Rl, Rr, Sla, Sra, Sll, Srl, Bit, Set,
        Res,
    ];
    let find_forms = |mnemonic| {
        Form::all()
            .iter()
            .filter(|form| form.mnemonic == mnemonic)
            .filter(uses_only_registers)
            .collect()
    };
    mnemonics.map(find_forms).into()
});

pub struct Generator<'a> {
    pub random: &'a mut Rng,
    pub callees: &'a [Section],
}

impl Generator<'_> {
    fn choose<T: Copy>(&mut self, options: &[T]) -> T {
        options[self.random.usize(..options.len())]
    }

    fn choose_register(&mut self) -> Reg8 {
        self.choose(&Reg8::ALL[..7])
    }

    fn choose_pair(&mut self) -> Reg16 {
        self.choose(&[Reg16::BC, Reg16::DE, Reg16::HL])
    }

    fn choose_condition(&mut self) -> Cond {
        self.choose(&[&Cond::ALL[..4], Cond::ALL].concat())
    }

    /// `value`, or now and then a wrong one from `others`.
    fn corrupt<T: Copy>(&mut self, value: T, others: &[T]) -> T {
        if self.random.u8(..8) == 0 { self.choose(others) } else { value }
    }

    pub fn generate_block(&mut self, depth: u32) -> Code {
        (0..self.random.u8(1..=3)).map(|_| self.generate_statement(depth)).collect()
    }

    fn generate_statement(&mut self, depth: u32) -> Code {
        match self.random.u8(..if depth == 0 { 12 } else { 26 }) {
            ..7 => self.generate_register_instruction(),
            7..9 => self.generate_memory_access(),
            9 => self.generate_port_access(),
            10 => self.generate_paging(),
            11..14 => self.generate_call(),
            14..19 => self.generate_branch(depth - 1),
            19..21 => self.generate_stack_use(depth - 1),
            21..24 => self.generate_counted_loop(depth - 1),
            _ => self.generate_declared_loop(depth - 1),
        }
    }

    fn generate_register_instruction(&mut self) -> Code {
        let forms = &REGISTER_FORMS[self.random.usize(..REGISTER_FORMS.len())];
        let (form, mask) = (self.choose(forms), self.choose(&[0x0F, 0x7F, 0xF0, 0xFE, 0xFF, 3]));
        let number = if self.random.bool() { mask } else { self.random.u16(..) };
        create_instruction(form, |field| match field {
            Field::Word => number,
            Field::Bit => number & 7,
            _ => number & 0xFF,
        })
    }

    fn generate_memory_access(&mut self) -> Code {
        let (register, offset, count) =
            (self.choose_register(), self.random.u8(..), self.random.u8(1..9));
        let set_pointers = code! { ld h, high(BUFFER); ld d, h; };
        match self.random.u8(..9) {
            0 => code! { ld (BUFFER + offset), a; },
            1 => code! { ld hl, (BUFFER + offset); },
            2 => code! { ld h, high(BUFFER); ld (hl), { register }; },
            3 => code! { ld hl, BUFFER + offset; ld { register }, (hl); },
            4 => code! { ld hl, BUFFER + offset; if count % 2 == 0 { rld; } else { rl (hl); } },
            5 => code! { { set_pointers } if count % 2 == 0 { ldi; } else { cpi; } },
            6 => {
                code! { { set_pointers } ld bc, count; if count % 2 == 0 { ldir; } else { cpir; } }
            }
            _ => code! { ld a, ({ get_banked_byte(self.choose(&BANKS)) }); },
        }
    }

    fn generate_port_access(&mut self) -> Code {
        let register = self.choose_register();
        match self.random.u8(..7) {
            0 => code! { in a, (0xFE); },
            1 => code! { ld c, 0xFE; in { register }, (c); },
            2 => code! { ld c, 0xFE; out (c), { register }; },
            3 => code! { ld hl, BUFFER; ld c, 0xFE; outi; },
            4 => code! { out (0xFE), a; },
            5 => code! { di; },
            _ => code! { ei; },
        }
    }

    fn generate_paging(&mut self) -> Code {
        let bank = self.choose(&BANKS);
        let (declared, port) =
            (self.corrupt(bank, &BANKS), self.choose(&[0x7FFD_u16, 0xFFFD, 0x3FFD]));
        match self.random.u8(..7) {
            0 => code! { ld bc, 0x7FFD; ld a, bank; #[pages(declared)] out (c), a; },
            1 => code! { ld bc, port; ld a, bank; out (c), a; },
            2 => code! { ld a, bank; out (0xFD), a; },
            3 => code! { ld a, bank; #[pages(declared)] call select_bank; },
            4 => code! { ld bc, port; ld a, bank; call write_port; },
            5 => code! { ld bc, (BUFFER); ld a, bank; out (c), a; },
            _ => code! { ld a, bank; { self.generate_register_instruction() } call select_bank; },
        }
    }

    fn generate_call(&mut self) -> Code {
        let Some(callee) = self.random.choice(self.callees) else {
            return self.generate_register_instruction();
        };
        let (condition, used) = (self.choose_condition(), self.choose_register());
        match self.random.u8(..5) {
            0 => code! { call { condition }, { callee }; },
            1 => code! { jp { condition }, { callee }; },
            2 => {
                code! { call { callee }; jp { condition }, skip; ld a, { used }; ld (BUFFER), a; skip: }
            }
            _ => code! { call { callee }; },
        }
    }

    fn generate_branch(&mut self, depth: u32) -> Code {
        let (first, second) = (self.generate_block(depth), self.generate_block(depth));
        let (condition, other_condition) = (self.choose_condition(), self.choose_condition());
        match self.random.u8(..11) {
            9 => {
                code! { call local; { second } jump done; local: { first } ret { condition }; pop hl; #[unwinds] ret; done: }
            }
            10 => {
                code! { ld b, 3; call local; jump done; local: push bc; { first } pop bc; dec b; call nz, local; { second } ret; done: }
            }
            0 | 1 => code! { jump { condition }, skip; { first } skip: },
            2 | 3 => {
                code! { jp { condition }, other; { first } jump done; other: { second } done: }
            }
            4 => code! { ret { condition }; { first } },
            5 => code! { { second } call local; jump done; local: { first } ret; done: },
            6 => code! {
                ld hl, one;
                jp { condition }, dispatch;
                ld hl, other;
            dispatch:
                #[targets(one, other)] jp (hl);
            one:
                { first }
            other:
                { second }
            },
            // A loop with two entries and no bound.
            7 => {
                code! { jp { condition }, middle; again: { first } middle: { second } jp { other_condition }, again; }
            }
            _ => code! { jp { condition }, two; ld a, 1; db opcode!(ld hl, 0); two: ld a, 2; },
        }
    }

    fn generate_stack_use(&mut self, depth: u32) -> Code {
        let (body, pushed, count) =
            (self.generate_block(depth), self.choose_pair(), self.random.u8(1..4));
        let (popped, pop_count) = (self.choose_pair(), self.corrupt(count, &[1, 2, 3]));
        match self.random.u8(..8) {
            0 | 1 => code! { push { pushed }; { body } pop { pushed }; },
            2 => code! { push { pushed }; { body } ex (sp), hl; pop { popped }; },
            3 => code! { push af; { body } pop af; },
            // Bits 3 and 5 of F are not tracked.
            4 => code! { push af; { body } pop bc; res 3, c; res 5, c; },
            5 => code! { push { pushed }; { body } pop af; },
            6 => {
                code! { push { pushed }; inc sp; { body } for _ in 0..self.corrupt(1, &[0, 2]) { inc sp; } }
            }
            _ => code! {
                ld b, count;
            down:
                push de;
                djnz down;
                { body }
                ld b, pop_count;
            up:
                pop hl;
                djnz up;
            },
        }
    }

    /// A loop whose counter starts at a constant. The body may corrupt the counter or leave early.
    fn generate_counted_loop(&mut self, depth: u32) -> Code {
        let (mut body, count, done) =
            (self.generate_block(depth), self.random.u8(1..6), Label::new());
        if self.random.u8(..3) > 0 {
            body = code! { push bc; { body } pop bc; };
        }
        if self.random.u8(..4) == 0 {
            body.append(code! { jp { self.choose_condition() }, { done }; });
        }
        let code = match self.random.u8(..9) {
            0 | 1 => code! { ld b, count; again: { body } dec b; jp nz, again; },
            2 => code! { ld c, count; again: { body } dec c; jp p, again; },
            3 => code! { ld bc, count; again: { body } dec bc; ld a, b; or c; jp nz, again; },
            4 => {
                code! { ld c, 250; again: { body } ld a, c; add a, count; ld c, a; cp 7; jp nc, again; }
            }
            5 => code! { ld b, count; again: dec b; jp z, { done }; { body } jp again; },
            6 => code! { ld b, count; jp test; again: { body } test: dec b; jp nz, again; },
            7 => {
                code! { ld b, count; again: jp { self.choose_condition() }, skip; { body } dec b; jp z, { done }; skip: dec b; jp p, again; }
            }
            _ => code! { ld b, count; again: { self.generate_register_instruction() } djnz again; },
        };
        code! { { code } { done }: }
    }

    /// A loop of at most 4 iterations, whose counter is not constant.
    fn generate_declared_loop(&mut self, depth: u32) -> Code {
        let [first, second] =
            [(); 2].map(|()| code! { push bc; { self.generate_block(depth) } pop bc; });
        let condition = self.choose_condition();
        let code = match self.random.u8(..6) {
            0 => code! { again: { first } dec b; #[loops(4)] jp nz, again; },
            1 => {
                code! { inc b; again: dec b; jp z, done; { first } #[loops(1, 4)] jp again; done: }
            }
            2 => code! { jp test; again: { first } test: dec b; #[loops(0, 3)] jp nz, again; },
            3 => code! {
            again:
                jp { condition }, other;
                { first }
                dec b;
                #[loops(4)] jp nz, again;
                jp done;
            other:
                { second }
                dec b;
                #[loops(4)] jp nz, again;
            done:
            },
            4 => code! {
            again:
                #[loops(4)] dec b;
                jp z, done;
                { first }
                jp { condition }, again;
                { second }
                jp again;
            done:
            },
            _ => code! {
                ld c, b;
            again:
                { first }
                dec b;
                #[loops(4)] jp nz, again;
                ld b, 4;
                dec c;
                #[loops(4)] jp nz, again;
            },
        };
        code! { and 3; inc a; ld b, a; { code } }
    }
}
