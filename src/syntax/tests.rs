//! The tree means what Luau takes the same text to mean.

use mlua::{Lua, LuaString};
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

use super::{ExpressionKind as E, StatementKind as S, parse};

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
