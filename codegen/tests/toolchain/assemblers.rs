//! The instruction table against independent assemblers.

use crate::support::{get_sample_bytes, get_sample_text, run};
use std::collections::HashSet;
use std::fs;
use std::path::Path;
use xeo3_codegen::Operand;
use xeo3_codegen::isa::{Form, Keyword, Mnemonic, OperandPattern};
use xeo3_codegen::prelude::*;

/// Every kind of operand: each register, alone and in parentheses, conditions and numbers.
fn list_operands(with_conditions: bool) -> Vec<(String, Operand)> {
    let bytes = Reg8::ALL
        .iter()
        .filter(|&&it| !(with_conditions && it == Reg8::C))
        .map(|&it| Keyword::Reg8(it));
    let words = Reg16::ALL.iter().map(|&it| Keyword::Reg16(it));
    let conditions = Cond::ALL
        .iter()
        .filter(|&&it| with_conditions || it != Cond::C)
        .map(|&it| Keyword::Cond(it));
    let plain = bytes.chain(words.clone()).chain(conditions).map(OperandPattern::from_keyword);
    let pointers = words
        .chain([Keyword::Reg8(Reg8::C)])
        .map(|it| OperandPattern { indirect: true, ..OperandPattern::from_keyword(it) });
    let offset = pointers.clone().map(|pointer| OperandPattern { has_number: true, ..pointer });
    let others = plain
        .chain(pointers)
        .chain(offset)
        .chain([OperandPattern { indirect: true, ..OperandPattern::NUMBER }]);
    let numbered = [0, 1, 2, 7, 8, 0x38].map(|number| (OperandPattern::NUMBER, number));
    let operand = |(pattern, number): (OperandPattern, i32)| {
        (pattern.format_with(&number.to_string()), Operand { pattern, number: number.into() })
    };
    others.map(|pattern| (pattern, 5)).chain(numbered).map(operand).collect()
}

/// Converts `text` to other assemblers' syntax, with a relative jump measured from its own address.
fn to_conventional_syntax(text: &str) -> String {
    match text.rsplit_once(' ') {
        _ if text == "ex af, af" => "ex af, af'".into(),
        Some((head, number))
            if (head.starts_with("jr") || head.starts_with("djnz"))
                && number.parse::<u8>().is_ok() =>
        {
            format!("{head} $+{number}")
        }
        _ => text.replace("jump", "jp"),
    }
}

/// Each mnemonic with no, one and two operands, and its bytes if we accept it.
fn list_combinations() -> Vec<(String, Option<Vec<u8>>)> {
    let mut lines = Vec::new();
    let mut add = |mnemonic: Mnemonic, chosen: &[&(String, Operand)]| {
        let (texts, operands): (Vec<String>, Vec<Operand>) =
            chosen.iter().copied().cloned().unzip();
        let patterns: Vec<OperandPattern> =
            operands.iter().map(|operand| operand.pattern).collect();
        let bytes = Form::find(mnemonic, &patterns).and_then(|_| {
            let mut code = Code::default();
            code.instruction(mnemonic, &operands);
            code.assemble().ok()
        });
        lines.push((format!("{mnemonic} {}", texts.join(", ")).trim().to_owned(), bytes));
    };
    let lists = [list_operands(false), list_operands(true)];
    for &mnemonic in Mnemonic::ALL {
        let firsts = |count| &lists[usize::from(mnemonic.starts_with_condition(count))];
        add(mnemonic, &[]);
        firsts(1).iter().for_each(|only| add(mnemonic, &[only]));
        for first in firsts(2) {
            lists[0].iter().for_each(|second| add(mnemonic, &[first, second]));
        }
    }
    lines
}

/// Forms outside Zilog's manual that GNU as takes and we do not.
fn is_gnu_extension(text: &str) -> bool {
    let (mnemonic, rest) = text.split_once(' ').unwrap_or((text, ""));
    let operands: Vec<&str> = rest.split(", ").collect();
    // Where it expects a number, it takes a condition for the name of a symbol.
    let is_symbol = |operand: &&str| *operand != "c" && Cond::from_name(operand).is_some();
    let condition_first =
        Mnemonic::from_name(mnemonic).unwrap().starts_with_condition(operands.len());
    if operands.iter().skip(condition_first.into()).any(is_symbol) {
        return true;
    }
    match (mnemonic, &operands[..]) {
        ("sub" | "and" | "xor" | "or" | "cp", ["a", _]) => true,
        ("rlc" | "rrc" | "rl" | "rr" | "sla" | "sra" | "sll" | "srl", [memory, _]) => {
            memory.starts_with("(i")
        }
        ("in", ["(c)"]) | ("out", ["(c)", "0"]) => true,
        // It drops the second parentheses, and has `nop` as a directive.
        ("ld", [to, from]) => to.starts_with('(') && from.starts_with('('),
        ("nop", [_]) => true,
        // It is given `jp` for our `jump`, which takes no register.
        ("jump", ["(hl)" | "(ix)" | "(iy)"]) => true,
        _ => false,
    }
}

fn write_source<'a>(directory: &Path, lines: impl Iterator<Item = &'a String>) {
    let source: String = lines.map(|text| format!(" {}\n", to_conventional_syntax(text))).collect();
    fs::write(directory.join("in.asm"), source).unwrap();
}

fn assert_same_bytes(lines: &[(String, Vec<u8>)], directory: &Path) {
    let expected = fs::read(directory.join("out.bin")).unwrap();
    let mut rest = &expected[..];
    for (text, actual) in lines {
        assert_eq!(rest.split_off(..actual.len()), Some(&actual[..]), "{text}");
    }
    assert!(rest.is_empty());
}

#[test]
#[ignore = "needs binutils-z80"]
fn exactly_the_legal_instructions_are_accepted() {
    let directory = tempfile::tempdir().unwrap();
    let gnu_as = || {
        run("z80-unknown-coff-as", &["-march=z80+full", "in.asm", "-o", "out.o"], directory.path())
    };
    let lines = list_combinations();
    write_source(directory.path(), lines.iter().map(|(text, _)| text));
    let errors = String::from_utf8(gnu_as().stderr).unwrap();
    let parse_line_number = |error: &str| error.split(':').nth(1)?.parse::<usize>().ok();
    let refused: HashSet<usize> = errors.lines().filter_map(parse_line_number).collect();

    let differs = |(number, (text, bytes)): &(usize, &(String, Option<Vec<u8>>))| match bytes {
        Some(_) => refused.contains(number),
        None => !refused.contains(number) && !is_gnu_extension(text),
    };
    let differences: Vec<_> = (1..).zip(&lines).filter(differs).map(|(_, line)| line).collect();
    assert!(differences.is_empty(), "{differences:?}");
    println!("{} combinations", lines.len());

    let legal: Vec<_> =
        lines.into_iter().filter_map(|(text, bytes)| Some((text, bytes?))).collect();
    assert!(legal.len() > Form::all().len());
    write_source(directory.path(), legal.iter().map(|(text, _)| text));
    assert!(gnu_as().status.success());
    run("z80-unknown-coff-objcopy", &["-O", "binary", "out.o", "out.bin"], directory.path());
    assert_same_bytes(&legal, directory.path());
}

#[test]
#[ignore = "needs pasmo"]
fn every_form_matches_pasmo() {
    let directory = tempfile::tempdir().unwrap();
    let lines: Vec<_> =
        Form::all().iter().map(|form| (get_sample_text(form), get_sample_bytes(form))).collect();
    write_source(directory.path(), lines.iter().map(|(text, _)| text));
    let output = run("pasmo", &["in.asm", "out.bin"], directory.path());
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    assert_same_bytes(&lines, directory.path());
}
