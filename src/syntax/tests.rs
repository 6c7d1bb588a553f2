//! The tree means what Luau takes the same text to mean.

use mlua::{Lua, LuaString};
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

use super::{Definition, Expression, ExpressionKind as E, Operator, StatementKind as S, parse};
use crate::kernel::Binary;

#[test]
fn string_literals_have_the_value_that_luau_gives_them() {
    let pieces = r#"a 7 é n \a \b \f \n \r \t \v \\ \" \' \q \é \0 \9 \65 \065 \255 \195\169 \x41 \xc3\xA9 \xff
        \u{41} \u{e9} \u{20AC} \u{1F600} \u{d800} \u{100000041} \z ] [ -- { `"#;
    let pieces: Vec<_> =
        pieces.split_whitespace().chain([" ", "\t", "\n", "\\\n", "\\z \n\x0b\x0c\t "]).collect();
    let (lua, mut random, mut compared) = (Lua::new(), Xoshiro256PlusPlus::seed_from_u64(1), 0);
    for (open, close) in [("\"", "\""), ("'", "'"), ("[[", "]]"), ("[=[", "]=]")].repeat(1000) {
        let inside: String =
            (0..random.random_range(0..5)).map(|_| pieces[random.random_range(0..pieces.len())]).collect();
        let text = format!("return (function() return {open}{inside}{close} end)()");
        let Ok(expected) = lua.load(&text).eval::<LuaString>() else { continue };
        let tree = parse(&text).unwrap_or_else(|| panic!("no tree for {text}"));
        let S::Return(values) = &tree.functions[0].body[0].kind else { panic!("no return in {text}") };
        let ours = if let E::Text(ours) = &values[0].kind { Some(&**ours) } else { None };
        assert_eq!(ours, expected.to_str().ok().as_deref(), "{text}");
        compared += 1;
    }
    assert!(compared > 3000);
}

const OPERATORS: [&str; 16] =
    ["+", "-", "*", "/", "//", "%", "^", "..", "<", "<=", ">", ">=", "==", "~=", "and", "or"];

/// An expression of numbers and operators, with every group in parentheses.
fn grouped(expression: &Expression) -> String {
    match &expression.kind {
        E::Number(number) => number.to_string(),
        E::Negate(inner) => format!("(- {})", grouped(inner)),
        E::Not(inner) => format!("(not {})", grouped(inner)),
        E::Binary(operator, operands) => {
            use Binary::{Add, Divide, FloorDivide, Modulo, Multiply, Power, Subtract};
            use Operator::{And, Concat, Equal, Greater, GreaterOrEqual, Less, LessOrEqual, NotEqual, Or};
            let arithmetic = [Add, Subtract, Multiply, Divide, FloorDivide, Modulo, Power];
            let others = [Concat, Less, LessOrEqual, Greater, GreaterOrEqual, Equal, NotEqual, And, Or];
            let mut all = arithmetic.map(Operator::Arithmetic).into_iter().chain(others);
            let symbol = OPERATORS[all.position(|other| other == *operator).unwrap()];
            format!("({} {symbol} {})", grouped(&operands[0]), grouped(&operands[1]))
        }
        _ => panic!("it is neither a number nor an operation"),
    }
}

#[test]
fn operators_group_as_they_do_in_luau() {
    let (lua, mut random, mut compared) = (Lua::new(), Xoshiro256PlusPlus::seed_from_u64(2), 0);
    for _ in 0..5000 {
        let mut text = String::new();
        for at in 0..random.random_range(2..6) {
            let operator = if at == 0 { "" } else { OPERATORS[random.random_range(0..OPERATORS.len())] };
            let prefix = ["", "", "", "", "-", "-", "not"][random.random_range(0..7)];
            text += &format!(" {operator} {prefix} {}", random.random_range(2..9));
        }
        let tree = parse(&format!("return function() return {text} end")).unwrap();
        let S::Return(values) = &tree.functions[0].body[0].kind else { panic!("no return in {text}") };
        let value = |text: &str| lua.load(format!("return tostring({text})")).eval::<String>().ok();
        assert_eq!(value(&grouped(&values[0])), value(&text), "{text}");
        compared += usize::from(value(&text).is_some());
    }
    assert!(compared > 2000, "{compared}");
}

#[test]
fn past_the_limit_on_all_bodies_the_largest_are_dropped() {
    let large = format!("function() return {{ {} }} end,", "1,".repeat(100_000));
    let tree = parse(&format!("return {{ {} function() return 1, 2 end }}", large.repeat(12))).unwrap();
    let is_kept = |function: &Definition| !matches!(&function.body[0].kind, S::Return(values) if matches!(values[0].kind, E::Unsupported(_)));
    let kept: Vec<_> = tree.functions.iter().map(is_kept).collect();
    assert!(kept[12] && kept[..12].contains(&true) && kept[..12].contains(&false), "{kept:?}");
}
