//! Reading in place finds what Luau's own API does.

use mlua::{Function, Lua, Table, Value};

use super::{Bridge, Item};

/// Tables with many histories of insertion and removal, and the keys that they may have.
const TABLES: &str = "
local keys, tables = { true, false, 0, -1, 0.5, 1e100, -2^31, 2^31, 2^53, math.huge, 'a', 'b', 'a longer key' }, {}
for i = 1, 40 do table.insert(keys, i) table.insert(keys, 'k' .. i) end
math.randomseed(7)
for n = 1, 3000 do
  local t = n % 3 == 0 and table.create(n % 37, n) or {}
  local values = { 1.5, true, false, vector.create(1, 2, n), 'text', {}, print, buffer.create(2) }
  for _ = 1, math.random(0, 80) do
    local choice, value = math.random(8), values[math.random(#values)]
    if choice <= 3 then table.insert(t, value)
    elseif choice == 4 then t[math.random(30)] = nil
    elseif choice == 5 then table.remove(t)
    elseif n % 2 == 0 then t[keys[math.random(#keys)]] = choice < 8 and value or nil end
  end
  tables[n] = t
end
return tables, keys";

fn item<'a>(bridge: &Bridge, value: &'a Value) -> Item<'a> {
    // SAFETY: the tests run no Lua once they have their values.
    unsafe { bridge.item(value) }
}

#[test]
fn tables_read_the_same() {
    let lua = Lua::new();
    let bridge = Bridge::new(&lua).unwrap();
    let (tables, keys): (Vec<Value>, Vec<Value>) = lua.load(TABLES).eval().unwrap();
    for value in &tables {
        let (ours, theirs) =
            (item(&bridge, value).object().unwrap().table().unwrap(), value.as_table().unwrap());
        for key in &keys {
            let found = match item(&bridge, key) {
                Item::Bool(flag) => ours.by_bool(flag),
                Item::Number(number) => ours.by_number(number),
                text => ours.by_text(text.object().unwrap()),
            };
            assert_eq!(found, item(&bridge, &theirs.raw_get(key).unwrap()), "{key:?}");
        }
        assert_eq!(ours.by_number(f64::NAN), Item::Nil);
        assert_eq!(ours.by_number(-0.0), ours.by_number(0.0));
        let pairs: Vec<(Value, Value)> = theirs.pairs().map(Result::unwrap).collect();
        let pairs = pairs.iter().map(|(key, value)| (item(&bridge, key), item(&bridge, value)));
        assert!(ours.filled().map(|slot| (ours.key_in(slot), ours.value_in(slot))).eq(pairs));
        assert_eq!(ours.length(), theirs.raw_len());
    }
}

#[test]
fn other_objects_read_the_same() {
    let lua = Lua::new();
    let bridge = Bridge::new(&lua).unwrap();
    let script = "local fixed, shared = 3, 4
        local function make() return function() return fixed, shared end end
        shared = vector.create(1, 2, 3)
        local mt = {}
        return make(), make(), 'some text', buffer.fromstring('bytes'), setmetatable({}, mt), mt";
    let values = lua.load(script).set_compiler(mlua::chunk::Compiler::new().set_optimization_level(0));
    let values: mlua::MultiValue = values.eval().unwrap();
    let [one, other, text, buffer, table, metatable] =
        std::array::from_fn(|at| item(&bridge, &values[at]).object().unwrap());

    assert!(one != other && one.prototype().is_some() && one.prototype() == other.prototype());
    assert_eq!(
        [0, 1, 2].map(|at| one.upvalue(at)),
        [Some(Item::Number(3.0)), Some(Item::Vector([1.0, 2.0, 3.0])), None]
    );
    let globals = values[0].as_function().and_then(Function::environment).map(Value::Table).unwrap();
    assert_eq!(one.globals(), item(&bridge, &globals).object());
    assert_eq!((text.text(), buffer.buffer()), (Some(&b"some text"[..]), Some(&b"bytes"[..])));
    assert_eq!((text.buffer(), buffer.text(), text.prototype()), (None, None, None));
    assert_eq!(table.table().unwrap().metatable, Some(metatable));
    assert_eq!(bridge.value(table).unwrap().as_table().map(Table::to_pointer), Some(values[4].to_pointer()));
}
