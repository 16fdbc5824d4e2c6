use crate::named::named_enum;

named_enum! {
    /// Zilog's mnemonics, `sll`, and `jump`: a `jp` that the linker may shorten.
    Mnemonic {
        Adc "adc" Add "add" And "and" Bit "bit" Call "call" Ccf "ccf" Cp "cp"
        Cpd "cpd" Cpdr "cpdr" Cpi "cpi" Cpir "cpir" Cpl "cpl" Daa "daa" Dec "dec"
        Di "di" Djnz "djnz" Ei "ei" Ex "ex" Exx "exx" Halt "halt" Im "im" In "in"
        Inc "inc" Ind "ind" Indr "indr" Ini "ini" Inir "inir" Jp "jp" Jr "jr"
        Jump "jump" Ld "ld" Ldd "ldd" Lddr "lddr" Ldi "ldi" Ldir "ldir" Neg "neg"
        Nop "nop" Or "or" Otdr "otdr" Otir "otir" Out "out" Outd "outd" Outi "outi"
        Pop "pop" Push "push" Res "res" Ret "ret" Reti "reti" Retn "retn" Rl "rl"
        Rla "rla" Rlc "rlc" Rlca "rlca" Rld "rld" Rr "rr" Rra "rra" Rrc "rrc"
        Rrca "rrca" Rrd "rrd" Rst "rst" Sbc "sbc" Scf "scf" Set "set" Sla "sla"
        Sll "sll" Sra "sra" Srl "srl" Sub "sub" Xor "xor"
    }
}

impl Mnemonic {
    /// Whether the first of `operands` operands is a condition, so that `c` means carry.
    pub fn starts_with_condition(self, operands: usize) -> bool {
        match self {
            Self::Jp | Self::Jr | Self::Jump | Self::Call => operands == 2,
            Self::Ret => operands == 1,
            _ => false,
        }
    }
}
