use xeo3_codegen::prelude::*;

z80! {
    #[clobers(a)]
    #[takes(hl, cary)]
    #[max_t]
    #[by_field]
    fn wrong {
        #[loop(8)] djnz wrong;
        #[loops(8)]
    again:
        ret;
    }
}

z80! {
    fn with_parameters(a: u8) {
        ret;
    }
}

fn main() {}
