use xeo3_codegen::prelude::*;

const PLANE: usize = 8;

fn main() {
    let _ = code! { set PLANE, (hl); };
}
